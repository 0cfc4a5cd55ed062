"""Where is the text in this item, and how is a piece put back? Nothing here knows of time or boundaries.

A format is one way for items to carry text. Its class only answers questions about an item:

    base.py         `Dialect`, in which a user describes a format
    format.py       `Format`, which adds what a built-in format may declare
    places.py       the kinds of text that a format may point to, and `meanings.py` what else an item may say
    formats/        the built-in ones, of which some stand on `wrapper.py`
    own.py          the format for a user's `Dialect`, and `text_field.py` the one for a `TextField`
    guesses.py      the safe answers for what no table says

The rest does the work, the same for every format. Start at `translator.py`, which the smoother calls:

    translator.py   finds each item's format
    split.py        takes an item apart, and `shortcut.py` does that faster for one like the last
    parts.py        what comes of that, and `outputs.py` what the smoother gives back
    template.py     makes an item for each piece
    fields.py       reads and copies items of any type
"""

import copy
from collections.abc import Callable, Sequence
from typing import Literal

from wordpace.dialects.base import Dialect, Role, Text
from wordpace.dialects.cumulative import WHAT_IT_TAKES
from wordpace.dialects.format import Format
from wordpace.dialects.own import UsersFormat
from wordpace.dialects.text_field import TextField, TextFieldFormat

__all__ = ["Dialect", "FormatName", "Role", "Text", "TextField", "formats_factory"]

FormatName = Literal[
    "str",
    "mastra",
    "openai-chat",
    "openai-chat-events",
    "openai-completions",
    "openai-responses",
    "openai-agents",
    "anthropic",
    "gemini",
    "ollama",
    "bedrock",
    "langchain",
    "langgraph",
    "pydantic-ai",
    "ag-ui",
    "ai-sdk",
    "gemini-interactions",
    "mistral",
    "langchain-events",
    "llama-index",
    "google-adk",
    "claude-agent",
    "openai-sessions",
    "strands",
    "langchain-v3",
]


def formats_factory(
    dialect: str | Dialect | type[Dialect] | None, *, cumulative: bool = False
) -> Callable[[], Sequence[Format]]:
    """Check the `dialect` option, and return what gives each stream the formats that it may be in."""
    from wordpace.dialects.formats import BUILT_IN  # here, to keep them out of `import wordpace`

    if cumulative and dialect not in (None, "str") and not isinstance(dialect, TextField):
        raise ValueError(f"{WHAT_IT_TAKES}, and not the dialect {dialect!r:.80}")
    if dialect is None:
        return lambda: list(BUILT_IN.values())
    if isinstance(dialect, str) and dialect in BUILT_IN:
        return lambda: [BUILT_IN[dialect]]
    if dialect is TextField:
        raise TypeError("dialect must be a TextField with the path to the text, such as TextField('token')")
    own = dialect() if isinstance(dialect, type) and issubclass(dialect, Dialect) else dialect
    if isinstance(own, TextField):
        return lambda: [TextFieldFormat(copy.deepcopy(own))]
    if isinstance(own, Dialect):
        return lambda: [UsersFormat(copy.deepcopy(own))]
    raise (ValueError if isinstance(dialect, str) else TypeError)(
        f"dialect must be {', '.join(map(repr, BUILT_IN))}, a TextField, a Dialect, "
        f"or None to detect it, not {dialect!r}"
    )
