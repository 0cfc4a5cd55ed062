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
from wordpace.dialects.outputs import RECEIPTS, Output, Passing, Values
from wordpace.dialects.parts import Delta, Part
from wordpace.dialects.places import FoundText
from wordpace.dialects.split import ending_beside_text
from wordpace.dialects.template import Run, Template, levels_of
from wordpace.dialects.text_field import TextFieldFormat
from wordpace.dialects.translator import Translator

WHAT_IT_TAKES = "cumulative=True takes plain strings, or dialect=TextField(...) with the path to the text"


def common_length(earlier: str, text: str) -> int:
    """Return how many characters the two texts have in common at their start."""
    if text.startswith(earlier):
        return len(earlier)
    same = max(len(earlier) - 16, 0)  # usually only the end differs, as when a cursor moves
    if not text.startswith(earlier[:same]):
        same = 0

    def differs_within(size: int) -> bool:
        return not text.startswith(earlier[same:size], same)

    return same + bisect_left(range(same + 1, len(earlier)), True, key=differs_within)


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


class Snapshot(NamedTuple):
    """All the text so far, and where an item has it."""

    path: Path
    text: str


@dataclass(eq=False)
class StepBack(Passing):
    """The source has withdrawn all its text but the first `kept` characters."""

    kept: int = 0
    is_shown: bool = True
    """False if new text follows it at once."""


class Changes:
    """Compares each item of one source with the one before."""

    def __init__(self, format: Format) -> None:
        self._field = format if isinstance(format, TextFieldFormat) else None
        self._text = ""
        self._rest: Any = None

    def of(self, item: Any) -> Change | None:
        """Return how the item differs from the one before, or None if it does not have the text."""
        snapshot = self.text_in(item)
        if snapshot is None:
            return None
        path, text = snapshot
        kept = common_length(self._text, text)
        rest = copy_item(put(item, path, ""))
        is_rest_the_same = are_equal(self._rest, rest)
        self._text = text
        self._rest = rest
        return Change(path, kept, text[kept:], None if is_rest_the_same else rest)

    def text_in(self, item: Any) -> Snapshot | None:
        """Return the item's text, or None if it has none."""
        if not self._field:
            return Snapshot((), item) if isinstance(item, str) else None
        path = self._field.path_in(item)
        if path is None:
            return None
        text = get(item, *path)
        if text is None:
            return None
        if not isinstance(text, str):
            where = ".".join(map(str, path))
            raise NoSnapshotError(f"cumulative=True needs text at {where!r}, but found {type(text).__name__}")
        return Snapshot(path, text)


class Cumulative:
    """Stands in for a stream's `Translator`, which still gets the items without the text."""

    def __init__(self, translator: Translator, changes: Changes, *, is_paced: bool) -> None:
        self._translator = translator
        self._changes = changes
        self._is_paced = is_paced
        self._rest: Any = None  # the latest item, with an empty text
        self._template: Template | None = None
        self._received = 0  # the length of the latest text
        self._shown = ""
        self._held: Any = None
        self._taken_back = 0  # since the last item that went out
        self.end = translator.end
        self.format_name = translator.format_name
        self.formats = translator.formats

    @property
    def format(self) -> Format:
        return self._translator.format

    def read(self, item: Any, frame: Any = None) -> Sequence[Part]:
        """Return the parts for what is new in the item. An item from `into()` is a `Change` already."""
        change = item if type(item) is Change else self._changes.of(item)
        self._held = item
        if change is None:
            return self._without_the_text(item, frame)
        if self._is_paced:
            self._held = change.rest
        if change.rest is not None:
            self._rest = change.rest
        if change.added and not self.format_name():
            with_text = put(self._rest, change.path, change.added)
            self._translator.read(with_text)  # so it knows that text has come
        earlier_length = self._received
        self._received = change.kept + len(change.added)
        ending = self._ending_in(change)
        if self._is_paced:
            return [*self._parts(change, frame, earlier_length), *ending]
        texts = [FoundText(Text(change.path), change.added)] if change.added else []
        passing = Passing(item, frame, texts=texts)
        passing.taken_back = earlier_length - change.kept
        return [passing, *ending]

    def write(self, output: Output) -> list[Output]:
        """Add a piece to the text that has been shown, and return an output that has all of that."""
        if not self._is_paced:
            return [output]
        item = output.to_item()
        piece = self._changes.text_in(item)
        if piece is None:
            return [output]
        if isinstance(output, StepBack):
            self._taken_back += max(len(self._shown) - output.kept, 0)
            self._shown = self._shown[: output.kept]
            if not output.is_shown:
                return []
        self._shown += piece.text
        output.taken_back = self._taken_back
        self._taken_back = 0
        return [output.with_item(put(item, piece.path, self._shown))]

    def held(self, item: Any) -> Any:
        """Return what the backlog holds of the item that was read last."""
        return self._held

    def _ending_in(self, change: Change) -> list[Passing]:
        if change.rest is None or not self.format.guesses_meanings:
            return []
        return ending_beside_text(self.format, change.rest, ())

    def _parts(self, change: Change, frame: Any, earlier_length: int) -> list[Part]:
        earlier = self._earlier_template()
        if earlier and change.rest is None and frame == earlier.run.frame:
            has_new_fields = False
            self._template = earlier
        else:
            has_new_fields = True
            self._template = self._new_template(change.path, frame, earlier, had_text=earlier_length > 0)

        parts: list[Part] = []
        if change.kept < earlier_length:
            parts.append(StepBack(self._rest, frame, kept=change.kept, is_shown=not change.added))
        delta = Delta(change.added, self._template, first={}, last={})
        if change.added:
            parts.append(delta)
        if has_new_fields and not parts:
            return [delta, Passing(self._template.write("", {}), frame, Role.PROGRESS)]
        return parts

    def _earlier_template(self) -> Template | None:
        """Return the template of the item before, without what held only for that item's own delta."""
        if self._template is None:
            return None
        return replace(self._template, within=None, run=self._template.run._replace(unknown={}))

    def _new_template(self, path: Path, frame: Any, earlier: Template | None, *, had_text: bool) -> Template:
        """Make a template of the latest item. A piece that ends inside its delta has the earlier fields."""
        unknown: Values = {}
        if not had_text:
            # The first text has no earlier fields. Its flags count as unknown, so that it stays uncut.
            earlier = None
            unknown = _flags_in(self._rest)
        return Template(
            levels=levels_of(self._rest, path),
            run=Run((), Text(path), type(self._rest), frame, unknown),
            joins={RECEIPTS: concatenated},
            latest_wins=True,
            copies=[],
            varying={},
            within=earlier,
        )

    def _without_the_text(self, item: Any, frame: Any) -> Sequence[Part]:
        parts = self._translator.read(item, frame)
        if any(isinstance(part, Delta) for part in parts):
            raise NoSnapshotError(f"{WHAT_IT_TAKES}, and not deltas in the format {self.format_name()!r}")
        return parts


def _flags_in(node: Any, at: Path = (), depth: int = 4) -> Values:
    """Return the fields that are True."""
    if node is True:
        return {at: True}
    flags: Values = {}
    if depth:
        for name, value in fields(node).items():
            flags |= _flags_in(value, (*at, name), depth - 1)
    return flags
