"""A mock model server that replays recordings, and its clients.

They are light enough that one core can keep a proxy on another busy: the events are made beforehand, and
what the clients read is taken apart afterwards.
"""

import asyncio
import json
import re
import time
from collections import defaultdict
from itertools import cycle

from tests.kit.objects import chat_json
from wordpace.recordings.format import Arrival

TICK = 0.002  # seconds; the events that are due within one are written together

_FRAMING = re.compile(rb"\r\n[0-9a-f]+\r\n")
_CONTENT = re.compile(rb'"content": ?("(?:[^"\\]|\\.)*")')
_END = b"0\r\n\r\n"


def head(content_type: str = "text/event-stream") -> bytes:
    return f"HTTP/1.1 200 OK\r\ncontent-type: {content_type}\r\ntransfer-encoding: chunked\r\n\r\n".encode()


def chunk(number: int, text: str) -> bytes:
    event = f"data: {json.dumps(chat_json(number, text), separators=(',', ':'))}\n\n".encode()
    return b"%x\r\n%s\r\n" % (len(event), event)


class Script:
    """A recording as OpenAI chat events, cut or repeated so that it lasts for so many seconds."""

    def __init__(self, recording: list[Arrival], seconds: float) -> None:
        start = recording[0].t
        period = (recording[-1].t - start) * (1 + 1 / len(recording))
        self.text = ""
        self.writes: defaultdict[int, bytes] = defaultdict(bytes)
        """By tick."""
        for number, arrival in enumerate(cycle(recording)):
            at = arrival.t - start + period * (number // len(recording))
            if at > seconds:
                break
            self.text += arrival.text
            self.writes[round(at / TICK)] += chunk(number, arrival.text)
        self.seconds = max(self.writes) * TICK
        self.writes[max(self.writes)] += _END


class Stream(asyncio.Protocol):
    """The client's end of one stream."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.asked_at = time.monotonic()
        self.times: list[float] = []
        self.reads: list[bytes] = []
        self.ended = asyncio.Event()

    def connection_made(self, transport: asyncio.Transport) -> None:
        self._transport = transport

    def data_received(self, data: bytes) -> None:
        self.times.append(time.monotonic())
        self.reads.append(data)
        if data.endswith(_END):
            self._transport.close()

    def connection_lost(self, error: Exception | None) -> None:
        self.ended.set()

    def was_refused(self) -> bool:
        return self.reads[0].startswith(b"HTTP/1.1 503")

    def shown(self) -> list[Arrival]:
        """Return the text that each read completed."""
        arrivals = []
        rest = b""
        for at, data in zip(self.times, self.reads, strict=True):
            events, _, rest = _FRAMING.sub(b"", rest + data).rpartition(b"\n\n")
            texts = json.loads(b"[%s]" % b",".join(_CONTENT.findall(events)))
            if any(texts):
                arrivals.append(Arrival(at, "".join(texts)))
        return arrivals

    def lateness(self) -> float:
        """Return how much longer the request took than its script."""
        return self.times[-1] - self.asked_at - self.script.seconds


class Model:
    """Answers `GET /<n>` with that stream's script, whether or not anyone is reading."""

    def __init__(self) -> None:
        self.streams: list[Stream] = []
        self._began_at = time.monotonic()
        self._due: defaultdict[int, list[tuple[asyncio.WriteTransport, bytes]]] = defaultdict(list)
        self._writers: list[asyncio.StreamWriter] = []

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        number = int((await reader.readuntil(b"\r\n\r\n")).split()[1][1:])
        writer.write(head())
        self._writers.append(writer)
        first = self._tick() + 1
        transport = writer.transport
        for tick, data in self.streams[number].script.writes.items():
            self._due[first + tick].append((transport, data))

    async def run(self) -> None:
        done = 0
        try:
            while True:
                await asyncio.sleep(TICK / 2)
                now = self._tick()
                for tick in range(done + 1, now + 1):
                    for transport, data in self._due.pop(tick, ()):
                        if not transport.is_closing():
                            transport.write(data)
                done = now
        finally:
            for writer in self._writers:
                writer.close()

    async def ask(self, port: int, script: Script, delay: float) -> Stream:
        await asyncio.sleep(delay)
        number = len(self.streams)
        stream = Stream(script)
        self.streams.append(stream)
        transport, _ = await asyncio.get_running_loop().create_connection(lambda: stream, "127.0.0.1", port)
        transport.write(f"GET /{number} HTTP/1.1\r\nhost: proxy\r\nconnection: close\r\n\r\n".encode())
        await stream.ended.wait()
        return stream

    def _tick(self) -> int:
        return int((time.monotonic() - self._began_at) / TICK)
