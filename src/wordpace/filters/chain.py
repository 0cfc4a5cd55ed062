"""One answer's copy of all the filters, in their order."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial

from wordpace.filters.base import BuiltIn, Filter, Segment
from wordpace.filters.replace import Replace
from wordpace.filters.speech import StripMarkdown
from wordpace.filters.tags import ExtractReasoning, HideTags


class Chain:
    def __init__(self, filters: Sequence[Filter]) -> None:
        self._stages = list(map(_Stage, filters))

    def feed(self, text: str, *, is_reasoning: bool = False) -> list[Segment]:
        segments = [(is_reasoning, text)] if text else []
        for stage in self._stages:
            segments = stage.feed(segments)
        return segments

    def end(self, *, only_users: bool = False) -> list[Segment]:
        return self._drained(lambda stage: [] if only_users and stage.built_in else stage.end())

    def end_reasoning(self) -> list[Segment]:
        return self._drained(_Stage.end_reasoning)

    def release(self) -> list[Segment]:
        """What time alone frees."""
        return self._drained(lambda stage: [(False, stage.built_in._release())] if stage.built_in else [])

    def held(self) -> str:
        """The text that the built-in filters hold, the oldest first."""
        return "".join([stage.built_in._held for stage in reversed(self._stages) if stage.built_in])

    def is_holding(self) -> bool:
        return bool(self.held()) or any(
            stage.for_reasoning and stage.for_reasoning._held for stage in self._stages
        )

    def _drained(self, drain: Callable[["_Stage"], list[Segment]]) -> list[Segment]:
        """What each filter gives up, after it has been through the later ones."""
        segments: list[Segment] = []
        for stage in self._stages:
            segments = [each for each in stage.feed(segments) + drain(stage) if each[1]]
        return segments


class _Stage:
    def __init__(self, original: Filter) -> None:
        self._filter, self._is_fed = deepcopy(original), False
        self.built_in = self._filter if isinstance(self._filter, BuiltIn) else None
        self.for_reasoning = deepcopy(original) if isinstance(original, Replace) else None

    def feed(self, segments: list[Segment]) -> list[Segment]:
        result: list[Segment] = []
        for is_reasoning, text in segments:
            if is_reasoning:
                result.append((True, self.for_reasoning.feed(text) if self.for_reasoning else text))
            else:
                self._is_fed = True
                result += self.end_reasoning() + self._call(text)
        return [segment for segment in result if segment[1]]

    def end(self) -> list[Segment]:
        is_fed, self._is_fed = self._is_fed, False
        return (self._call(None) if is_fed else []) + self.end_reasoning()

    def end_reasoning(self) -> list[Segment]:
        return [(True, self.for_reasoning.end())] if self.for_reasoning and self.for_reasoning._held else []

    def _call(self, text: str | None) -> list[Segment]:
        """Feed the filter, or with None end it."""
        if isinstance(self._filter, ExtractReasoning):
            return self._filter._split(text or "", is_final=text is None)
        result: object = self._filter.end() if text is None else self._filter.feed(text)
        if not isinstance(result, str):
            name = type(self._filter).__name__
            raise TypeError(f"the filter {name} must return a str, not {type(result).__name__}")
        return [(False, result)]


def chain_factory(filters: Sequence[Filter]) -> Callable[[], Chain] | None:
    """Check the `filters` option, and return what makes each answer's copy of them."""
    if not isinstance(filters, list | tuple) or not all(map(_is_filter, filters)):
        raise TypeError(
            f"filters must be a list such as [HideTags('think'), StripMarkdown()], not {filters!r:.80}"
        )
    for position, each in enumerate(filters):
        if isinstance(each, HideTags) and any(
            isinstance(earlier, StripMarkdown) for earlier in filters[:position]
        ):
            raise ValueError(
                f"filters are in the wrong order: {type(each).__name__} must come before StripMarkdown, "
                "which removes the tags and would leave their content to show"
            )
    return partial(Chain, list(map(deepcopy, filters))) if filters else None


def _is_filter(value: object) -> bool:
    return isinstance(value, Filter) and not isinstance(value, type)
