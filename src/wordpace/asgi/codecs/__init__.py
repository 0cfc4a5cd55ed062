"""A codec turns a body's bytes into events, and events back into bytes.

The parsers are wordpace's own, because no maintained one keeps comments and the exact bytes.
`codec_for` picks the codec for a body that no filter must see. `asgi/filtered.py` picks the others.
"""

import re

from wordpace.asgi.codecs.base import Codec
from wordpace.asgi.codecs.event_stream import EventStream
from wordpace.asgi.codecs.json_lines import JsonLines
from wordpace.asgi.codecs.plain_text import PlainText, charsets_in
from wordpace.asgi.protocol import Headers, header, is_attachment, media_type

__all__ = ["Codec", "codec_for"]

_JSON_LINES = re.compile(rb"application/(x-)?(ndjson|jsonl|jsonlines)")


def codec_for(headers: Headers, *, plain_text: bool) -> Codec | None:
    """Return the codec for a response with these headers, or None if it is no stream of text."""
    kind = media_type(headers)
    if kind == b"text/event-stream":
        return EventStream(plain_text)  # even as an attachment, which Gemini calls its events
    if is_attachment(headers):
        return None
    if header(headers, b"content-length") and kind != b"application/x-ndjson":
        return None  # a length shows a file or a whole answer, but Ollama's short streams have one too
    if _JSON_LINES.fullmatch(kind):
        return JsonLines(plain_text)
    if plain_text and kind == b"text/plain" and _is_utf8(headers):
        return PlainText()
    return None


def _is_utf8(headers: Headers) -> bool:
    charsets = charsets_in(header(headers, b"content-type"))
    return all(name in (b"utf-8", b"utf8") for name in charsets)
