"""Where is the text in this item, and how is a piece put back? Nothing here knows of time or pieces."""

from wordpace.dialects.base import Dialect
from wordpace.dialects.mastra import Mastra
from wordpace.dialects.openai_chat import OpenAIChat
from wordpace.dialects.plain import Plain

BUILT_IN: dict[str, type[Dialect]] = {"str": Plain, "mastra": Mastra, "openai-chat": OpenAIChat}


def candidates(dialect: str | None) -> tuple[type[Dialect], ...]:
    """Check the `dialect` option, and return the dialects that a stream may be in."""
    if dialect is None:
        return tuple(BUILT_IN.values())
    if isinstance(dialect, str) and dialect in BUILT_IN:
        return (BUILT_IN[dialect],)
    raise (ValueError if isinstance(dialect, str) else TypeError)(
        f"dialect must be {', '.join(map(repr, BUILT_IN))} or None to detect it, not {dialect!r}"
    )
