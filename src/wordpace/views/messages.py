"""`.messages()` and `.blocks()`: the text as a row of numbered parts, of which only the last still grows."""

import sys

from wordpace.markdown.closing import Closer
from wordpace.markdown.cutting import first_message, fits
from wordpace.markdown.top_level import BlockEnds
from wordpace.views.displays import Display, Flow

_NEAR = 32  # characters


class Messages(Display):
    def __init__(self, max_length: int, close_markdown: bool) -> None:
        self._max_length, self.may_hide = max_length, close_markdown
        self._number = 0
        self._text = ""  # of this message, and of any that wait behind it
        self._opening = self._shown = ""  # the opening is what a cut has put before the text
        self._closer = Closer()
        # When a cumulative source rewrites text of the finished messages:
        self._to_skip, self._rewritten, self._finished_end = 0, "", ""

    def add(self, taken_back: int, text: str) -> None:
        own = len(self._rewritten) if self._to_skip else len(self._text) - len(self._opening)
        if taken_back and self._to_skip:
            self._rewritten = self._rewritten[: max(own - taken_back, 0)]
        elif taken_back:
            self._text, self._closer = self._text[: len(self._opening) + max(own - taken_back, 0)], Closer()
        self._to_skip += max(taken_back - own, 0)
        if self._to_skip:
            self._rewritten += text
        else:
            self._text += text

    def behind(self) -> int:
        return len(self._text) - len(self._opening) if self.has_more else self.hidden

    def carried_over(self) -> str:
        return self._text[len(self._opening) :] if self.has_more else ""

    def _skip_rewritten(self, flow: Flow) -> None:
        """A finished message stays. So go on from where it ends in the new text, or else by length."""
        text, expected = self._rewritten, self._to_skip
        if len(text) < expected + _NEAR and flow in (Flow.NOTHING, Flow.TOOL_CALL):
            return
        near = range(max(expected - _NEAR, 0), min(expected + _NEAR, len(text)) + 1)
        ends = [end for end in near if text.endswith(self._finished_end, 0, end)]
        # A text too short to reach this message is another one altogether.
        start = min(
            ends, key=lambda end: abs(end - expected), default=expected if len(text) > expected else 0
        )
        self._text, self._rewritten, self._to_skip = self._opening + text[start:].lstrip(), "", 0

    def update(self, fresh: int, flow: Flow) -> tuple[int, str] | None:
        if self._to_skip:
            self._skip_rewritten(flow)
        while (text := self._fitting(fresh, flow)) is None:
            text, self._opening, rest = self._cut(flow)
            self._finished_end = (
                self._text[: len(self._text) - len(rest)].rstrip()[-_NEAR // 2 :] or self._finished_end
            )
            self._text = self._opening + rest
            update, self._closer = self._update_to(text), Closer()
            if text:  # or else only whitespace has gone
                self._number, self._shown = self._number + 1, ""
            if update:
                self.has_more = True
                return update
        self.has_more = False
        return self._update_to(text)

    def _cut(self, flow: Flow) -> tuple[str, str, str]:
        """The finished message, what must open the next one, and the rest of the text."""
        is_complete = flow is Flow.END
        return first_message(self._text, self._max_length, is_markdown=self.may_hide, is_complete=is_complete)

    def _fitting(self, fresh: int, flow: Flow) -> str | None:
        """All the text as it would be shown, unless that is too long for one message."""
        if not fits(text := self._text, self._max_length) and not fits(text.rstrip(), self._max_length):
            return None
        if self.may_hide:
            closer = self._closer
            closer.add(text[len(closer.text) :])
            if flow is Flow.END:
                text, self._closer = closer.with_fence_closed(), Closer()
            else:
                text = closer.snapshot(
                    fresh if flow is Flow.NOTHING else 0, is_finished=flow is Flow.TOOL_CALL
                )
            self.hidden = closer.hidden
        return next((each for each in (text, text.rstrip()) if fits(each, self._max_length)), None)

    def _update_to(self, text: str) -> tuple[int, str] | None:
        # Platforms trim a message, and refuse an edit that then changes nothing.
        if text.strip() in ("", self._shown.strip()):
            return None
        self._shown = text
        return self._number, text


class Blocks(Messages):
    """A message is full when the next top-level block begins."""

    between_kinds = "\n\n"

    def __init__(self, close_markdown: bool) -> None:
        super().__init__(sys.maxsize, close_markdown)
        self._ends = BlockEnds()
        self._end: int | None = None
        self._gap = ""  # the whitespace after the latest finished block

    def behind(self) -> int:
        return len(self.carried_over()) if self.has_more else self.hidden

    def carried_over(self) -> str:
        return self._gap + self._text if self.has_more else ""

    def add(self, taken_back: int, text: str) -> None:
        super().add(taken_back, text)
        if taken_back:
            self._ends = BlockEnds()

    def _fitting(self, fresh: int, flow: Flow) -> str | None:
        self._end = self._ends.find(self._text, is_complete=flow in (Flow.END, Flow.FAILURE))
        return None if self._end else super()._fitting(fresh, flow)

    def _cut(self, flow: Flow) -> tuple[str, str, str]:
        self._ends = BlockEnds()
        block = self._text[: self._end].rstrip()
        self._gap = self._text[len(block) : self._end]
        return block, "", self._text[self._end :]
