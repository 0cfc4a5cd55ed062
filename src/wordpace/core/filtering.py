"""Running the answer's text through the user's filters, before it is cut into pieces.

Each lane has its own copy of the filters. They are told to give up what they hold when that lane's run
ends: at a barrier that is for the lane, at its next text of another run, and at the end of the stream.
"""

from collections import OrderedDict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from wordpace.core.limits import MAX_OPEN_LANES
from wordpace.dialects.base import Role
from wordpace.dialects.fields import are_equal
from wordpace.dialects.format import ToolInput
from wordpace.dialects.parts import Delta, LaneName, Part, Passing, Template
from wordpace.filters.base import Filter


@dataclass(slots=True)
class _OpenRun:
    template: Template
    """Of its latest delta."""
    is_unsaid: bool = False
    """Whether nothing has gone on of that delta."""


class Filtering:
    def __init__(self, new_filter: Callable[[], Filter]) -> None:
        self._new_filter = new_filter
        self._filters: OrderedDict[LaneName, Filter] = OrderedDict()
        self._open: dict[LaneName, _OpenRun] = {}

    def apply(self, parts: Iterable[Part]) -> list[Part]:
        result: list[Part] = []
        for part in parts:
            if isinstance(part, Delta):
                result += self._filtered(part)
            elif part.role in (Role.BARRIER, Role.URGENT):
                result += [*self.end(part.lane), part]
            else:
                result.append(part)
        return result

    def end(self, group: LaneName = ()) -> list[Part]:
        """What the filters hold for these lanes."""
        lanes = [lane for lane in self._open if lane[: len(group)] == group]
        return [part for lane in lanes for part in self._end_run(lane)]

    def forget(self) -> None:
        self._filters.clear()
        self._open.clear()

    def _filtered(self, delta: Delta) -> list[Part]:
        template, lane, place = delta.template, delta.template.run.lane, delta.template.run.text
        before = self._open.get(lane)
        parts = self._end_run(lane) if before and not are_equal(before.template.run.text, place) else []
        if place.reasoning or isinstance(place, ToolInput):
            return [*parts, delta]
        if lane not in self._filters:
            parts += self._add_lane(lane)
        self._filters.move_to_end(lane)
        run = self._open[lane] = _OpenRun(template)
        delta.text = self._filters[lane].feed(delta.text) if delta.text else ""
        if not delta.text and not are_equal(
            template.run.labels, before.template.run.labels if before else {}
        ):
            empty = template.write("", delta.first | delta.last)  # or an unknown field would go with the text
            return [*parts, Passing(empty.item, empty.frame, empty.receipts, lane=lane)]
        run.is_unsaid = not (delta.text or delta.first or delta.last)
        return parts if run.is_unsaid else [*parts, delta]

    def _add_lane(self, lane: LaneName) -> list[Part]:
        self._filters[lane] = self._new_filter()
        if len(self._filters) <= MAX_OPEN_LANES:
            return []
        oldest = next(iter(self._filters))
        parts = self._end_run(oldest) if oldest in self._open else []
        del self._filters[oldest]
        return parts

    def _end_run(self, lane: LaneName) -> list[Part]:
        run = self._open.pop(lane)
        if text := self._filters[lane].end():
            return [Delta(text, run.template, first={}, last={})]
        if run.is_unsaid and run.template.latest_wins:  # its other fields are the last word
            return [Passing(run.template.write("").item, run.template.run.frame, lane=lane)]
        return []
