"""Between one stream's items and the smoother's parts.

On the way in, an item goes to the first format that claims it. The format may rewrite it, and then it is
split (`split.py`). On the way out, its bookmark is made safe (`resume.py`), and the format may rewrite it
again. An item that no format claims passes as it came.

Formats share many of their items without text. So once a format has had text, it is asked first, and
another gets an item only if it finds text in it too.
"""

from collections.abc import Sequence, Set
from typing import Any

from wordpace.dialects.base import Text
from wordpace.dialects.fields import get, type_of
from wordpace.dialects.format import Format, Meaning, Plain, Unpaced
from wordpace.dialects.own import UsersFormat, usual_meanings, with_usual_ending
from wordpace.dialects.parts import Arrival, Delta, LaneName, Output, Part, Passing
from wordpace.dialects.resume import Bookmarks
from wordpace.dialects.shortcut import Shortcut
from wordpace.dialects.split import Splitter, note_ending, role_for, texts_in
from wordpace.dialects.template import NO_ITEM
from wordpace.dialects.watchers import Growth, Watcher


class Translator:
    def __init__(
        self,
        formats: Sequence[Format],
        kinds: Set[str],
        watcher: Watcher,
        *,
        parallel: bool,
        is_filtered: bool,
    ) -> None:
        self.formats, self._kinds, self._parallel, self._is_filtered = formats, kinds, parallel, is_filtered
        self._watcher: Watcher | None = watcher
        self._growth, self._report_snapshots = Growth(), watcher.report_snapshots
        self._converters: dict[str, _Converter] = {}
        self._speaking: _Converter | None = None  # that had text last
        self.format: Format = Plain()
        """The format that last had text. Until one has, the last to claim an item."""

    def read(self, item: Any, frame: Any = None) -> Sequence[Part]:
        speaking = self._speaking
        parts = speaking.shortcut.match(item, frame) if speaking and speaking.is_direct else None
        if not parts:
            is_its = speaking and speaking.format.claims(item)
            parts = speaking.read(item, frame) if speaking and is_its else self._read_other(item, frame)
        if self._growth.left and self._kinds:
            self._look_for_snapshots(parts)
        return parts

    def write(self, output: Output) -> list[Output]:
        """What to give the consumer for an output that is due."""
        for converter in self._converters.values():
            if (
                converter.rewrites
                and (item := output.to_item()) is not NO_ITEM
                and converter.format.claims(item)
            ):
                return converter.write(item, output)
        return [output]

    def end(self) -> None:
        watcher, self._watcher = self._watcher, None
        if watcher:
            watcher.report()

    def held(self, item: Any) -> Any:
        """What the backlog holds of the item that was read last."""
        return item

    def format_name(self) -> str | None:
        """Of the format in which text has been found."""
        return next((name for name, each in self._converters.items() if each.splitter.has_found_text), None)

    def _read_other(self, item: Any, frame: Any) -> list[Part]:
        if self._is_stray_string(item):
            return [Passing(item, frame, texts=[] if item in ("", "[DONE]") else [(Unpaced(()), item)])]
        format = next((each for each in self.formats if each.claims(item)), None)
        if not format or (self._speaking and not any(get(item, *text.path) for text in format.texts(item))):
            return [self._unclaimed(item, frame)]
        converter = self._converters.get(format.name) or self._add_converter(format)
        parts, self.format = converter.read(item, frame), converter.format
        if self._watcher and (converter.splitter.has_found_text or not self._watcher.note(item, parts)):
            self._watcher = None
        if any(isinstance(part, Delta) or part.arrivals() for part in parts):
            self._converters = self._converters if self._speaking else {format.name: converter}
            self._speaking, self._watcher = converter, None
        return parts

    def _is_stray_string(self, item: Any) -> bool:
        """Some frameworks mix bare strings with their own items. A user's `Dialect` decides for itself."""
        if not isinstance(item, str) or type(self.formats[0]) is UsersFormat:
            return False
        if item == "[DONE]" and self._converters.keys() - {"str"}:
            return True
        is_wanted = any(format.name == "str" for format in self.formats)
        return not is_wanted or (
            "str" not in self._converters and bool(self._speaking) and not self._is_filtered
        )

    def _unclaimed(self, item: Any, frame: Any) -> Passing:
        """The stream's format may know it, though it is too common a shape to claim."""
        is_built_in = not isinstance(self.format, UsersFormat)
        meanings = (is_built_in and self.format.meanings_of(item)) or usual_meanings(item)
        if not self.format.has_endings():
            meanings = with_usual_ending(meanings, item)
        if not self._speaking and type_of(item) == "start":  # the AI SDK's first item
            meanings = {Meaning.RESPONSE_START}
        if self._watcher and Meaning.FAILURE not in meanings:
            self._watcher.note(item, None)
        passing = Passing(item, frame, role_for(meanings), meanings=meanings, is_unclaimed=True)
        note_ending(passing, self.format)
        return passing

    def _add_converter(self, format: Format) -> "_Converter":
        splitter = Splitter(format.for_stream(self._kinds, self._parallel, self._is_filtered))
        converter = self._converters[format.name] = _Converter(splitter)
        return converter

    def _look_for_snapshots(self, parts: Sequence[Part]) -> None:
        for part in parts:
            if isinstance(part, Delta) and self._growth.shows_snapshots(part.text):
                self._report_snapshots(part.template.run.text.path)


class _Converter:
    """The way in and out for one format. With no kind to smooth, its items stay as they are."""

    def __init__(self, splitter: Splitter) -> None:
        self.splitter, self.format = splitter, splitter.format
        self.shortcut = Shortcut(splitter)
        self._split = self.shortcut.split if self.format.is_pure else splitter.split
        self._may_be_direct = not (self.format.kinds and self.format.reads_every_item)
        self.is_direct = False
        """Whether an item with a precedent needs nothing more, not even to be claimed."""
        self._bookmarks = Bookmarks()
        self.rewrites = self.format.rewrites and bool(self.format.kinds)

    def read(self, item: Any, frame: Any) -> list[Part]:
        self.format.note(item)
        self.is_direct = self._may_be_direct and not self.format.needs_every_note()
        if not self.format.kinds:
            return self._split(item, frame)
        parts: list[Part] = []
        for each in self.format.incoming(item):
            parts += self._split(each, frame)
            if bookmark := self.format.bookmark(each):
                self._bookmarks.note(bookmark, each, parts[-1])
                self.rewrites = True
                self.is_direct = self._may_be_direct = False
        return parts

    def write(self, item: Any, output: Output) -> list[Output]:
        if bookmark := self.format.bookmark(item):
            item = self._bookmarks.stamped(bookmark, item, output.framing()[1])
        items = list(self.format.outgoing(item))
        if isinstance(self.format, UsersFormat):
            return [_Rewritten(each, self.format, output, is_first=not at) for at, each in enumerate(items)]
        return [output.with_item(items[0]), *map(Passing, items[1:])] if items else []


class _Rewritten(Passing):
    """What a user's `outgoing` gave. It may have changed the text, so a view has to read it again."""

    def __init__(self, item: Any, format: Format, original: Output, *, is_first: bool) -> None:
        super().__init__(item, meanings=original.meanings)
        self._format, self._original = format, original
        self.answer = original.answer
        if is_first:
            self.is_call, self.ends, self.closes = original.is_call, original.ends, original.closes

    def said(self) -> tuple[LaneName, Sequence[tuple[Text, str]]]:
        format, item = self._format, self.item
        return (), texts_in(format, item, format.texts(item)) if format.claims(item) else ()

    def arrivals(self) -> list[Arrival]:
        return self._original.arrivals()
