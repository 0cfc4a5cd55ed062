"""The translator turns one stream's items into the smoother's parts, and its outputs back into items.

On the way in, an item goes to the first format that claims it. The format may rewrite it, and then it is
split (`split.py`). On the way out, its bookmark is made safe (`resume.py`), and the format may rewrite it
again. An item that no format claims passes as it came.

Formats share many of their items without text. So once a format has had text, it is asked first, and
another gets an item only if it finds text in it too. Every format sees a stream through a copy of its own,
so nothing that it remembers reaches another stream.
"""

from collections.abc import Sequence, Set
from typing import Any

from wordpace.dialects.fields import get, type_of
from wordpace.dialects.format import Format, Plain
from wordpace.dialects.guesses import usual_meanings, with_usual_ending
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.outputs import NO_ITEM, Arrival, Output, Passing
from wordpace.dialects.parts import Delta, Part
from wordpace.dialects.places import FoundText, Unpaced
from wordpace.dialects.resume import Bookmarks
from wordpace.dialects.shortcut import Shortcut
from wordpace.dialects.split import Splitter, note_ending, role_for, texts_in
from wordpace.dialects.watchers import Growth, Watcher


class Translator:
    """Finds out which format each item of one stream is in, and hands it to that format's converter."""

    def __init__(
        self,
        formats: Sequence[Format],
        kinds: Set[str],
        watcher: Watcher,
        *,
        parallel: bool,
        is_filtered: bool,
    ) -> None:
        self.formats = formats
        self.format: Format = Plain()
        """The format that last had text. Until one has, the last to claim an item."""
        self._kinds = kinds
        self._parallel = parallel
        self._is_filtered = is_filtered
        self._watcher: Watcher | None = watcher  # None once the stream is known to be in a format
        self._report_snapshots = watcher.report_snapshots
        self._growth = Growth()
        self._converters: dict[str, _Converter] = {}  # by the name of the format
        self._current: _Converter | None = None  # the one that had text last

    def read(self, item: Any, frame: Any = None) -> Sequence[Part]:
        """Return the item's parts. `frame` is how the transport sent it, such as an event's name."""
        current = self._current
        parts = None
        if current and current.is_direct:
            parts = current.shortcut.match(item, frame)
        if not parts:
            if current and current.format.claims(item):
                parts = current.read(item, frame)
            else:
                parts = self._read_in_other_format(item, frame)
        if self._growth.left and self._kinds:
            self._look_for_snapshots(parts)
        return parts

    def write(self, output: Output) -> list[Output]:
        """Return what to give the consumer for an output that is due."""
        for converter in self._converters.values():
            if converter.rewrites:
                item = output.to_item()
                if item is not NO_ITEM and converter.format.claims(item):
                    return converter.write(item, output)
        return [output]

    def end(self) -> None:
        """Tell the user, once, if the stream has ended with no item in a known format."""
        watcher = self._watcher
        self._watcher = None
        if watcher:
            watcher.report()

    def held(self, item: Any) -> Any:
        """Return what the backlog holds of the item that was read last, which here is all of it."""
        return item

    def format_name(self) -> str | None:
        """Return the name of the format in which text has been found, or None."""
        for name, converter in self._converters.items():
            if converter.splitter.has_found_text:
                return name
        return None

    def _read_in_other_format(self, item: Any, frame: Any) -> list[Part]:
        """Read an item that the current format does not claim, or that comes before any text."""
        if self._is_stray_string(item):
            if item in ("", "[DONE]"):
                return [Passing(item, frame)]
            return [Passing(item, frame, texts=[FoundText(Unpaced(()), item)])]
        format = self._format_for(item)
        if format is None:
            return [self._unclaimed(item, frame)]

        converter = self._converters.get(format.name) or self._add_converter(format)
        parts = converter.read(item, frame)
        self.format = converter.format
        if converter.splitter.has_found_text:
            self._watcher = None
        if self._watcher:
            goes_on_watching = self._watcher.note(item, parts)
            if not goes_on_watching:
                self._watcher = None
        if any(isinstance(part, Delta) or part.arrivals() for part in parts):
            if self._current is None:  # the other formats have claimed only items that many formats share
                self._converters = {format.name: converter}
            self._current = converter
            self._watcher = None
        return parts

    def _format_for(self, item: Any) -> Format | None:
        """Return the first format to claim the item. Once another has had text, it must find text too."""
        format = next((each for each in self.formats if each.claims(item)), None)
        if format and self._current and not any(get(item, *place.path) for place in format.texts(item)):
            return None
        return format

    def _is_stray_string(self, item: Any) -> bool:
        """Return whether the item is a bare string that some framework has mixed in with its own items."""
        if not isinstance(item, str) or self.formats[0].sees_every_string:
            return False
        if item == "[DONE]" and self._converters.keys() - {"str"}:
            return True
        if not any(format.name == "str" for format in self.formats):
            return True
        has_other_text = self._current is not None and "str" not in self._converters
        return has_other_text and not self._is_filtered

    def _unclaimed(self, item: Any, frame: Any) -> Passing:
        """Make the part for an item that no format claims."""
        meanings = self._meanings_of_unclaimed(item)
        if self._watcher and Meaning.FAILURE not in meanings:
            self._watcher.note(item, None)
        passing = Passing(item, frame, role_for(meanings), meanings=meanings, is_unclaimed=True)
        note_ending(passing, self.format)
        return passing

    def _meanings_of_unclaimed(self, item: Any) -> Set[Meaning]:
        """Ask the stream's format, which may know a shape that is too common to claim, and then guess."""
        meanings: Set[Meaning] = frozenset()
        if not self.format.guesses_meanings:
            meanings = self.format.meanings_of(item)
        if not meanings:
            meanings = usual_meanings(item)
        if not self.format.has_endings():
            meanings = with_usual_ending(meanings, item)
        if self._current is None and type_of(item) == "start":  # the AI SDK's first item
            meanings = {Meaning.RESPONSE_START}
        return meanings

    def _add_converter(self, format: Format) -> "_Converter":
        own_copy = format.for_stream(self._kinds, self._parallel, self._is_filtered)
        converter = _Converter(own_copy)
        self._converters[format.name] = converter
        return converter

    def _look_for_snapshots(self, parts: Sequence[Part]) -> None:
        for part in parts:
            if isinstance(part, Delta) and self._growth.shows_snapshots(part.text):
                self._report_snapshots(part.template.run.text.path)


class _Converter:
    """Reads and writes the items of one format. With no kind to smooth, they stay as they are."""

    def __init__(self, format: Format) -> None:
        self.format = format
        self.splitter = Splitter(format)
        self.shortcut = Shortcut(self.splitter)
        self.is_direct = False
        """Whether an item with a precedent needs nothing more, not even to be claimed."""
        self.rewrites = format.rewrites() and bool(format.kinds)
        """Whether outputs must go through `write`."""
        self._split = self.shortcut.split if format.is_pure else self.splitter.split
        self._bookmarks = Bookmarks()
        self._has_bookmarks = False

    def read(self, item: Any, frame: Any) -> list[Part]:
        """Let the format note and rewrite an item that it has claimed, and split what comes of that."""
        self.format.note(item)
        if not self.format.kinds:
            self.is_direct = not self.format.needs_every_note()
            return self._split(item, frame)
        parts: list[Part] = []
        for incoming in self.format.incoming(item):
            parts += self._split(incoming, frame)
            bookmark = self.format.bookmark(incoming)
            if bookmark:  # from now on each item needs a receipt, and each output a safe bookmark
                self._bookmarks.note(bookmark, incoming, parts[-1])
                self._has_bookmarks = True
                self.rewrites = True
        must_be_read = self._has_bookmarks or self.format.reads_every_item() or self.format.needs_every_note()
        self.is_direct = not must_be_read
        return parts

    def write(self, item: Any, output: Output) -> list[Output]:
        """Make the item's bookmark safe, and let the format rewrite it."""
        bookmark = self.format.bookmark(item)
        if bookmark:
            item = self._bookmarks.stamped(bookmark, item, output.framing().receipts)
        items = list(self.format.outgoing(item))
        if not self.format.is_pure:
            return [
                _Rewritten(each, self.format, output, is_first=index == 0) for index, each in enumerate(items)
            ]
        if not items:
            return []
        return [output.with_item(items[0]), *map(Passing, items[1:])]


class _Rewritten(Passing):
    """An item from an `outgoing` that may have changed the text, so that a view has to read it again."""

    def __init__(self, item: Any, format: Format, original: Output, *, is_first: bool) -> None:
        super().__init__(item, meanings=original.meanings)
        self._format = format
        self._original = original
        self.answer = original.answer
        if is_first:
            self.is_call = original.is_call
            self.ends = original.ends
            self.closes = original.closes

    def found_texts(self) -> Sequence[FoundText]:
        if not self._format.claims(self.item):
            return ()
        return texts_in(self._format, self.item, self._format.texts(self.item))

    def arrivals(self) -> list[Arrival]:
        return self._original.arrivals()
