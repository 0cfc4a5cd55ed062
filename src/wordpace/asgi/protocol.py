"""ASGI's types, as Starlette and uvicorn accept them."""

from collections.abc import Awaitable, Callable, Iterable, MutableMapping
from typing import Any

Scope = MutableMapping[str, Any]
Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Scope, Receive, Send], Awaitable[None]]
Headers = Iterable[tuple[bytes, bytes]]

_OF_THE_OLD_BYTES = {b"content-length", b"etag", b"content-digest", b"repr-digest", b"digest", b"content-md5"}


def header(headers: Headers, name: bytes) -> bytes:
    """All the header's values, in lower case."""
    return b",".join(value for key, value in headers if key.lower() == name).strip().lower()


def without_old_bytes(headers: Headers) -> list[tuple[bytes, bytes]]:
    """Without those that describe a body which has been changed."""
    return [pair for pair in headers if pair[0].lower() not in _OF_THE_OLD_BYTES]


def stream_headers(headers: Headers) -> list[tuple[bytes, bytes]]:
    """Return the headers for a body that is being smoothed."""
    kept = without_old_bytes(headers)
    if not header(kept, b"x-accel-buffering"):
        kept.append((b"x-accel-buffering", b"no"))  # or nginx gathers the pieces into lumps again
    return kept


def body_message(data: bytes, *, more: bool = True) -> Message:
    return {"type": "http.response.body", "body": data, "more_body": more}
