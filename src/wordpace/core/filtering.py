"""Running the answer's text through the user's filters, before it is cut into pieces.

Each lane has its own copy of the filters. They are told to give up what they hold when that lane's run
ends: at a barrier that is for the lane, at its next text of another run, and at the end of the stream.

But a barrier may be an aside, such as a status or an empty token in the middle of a hidden tag. Filters that
have nothing to give up are not told of one, since they would forget where they are.
"""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass

from wordpace.core.limits import MAX_OPEN_LANES
from wordpace.dialects.base import Role
from wordpace.dialects.cumulative import StepBack, common_length
from wordpace.dialects.fields import are_equal
from wordpace.dialects.format import Meaning, ToolInput
from wordpace.dialects.parts import Delta, LaneName, Part, Passing
from wordpace.dialects.template import Template
from wordpace.filters.base import Filter


@dataclass(slots=True)
class _OpenRun:
    template: Template
    """Of its latest delta."""
    is_unsaid: bool = False
    """Whether nothing has gone on of that delta."""
    has_nothing_held: bool = False
    """Whether that has been found since that delta."""


class Filtering:
    def __init__(self, new_filter: Callable[[], Filter]) -> None:
        self._new_filter = new_filter
        self._filters: OrderedDict[LaneName, Filter] = OrderedDict()
        self._open: dict[LaneName, _OpenRun] = {}

    def apply(self, parts: Sequence[Part]) -> list[Part]:
        result: list[Part] = []
        for part in parts:
            if isinstance(part, Delta):
                result += self._filtered(part)
            elif part.role in (Role.BARRIER, Role.URGENT):
                result += [*self.end(part.lane, is_aside=bool(self._open) and _is_aside(part)), part]
            else:
                result.append(part)
        return result

    def end(self, group: LaneName = (), *, is_aside: bool = False) -> list[Part]:
        """What the filters hold for these lanes."""
        lanes = [lane for lane in self._open if lane[: len(group)] == group]
        return [part for lane in lanes for part in self._end_run(lane, is_aside=is_aside)]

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
            template.run.unknown, before.template.run.unknown if before else {}
        ):
            return [
                *parts,
                template.passing("", delta.first | delta.last),
            ]  # or that field would go with the text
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

    def _end_run(self, lane: LaneName, *, is_aside: bool = False) -> list[Part]:
        run, filter = self._open[lane], self._filters[lane]
        run.has_nothing_held = is_aside and (run.has_nothing_held or not deepcopy(filter).end())
        if not run.has_nothing_held:
            del self._open[lane]
            if text := filter.end():
                return [Delta(text, run.template, first={}, last={})]
        is_unsaid, run.is_unsaid = run.is_unsaid, False
        if is_unsaid and run.template.latest_wins:  # its other fields are the last word
            return [run.template.passing("", {})]
        return []


class CumulativeFiltering(Filtering):
    """A filter cannot step back. So it reads a rewritten text from the start, and what differs goes on."""

    _said = ""

    def apply(self, parts: Sequence[Part]) -> list[Part]:
        if not parts or not isinstance(step := parts[0], StepBack):
            return super().apply(parts)
        self.forget()
        earlier, self._said = self._said, ""
        again = super().apply(parts[1:])
        step.kept = common_length(earlier, self._said)
        step.is_shown = step.kept == len(self._said)
        for part in again:
            if isinstance(part, Delta):
                part.text = part.text[step.kept :]
        return [step, *again]

    def _filtered(self, delta: Delta) -> list[Part]:
        parts = super()._filtered(delta)
        self._said += delta.text
        return parts

    def _end_run(self, lane: LaneName, *, is_aside: bool = False) -> list[Part]:
        parts = super()._end_run(lane, is_aside=is_aside)
        self._said += "".join(part.text for part in parts if isinstance(part, Delta))
        return parts


def _is_aside(barrier: Passing) -> bool:
    if type(barrier) is not Passing or barrier.role is Role.URGENT:  # as a writer's flush
        return False
    return barrier.meanings.isdisjoint({Meaning.TOOL_CALL, Meaning.BLOCK_END, Meaning.RESPONSE_END})
