"""Finding a signal again in the text that the filters give out.

Among plain text, an event such as `END` may be the server's signal or the model's word. So its text goes
through the filters with the rest. If it comes out unchanged, the event is sent as it came. A filter may
hold text, and so give a signal out in several pieces, or joined to its neighbours. Each piece's frame
therefore remembers the latest signals, and they are looked for in its text.
"""

from wordpace.asgi.codecs.base import Frame, Signal

Piece = tuple[str, Frame]


class SignalFinder:
    def __init__(self) -> None:
        self._held: Piece | None = None  # the start of a signal, whose rest a filter still has

    def found_in(self, text: str, frame: Frame) -> list[Piece | Signal]:
        """Return what to send for this piece: the unchanged signals, and the text around them."""
        found: list[Piece | Signal] = []
        if self._held:
            start, its_frame = self._held
            signal = its_frame.signal
            if signal and (frame.signal is signal or (start + text).startswith(signal.text)):
                text, self._held = start + text, None
            else:
                found += self.rest()
        for signal in frame.earlier_signals:
            # One that a filter hid must not be taken for a later word, so the text after it must match too.
            position = text.find(signal.text + signal.next_character)
            if position >= 0 and not signal.is_settled:
                found += [(text[:position], signal.frame_before), signal]
                text = text[position + len(signal.text) :]
            signal.is_settled = True
        signal = frame.signal
        if signal and not signal.is_settled:
            if text.endswith(signal.text):
                signal.is_settled = True
                return [*found, (text.removesuffix(signal.text), signal.frame_before), signal]
            if size := _overlap(text, signal.text):
                self._held = text[-size:], frame
                return [*found, (text[:-size], signal.frame_before)]
        return [*found, (text, frame)]

    def rest(self) -> list[Piece]:
        """Return the start of a signal whose rest never came."""
        held, self._held = self._held, None
        return [held] if held else []


def _overlap(text: str, signal: str) -> int:
    """Return the length of the longest end of the text that the signal begins with."""
    start = text.find(signal[0], max(len(text) - len(signal), 0))
    while start >= 0 and not signal.startswith(text[start:]):
        start = text.find(signal[0], start + 1)
    return len(text) - start if start >= 0 else 0
