"""Between one stream's items and the smoother's parts.

On the way in, an item goes to the first format that claims it. The format's memory may rewrite it, and
then it is split (`split.py`). On the way out, its bookmark is made safe (`resume.py`), and the memory may
rewrite it again. An item that no format claims passes as it came.

The stream's first text settles its format, because formats share many of their other events.
"""

from collections.abc import Iterable, Sequence, Set
from typing import Any, Protocol

from wordpace.dialects.base import usual_role
from wordpace.dialects.fields import Path
from wordpace.dialects.format import Format, Memory
from wordpace.dialects.growth import Growth
from wordpace.dialects.parts import Delta, Output, Part, Passing
from wordpace.dialects.resume import Bookmarks
from wordpace.dialects.shortcut import Shortcut
from wordpace.dialects.split import Splitter


class Watcher(Protocol):
    """Sees the items that come before any text. It reports a stream that has none, or has snapshots."""

    def note(self, item: Any, claimed_parts: Sequence[Part] | None) -> bool: ...
    def report(self) -> None: ...
    def report_snapshots(self, path: Path) -> None: ...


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
        self._formats, self._kinds, self._parallel, self._is_filtered = formats, kinds, parallel, is_filtered
        self._watcher: Watcher | None = watcher
        self._growth, self._report_snapshots = Growth(), watcher.report_snapshots
        self._converters: dict[Format, _Converter] = {}
        self._is_settled = False

    def read(self, item: Any, frame: Any = None) -> Sequence[Part]:
        for format in self._formats:
            if format.claims(item):
                converter = self._converters.get(format) or self._add_converter(format)
                parts = converter.read(item, frame)
                if not self._is_settled:
                    self._watch(item, parts, converter)
                if self._growth.left:
                    self._look_for_snapshots(parts)
                return parts
        if self._watcher:
            self._watcher.note(item, None)
        return [Passing(item, frame, role=usual_role(item))]

    def write(self, output: Output) -> Iterable[Any]:
        """What to give the consumer for an item that is due."""
        for format, converter in self._converters.items():
            if converter.rewrites and format.claims(output.item):
                return converter.write(output)
        return (output.item,)

    def end(self) -> None:
        watcher, self._watcher = self._watcher, None
        if watcher:
            watcher.report()

    def held(self, item: Any) -> Any:
        """What the backlog holds of the item that was read last."""
        return item

    def format_name(self) -> str | None:
        """Of the format in which text has been found."""
        return next(
            (each.format.name for each in self._converters.values() if each.splitter.has_found_text), None
        )

    def waits_at_tools(self) -> bool:
        return all(format.waits_at_tools for format in self._converters)

    def _add_converter(self, format: Format) -> "_Converter":
        memory = (format.memory if self._kinds else Memory)(format, self._kinds, self._parallel)
        converter = self._converters[format] = _Converter(format, memory, is_filtered=self._is_filtered)
        return converter

    def _look_for_snapshots(self, parts: Sequence[Part]) -> None:
        for part in parts:
            if isinstance(part, Delta) and self._growth.shows_snapshots(part.text):
                self._report_snapshots(part.template.run.text.path)

    def _watch(self, item: Any, parts: Sequence[Part], converter: "_Converter") -> None:
        if self._watcher and (converter.splitter.has_found_text or not self._watcher.note(item, parts)):
            self._watcher = None
        if any(isinstance(part, Delta) or part.size for part in parts):
            self._formats, self._converters = [converter.format], {converter.format: converter}
            self._is_settled, self._watcher = True, None


class _Converter:
    """The way in and out for one format."""

    def __init__(self, format: Format, memory: Memory, *, is_filtered: bool) -> None:
        self.format, self.splitter = format, Splitter(format, memory, is_wary=not is_filtered)
        self._memory, self._bookmarks = memory, Bookmarks()
        self._split = Shortcut(self.splitter).split if format.is_pure else self.splitter.split
        self._has_bookmarks = bool(memory.kinds) and type(format).bookmark is not Format.bookmark
        self.rewrites = type(memory).outgoing is not Memory.outgoing

    def read(self, item: Any, frame: Any) -> list[Part]:
        parts: list[Part] = []
        habits = self.splitter.habits
        for each in self._memory.incoming(item):
            parts += self._split(each, frame)
            if isinstance(last := parts[-1], Delta) and (last.template.run.labels or habits.latest):
                habits.note_labels(last.template.run.labels)
            if self._has_bookmarks and (bookmark := self.format.bookmark(each)):
                self._bookmarks.note(bookmark, each, last)
                self.rewrites = True
        return parts

    def write(self, output: Output) -> Iterable[Any]:
        bookmark = self.format.bookmark(output.item)
        return self._memory.outgoing(self._bookmarks.stamped(bookmark, output) if bookmark else output.item)
