"""What the smoother gets in place of an item.

An item becomes a list of parts. A `Delta` is one text, and a `Passing` is something that goes out as it
is. Most items are just one or the other, but an item may hold several texts, or a text and the finish
reason that must follow it.

The names of `outputs.py` can be imported from here too, so that other packages need only this module.
"""

from dataclasses import dataclass

from wordpace.dialects.outputs import (
    NO_ITEM,
    RECEIPTS,
    UNBUILT,
    Answer,
    Arrival,
    End,
    LaneName,
    Output,
    Passing,
    Values,
    are_related,
)
from wordpace.dialects.template import Template

__all__ = [
    "NO_ITEM",
    "RECEIPTS",
    "UNBUILT",
    "Answer",
    "Arrival",
    "Delta",
    "End",
    "LaneName",
    "Output",
    "Part",
    "Passing",
    "are_related",
]


@dataclass(slots=True)
class Delta:
    """One text to smooth, with all that is needed to make items of its pieces."""

    text: str
    template: Template
    first: Values
    """The metadata that goes with the first character."""
    last: Values
    """The metadata that goes with the last character."""
    answer: Answer | None = None


Part = Delta | Passing
