"""What the smoother gets in place of an item.

An item becomes a list of parts. A `Delta` is one text, and a `Passing` is something that goes out as it
is. Most items are just one or the other, but an item may hold several texts, or a text and the finish
reason that must follow it.
"""

from dataclasses import dataclass

from wordpace.dialects.outputs import Answer, Passing, Values
from wordpace.dialects.template import Template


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
