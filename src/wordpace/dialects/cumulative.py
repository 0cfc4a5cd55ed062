"""`cumulative=True`: a source whose every item holds all the text so far.

On the way in, `Changes` compares each item with the one before, and only the new text goes on as a delta.
So the backlog holds each character once. On the way out, a piece is added to the text that has been shown,
and all of that is put in the latest item that is then complete. So a `done` flag comes last.

Two things are not new text, and wait their turn among it: a change to the other fields alone, and a
`StepBack`, when a text does not begin with the one before.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from wordpace.dialects.base import Role, Text
from wordpace.dialects.fields import Path, are_equal, concatenated, copy_item, fields, get, put
from wordpace.dialects.format import Format
from wordpace.dialects.own import TextFieldFormat
from wordpace.dialects.parts import RECEIPTS, Delta, Output, Part, Passing
from wordpace.dialects.template import Run, Template, Values, levels_of
from wordpace.dialects.translator import Translator

WHAT_IT_TAKES = "cumulative=True takes plain strings, or dialect=TextField(...) with the path to the text"


def common_length(earlier: str, text: str) -> int:
    if text.startswith(earlier):
        return len(earlier)
    same = max(len(earlier) - 16, 0)  # usually only the end differs, as when a cursor moves
    same = same if text.startswith(earlier[:same]) else 0
    sizes = range(same + 1, len(earlier))
    return same + bisect_left(sizes, True, key=lambda size: not text.startswith(earlier[same:size], same))


class NoSnapshotError(TypeError):
    """An item cannot be read as all the text so far."""


class Change(NamedTuple):
    """An item, as it differs from the one before."""

    path: Path
    kept: int
    """How many characters of the earlier text still stand."""
    added: str
    rest: Any
    """The item with an empty text, or None if that is as it was."""


@dataclass(eq=False)
class StepBack(Passing):
    kept: int = 0
    is_shown: bool = True
    """False if new text follows it at once."""


class Changes:
    def __init__(self, format: Format) -> None:
        self._field = format if isinstance(format, TextFieldFormat) else None
        self._text, self._rest = "", None

    def of(self, item: Any) -> Change | None:
        """None for an item without the text."""
        if not (found := self.text_in(item)):
            return None
        path, text = found
        kept = common_length(self._text, text)
        earlier, self._text, self._rest = self._rest, text, copy_item(put(item, path, ""))
        return Change(path, kept, text[kept:], None if are_equal(earlier, self._rest) else self._rest)

    def text_in(self, item: Any) -> tuple[Path, str] | None:
        if not self._field:
            return ((), item) if isinstance(item, str) else None
        if (path := self._field.path_in(item)) is None or (text := get(item, *path)) is None:
            return None
        if not isinstance(text, str):
            where = ".".join(map(str, path))
            raise NoSnapshotError(f"cumulative=True needs text at {where!r}, but found {type(text).__name__}")
        return path, text


class Cumulative:
    """Stands in for a stream's `Translator`, which still gets the items without the text."""

    def __init__(self, translator: Translator, changes: Changes, *, is_paced: bool) -> None:
        self._translator, self._changes, self._is_paced = translator, changes, is_paced
        self._rest: Any = None
        self._template: Template | None = None
        self._received = 0  # the length of the latest text
        self._shown = ""
        self._held: Any = None
        self._taken_back = 0  # since the last item that went out
        self.end, self.format_name, self.formats = translator.end, translator.format_name, translator.formats

    @property
    def format(self) -> Format:
        return self._translator.format

    def read(self, item: Any, frame: Any = None) -> Sequence[Part]:
        """`into()` compares its items as they are written, and gives their changes."""
        change = item if type(item) is Change else self._changes.of(item)
        self._held = change.rest if change and self._is_paced else item
        if not change:
            return self._without_the_text(item, frame)
        if change.rest is not None:
            self._rest = change.rest
        if change.added and not self.format_name():
            self._translator.read(put(self._rest, change.path, change.added))  # it has found text
        earlier, self._received = self._received, change.kept + len(change.added)
        if self._is_paced:
            return self._parts(change, frame, steps_back=change.kept < earlier, had_text=earlier > 0)
        passing = Passing(item, frame, texts=[(Text(change.path), change.added)] if change.added else [])
        passing.taken_back = earlier - change.kept
        return [passing]

    def write(self, output: Output) -> list[Output]:
        if not self._is_paced or not (found := self._changes.text_in(item := output.to_item())):
            return [output]
        path, piece = found
        if isinstance(output, StepBack):
            self._taken_back += max(len(self._shown) - output.kept, 0)
            self._shown = self._shown[: output.kept]
            if not output.is_shown:
                return []
        self._shown += piece
        output.taken_back, self._taken_back = self._taken_back, 0
        return [output.with_item(put(item, path, self._shown))]

    def held(self, item: Any) -> Any:
        return self._held

    def _parts(self, change: Change, frame: Any, *, steps_back: bool, had_text: bool) -> list[Part]:
        path, rest = change.path, self._rest
        before = self._template and replace(
            self._template, within=None, run=self._template.run._replace(unknown={})
        )
        has_news = change.rest is not None or not before or frame != before.run.frame
        if before and not has_news:
            self._template = before
        else:
            # The first text has no earlier fields. Its flags count as unknown, so that it stays uncut.
            flags = {} if had_text else _flags_in(rest)
            run, joins = Run((), Text(path), type(rest), frame, flags), {RECEIPTS: concatenated}
            self._template = Template(
                levels_of(rest, path), run, joins, True, [], {}, before if had_text else None
            )
        delta = Delta(change.added, self._template, first={}, last={})
        if steps_back:
            step = StepBack(rest, frame, kept=change.kept, is_shown=not change.added)
            return [step, delta] if change.added else [step]
        if has_news and not change.added:
            return [delta, Passing(self._template.write("", {}), frame, Role.PROGRESS)]
        return [delta] if change.added else []

    def _without_the_text(self, item: Any, frame: Any) -> Sequence[Part]:
        parts = self._translator.read(item, frame)
        if any(isinstance(part, Delta) for part in parts):
            raise NoSnapshotError(f"{WHAT_IT_TAKES}, and not deltas in the format {self.format_name()!r}")
        return parts


def _flags_in(node: Any, at: Path = (), depth: int = 4) -> Values:
    """The fields that are True."""
    flags: Values = {at: True} if node is True else {}
    for name, value in fields(node).items() if depth else ():
        flags |= _flags_in(value, (*at, name), depth - 1)
    return flags
