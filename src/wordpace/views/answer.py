"""Which of the text that is due a view shows.

Most text comes in deltas. But a cached or non-streaming model gives its answer whole, in the kind of item
that otherwise only repeats the deltas. So what was streamed is remembered, and a whole answer is given
as far as it is new.
"""

from typing import Any

from wordpace.core.smoother import Smoother
from wordpace.dialects.format import ToolInput, Whole
from wordpace.dialects.parts import LaneName, Output
from wordpace.dialects.watchers import UnknownItems

_MOST_REMEMBERED = 64  # speakers, and whole answers


class Answer:
    """For all the views of one stream."""

    def __init__(self, smoother: Smoother, unknown: UnknownItems) -> None:
        self._translator, self._unknown = smoother.translator, unknown
        self._streamed: dict[LaneName, list[str]] = {}  # by lane
        self._wholes: dict[str, str] = {}  # by run

    def insist_on_text(self) -> None:
        """Make it an error if the stream turns out to be in no known format."""
        self._unknown.is_an_error = True

    def texts_of(self, output: Output, *, reasoning: bool) -> list[tuple[bool, str]]:
        """Each new text, after whether it is reasoning."""
        found, (lane, texts) = [], output.said()
        for place, text in texts:
            if isinstance(place, ToolInput) or (place.reasoning and not reasoning):
                continue
            if isinstance(place, Whole):
                text = self._not_streamed(self._since_last_version(place.run, text), lane)
            elif self._translator.format.has_whole_answers:
                self._streamed.setdefault(lane, []).append(text)
                _trim(self._streamed)
            if text:
                found.append((place.reasoning, text))
        return found

    def _since_last_version(self, run: object, whole: str) -> str:
        if run is None:
            return whole
        earlier, self._wholes[repr(run)] = self._wholes.get(repr(run), ""), whole
        _trim(self._wholes)
        return whole.removeprefix(earlier)

    def _not_streamed(self, whole: str, lane: LaneName) -> str:
        """Its own speaker may have streamed it among more. Another's text must be just the same."""
        for other, pieces in reversed(self._streamed.items()) if whole else ():
            streamed = "".join(pieces)
            is_own = all(name in (None, its) for name, its in zip(lane, other, strict=False))
            if not is_own and streamed.strip() != whole.strip():
                continue
            _, found, rest = streamed.partition(whole.strip() or whole)
            if found or (streamed.strip() and whole.startswith(streamed)):
                self._streamed[other] = [rest]
                return "" if found else whole.removeprefix(streamed)
        return whole


def _trim(remembered: dict[Any, Any]) -> None:
    if len(remembered) > _MOST_REMEMBERED:
        del remembered[next(iter(remembered))]
