"""An ASGI app that passes each request to one upstream, and its response back.

It knows nothing of events or text: the middleware around it does the smoothing. A request has two tasks. One
forwards it, and the other listens to the client, so that a client who leaves ends the upstream's work too.
No path leads to another host, or above the upstream's own path.
"""

import asyncio
import logging
import re
from urllib.parse import unquote

from yarl import URL

from wordpace.asgi.protocol import Receive, Scope, Send, body_message
from wordpace.proxy.headers import request_headers, response_headers
from wordpace.proxy.load import Load, Seat
from wordpace.proxy.replies import send_error, send_failure, send_json
from wordpace.proxy.stopping import on_stop_signal
from wordpace.proxy.upload import Upload
from wordpace.proxy.upstream import FAILURES, Exchange, checked_upstream

logger = logging.getLogger("wordpace")

SEAT = "wordpace.seat"
"""The key under which a request's scope has its `Seat`."""

_ORIGIN = re.compile(r"\Ahttps?://[^/]*", re.IGNORECASE)
_BIG_READ = 32 * 1024  # bytes; an upstream this fast would fill the socket during a rest


class Forwarder:
    """Forwards requests, and answers the health check itself."""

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
        self._connect_timeout = connect_timeout
        self._read_timeout = read_timeout
        self._rest = rest
        self._health_path = health_path
        self._load = load or Load()
        self._is_stopping = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._run_lifespan(receive, send)
            return
        path = _path(scope)
        if unquote(path) == self._health_path:
            await self._tell_health(send)
        elif not _stays_under_the_upstream(path):
            await send_error(send, 400, "bad_path", 'the path must start with "/" and have no ".." in it')
        elif self._load.is_refusing():
            retry_soon = [(b"retry-after", b"1")]
            await send_error(send, 503, "overloaded", "it is too busy for another request", retry_soon)
        else:
            with self._load.seat() as seat:
                scope[SEAT] = seat
                await self._forward_until_left(scope, receive, send)

    async def _tell_health(self, send: Send) -> None:
        """Report "ok" even if streams only pass. A rush meets every replica, so none may be taken out."""
        if self._is_stopping:
            state = "stopping"
        elif self._load.is_refusing():
            state = "overloaded"
        else:
            state = "ok"
        health = {
            "status": state,
            "smoothing": self._load.has_room(),
            "passed": self._load.passed,
        }
        status = 200 if state == "ok" else 503
        await send_json(send, status, health, [(b"cache-control", b"no-store")])

    def _note_stopping(self) -> None:
        self._is_stopping = True

    async def _run_lifespan(self, receive: Receive, send: Send) -> None:
        """Watch the load from the server's startup to its shutdown."""
        await receive()  # the startup
        on_stop_signal(self._note_stopping)
        watching = asyncio.create_task(self._load.watch())
        await send({"type": "lifespan.startup.complete"})
        await receive()  # the shutdown
        watching.cancel()
        await send({"type": "lifespan.shutdown.complete"})

    async def _forward_until_left(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Forward the request until its response ends, the upstream fails or the client leaves."""
        upload = Upload(timeout=self._connect_timeout)
        has_begun = asyncio.Event()  # the upstream's response
        forwarding = asyncio.create_task(self._forward(scope, upload, send, has_begun))
        listening = asyncio.create_task(upload.listen(receive))
        try:
            done, _ = await asyncio.wait([forwarding, listening], return_when=asyncio.FIRST_COMPLETED)
        finally:
            forwarding.cancel()
            listening.cancel()
            await asyncio.wait([forwarding, listening])
        try:
            await asyncio.gather(*done)  # for their errors
        except FAILURES as error:
            if has_begun.is_set():  # with the body unfinished, the server breaks the client's connection too
                logger.warning("The upstream broke off its response (%s)", type(error).__name__)
            else:
                await send_failure(send, error)

    async def _forward(self, scope: Scope, upload: Upload, send: Send, has_begun: asyncio.Event) -> None:
        url = self._url_for(scope)
        body = upload.parts() if _has_body(scope) else None
        exchange = Exchange(connect_timeout=self._connect_timeout, read_timeout=self._read_timeout)
        async with exchange.request(scope["method"], url, request_headers(scope), body) as head:
            has_begun.set()
            headers = response_headers(head.headers, scope, self._upstream)
            await send({"type": "http.response.start", "status": head.status, "headers": headers})
            await self._relay_body(exchange, scope[SEAT], send)
        await send(body_message(b"", more=False))

    def _url_for(self, scope: Scope) -> URL:
        return URL.build(
            scheme=self._upstream.scheme,
            authority=self._upstream.raw_authority,
            path=self._upstream.raw_path.rstrip("/") + _path(scope),
            query_string=scope["query_string"].decode("latin-1"),
            encoded=True,
        )

    async def _relay_body(self, exchange: Exchange, seat: Seat, send: Send) -> None:
        now = asyncio.get_running_loop().time
        while data := await exchange.read():
            read_at = now()
            seat.note_read(read_at)
            await send(body_message(data))
            # Waking costs more than a token does, so tokens are left to gather.
            seconds = self._rest_for(seat, read_at)
            if seconds and len(data) < _BIG_READ:
                await exchange.rest(seconds)

    def _rest_for(self, seat: Seat, now: float) -> float:
        """Return the seconds to wait before the response is read again."""
        if seat.is_passed:
            batch = self._load.batch
            return batch - (now - seat.asked_at) % batch  # batches that keep an even beat are steadier
        if seat.body and seat.body.is_pacing:
            return self._rest
        return 0


def _path(scope: Scope) -> str:
    """Return the request's path, still quoted. If the request names a whole URL, its host is ignored."""
    return _ORIGIN.sub("", scope["raw_path"].decode("latin-1"))


def _stays_under_the_upstream(path: str) -> bool:
    segments = unquote(path).replace("\\", "/").split("/")  # some servers take a backslash for a slash
    return path.startswith("/") and ".." not in segments


def _has_body(scope: Scope) -> bool:
    return any(name in (b"content-length", b"transfer-encoding") for name, _ in scope["headers"])
