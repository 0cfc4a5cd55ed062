"""What a view makes of the text that it has gathered."""

from abc import ABC, abstractmethod
from collections import deque
from enum import Enum, auto
from typing import Any


class Flow(Enum):
    """What has followed the last text."""

    NOTHING = auto()
    TOOL_CALL = auto()
    END = auto()
    FAILURE = auto()


class Display(ABC):
    may_hide = keeps_reasoning_apart = False

    may_take_back = False
    """Whether an update can show that text has been withdrawn."""

    between_kinds = ""
    """What stands between reasoning and the answer's text."""

    hidden = 0
    """How many of the last characters the latest update held back."""

    has_more = False
    """Whether there is another update to take, though no text is added."""

    def behind(self) -> int:
        """How many of the last characters no update has shown."""
        return self.hidden

    def carried_over(self) -> str:
        """The text that the latest update left for the next message. Some may have been in an earlier one."""
        return ""

    def add_reasoning(self, text: str) -> None:
        self.add(0, text)

    @abstractmethod
    def add(self, taken_back: int, text: str) -> None: ...

    @abstractmethod
    def update(self, fresh: int, flow: Flow) -> Any:
        """The next update, or None if nothing has changed. Only the last `fresh` characters may be hidden."""


class Pieces(Display):
    """A piece cannot be taken back."""

    def __init__(self) -> None:
        self._gathered = ""

    def add(self, taken_back: int, text: str) -> None:
        self._gathered += text

    def update(self, fresh: int, flow: Flow) -> str | None:
        piece, self._gathered = self._gathered, ""
        return piece or None


class Snapshots(Display):
    may_take_back = True

    def __init__(self) -> None:
        self._text = self._shown = ""

    def add(self, taken_back: int, text: str) -> None:
        self._text = self._text[: len(self._text) - taken_back] + text

    def update(self, fresh: int, flow: Flow) -> str | None:
        earlier, self._shown = self._shown, self._text
        return None if self._shown == earlier else self._shown


class ClosedSnapshots(Display):
    may_hide = may_take_back = True

    def __init__(self) -> None:
        from wordpace.markdown.closing import Closer  # keeps `regex` out of `import wordpace`

        self._closer, self._shown = Closer(), ""

    def add(self, taken_back: int, text: str) -> None:
        if taken_back:
            self._closer.take_back(taken_back)
        self._closer.add(text)

    def update(self, fresh: int, flow: Flow) -> str | None:
        snapshot, self.hidden = self._closer.text, 0
        if flow in (Flow.NOTHING, Flow.TOOL_CALL) and snapshot:
            snapshot = self._closer.snapshot(fresh, is_finished=flow is Flow.TOOL_CALL) or self._shown
            self.hidden = self._closer.hidden
        earlier, self._shown = self._shown, snapshot
        return None if snapshot == earlier else snapshot


class Parts(Display):
    """Gives the updates of one display for the reasoning and of another for the text, each with its kind."""

    keeps_reasoning_apart = True

    def __init__(self, reasoning: Display, text: Display) -> None:
        self._displays, self.may_hide = {"reasoning": reasoning, "text": text}, text.may_hide
        self.may_take_back = text.may_take_back
        self._kind = "text"
        self._waiting: deque[tuple[str, int, str]] = deque()

    def behind(self) -> int:
        return self.hidden + sum(len(text) for _, _, text in self._waiting)

    def add_reasoning(self, text: str) -> None:
        self._waiting.append(("reasoning", 0, text))

    def add(self, taken_back: int, text: str) -> None:
        self._waiting.append(("text", taken_back, text))

    def update(self, fresh: int, flow: Flow) -> tuple[str, str] | None:
        while True:
            kind, display = self._kind, self._displays[self._kind]
            while self._waiting and self._waiting[0][0] == kind:
                display.add(*self._waiting.popleft()[1:])
            self.has_more = bool(self._waiting)  # of the other kind, so this one is finished for now
            update, self.hidden = display.update(fresh, Flow.END if self.has_more else flow), display.hidden
            if self.has_more:
                self._kind = self._waiting[0][0]
            if update is not None or not self.has_more:
                return None if update is None else (kind, update)
