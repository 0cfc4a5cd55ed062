"""Filtering a JSON answer that was not streamed. Any other JSON passes byte for byte."""

import logging
import zlib
from contextlib import suppress
from typing import Any

from wordpace.asgi.codecs.framed import MAX_EVENT
from wordpace.asgi.jsontext import dump_json, parse_json
from wordpace.asgi.protocol import Message, Send, body_message, header, without_old_bytes
from wordpace.assembly import Assembly
from wordpace.dialects.repeats import Repeats

_ANY_ZLIB_HEADER = 47  # gzip's or deflate's


class WholeBody:
    """Holds the response's start and its body until that is complete."""

    def __init__(self, start: Message, assembly: Assembly, send: Send) -> None:
        self._start: Message | None = start  # until it has been sent
        self._assembly, self._send = assembly, send
        self._body = bytearray()

    async def write(self, message: Message) -> None:
        if not (start := self._start):
            await self._send(message)
            return
        self._body += message.get("body", b"")
        if (has_more := message.get("more_body", False)) and len(self._body) <= MAX_EVENT:
            return
        body, self._body, self._start = bytes(self._body), bytearray(), None
        if filtered := self._filtered(body, header(start["headers"], b"content-encoding")):
            kept = [
                pair for pair in without_old_bytes(start["headers"]) if pair[0].lower() != b"content-encoding"
            ]
            start, body = {**start, "headers": [*kept, (b"content-length", b"%d" % len(filtered))]}, filtered
        await self._send(start)
        await self._send(body_message(body, more=has_more))

    async def finish(self) -> None:
        """The app has sent a file in place of the body, or has left that unfinished and so unreadable."""
        if start := self._start:
            self._start = None
            await self._send(start)

    async def close(self) -> None:
        pass

    def _filtered(self, body: bytes, encoding: bytes) -> bytes | None:
        is_plain = encoding in (b"", b"identity")
        with suppress(zlib.error):
            if not is_plain:
                body, is_plain = zlib.decompressobj(_ANY_ZLIB_HEADER).decompress(body, MAX_EVENT + 1), True
        if not is_plain or len(body) > MAX_EVENT:
            logging.getLogger("wordpace").warning(
                "A JSON response passes unfiltered: it has over %d MiB, or an encoding other than gzip.",
                MAX_EVENT >> 20,
            )
            return None
        data = parse_json(body)
        filtered = self._filtered_chunks(data) if isinstance(data, list) else self._filtered_answer(data)
        return None if filtered == data else dump_json(filtered)

    def _filtered_answer(self, data: Any) -> Any:
        for format in self._assembly.new_formats():
            if self._assembly.new_chain and (places := list(format.whole_answer(data))):
                return Repeats(self._assembly.new_chain).rewritten(format, data, places)[0]
        return data

    def _filtered_chunks(self, chunks: list[Any]) -> list[Any]:
        """Gemini sends its stream as one array, unless it is asked for events."""
        if not chunks or not isinstance(chunks[0], dict) or "candidates" not in chunks[0]:
            return chunks
        smoother, _ = self._assembly.unpaced().for_items()
        outputs = []
        for chunk in chunks:
            smoother.feed(chunk, 0.0)
        smoother.end(0.0)
        while not smoother.is_done():
            outputs += smoother.pull(0.0)
        return [output.to_item() for output in outputs]
