"""One response that a filter must see: it is filtered, shown to be no answer, or refused.

The body is decoded, and held until its start shows what it is. A stream then goes to a `SmoothedBody`, and
one JSON value is held until it is complete. The headers of what is called a stream go out at once. Any
others wait, so that they can stay as they are, describe a new body, or give way to a 502.

No byte but a keep-alive goes out before the body's shape is known, and nothing is held without a limit.
"""

import re
from collections.abc import Callable
from enum import Enum, auto

from wordpace.asgi.body import SmoothedBody
from wordpace.asgi.codecs.base import Codec
from wordpace.asgi.codecs.filtered import FilteredLines, FilteredStream
from wordpace.asgi.codecs.framed import MAX_EVENT
from wordpace.asgi.codecs.plain_text import FilteredText
from wordpace.asgi.codecs.verbatim import Verbatim
from wordpace.asgi.decoding import Decompressor, Transcoder
from wordpace.asgi.protocol import (
    Headers,
    Message,
    Send,
    body_message,
    header,
    stream_headers,
    without_old_bytes,
)
from wordpace.asgi.refusal import log_refusal, send_bad_gateway
from wordpace.asgi.shapes import Shape, Sniffer
from wordpace.asgi.whole import WholeAnswers
from wordpace.errors import UnreadableError

_STREAMS = (Shape.EVENTS, Shape.LINES, Shape.TEXT)
_WIDE_CHARSET = re.compile(rb"utf-?(16|32)(-?[lb]e)?", re.IGNORECASE)


class _State(Enum):
    """What is known of the body, and so where its next bytes go."""

    SNIFFING = auto()
    """Its shape is not known yet, and the sniffer holds it."""
    GATHERING = auto()
    """It is one JSON value, and the sniffer holds it until it is complete."""
    STREAMING = auto()
    """It goes to the `SmoothedBody` as it comes."""
    PASSING = auto()
    """It is no answer, and the app's own messages go out."""


class FilteredBody:
    """Takes the app's body messages, from `begin` on. It refuses by raising `UnreadableError`."""

    _decompressor: Decompressor  # made by `begin`, which may refuse the encoding

    def __init__(
        self,
        start: Message,
        label: Shape,
        answers: WholeAnswers,
        new_stream: Callable[[Codec], SmoothedBody],
        send: Send,
        *,
        plain_text: bool,
    ) -> None:
        self._start = start
        self._label = label
        self._answers = answers
        self._new_stream = new_stream
        self._send = send
        self._plain_text = plain_text

        self._state = _State.SNIFFING
        self._transcoder = Transcoder()
        self._sniffer = Sniffer(label, plain_text=plain_text)
        self._original = bytearray()  # the app's own bytes, for as long as they may yet pass
        self._stream: SmoothedBody | None = None
        self._has_begun = False  # whether headers have gone out
        self._is_complete = False  # whether the app has ended the body

    async def begin(self) -> None:
        """Do what the headers alone allow: refuse the body, or begin a stream."""
        if self._label is Shape.BINARY_EVENTS:
            raise UnreadableError("it is a binary event stream")
        self._decompressor = Decompressor(header(self._start["headers"], b"content-encoding"))
        if self._label in _STREAMS:
            await self._stream_as(self._codec_for(self._label))
        if self._label is Shape.TEXT:  # text may begin in any way, so there is nothing to sniff
            self._state = _State.STREAMING

    async def write(self, message: Message) -> None:
        self._is_complete = not message.get("more_body")
        if self._state is _State.PASSING:
            await self._send(message)
            return
        data = message.get("body", b"")
        if not self._has_begun:
            self._original += data
        for block in self._decompressor.feed(data):
            await self._take(self._transcoded(block))
            if self._has_passed():  # the rest of this message has gone out too
                return
        if self._is_complete:
            await self._end()
        elif len(self._original) > 2 * MAX_EVENT:  # its content would have met the limit long ago
            raise UnreadableError("its compressed data is far larger than its content")

    async def refuse(self, error: UnreadableError) -> None:
        """Tell the client of the error, in the stream if one has begun, and otherwise with a 502."""
        if self._stream:
            await self._stream.refuse(error)
            return
        log_refusal(error)
        if not self._has_begun:
            self._has_begun = True
            await send_bad_gateway(self._send, error)

    async def finish(self) -> None:
        """Wait until all is sent. If the app left the body unfinished, what is held never goes out."""
        if self._stream:
            await self._stream.finish()
        elif not self._has_begun:
            await self._send_start(self._start["headers"])

    async def close(self) -> None:
        if self._stream:
            await self._stream.close()

    def _has_passed(self) -> bool:
        return self._state is _State.PASSING

    def _transcoded(self, data: bytes, *, is_last: bool = False) -> bytes:
        if self._label is Shape.TEXT:  # its codec keeps the charset
            return data
        return self._transcoder.feed(data, is_last=is_last)

    async def _take(self, data: bytes, *, is_last: bool = False) -> None:
        """Take the next bytes of the decoded body."""
        held = self._sniffer.held
        is_keep_alive = not held and not data.strip(b"\r\n")
        if self._stream and (self._state is _State.STREAMING or is_keep_alive):
            await self._stream.write(body_message(data))
            return
        held += data
        if self._state is _State.SNIFFING:
            await self._sniff(is_last)
        if len(held) > MAX_EVENT and not self._has_passed():
            await self._stop_holding()

    async def _stop_holding(self) -> None:
        """Judge a body that is too large to hold by its start, and refuse it or pass it."""
        held = self._sniffer.held
        if held.isspace() or self._answers.begins_an_answer(bytes(held)):
            raise UnreadableError(f"it may be an answer, and has more than {MAX_EVENT >> 20} MiB")
        await self._pass()

    async def _sniff(self, is_complete: bool) -> None:
        shape = self._sniffer.shape(is_complete=is_complete)
        if shape is Shape.JSON:
            self._state = _State.GATHERING
        elif shape is Shape.UNKNOWN:
            await self._pass()
        elif shape:
            await self._stream_held(self._codec_for(shape))

    async def _end(self) -> None:
        self._decompressor.end()
        await self._take(self._transcoded(b"", is_last=True), is_last=True)
        if self._state is _State.GATHERING:
            await self._end_json()
        if self._stream:
            await self._stream.write(body_message(b"", more=False))

    async def _end_json(self) -> None:
        filtered = self._answers.filtered(bytes(self._sniffer.held))
        if filtered is None:
            await self._pass()
        elif self._stream:
            self._sniffer.held[:] = filtered
            await self._stream_held(Verbatim())
        else:
            length = (b"content-length", b"%d" % len(filtered))
            await self._send_start([*self._decoded_headers(), length])
            await self._send(body_message(filtered, more=False))

    async def _pass(self) -> None:
        """Send what is held, and all that follows, unfiltered."""
        if self._stream:  # its headers have promised a decoded body
            await self._stream_held(Verbatim())
            return
        self._state = _State.PASSING
        original = bytes(self._original)
        self._sniffer.held.clear()
        await self._send_start(self._start["headers"])
        await self._send(body_message(original, more=not self._is_complete))

    async def _stream_held(self, codec: Codec) -> None:
        """Give what is held, and all that follows, to a stream with this codec."""
        stream = await self._stream_as(codec)
        self._state = _State.STREAMING
        held = bytes(self._sniffer.held)
        self._sniffer.held.clear()
        await stream.write(body_message(held))

    async def _stream_as(self, codec: Codec) -> SmoothedBody:
        """Begin the stream, or change its codec if the label has begun it already."""
        if self._stream:
            self._stream.read_as(codec)
        else:
            self._stream = self._new_stream(codec)
            await self._send_start(stream_headers(self._decoded_headers()))
        return self._stream

    async def _send_start(self, headers: Headers) -> None:
        self._has_begun = True
        self._original.clear()
        await self._send({**self._start, "headers": headers})

    def _codec_for(self, shape: Shape) -> Codec:
        if shape is Shape.EVENTS:
            return FilteredStream(self._plain_text)
        if shape is Shape.LINES:
            return FilteredLines(self._plain_text)
        if self._label is Shape.TEXT:
            return FilteredText(header(self._start["headers"], b"content-type"))
        return FilteredText(b"")  # the transcoder has made it UTF-8

    def _decoded_headers(self) -> list[tuple[bytes, bytes]]:
        """Return the headers for the body once it is uncompressed and, unless it is text, in UTF-8."""
        headers = []
        for name, value in without_old_bytes(self._start["headers"]):
            if name.lower() == b"content-type" and self._label is not Shape.TEXT:
                headers.append((name, _WIDE_CHARSET.sub(b"utf-8", value)))
            elif name.lower() != b"content-encoding":
                headers.append((name, value))
        return headers
