"""A body's bytes as events, and back. No maintained parser keeps comments and the exact bytes."""

import re

from wordpace.asgi.codecs.base import Codec
from wordpace.asgi.codecs.event_stream import EventStream
from wordpace.asgi.codecs.json_lines import JsonLines
from wordpace.asgi.codecs.plain_text import PlainText
from wordpace.asgi.protocol import Headers, header

__all__ = ["Codec", "codec_for"]

_JSON_LINES = re.compile(rb"application/(x-)?(ndjson|jsonl|jsonlines)")
_CHARSET = re.compile(rb'charset="?([^";\s]+)')


def codec_for(headers: Headers, *, plain_text: bool) -> Codec | None:
    """The codec for a response with these headers, or None if it is no stream of text."""
    kind, _, parameters = header(headers, b"content-type").partition(b";")
    kind = kind.strip()
    if kind == b"text/event-stream":
        return EventStream(plain_text)  # Gemini calls its events an attachment
    if header(headers, b"content-disposition").startswith(b"attachment"):
        return None
    if header(headers, b"content-length") and kind != b"application/x-ndjson":
        return None  # a file or a whole answer, unless it is a short one of Ollama's
    if _JSON_LINES.fullmatch(kind):
        return JsonLines(plain_text)
    is_utf8 = all(name in (b"utf-8", b"utf8") for name in _CHARSET.findall(parameters))
    return PlainText() if plain_text and kind == b"text/plain" and is_utf8 else None
