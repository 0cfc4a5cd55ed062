"""`SmoothStreamMiddleware`: picks the responses to smooth."""

from wordpace import SmoothTransform, smooth_stream
from wordpace.asgi.body import SmoothedBody
from wordpace.asgi.client import Client
from wordpace.asgi.codecs import CODECS, Codec
from wordpace.asgi.events import OnTheWire
from wordpace.asgi.protocol import App, Message, Receive, Scope, Send, header
from wordpace.transform import enclosed


class SmoothStreamMiddleware:
    """Smooths `text/event-stream` and `application/x-ndjson` responses. All else passes untouched."""

    def __init__(self, app: App, transform: SmoothTransform | None = None) -> None:
        if not isinstance(transform, SmoothTransform | None):
            raise TypeError(f"transform must be the result of smooth_stream(...), not {transform!r:.80}")
        self.app = app
        self._transform = enclosed(transform or smooth_stream(), OnTheWire)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope.get("method") == "HEAD":
            await self.app(scope, receive, send)
            return
        client = Client(receive)
        body: SmoothedBody | None = None

        async def intercept(message: Message) -> None:
            nonlocal body
            if body and message["type"] == "http.response.body":
                await body.write(message)
            elif body:  # trailers, or a file sent by the server
                await body.finish()
                await send(message)
            elif codec := _codec_for(message):
                headers = [pair for pair in message["headers"] if pair[0].lower() != b"content-length"]
                await send({**message, "headers": headers})
                body = SmoothedBody(codec, self._transform, client, send)
            else:
                await send(message)

        try:
            try:
                await self.app(scope, client.receive, intercept)
            except Exception:
                if body:
                    await body.finish()
                raise
            if body:
                await body.finish()
        finally:
            if body:
                await body.close()


def _codec_for(message: Message) -> Codec | None:
    if message["type"] != "http.response.start" or message["status"] != 200:
        return None
    headers = message["headers"] = list(message.get("headers", ()))
    codec = CODECS.get(header(headers, b"content-type").partition(b";")[0].strip())
    return codec() if codec and header(headers, b"content-encoding") in (b"", b"identity") else None
