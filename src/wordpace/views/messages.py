"""`.messages()`: the text as a row of messages that each grow up to a limit."""

from wordpace.markdown.closing import Closer
from wordpace.markdown.cutting import first_message, fits
from wordpace.views.displays import Display, Flow


class Messages(Display):
    def __init__(self, max_length: int, close_markdown: bool) -> None:
        self._max_length, self.may_hide = max_length, close_markdown
        self._number = 0
        self._text = ""  # of this message, and of any that wait behind it
        self._opening = self._shown = ""  # the opening is what a cut has put before the text
        self._closer = Closer()

    def add(self, taken_back: int, text: str) -> None:
        if taken_back:  # as far as this message goes, since the earlier ones are finished
            self._text, self._closer = self._text[:-taken_back], Closer()
            self._text = max(self._text, self._opening, key=len)
        self._text += text

    def update(self, fresh: int, flow: Flow) -> tuple[int, str] | None:
        while (text := self._fitting(fresh, flow)) is None:
            text, self._opening, rest = first_message(self._text, self._max_length, is_markdown=self.may_hide)
            self._text = self._opening + rest
            update, self._closer = self._update_to(text), Closer()
            if text:  # or else only whitespace has gone
                self._number, self._shown = self._number + 1, ""
            if update:
                self.has_more = True
                return update
        self.has_more = False
        return self._update_to(text)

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
