"""Reading the text of the items that come out, for `.text()`.

Most text comes in deltas. But a cached or non-streaming model gives its answer whole, in the kind of item
that otherwise only repeats the deltas. So what was streamed is remembered, and a whole answer is given
as far as it is new.
"""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any

from wordpace.dialects.cumulative import Changes
from wordpace.dialects.format import Format, ToolInput, UsersFormat, Whole
from wordpace.dialects.no_text import UnknownItems
from wordpace.dialects.parts import LaneName
from wordpace.dialects.split import texts_in
from wordpace.filters.base import Filter

_MOST_REMEMBERED = 64  # speakers, and whole answers


class AnswerReader:
    def __init__(
        self,
        formats: Sequence[Format],
        unknown: UnknownItems,
        changes: Changes | None,
        new_filter: Callable[[], Filter] | None,
    ) -> None:
        self._formats, self._unknown, self._changes, self._new_filter = formats, unknown, changes, new_filter
        self._length = 0  # of a cumulative source's latest text
        self._latest: Format | None = None  # that claimed anything but a string
        self._streamed: OrderedDict[LaneName, list[str]] = OrderedDict()  # by lane
        self._wholes: OrderedDict[str, str] = OrderedDict()  # by run

    def insist_on_text(self) -> None:
        """Make it an error if the stream turns out to be in no known format."""
        self._unknown.is_an_error = True

    def read(self, item: Any, *, reasoning: bool) -> tuple[int, str]:
        """How many characters the item takes back, as a cumulative one may, and the text that it adds."""
        if not self._changes or not (change := self._changes.of(item)):
            return 0, self._text_of(item, reasoning=reasoning)
        earlier, self._length = self._length, change.kept + len(change.added)
        return earlier - change.kept, change.added

    def _text_of(self, item: Any, *, reasoning: bool) -> str:
        # Some frameworks mix bare strings with their own items. A user's `Dialect` decides for itself.
        if isinstance(item, str) and type(self._formats[0]) is not UsersFormat:
            return "" if self._latest and item == "[DONE]" else item
        if not (format := self._format_of(item)):
            return ""
        text = ""
        for place, value in texts_in(format, item, list(format.texts(item))).values():
            if isinstance(place, ToolInput) or (place.reasoning and not reasoning):
                continue
            if isinstance(place, Whole):
                if self._new_filter and not place.reasoning:  # as the deltas that it repeats were
                    value = (filter := self._new_filter()).feed(value) + filter.end()
                value = self._not_streamed(self._since_last_version(place.run, value), _lane_of(format, item))
            elif format.has_whole_answers:
                self._streamed.setdefault(_lane_of(format, item), []).append(value)
                _trim(self._streamed)
            text += value
        return text

    def _format_of(self, item: Any) -> Format | None:
        if self._latest and self._latest.claims(item):
            return self._latest
        format = next((format for format in self._formats if format.claims(item)), None)
        self._latest = format or self._latest
        return format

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
            if other[: len(lane)] != lane and streamed.strip() != whole.strip():
                continue
            _, found, rest = streamed.partition(whole.strip() or whole)
            if found or (streamed.strip() and whole.startswith(streamed)):
                self._streamed[other] = [rest]
                return "" if found else whole.removeprefix(streamed)
        return whole


def _lane_of(format: Format, item: Any) -> LaneName:
    lane = format.lane(item)
    return tuple(repr(each) for each in (lane if isinstance(lane, tuple) else (lane,)) if each is not None)


def _trim(remembered: OrderedDict[Any, Any]) -> None:
    if len(remembered) > _MOST_REMEMBERED:
        remembered.popitem(last=False)
