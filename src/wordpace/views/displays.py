"""What a view makes of the text that it has gathered."""

from abc import ABC, abstractmethod
from enum import Enum, auto
from typing import Any


class Flow(Enum):
    """What has followed the last text."""

    NOTHING = auto()
    TOOL_CALL = auto()
    END = auto()
    FAILURE = auto()


class Display(ABC):
    may_hide = False

    hidden = 0
    """How many of the last characters the latest update held back."""

    has_more = False
    """Whether there is another update to take, though no text is added."""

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
    def __init__(self) -> None:
        self._text = self._shown = ""

    def add(self, taken_back: int, text: str) -> None:
        self._text = self._text[: len(self._text) - taken_back] + text

    def update(self, fresh: int, flow: Flow) -> str | None:
        earlier, self._shown = self._shown, self._text
        return None if self._shown == earlier else self._shown


class ClosedSnapshots(Display):
    may_hide = True

    def __init__(self) -> None:
        from wordpace.markdown.closing import Closer  # keeps `regex` out of `import wordpace`

        self._closer, self._shown = Closer(), ""

    def add(self, taken_back: int, text: str) -> None:
        if taken_back:
            self._closer.take_back(taken_back)
        self._closer.add(text)

    def update(self, fresh: int, flow: Flow) -> str | None:
        snapshot = self._closer.text
        if flow in (Flow.NOTHING, Flow.TOOL_CALL) and snapshot:
            snapshot = self._closer.snapshot(fresh, is_finished=flow is Flow.TOOL_CALL) or self._shown
            self.hidden = self._closer.hidden
        earlier, self._shown = self._shown, snapshot
        return None if snapshot == earlier else snapshot
