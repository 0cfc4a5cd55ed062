"""Where does a piece end? Nothing here knows of time or of items."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import TYPE_CHECKING, Literal, TypeAlias

from wordpace.chunking.base import Chunker
from wordpace.extras import needs_extra

if TYPE_CHECKING:
    import regex


@dataclass(frozen=True)
class Segmenter:
    """Chunking by ICU's segments for a locale, like `Intl.Segmenter`. Needs the `icu` extra."""

    locale: str
    _: KW_ONLY
    granularity: Literal["grapheme", "word", "sentence"] = "grapheme"


Chunking: TypeAlias = (
    "Literal['auto', 'word', 'line', 'character', 'sentence', 'markdown']"
    " | re.Pattern[str] | regex.Pattern[str] | Segmenter | Callable[[str], str | None]"
)


def chunker_factory(chunking: Chunking) -> Callable[[], Chunker]:
    """Check the `chunking` option, and return what makes each stream's chunker."""
    # Imported here to keep `regex` out of `import wordpace`.
    import regex

    from wordpace.chunking import custom, delimited, graphemes, markdown, sentences

    named: dict[str, Callable[[], Chunker]] = {
        "auto": graphemes.AutoChunker,
        "word": delimited.WordChunker,
        "line": delimited.LineChunker,
        "character": graphemes.CharacterChunker,
        "sentence": sentences.SentenceChunker,
        "markdown": markdown.MarkdownChunker,
    }
    if isinstance(chunking, str) and chunking in named:
        return named[chunking]
    if isinstance(chunking, re.Pattern | regex.Pattern):
        return partial(custom.PatternChunker, custom.checked_pattern(chunking))
    if isinstance(chunking, Segmenter):
        with needs_extra("icu", "chunking=Segmenter(...)"):
            from wordpace.chunking import icu
        return icu.chunker_factory(chunking.locale, chunking.granularity)
    if callable(chunking) and not isinstance(chunking, type):
        return partial(custom.DetectorChunker, custom.checked_detector(chunking))
    raise (ValueError if isinstance(chunking, str) else TypeError)(
        f"chunking must be {', '.join(map(repr, named))}, a compiled pattern, a Segmenter "
        f"or a function, not {chunking!r}"
    )
