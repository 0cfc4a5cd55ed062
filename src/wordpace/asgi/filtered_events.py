"""What a filter adds to the way from events to the smoother: signals, `[DONE]`, and unreadable events."""

from collections.abc import Sequence
from typing import Any

from wordpace.asgi.codecs.base import Codec, Event
from wordpace.asgi.events import EventAdapter, Outgoing
from wordpace.asgi.no_text import UnknownEvents
from wordpace.asgi.whole import streamed_places
from wordpace.assembly import Assembly
from wordpace.dialects import formats_factory
from wordpace.dialects.cumulative import Cumulative
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.outputs import Output, Passing
from wordpace.dialects.parts import Part
from wordpace.dialects.places import Unpaced
from wordpace.dialects.split import Splitter
from wordpace.dialects.translator import Translator
from wordpace.errors import UnreadableError
from wordpace.filters.hidden import Hidden


class FilteredEventAdapter(EventAdapter):
    """The smoother's adapter for a response that has filters."""

    def __init__(
        self, codec: Codec, translator: Translator | Cumulative, unknown: UnknownEvents, assembly: Assembly
    ) -> None:
        super().__init__(codec, translator, unknown)
        self._assembly = assembly
        self._formats = assembly.new_formats()
        [strings] = formats_factory("str")()
        strings = strings.for_stream(assembly.kinds_read(), assembly.parallel, is_filtered=True)
        self._signal_splitter = Splitter(strings)
        self.read_as(codec)

    def read_as(self, codec: Codec) -> None:
        super().read_as(codec)
        codec.has_text = self._has_text

    def write(self, output: Output) -> list[Any]:
        written = super().write(output)
        is_done = any(each.event and each.event.is_done for each in written)
        if is_done:  # no more text will come, and a client reads nothing after this
            unsent = self._codec.unsent()
            if unsent:
                return [Outgoing(unsent, None), *written]
        return written

    def _parts_of(self, event: Event) -> Sequence[Part]:
        if isinstance(event.data, UnreadableError):
            raise event.data
        if not event.frame.signal:
            return super()._parts_of(event)
        if not self._assembly.cumulative:
            # It needs no receipt, since its own bytes have its id.
            return [self._signal_splitter.delta(event.data, Unpaced(()), event.frame)]
        # Each snapshot is the whole text, so a signal can be judged by itself.
        if self._is_left_unchanged(event.data):
            event.data = None
        event.frame.signal.is_settled = True
        return super()._parts_of(event)

    def _translated(self, event: Event) -> Sequence[Part]:
        if event.is_done:  # the text that a filter holds must go out before it
            return [Passing(None, event.frame, meanings={Meaning.RESPONSE_END})]
        if event.is_fragment:  # only `Verbatim` makes one, and it is no event to warn about
            return [Passing(None, event.frame)]
        return super()._translated(event)

    def _has_text(self, data: Any) -> bool:
        """Return whether any format finds text in this JSON, as a chunk or as a whole answer."""
        return any(streamed_places(each, data) or list(each.whole_answer(data)) for each in self._formats)

    def _is_left_unchanged(self, text: str) -> bool:
        assert self._assembly.new_chain
        chain = self._assembly.new_chain(Hidden())
        segments = chain.feed(text) + chain.end()
        shown = "".join(said for is_reasoning, said in segments if not is_reasoning)
        return shown == text
