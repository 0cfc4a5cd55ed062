"""Between one stream's items and the smoother's parts.

On the way in, an item goes to the first format that claims it. The format's memory may rewrite it, and
then it is split (`split.py`). On the way out, its bookmark is made safe (`resume.py`), and the memory may
rewrite it again. An item that no format claims passes as it came.

The stream's first text settles its format, because formats share many of their other events.
"""

from collections.abc import Iterable, Sequence, Set
from typing import Any, Protocol

from wordpace.dialects.base import usual_role
from wordpace.dialects.format import Format, Memory
from wordpace.dialects.parts import Delta, Output, Part, Passing
from wordpace.dialects.resume import Bookmarks
from wordpace.dialects.shortcut import Shortcut
from wordpace.dialects.split import Splitter


class Watcher(Protocol):
    """Sees the items that come before any text, and reports a stream that has none."""

    def note(self, item: Any, claimed_parts: Sequence[Part] | None) -> bool: ...
    def report(self) -> None: ...


class Translator:
    def __init__(self, formats: Sequence[Format], kinds: Set[str], parallel: bool, watcher: Watcher) -> None:
        self._formats, self._kinds, self._parallel = formats, kinds, parallel
        self._watcher: Watcher | None = watcher
        self._converters: dict[Format, _Converter] = {}
        self._is_settled = False

    def read(self, item: Any, frame: Any = None) -> Sequence[Part]:
        for format in self._formats:
            if format.claims(item):
                converter = self._converters.get(format) or self._add_converter(format)
                parts = converter.read(item, frame)
                if not self._is_settled:
                    self._watch(item, parts, converter)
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

    def waits_at_tools(self) -> bool:
        return all(format.waits_at_tools for format in self._converters)

    def _add_converter(self, format: Format) -> "_Converter":
        converter = self._converters[format] = _Converter(
            format, format.memory(format, self._kinds, self._parallel)
        )
        return converter

    def _watch(self, item: Any, parts: Sequence[Part], converter: "_Converter") -> None:
        if self._watcher and (converter.splitter.has_found_text or not self._watcher.note(item, parts)):
            self._watcher = None
        if any(isinstance(part, Delta) for part in parts):
            self._formats, self._converters, self._is_settled = (
                [converter.format],
                {converter.format: converter},
                True,
            )
            self._watcher = None


class _Converter:
    """The way in and out for one format."""

    def __init__(self, format: Format, memory: Memory) -> None:
        self.format, self.splitter = format, Splitter(format, memory)
        self._memory, self._bookmarks = memory, Bookmarks()
        self._split = Shortcut(self.splitter).split if format.is_pure else self.splitter.split
        self._has_bookmarks = type(format).bookmark is not Format.bookmark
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
