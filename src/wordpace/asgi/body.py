"""One response's body on its way through the smoother.

The app writes bytes in the request's task. The codec makes events of them, which wait in an inbox that is
the smoother's source. A second task sends what falls due, and a third notices if the client leaves. Once
text is being smoothed, a keep-alive skips all that and is sent at once, since it is of no use late.

Two states tell the rest. `_Mode` says how new bytes are treated, which a busy proxy changes while the body is
under way. `_Input` says whether the app has ended the body. In every mode, only keep-alives overtake.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from enum import Enum, auto
from math import inf

from wordpace.asgi.client import Client
from wordpace.asgi.codecs.base import Codec, Event
from wordpace.asgi.codecs.event_stream import EventStream
from wordpace.asgi.events import EventAdapter, Outgoing
from wordpace.asgi.filtered_events import FilteredEventAdapter
from wordpace.asgi.heartbeat import Heartbeat
from wordpace.asgi.no_text import UnknownEvents
from wordpace.asgi.protocol import Message, Send, body_message
from wordpace.asgi.refusal import log_refusal
from wordpace.assembly import Assembly
from wordpace.dialects import formats_factory
from wordpace.drivers.alarms import alarms_of
from wordpace.drivers.tasks import TaskDriver
from wordpace.errors import UnreadableError

_MOST_TOGETHER = 64  # events that the smoother takes before it looks at its limits
_DONE = (b"data: [DONE]\n\n", b"data: [DONE]\r\n\r\n")
_LONGEST_ENDING = len(b"\r\n\r\n")  # of an event


def stop_putting_off() -> None:
    """Make this loop's streams send their updates on time again, now that the loop has time to spare."""
    alarms_of(asyncio.get_running_loop()).slack = 0.0


class _Mode(Enum):
    """How the bytes that the app writes are treated."""

    SMOOTHED = auto()
    """They are parsed, and their text is paced."""
    UNPACED = auto()
    """Smoothing has stopped, but filters must read them. They go out in one write for each of the app's."""
    DRAINING = auto()
    """Smoothing has stopped. The next bytes go through the smoother unparsed, to stay behind its backlog."""
    DIRECT = auto()
    """The smoother holds fragments at most. Once those are sent, bytes go straight to the client."""


_UNPARSED = (_Mode.DRAINING, _Mode.DIRECT)


class _Input(Enum):
    """Whether the app may write more."""

    OPEN = auto()
    COMPLETE = auto()
    """The app has ended the body."""
    CUT_OFF = auto()
    """The app stopped without ending the body, or the body was refused."""


class _UnfinishedError(Exception):
    """Ends the source if the app has not ended the body, so that `Stats` tells of a failure."""


class SmoothedBody:
    """Takes the app's body messages and sends them on, paced. It starts tasks, so it must be closed."""

    def __init__(
        self,
        codec: Codec,
        assembly: Assembly,
        unknown: UnknownEvents,
        client: Client,
        send: Send,
        heartbeat: float | None,
    ) -> None:
        self._codec = codec
        self._send = send
        self._mode = _Mode.SMOOTHED
        self._is_filtered = assembly.new_chain is not None
        self._may_join = assembly.may_join_deltas()
        self._may_resume = not assembly.cumulative  # each snapshot is compared with the one before

        # From the app to the smoother:
        self._input = _Input.OPEN
        self._inbox: list[Event] = []
        self._arrived = asyncio.Event()  # the inbox has events, or the input has ended
        self._room = asyncio.Event()  # the app may be able to write again
        self._last_bytes = b""  # that the app wrote
        self._refusal: UnreadableError | None = None
        self._longest_stall = assembly.max_lag / 2  # in the middle of an event
        self._giving_up: asyncio.TimerHandle | None = None

        # In the smoother:
        self._fragments = 0  # how many stretches of bytes that are no whole event
        self._keep_alives: dict[Event, bool] = {}  # each with whether it has been sent already

        # From the smoother to the client:
        self._has_sent_piece = False  # until then, even keep-alives stay in their place
        self._gathered = b""  # what will go out in one write, in the unpaced mode
        self._writes = 0  # that are waiting for the client
        self.is_pacing = False
        """Whether the last thing sent was a piece of text."""

        self._adapter = _adapter_for(codec, assembly, unknown)
        smoother = assembly.smoother(self._adapter)
        self._driver = TaskDriver(self._events(), smoother, read_ahead=True, on_stats=assembly.on_stats)
        self._client = client
        self._heartbeat: Heartbeat | None = None
        if heartbeat and isinstance(codec, EventStream):
            self._heartbeat = Heartbeat(heartbeat, self._beat)
        self._sender = asyncio.create_task(self._send_all(), name="wordpace sender")
        self._watcher = asyncio.create_task(client.wait_until_left(), name="wordpace watcher")
        self._watcher.add_done_callback(lambda _: self._sender.cancel())
        self._sender.add_done_callback(lambda _: self._room.set())

    async def write(self, message: Message) -> None:
        """Take one of the app's body messages."""
        # A client that stops reading stops the app here, so nothing piles up.
        while (self._inbox or self._writes) and not self._sender.done():
            self._room.clear()
            await self._room.wait()
        if self._refusal:
            raise self._refusal
        if self._sender.done():
            if not self._sender.cancelled():
                self._sender.result()
            # The client has left, and the app learns that in the server's own way.
            await self._send(message)
            return
        ahead = self._take(message.get("body", b""))
        if ahead:
            await self._write(ahead)
        if not message.get("more_body"):
            self._end_input(_Input.COMPLETE)
            self._input = _Input.COMPLETE  # even if `finish` was called during this write
        elif not self._giving_up and self._codec.is_waiting():
            self._giving_up = asyncio.get_running_loop().call_later(self._longest_stall, self._give_up)

    def read_as(self, codec: Codec) -> None:
        """Change the codec, for a body whose start shows that its content type is wrong."""
        self._codec = codec
        self._adapter.read_as(codec)

    async def refuse(self, error: UnreadableError) -> None:
        """End the body with an error, behind the text that the filters have let through."""
        self._refusal = self._refusal or error
        if self._input is _Input.OPEN:
            self._input = _Input.CUT_OFF
        self._arrived.set()
        await self.finish()

    def stop_smoothing(self) -> None:
        """Send the backlog at once, and all that follows as it comes. Only filters still read it."""
        self._driver.pause_smoothing()
        if self._is_filtered:
            self._mode = _Mode.UNPACED
            return
        if self._last_bytes:
            self._mode = _Mode.DRAINING
        else:  # nothing has been written, so there is no backlog
            self._mode = _Mode.DIRECT
        self._stop_waiting()
        self._accept(self._codec.give_up())

    def resume_smoothing(self) -> bool:
        """Smooth again, and return True, if the body is between two events."""
        if self._mode in _UNPARSED:
            can_parse_again = self._may_resume and self._codec.resume_after(self._last_bytes)
            if not can_parse_again:
                return False
        self._mode = _Mode.SMOOTHED
        self._driver.resume_smoothing()
        return True

    async def finish(self) -> None:
        """Wait until all is sent. If the app left the body unfinished, it stays so."""
        if self._client.has_left:
            self._sender.cancel()
        self._end_input(_Input.CUT_OFF)
        await asyncio.wait([self._sender])
        if not self._sender.cancelled() and not isinstance(self._sender.exception(), OSError):
            self._sender.result()

    async def close(self) -> None:
        self._stop_waiting()
        self._sender.cancel()
        self._watcher.cancel()
        if self._heartbeat:
            await self._heartbeat.stop()
        await asyncio.wait([self._sender, self._watcher])
        await self._driver.close()  # if the sender never began

    def _take(self, data: bytes) -> bytes:
        """Hand the app's bytes to the smoother. Return those that skip it, and must be sent now."""
        self._last_bytes = (self._last_bytes + data[-_LONGEST_ENDING:])[-_LONGEST_ENDING:]
        if self._mode not in _UNPARSED:
            events = self._codec.feed(data)
            if events:
                self._stop_waiting()
            return self._accept(events)
        is_smoother_empty = self._mode is _Mode.DIRECT and not self._fragments
        if is_smoother_empty or not data:
            return data
        self._mode = _Mode.DIRECT  # this fragment goes out behind all the rest
        return self._accept([Event(data, is_fragment=True)])

    def _accept(self, events: list[Event]) -> bytes:
        """Hand events to the smoother. Return the keep-alives that go out ahead of it."""
        ahead = b""
        for event in events:
            if event.is_fragment:
                self._fragments += 1
            if not event.id_line and event.is_keep_alive:
                if self._has_sent_piece and not self._fragments:
                    ahead += event.raw
                    continue
                self._keep_alives[event] = False
            self._inbox.append(event)
        if self._inbox:
            self._arrived.set()
        return ahead

    def _give_up(self) -> None:
        """Stop waiting for the rest of an event, and pass on what has come of it."""
        self._giving_up = None
        self._accept(self._codec.give_up())

    def _stop_waiting(self) -> None:
        if self._giving_up:
            self._giving_up.cancel()
            self._giving_up = None

    def _end_input(self, how: _Input) -> None:
        """Note that the app writes no more, unless that is known already."""
        if self._input is not _Input.OPEN:
            return
        self._input = how
        self._stop_waiting()
        # An event that a failing app has cut off is dropped, and the stream breaks as the app's did.
        if how is _Input.COMPLETE or not self._codec.reads_all:
            self._inbox += self._codec.end()
        self._arrived.set()

    async def _events(self) -> AsyncIterator[list[Event]]:
        """Yield the inbox's events in the groups in which the smoother reads them. This is its source."""
        while self._inbox or self._input is _Input.OPEN:
            await self._arrived.wait()
            self._arrived.clear()
            events = self._inbox
            self._inbox = []
            self._room.set()
            # An error from a filter loses all that is fed together. That is worth risking only under load.
            is_worth_joining = not self._is_filtered or self._mode is _Mode.UNPACED
            size = _MOST_TOGETHER if self._may_join and is_worth_joining else 1
            for start in range(0, len(events), size):
                yield events[start : start + size]
        if self._input is not _Input.COMPLETE:
            raise _UnfinishedError

    async def _send_all(self) -> None:
        """Send all that falls due, and then the body's end. This is the sender task."""
        try:
            with suppress(StopAsyncIteration, _UnfinishedError):
                while True:
                    await self._send_outgoing(await self._next_due())
        except UnreadableError as error:
            self._refusal = error
        finally:
            await self._driver.close()
            if self._heartbeat:
                await self._heartbeat.stop()
        await self._send_end()

    async def _send_end(self) -> None:
        """End the body, unless the app has left it unfinished."""
        if self._refusal:
            log_refusal(self._refusal)
            # Without such an event the body stays unfinished, and the server breaks the connection.
            event = self._codec.refusal(self._refusal)
            if event:
                await self._send(body_message(event, more=False))
        elif self._input is _Input.COMPLETE:
            await self._send(body_message(self._codec.unsent(), more=False))

    async def _next_due(self) -> Outgoing:
        """Wait for what is due next. What has been gathered is sent first, unless more is due already."""
        outgoing: Outgoing | None = None
        try:
            if self._gathered:
                outgoing = await self._driver.next(until=-inf)
        finally:
            if self._gathered and not outgoing:  # also if the stream has just ended
                await self._send_gathered()
        return outgoing or await self._driver.next()

    async def _send_gathered(self) -> None:
        if self._client.has_left:
            return
        gathered = self._gathered
        self._gathered = b""
        await self._write(gathered)

    async def _send_outgoing(self, outgoing: Outgoing) -> None:
        """Send a piece, or an event that goes out as it came."""
        data = outgoing.data
        event = outgoing.event
        if not event and not self._has_sent_piece:  # the keep-alives in the smoother now go ahead
            self._has_sent_piece = True
            data = b"".join(each.raw for each in self._keep_alives) + data
            self._keep_alives = dict.fromkeys(self._keep_alives, True)
        if event and self._keep_alives.pop(event, False):
            data = b""  # it has gone ahead
        if self._mode is _Mode.UNPACED or self._gathered:
            self._gathered += data
        elif data:
            await self._write(data)
        if event and event.is_fragment:
            self._fragments -= 1
        self.is_pacing = not event

    async def _beat(self, data: bytes) -> None:
        if not self._writes:
            await self._write(data)

    async def _write(self, data: bytes) -> None:
        if data.endswith(_DONE):  # OpenAI's SDK hangs up here, and does not wait for the body's end
            self._driver.note_finished()
        self._writes += 1
        try:
            await self._send(body_message(data))
        finally:
            self._writes -= 1
            if self._heartbeat:
                self._heartbeat.note_write(data)
            self._room.set()


def _adapter_for(codec: Codec, assembly: Assembly, unknown: UnknownEvents) -> EventAdapter:
    formats = list(assembly.new_formats())
    if codec.plain_text:
        formats += formats_factory("str")()
    translator = assembly.translator(formats, unknown)
    if assembly.new_chain:
        return FilteredEventAdapter(codec, translator, unknown, assembly)
    return EventAdapter(codec, translator, unknown)
