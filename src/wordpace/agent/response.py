"""Sends UI message chunks as an HTTP response of server-sent events."""

import json
from collections.abc import AsyncIterable, AsyncIterator, Mapping
from typing import Any

import anyio
from pydantic_ai.ui.vercel_ai.response_types import BaseChunk
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from wordpace.agent.output import CLOSE_TIMEOUT

_HEADERS = {
    "content-type": "text/event-stream",
    "cache-control": "no-cache",
    "connection": "keep-alive",
    "x-accel-buffering": "no",
    "x-vercel-ai-ui-message-stream": "v1",
}

_MAY_BE_NULL = ("input", "output", "data")  # a tool may well return null, but no optional field may be null

_UIChunk = BaseChunk | Mapping[str, Any]


def create_ui_message_stream_response(
    *, stream: AsyncIterable[_UIChunk], status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    """Send chunks, typed or as dicts, as server-sent events. A client that leaves closes the stream."""
    own_headers = {name.lower(): value for name, value in (headers or {}).items()}
    return _UIMessageResponse(stream, status, own_headers)


class _UIMessageResponse(StreamingResponse):
    """A streaming response that closes its stream, however it ends."""

    def __init__(self, stream: AsyncIterable[_UIChunk], status: int, headers: dict[str, str]) -> None:
        self._stream = stream
        self._events = _events(stream)
        super().__init__(self._events, status, _HEADERS | headers)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # From ASGI 2.4 on, Starlette would notice a disconnect only when it next has something to send.
        scope = {**scope, "asgi": {**scope.get("asgi", {}), "spec_version": "2.3"}}
        try:
            await super().__call__(scope, receive, send)
        finally:
            with anyio.move_on_after(CLOSE_TIMEOUT, shield=True):
                for stream in (self._events, self._stream):
                    if hasattr(stream, "aclose"):
                        await stream.aclose()


async def _events(stream: AsyncIterable[_UIChunk]) -> AsyncIterator[bytes]:
    async for chunk in stream:
        data = json.dumps(_as_dict(chunk), ensure_ascii=False, separators=(",", ":"))
        yield f"data: {data}\n\n".encode(errors="backslashreplace")  # for a lone surrogate, as JSON has it
    yield b"data: [DONE]\n\n"


def _as_dict(chunk: _UIChunk) -> Mapping[str, Any]:
    if isinstance(chunk, Mapping):
        return chunk
    fields = chunk.model_dump(by_alias=True).items()
    return {name: value for name, value in fields if value is not None or name in _MAY_BE_NULL}
