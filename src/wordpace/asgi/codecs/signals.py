"""Finding a signal again in the text that the filters give out.

Among plain text, an event such as `END` may be the server's signal or the model's word. So its text goes
through the filters with the rest. If it comes out unchanged, the event is sent as it came. A filter may
hold text, and so give a signal out in several pieces, or joined to its neighbours. Each piece's frame
therefore remembers the latest signals, and they are looked for in its text.
"""

from typing import NamedTuple

from wordpace.asgi.codecs.base import Frame, Signal


class FramedText(NamedTuple):
    """Text that is no unchanged signal, and the frame to send it in."""

    text: str
    frame: Frame


class SignalFinder:
    """Takes the pieces of one body in order, and tells the signals in them from the other text."""

    def __init__(self) -> None:
        self._held: FramedText | None = None  # the start of a signal, whose rest a filter still has

    def found_in(self, text: str, frame: Frame) -> list[FramedText | Signal]:
        """Return what to send for this piece: the unchanged signals, and the text around them."""
        found: list[FramedText | Signal] = []
        if self._held:
            if _is_continued(self._held, text, frame):
                text = self._held.text + text
            else:
                found.append(self._held)
            self._held = None

        for signal in frame.earlier_signals:
            if signal.is_settled:
                continue
            signal.is_settled = True
            # One that a filter hid must not be taken for a later word, so the text after it must match too.
            position = text.find(signal.text + signal.next_character)
            if position >= 0:
                found += [FramedText(text[:position], signal.frame_before), signal]
                text = text[position + len(signal.text) :]

        if frame.signal and not frame.signal.is_settled:
            found += self._found_at_end(text, frame, frame.signal)
        else:
            found.append(FramedText(text, frame))
        return found

    def rest(self) -> list[FramedText]:
        """Return the start of a signal whose rest never came."""
        held = self._held
        self._held = None
        return [held] if held else []

    def _found_at_end(self, text: str, frame: Frame, signal: Signal) -> list[FramedText | Signal]:
        """Look for the frame's own signal. Nothing came after it yet, so it can only end the text."""
        if text.endswith(signal.text):
            signal.is_settled = True
            return [FramedText(text.removesuffix(signal.text), signal.frame_before), signal]
        size = _overlap(text, signal.text)
        if size:
            self._held = FramedText(text[-size:], frame)
            return [FramedText(text[:-size], signal.frame_before)]
        return [FramedText(text, frame)]


def _is_continued(held: FramedText, text: str, frame: Frame) -> bool:
    """Return whether this piece goes on with the signal whose start is held."""
    signal = held.frame.signal
    assert signal
    return frame.signal is signal or (held.text + text).startswith(signal.text)


def _overlap(text: str, signal: str) -> int:
    """Return the length of the longest end of the text that the signal begins with."""
    earliest = max(len(text) - len(signal), 0)
    start = text.find(signal[0], earliest)
    while start >= 0:
        if signal.startswith(text[start:]):
            return len(text) - start
        start = text.find(signal[0], start + 1)
    return 0
