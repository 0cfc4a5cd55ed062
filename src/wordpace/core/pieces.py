"""Making a piece of the text that is due, and giving it the metadata of its deltas."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from wordpace.core.marks import Mark, MarkedText
from wordpace.dialects.outputs import (
    RECEIPTS,
    UNBUILT,
    Answer,
    Arrival,
    Framing,
    LaneName,
    OtherFields,
    Output,
    Values,
)
from wordpace.dialects.places import FoundText, ToolInput
from wordpace.dialects.template import Template


@dataclass(eq=False)
class Piece(Output):
    """Text that is due. Its item is built only if someone asks for it."""

    text: str
    template: Template
    metadata: Values
    start: int = 0
    marks: Sequence[Mark] = ()

    @property
    def answer(self) -> Answer | None:  # type: ignore[override]
        for mark in self.marks:
            if mark.delta.answer:
                return mark.delta.answer
        return None

    @property
    def is_call(self) -> bool:  # type: ignore[override]
        return isinstance(self.template.run.text, ToolInput)

    def other_fields(self) -> OtherFields:
        return OtherFields(self.metadata, self.template.run.unknown)

    def to_item(self) -> Any:
        if self.item is UNBUILT:
            return self.template.write(self.text, self.metadata)
        return self.item

    def lane_name(self) -> LaneName:
        return self.template.run.lane

    def found_texts(self) -> Sequence[FoundText]:
        return [FoundText(self.template.run.text, self.text)]

    def framing(self) -> Framing:
        return Framing(self.template.run.frame, self.metadata.get(RECEIPTS, ()))

    def arrivals(self) -> list[Arrival]:
        end = self.start + len(self.text)
        arrivals = []
        for mark in self.marks:
            size = min(mark.end, end) - max(mark.start, self.start)
            if size:
                arrivals.append((mark.came_at, size))
        return arrivals


def outputs_for(text: MarkedText, start: int) -> list[Output]:
    """Return the piece for what has been shown from `start` on, and what must follow that piece.

    Metadata that has no room on the piece follows in a piece with no text.
    """
    marks = text.take_shown()
    template = marks[0].delta.template
    if template.latest_wins:
        template = _latest_template(marks[-1], text.shown)
    piece = Piece(text.between(start, text.shown), template, {}, start, marks)
    outputs: list[Output] = [piece]
    latest = piece  # that takes metadata
    for mark in marks:
        delta = mark.delta
        if not (delta.first or delta.last or mark.totals):
            continue
        if mark.end > text.shown:  # what has no room here goes with the rest of its own text
            if delta.first and piece.template.merge(latest.metadata, delta.first):
                delta.first = {}
            break
        for metadata in (delta.first, delta.last):
            if metadata and not piece.template.merge(latest.metadata, metadata):
                latest = Piece("", piece.template, dict(metadata))
                outputs.append(latest)
        if delta.last and outputs[-1] is not piece:  # an older total must not come after this metadata
            outputs.sort(key=lambda output: isinstance(output, Piece))
        outputs += mark.totals
    return outputs


def _latest_template(mark: Mark, end: int) -> Template:
    template = mark.delta.template
    if template.within and mark.end > end:
        return template.within
    return template
