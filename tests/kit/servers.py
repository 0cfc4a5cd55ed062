"""A model's endpoint on loopback, which streams what it is told to."""

import json
import select
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PATIENCE = 20  # seconds before a test gives up on something that should happen at once


@dataclass
class Endpoint:
    body: list[bytes | float]  # a number is a pause
    content_type: str = "text/event-stream"
    status: int = 200
    headers: dict = field(default_factory=dict)
    ending: str = "end"  # or "die", "linger" until the client leaves, or do so "mute", with no response
    chatter: bytes = b""  # sent again and again while it lingers
    url: str = ""
    requests: list = field(default_factory=list)
    client_left: threading.Event = field(default_factory=threading.Event)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        endpoint = self.server.endpoint
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        endpoint.requests.append(self)
        if endpoint.ending == "mute":
            self.linger(endpoint)
            return
        self.send_response(endpoint.status)
        framing = {
            "content-type": endpoint.content_type,
            "transfer-encoding": "chunked",
            "connection": "close",
        }
        for name, value in (framing | endpoint.headers).items():
            self.send_header(name, value)
        self.end_headers()
        try:
            for part in [] if self.path == "/models" else endpoint.body:  # LiveKit warms up with that path
                self.send_chunk(part) if isinstance(part, bytes) else time.sleep(part)
            if endpoint.ending == "end":
                self.send_chunk(b"")
            elif endpoint.ending == "linger":
                self.linger(endpoint)
        except OSError:
            endpoint.client_left.set()

    do_GET = do_POST = answer  # noqa: N815

    def linger(self, endpoint):
        for _ in range(2 * PATIENCE * 20):
            if select.select([self.connection], [], [], 0.05)[0]:
                endpoint.client_left.set()
                return
            if endpoint.chatter:
                self.send_chunk(endpoint.chatter)

    def send_chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(body, **settings):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.endpoint = Endpoint(body, url=f"http://127.0.0.1:{server.server_port}", **settings)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.endpoint
        finally:
            server.shutdown()


def sse(events, *, named=False):
    return [
        (f"event: {event['type']}\n" if named else "").encode() + f"data: {json.dumps(event)}\n\n".encode()
        for event in events
    ]


class Turns:
    """A body that is the next of these for each request."""

    def __init__(self, *bodies):
        self._bodies = iter(bodies)

    def __iter__(self):
        return iter(next(self._bodies))
