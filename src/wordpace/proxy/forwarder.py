"""An ASGI app that passes each request to one upstream, and its response back."""

import asyncio
import json
import logging
import re
from urllib.parse import unquote

from yarl import URL

from wordpace.asgi.protocol import Receive, Scope, Send, body_message
from wordpace.proxy.headers import request_headers, response_headers
from wordpace.proxy.load import Load, Seat
from wordpace.proxy.stopping import on_stop_signal
from wordpace.proxy.upload import Upload
from wordpace.proxy.upstream import FAILURES, Exchange, checked_upstream

logger = logging.getLogger("wordpace")

SEAT = "wordpace.seat"
"""The key in a request's scope."""

_ORIGIN = re.compile(r"\Ahttps?://[^/]*", re.IGNORECASE)
_BIG_READ = 32 * 1024  # an upstream this fast would fill the socket during a rest


class Forwarder:
    def __init__(
        self,
        upstream: str,
        *,
        connect_timeout: float,
        read_timeout: float,
        rest: float = 0,
        health_path: str | None = None,
        load: Load | None = None,
    ) -> None:
        """`rest` is the seconds between two reads of a response whose text is being paced."""
        self._upstream = checked_upstream(upstream)
        self._timeouts = {"connect_timeout": connect_timeout, "read_timeout": read_timeout}
        self._rest = rest
        self._health_path = health_path
        self._load = load or Load()
        self._is_stopping = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._live(receive, send)
            return
        path = _path(scope)
        if unquote(path) == self._health_path:
            await self._tell_health(send)
        elif not path.startswith("/") or ".." in unquote(path).replace("\\", "/").split("/"):
            await _refuse(send, 400, "bad_path", 'the path must start with "/" and have no ".." in it')
        elif self._load.is_refusing():
            await _refuse(
                send, 503, "overloaded", "it is too busy for another request", (b"retry-after", b"1")
            )
        else:
            with self._load.seat() as scope[SEAT]:
                await self._forward_until_left(scope, receive, send)

    async def _tell_health(self, send: Send) -> None:
        """A rush meets every replica at once, so one that still serves must not be taken out."""
        state = "overloaded" if self._load.is_refusing() else "ok"
        if self._is_stopping:
            state = "stopping"
        health = {
            "status": state,
            "smoothing": self._load.has_room(),
            "passed": self._load.passed,
        }
        await _answer(send, 200 if state == "ok" else 503, health, (b"cache-control", b"no-store"))

    def _note_stopping(self) -> None:
        self._is_stopping = True

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        on_stop_signal(self._note_stopping)
        watching = asyncio.create_task(self._load.watch())
        await send({"type": "lifespan.startup.complete"})
        await receive()
        watching.cancel()
        await send({"type": "lifespan.shutdown.complete"})

    async def _forward_until_left(self, scope: Scope, receive: Receive, send: Send) -> None:
        upload, has_begun = Upload(patience=self._timeouts["connect_timeout"]), asyncio.Event()
        forwarding = asyncio.create_task(self._forward(scope, upload, send, has_begun))
        listening = asyncio.create_task(upload.listen(receive))
        try:
            done, _ = await asyncio.wait([forwarding, listening], return_when=asyncio.FIRST_COMPLETED)
        finally:
            forwarding.cancel()
            listening.cancel()
            await asyncio.wait([forwarding, listening])
        try:
            await asyncio.gather(*done)
        except FAILURES as error:
            if has_begun.is_set():  # with the body unfinished, the server breaks the client's connection too
                logger.warning("The upstream broke off its response (%s)", type(error).__name__)
            else:
                await _report(send, error)

    async def _forward(self, scope: Scope, upload: Upload, send: Send, has_begun: asyncio.Event) -> None:
        url = URL.build(
            scheme=self._upstream.scheme,
            authority=self._upstream.raw_authority,
            path=self._upstream.raw_path.rstrip("/") + _path(scope),
            query_string=scope["query_string"].decode("latin-1"),
            encoded=True,
        )
        has_body = any(name in (b"content-length", b"transfer-encoding") for name, _ in scope["headers"])
        exchange, body = Exchange(**self._timeouts), upload.parts() if has_body else None
        async with exchange.request(scope["method"], url, request_headers(scope), body) as (status, headers):
            has_begun.set()
            headers = response_headers(headers, scope, self._upstream)
            await send({"type": "http.response.start", "status": status, "headers": headers})
            seat = scope[SEAT]
            now = asyncio.get_running_loop().time
            while data := await exchange.read():
                read_at = now()
                seat.note_read(read_at)
                await send(body_message(data))
                # Waking costs more than a token does, so tokens are left to gather.
                seconds = self._rest_for(seat, read_at)
                if seconds and len(data) < _BIG_READ:
                    await exchange.rest(seconds)
        await send(body_message(b"", more=False))

    def _rest_for(self, seat: Seat, now: float) -> float:
        if not seat.is_passed:
            return self._rest if seat.body and seat.body.is_pacing else 0
        batch = self._load.batch
        return batch - (now - seat.asked_at) % batch  # batches that keep an even beat are steadier


def _path(scope: Scope) -> str:
    """A request may name a whole URL. Its host is ignored."""
    return _ORIGIN.sub("", scope["raw_path"].decode("latin-1"))


async def _report(send: Send, error: Exception) -> None:
    """An error's own text may hold the URL, and so a key. Only its type is told."""
    if isinstance(error, TimeoutError):
        await _refuse(send, 504, "upstream_timeout", "the upstream did not answer in time")
    else:
        problem = f"the upstream is unreachable or gave no valid answer ({type(error).__name__})"
        await _refuse(send, 502, "upstream_unreachable", problem)


async def _refuse(send: Send, status: int, kind: str, problem: str, *more: tuple[bytes, bytes]) -> None:
    logger.warning("Answered %d: %s", status, problem)
    await _answer(send, status, {"error": {"type": kind, "message": f"wordpace proxy: {problem}"}}, *more)


async def _answer(send: Send, status: int, content: object, *more: tuple[bytes, bytes]) -> None:
    body = json.dumps(content).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body)), *more]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send(body_message(body, more=False))
