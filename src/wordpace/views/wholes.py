"""Which of an output's text is new.

Most text comes in deltas. But a cached or non-streaming model gives its text whole, in the kind of item
that otherwise only repeats the deltas. So what was streamed is remembered, and a whole text is given
as far as it is new.
"""

from typing import Any, NamedTuple

from wordpace.dialects.cumulative import Cumulative
from wordpace.dialects.outputs import LaneName, Output
from wordpace.dialects.places import Replayed, ToolInput, Whole
from wordpace.dialects.translator import Translator

_MOST_REMEMBERED = 64  # lanes, and whole texts


class NewText(NamedTuple):
    is_reasoning: bool
    text: str


class Wholes:
    def __init__(self, translator: Translator | Cumulative) -> None:
        self._translator = translator
        self._streamed: dict[LaneName, list[str]] = {}
        self._versions: dict[str, str] = {}  # the latest of each whole text, by run

    def new_texts(self, output: Output, *, with_reasoning: bool) -> list[NewText]:
        found = []
        for place, text in output.found_texts():
            if isinstance(place, (ToolInput, Replayed)) or (place.reasoning and not with_reasoning):
                continue
            if isinstance(place, Whole):
                text = self._not_streamed(self._since_last_version(place.run, text), output.lane_name())
            elif self._translator.format.has_whole_answers:
                self._streamed.setdefault(output.lane_name(), []).append(text)
                _trim(self._streamed)
            if text:
                found.append(NewText(place.reasoning, text))
        return found

    def _since_last_version(self, run: object, whole: str) -> str:
        if run is None:
            return whole
        earlier = self._versions.get(repr(run), "")
        self._versions[repr(run)] = whole
        _trim(self._versions)
        return whole.removeprefix(earlier)

    def _not_streamed(self, whole: str, lane: LaneName) -> str:
        """Return the part of a whole text that was not streamed. It may have been streamed among more."""
        if not whole:
            return ""
        for other, pieces in reversed(self._streamed.items()):
            if not self._translator.format.may_repeat(lane, other):
                continue
            streamed = "".join(pieces)
            _, found, rest = streamed.partition(whole.strip() or whole)
            if found:
                self._streamed[other] = [rest]
                return ""
            if streamed.strip() and whole.startswith(streamed):
                self._streamed[other] = []
                return whole.removeprefix(streamed)
        return whole


def _trim(remembered: dict[Any, Any]) -> None:
    if len(remembered) > _MOST_REMEMBERED:
        del remembered[next(iter(remembered))]
