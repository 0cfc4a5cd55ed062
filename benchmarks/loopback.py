"""A mock model server and its clients, light enough that one core can keep a proxy on another busy."""

import asyncio
import json
import re
import time
from itertools import accumulate
from typing import NamedTuple

from benchmarks.cadence import BURST, GAP, TOKEN_GAP, TOKENS
from tests.kit.objects import chat_json

_PHASES = 5  # streams are sent to in as many groups, spread over a gap
_CONTENT = re.compile(rb'"content": ?"([^"]*)"')


class Cadence(NamedTuple):
    name: str
    gap: float
    texts: list[str]

    def lasting(self, seconds: float) -> "Cadence":
        return self._replace(
            texts=[self.texts[n % len(self.texts)] for n in range(round(seconds / self.gap))]
        )


BY_TOKEN = Cadence("80 tokens a second", TOKEN_GAP, TOKENS)
IN_BURSTS = Cadence("Claude's bursts", GAP, [BURST])


def head(content_type: str = "text/event-stream") -> bytes:
    return f"HTTP/1.1 200 OK\r\ncontent-type: {content_type}\r\ntransfer-encoding: chunked\r\n\r\n".encode()


def chunk(number: int, text: str) -> bytes:
    event = f"data: {json.dumps(chat_json(number, text), separators=(',', ':'))}\n\n".encode()
    return b"%x\r\n%s\r\n" % (len(event), event)


class Stream(asyncio.Protocol):
    """The client's end of one stream, with what the model noted about it."""

    def __init__(self) -> None:
        self.asked_at = time.monotonic()
        self.sent: list[float] = []
        self.reads: list[tuple[float, bytes]] = []
        self.ended = asyncio.Event()

    def data_received(self, data: bytes) -> None:
        self.reads.append((time.monotonic(), data))

    def connection_lost(self, error: Exception | None) -> None:
        self.ended.set()

    def was_refused(self) -> bool:
        return self.reads[0][1].startswith(b"HTTP/1.1 503")

    def pieces(self) -> list[tuple[float, str]]:
        return [(at, found.decode()) for at, data in self.reads for found in _CONTENT.findall(data)]

    def lags(self, cadence: Cadence) -> list[float]:
        """For each piece, from when the model sent its first character."""
        sent = [at for at, text in zip(self.sent, cadence.texts, strict=False) for _ in text]
        pieces = self.pieces()
        starts = accumulate((len(text) for _, text in pieces), initial=0)
        return [at - sent[start] for (at, _), start in zip(pieces, starts, strict=False)]


class Model:
    """Answers `GET /<n>` at its cadence, whether or not anyone is reading."""

    def __init__(self, cadence: Cadence, content_type: str) -> None:
        self.streams: list[Stream] = []
        self.was_slowed = False
        self._gap, self._head = cadence.gap, head(content_type)
        self._chunks = [chunk(number, text) for number, text in enumerate(cadence.texts)]
        self._phases: list[dict[asyncio.Transport, Stream]] = [{} for _ in range(_PHASES)]
        self._writers: list[asyncio.StreamWriter] = []

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        number = int((await reader.readuntil(b"\r\n\r\n")).split()[1][1:])
        writer.write(self._head)
        self._writers.append(writer)
        self._phases[number % _PHASES][writer.transport] = self.streams[number]

    async def run(self) -> None:
        due = time.monotonic()
        while True:
            for phase in self._phases:
                due += self._gap / _PHASES
                await asyncio.sleep(due - time.monotonic())
                for transport, stream in list(phase.items()):
                    transport.write(self._chunks[len(stream.sent)])
                    stream.sent.append(time.monotonic())
                    self.was_slowed |= transport.get_write_buffer_size() > 0
                    if len(stream.sent) == len(self._chunks):
                        transport.write(b"0\r\n\r\n")
                        transport.close()
                        del phase[transport]

    async def ask(self, port: int, delay: float) -> None:
        await asyncio.sleep(delay)
        number, stream = len(self.streams), Stream()
        self.streams.append(stream)
        transport, _ = await asyncio.get_running_loop().create_connection(lambda: stream, "127.0.0.1", port)
        transport.write(f"GET /{number} HTTP/1.1\r\nhost: proxy\r\nconnection: close\r\n\r\n".encode())
        await stream.ended.wait()
