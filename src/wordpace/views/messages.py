"""The displays of `.messages()` and `.blocks()`, whose updates are a number and all of that message's text.

Text is added to the open message. When that is full it is cut: the front is finished, and the rest opens the
next message. A finished message never changes, and no update is blank or the same as the one before. A block
is a message that is full as soon as the next top-level Markdown block begins.

A cumulative source may take back text of a finished message. Since that cannot change, the text that replaces
it is skipped, and the open message goes on from where the finished ones end in the new text.
"""

import sys

from wordpace.markdown.closing import Closer
from wordpace.markdown.cutting import Cut, first_message, fits
from wordpace.markdown.top_level import BlockEnds
from wordpace.views.displays import Display, Flow

_NEAR = 32  # how many characters a rewrite may move the end of the finished messages, for it to be found
_LANDMARK_SIZE = 16  # how many of their last characters that end is known by


class Messages(Display):
    def __init__(self, max_length: int, close_markdown: bool) -> None:
        self.may_hide = close_markdown
        self._max_length = max_length

        # The open message:
        self._number = 0
        self._text = ""  # all of it, with any that will not fit
        self._opening = ""  # the start of `_text` that a cut has put there, such as a code fence
        self._shown = ""  # its latest update
        self._closer = Closer()

        # A rewrite of the finished messages, which is under way if `_to_skip` is not 0:
        self._to_skip = 0  # how many of their characters were taken back
        self._rewritten = ""  # the text that has come since
        self._landmark = ""  # their last characters

    def add(self, taken_back: int, text: str) -> None:
        if taken_back:
            self._take_back(taken_back)
        if self._to_skip:
            self._rewritten += text
        else:
            self._text += text

    def unshown_size(self) -> int:
        if self.has_more:
            return len(self.carried_over())
        return self.hidden

    def carried_over(self) -> str:
        if self.has_more:
            return self._text[len(self._opening) :]
        return ""

    def update(self, fresh: int, flow: Flow) -> tuple[int, str] | None:
        if self._to_skip:
            self._skip_rewritten(flow)
        while True:
            text = self._text_if_it_fits(fresh, flow)
            if text is not None:
                self.has_more = False
                return self._update_to(text)
            last_update = self._finish_message(flow)
            if last_update:
                self.has_more = True
                return last_update

    def _take_back(self, size: int) -> None:
        """Remove the last `size` characters. Those that are in finished messages are only counted."""
        if self._to_skip:
            removable = len(self._rewritten)
            kept = max(removable - size, 0)
            self._rewritten = self._rewritten[:kept]
        else:
            removable = len(self._text) - len(self._opening)
            kept = max(removable - size, 0)
            self._text = self._text[: len(self._opening) + kept]
            self._closer = Closer()
        self._to_skip += max(size - removable, 0)

    def _skip_rewritten(self, flow: Flow) -> None:
        """End the rewrite once enough text has come, and give the open message its share of it."""
        may_grow = flow in (Flow.NOTHING, Flow.TOOL_CALL)
        if may_grow and len(self._rewritten) < self._to_skip + _NEAR:
            return
        start = _end_of_finished(self._rewritten, self._to_skip, self._landmark)
        self._text = self._opening + self._rewritten[start:].lstrip()
        self._rewritten = ""
        self._to_skip = 0

    def _finish_message(self, flow: Flow) -> tuple[int, str] | None:
        """Cut the open message, and open the next. Return the finished one's last update, if it needs one."""
        cut = self._cut(flow)
        finished = self._text[: len(self._text) - len(cut.rest)].rstrip()
        if finished:
            self._landmark = finished[-_LANDMARK_SIZE:]
        update = self._update_to(cut.message)
        self._opening = cut.opening
        self._text = cut.opening + cut.rest
        self._closer = Closer()
        if cut.message:  # or else only whitespace has gone
            self._number += 1
            self._shown = ""
        return update

    def _cut(self, flow: Flow) -> Cut:
        """Choose where the open message ends, now that it is full."""
        is_complete = flow is Flow.END
        return first_message(self._text, self._max_length, is_markdown=self.may_hide, is_complete=is_complete)

    def _text_if_it_fits(self, fresh: int, flow: Flow) -> str | None:
        """Return all the text as it would be shown, or None if the message is full."""
        if self._within_limit(self._text) is None:
            return None
        text = self._text
        if self.may_hide:
            text = self._closed_text(fresh, flow)  # which may be longer
        return self._within_limit(text)

    def _within_limit(self, text: str) -> str | None:
        """Return the text, without the whitespace at its end if need be, or None if it is still too long."""
        if fits(text, self._max_length):
            return text
        trimmed = text.rstrip()
        if fits(trimmed, self._max_length):
            return trimmed
        return None

    def _closed_text(self, fresh: int, flow: Flow) -> str:
        """Return the text with its unfinished Markdown closed or hidden, and note how much is hidden."""
        closer = self._closer
        closer.add(self._text[len(closer.text) :])
        if flow is Flow.END:
            text = closer.with_fence_closed()
            self._closer = Closer()
        elif flow is Flow.NOTHING:
            text = closer.snapshot(fresh, is_finished=False)
        else:
            text = closer.snapshot(0, is_finished=flow is Flow.TOOL_CALL)
        self.hidden = closer.hidden
        return text

    def _update_to(self, text: str) -> tuple[int, str] | None:
        """Return the update that makes the open message show this text, or None if it needs none."""
        # Platforms trim a message, and refuse an edit that then changes nothing.
        if text.strip() in ("", self._shown.strip()):
            return None
        self._shown = text
        return self._number, text


def _end_of_finished(text: str, expected: int, landmark: str) -> int:
    """Return where the finished messages end in a rewritten text: at the nearest landmark, or by length."""
    first = max(expected - _NEAR, 0)
    last = min(expected + _NEAR, len(text))
    ends = [end for end in range(first, last + 1) if text.endswith(landmark, 0, end)]
    if ends:
        return min(ends, key=lambda end: abs(end - expected))
    if len(text) > expected:
        return expected
    return 0  # a text too short to reach the open message is another one altogether


class Blocks(Messages):
    """A message is full when the next top-level block begins."""

    between_kinds = "\n\n"

    def __init__(self, close_markdown: bool) -> None:
        super().__init__(sys.maxsize, close_markdown)
        self._ends = BlockEnds()
        self._end: int | None = None  # where the next block begins, once that is known
        self._gap = ""  # the whitespace after the latest finished block

    def carried_over(self) -> str:
        if self.has_more:
            return self._gap + self._text
        return ""

    def add(self, taken_back: int, text: str) -> None:
        super().add(taken_back, text)
        if taken_back:
            self._ends = BlockEnds()

    def _text_if_it_fits(self, fresh: int, flow: Flow) -> str | None:
        self._end = self._ends.find(self._text, is_complete=flow in (Flow.END, Flow.FAILURE))
        if self._end:
            return None
        return super()._text_if_it_fits(fresh, flow)

    def _cut(self, flow: Flow) -> Cut:
        self._ends = BlockEnds()
        block = self._text[: self._end].rstrip()
        self._gap = self._text[len(block) : self._end]
        return Cut(message=block, opening="", rest=self._text[self._end :])
