"""A display turns the text that a view has gathered into updates: pieces, snapshots, or either with its kind.

The view calls `add` with each text, and `update` when the consumer may have something. A display knows
nothing of time or of answers. Text is shown in the order in which it was added, so what has not been shown
is always the end of it. Only the "fresh" end may be hidden, and `fresh.py` says how long that is.
"""

from abc import ABC, abstractmethod
from collections import deque
from enum import Enum, auto
from typing import Any, NamedTuple


class Flow(Enum):
    """What has followed the last text."""

    NOTHING = auto()
    TOOL_CALL = auto()
    END = auto()
    FAILURE = auto()


class Display(ABC):
    may_hide = False
    """Whether an update can hold back unfinished Markdown."""

    may_take_back = False
    """Whether an update can show that text has been withdrawn."""

    keeps_reasoning_apart = False
    """Whether reasoning and ordinary text are shown as two texts."""

    between_kinds = ""
    """What stands between reasoning and ordinary text."""

    hidden = 0
    """How many of the last characters the latest update held back."""

    has_more = False
    """Whether there is another update to take, though no text is added."""

    def unshown_size(self) -> int:
        """Return how many of the last characters are still to be shown."""
        return self.hidden

    def carried_over(self) -> str:
        """Return the text that the latest update left for the next message. Some may have been shown."""
        return ""

    def add_reasoning(self, text: str) -> None:
        """Append reasoning. Most displays treat it like any other text."""
        self.add(0, text)

    @abstractmethod
    def add(self, taken_back: int, text: str) -> None:
        """Remove the last `taken_back` characters, and then append `text`."""

    @abstractmethod
    def update(self, fresh: int, flow: Flow) -> Any:
        """Return the next update, or None if nothing has changed. Hide at most `fresh` characters."""


class Pieces(Display):
    """Each update is the text that was added since the one before. It cannot be taken back."""

    def __init__(self) -> None:
        self._gathered = ""

    def add(self, taken_back: int, text: str) -> None:
        self._gathered += text

    def update(self, fresh: int, flow: Flow) -> str | None:
        piece = self._gathered
        self._gathered = ""
        return piece or None


class Snapshots(Display):
    """Each update is all the text so far."""

    may_take_back = True

    def __init__(self) -> None:
        self._text = ""
        self._shown = ""

    def add(self, taken_back: int, text: str) -> None:
        kept = len(self._text) - taken_back
        self._text = self._text[:kept] + text

    def update(self, fresh: int, flow: Flow) -> str | None:
        if self._text == self._shown:
            return None
        self._shown = self._text
        return self._shown


class ClosedSnapshots(Display):
    """Each update is all the text so far, with its unfinished Markdown closed or hidden until the end."""

    may_hide = True
    may_take_back = True

    def __init__(self) -> None:
        from wordpace.markdown.closing import Closer  # keeps `regex` out of `import wordpace`

        self._closer = Closer()
        self._shown = ""

    def add(self, taken_back: int, text: str) -> None:
        if taken_back:
            self._closer.take_back(taken_back)
        self._closer.add(text)

    def update(self, fresh: int, flow: Flow) -> str | None:
        snapshot = self._closer.text
        self.hidden = 0
        if snapshot and flow in (Flow.NOTHING, Flow.TOOL_CALL):
            closed = self._closer.snapshot(fresh, is_finished=flow is Flow.TOOL_CALL)
            self.hidden = self._closer.hidden
            snapshot = closed or self._shown  # if all is hidden, the page is not blanked
        if snapshot == self._shown:
            return None
        self._shown = snapshot
        return snapshot


class _Addition(NamedTuple):
    kind: str
    taken_back: int
    text: str


class Parts(Display):
    """Each update is a kind, "reasoning" or "text", with an update from that kind's own display.

    Additions wait in one queue, so that the two kinds are shown in the order in which they came.
    """

    keeps_reasoning_apart = True

    def __init__(self, reasoning: Display, text: Display) -> None:
        self.may_hide = text.may_hide
        self.may_take_back = text.may_take_back
        self._displays = {"reasoning": reasoning, "text": text}
        self._kind = "text"  # that is being shown
        self._waiting: deque[_Addition] = deque()

    def unshown_size(self) -> int:
        return self.hidden + sum(len(addition.text) for addition in self._waiting)

    def add_reasoning(self, text: str) -> None:
        self._waiting.append(_Addition("reasoning", 0, text))

    def add(self, taken_back: int, text: str) -> None:
        self._waiting.append(_Addition("text", taken_back, text))

    def update(self, fresh: int, flow: Flow) -> tuple[str, str] | None:
        while True:
            kind = self._kind
            display = self._displays[kind]
            while self._waiting and self._waiting[0].kind == kind:
                addition = self._waiting.popleft()
                display.add(addition.taken_back, addition.text)
            self.has_more = bool(self._waiting)
            if self.has_more:  # the other kind follows, so this one is finished for now
                update = display.update(fresh, Flow.END)
                self._kind = self._waiting[0].kind
            else:
                update = display.update(fresh, flow)
            self.hidden = display.hidden
            if update is not None:
                return kind, update
            if not self.has_more:
                return None
