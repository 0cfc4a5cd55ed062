"""ASGI's types, as Starlette and uvicorn accept them, and helpers for its headers and messages."""

from collections.abc import Awaitable, Callable, Iterable, MutableMapping
from typing import Any

Scope = MutableMapping[str, Any]
Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Scope, Receive, Send], Awaitable[None]]
Headers = Iterable[tuple[bytes, bytes]]

SENDING_FILES = ("http.response.pathsend", "http.response.zerocopysend")
"""The extensions by which an app has the server send a file. Each has a message of the same name."""

_OF_THE_OLD_BYTES = {b"content-length", b"etag", b"content-digest", b"repr-digest", b"digest", b"content-md5"}


def header(headers: Headers, name: bytes) -> bytes:
    """Return all the header's values, joined by commas and in lower case."""
    values = [value for key, value in headers if key.lower() == name]
    return b",".join(values).strip().lower()


def media_type(headers: Headers) -> bytes:
    """Return the content type without its parameters, such as `text/plain`."""
    kind, _, _ = header(headers, b"content-type").partition(b";")
    return kind.strip()


def is_attachment(headers: Headers) -> bool:
    return header(headers, b"content-disposition").startswith(b"attachment")


def without_old_bytes(headers: Headers) -> list[tuple[bytes, bytes]]:
    """Return the headers without those that stop being true when the body is changed."""
    return [(name, value) for name, value in headers if name.lower() not in _OF_THE_OLD_BYTES]


def stream_headers(headers: Headers) -> list[tuple[bytes, bytes]]:
    """Return the headers for a body that is being smoothed."""
    kept = without_old_bytes(headers)
    if not header(kept, b"x-accel-buffering"):
        kept.append((b"x-accel-buffering", b"no"))  # or nginx gathers the pieces into lumps again
    return kept


def body_message(data: bytes, *, more: bool = True) -> Message:
    return {"type": "http.response.body", "body": data, "more_body": more}


async def send_json_response(send: Send, status: int, body: bytes, headers: Headers = ()) -> None:
    """Send a whole response, whose body is JSON that has been encoded already."""
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body)), *headers]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send(body_message(body, more=False))
