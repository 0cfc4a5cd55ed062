"""Where does a piece end? Nothing here knows of time or of items."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Literal, Protocol, TypeAlias

from wordpace.checks import checked_count, checked_switch
from wordpace.chunking.languages import language_code


class CompiledPattern(Protocol):
    """One of `re` or of `regex`. That has no types of its own, and would let a checker pass anything."""

    @property
    def pattern(self) -> str: ...


@dataclass(frozen=True)
class Segmenter:
    """Chunking by ICU's segments for a locale, like `Intl.Segmenter`. Needs the `icu` extra."""

    locale: str
    _: KW_ONLY
    granularity: Literal["grapheme", "word", "sentence"] = "grapheme"


@dataclass(frozen=True)
class Sentences:
    """Chunking by sentence, as for a voice. `"sentence"` is `Sentences()`.

    Args:
        language: An ISO 639-1 code such as "de", for its abbreviations and dates.
        min_length: A sentence with fewer characters joins the next.
        early_start: Lets the first piece of a run end at a clause, so that a voice starts sooner.
        max_length: A sentence with more characters is cut at its last clause, or else at its last space.

    Raises:
        TypeError, ValueError: An argument is not one of the values it accepts.
    """

    language: str | None = None
    _: KW_ONLY
    min_length: int = 0
    early_start: bool = False
    max_length: int | None = None

    def __post_init__(self) -> None:
        if self.language is not None:
            language_code(self.language)
        checked_count("Sentences' min_length", self.min_length, least=0)
        if self.max_length is not None:
            checked_count("Sentences' max_length", self.max_length, least=max(self.min_length, 1))
        checked_switch("Sentences' early_start", self.early_start)


Chunking: TypeAlias = (
    "Literal['auto', 'word', 'line', 'character', 'sentence', 'markdown']"
    " | CompiledPattern | Segmenter | Sentences | Callable[[str], str | None]"
)
