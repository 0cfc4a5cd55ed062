"""One answer's own instances of all the filters, in their order.

Text goes through the chain as segments, each of which is reasoning or not. What one filter gives out, or
gives up at the end, is always fed to the later ones. Reasoning passes a filter untouched, unless that filter
covers it.
"""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial

from wordpace.endings import Ending
from wordpace.filters.base import BuiltIn, Filter, Segment
from wordpace.filters.hidden import Hidden
from wordpace.filters.speech import StripMarkdown
from wordpace.filters.tags import ExtractReasoning, HideTags


class Chain:
    def __init__(self, filters: Sequence[Filter], hidden: Hidden) -> None:
        self._stages = [_Stage(each, hidden) for each in filters]
        self._built_in = [each for stage in self._stages for each in stage.built_in]
        self._has_had_text = False

    def feed(self, text: str, *, is_reasoning: bool = False) -> list[Segment]:
        if not text:
            return []
        if is_reasoning and not self._has_had_text:
            self.begin_outside()  # the server has taken the thought out of the text already
        self._has_had_text = self._has_had_text or not text.isspace()
        segments = [(is_reasoning, text)]
        for stage in self._stages:
            segments = stage.feed(segments)
        return segments

    def begin_outside(self) -> None:
        """Cancel `starts_inside`."""
        for each in self._built_in:
            if isinstance(each, HideTags):
                each._begin_outside()

    def end(self, ending: Ending | None = None) -> list[Segment]:
        """Give up what is held, apart from what must not show if the answer has ended in this way."""
        return self._drained(lambda stage: stage.end(ending))

    def forget_held(self) -> None:
        """Drop what is held, and report none of it as hidden. An open element stays open."""
        hidden = [each._hidden for each in self._built_in]
        for each in self._built_in:
            each._hidden = None
        self.end("stopped")
        for each, its_hidden in zip(self._built_in, hidden, strict=True):
            each._hidden = its_hidden

    def end_users_filters(self) -> list[Segment]:
        """Give up what the filters hold that are not built in."""
        return self._drained(lambda stage: [] if stage.built_in else stage.end(None))

    def end_reasoning(self) -> list[Segment]:
        return self._drained(_Stage.end_reasoning)

    def release(self) -> list[Segment]:
        """Give up the held text that may go out once it has waited for the lag bound."""
        return self._drained(_Stage.release)

    def held(self) -> str:
        """Return the text that the built-in filters hold, the oldest first. Reasoning is left out."""
        text = ""
        for stage in self._stages:
            if stage.built_in:
                text = stage.built_in[0]._held + text
        return text

    def all_held(self) -> list[str]:
        return [each._held for each in self._built_in if each._held]

    def is_holding(self) -> bool:
        return any(each._held for each in self._built_in)

    def may_say_more(self) -> bool:
        """Return whether `end` may give any text."""
        return self.is_holding() or any(stage.may_hold_unseen() for stage in self._stages)

    def is_in_doubt(self) -> bool:
        return any(each._is_in_doubt() for each in self._built_in)

    def _drained(self, drain: Callable[["_Stage"], list[Segment]]) -> list[Segment]:
        """Return what each filter gives up, after it has been through the later ones."""
        segments: list[Segment] = []
        for stage in self._stages:
            segments = stage.feed(segments) + drain(stage)
            segments = _without_empty(segments)
        return segments


NewChain = Callable[[Hidden], Chain]


class _Stage:
    """One filter, with a second instance of it if it covers the reasoning too."""

    def __init__(self, original: Filter, hidden: Hidden) -> None:
        self._filter = deepcopy(original)
        self._for_reasoning: BuiltIn | None = None
        if isinstance(original, BuiltIn) and original._covers_reasoning:
            self._for_reasoning = deepcopy(original)
        self._extractor = self._filter if isinstance(self._filter, ExtractReasoning) else None
        self._is_fed = False
        self.built_in = [each for each in (self._filter, self._for_reasoning) if isinstance(each, BuiltIn)]
        for each in self.built_in:
            each._hidden = hidden

    def feed(self, segments: list[Segment]) -> list[Segment]:
        result: list[Segment] = []
        for is_reasoning, text in segments:
            if not is_reasoning:
                self._is_fed = True
                result += self.end_reasoning()
                result += self._feed_filter(text)
            elif self._for_reasoning:
                result.append((True, self._for_reasoning.feed(text)))
            else:
                result.append((True, text))
        return _without_empty(result)

    def end(self, ending: Ending | None) -> list[Segment]:
        if ending:
            for each in self.built_in:
                each._break_off(ending)
        was_fed = self._is_fed
        self._is_fed = False
        segments = self._end_filter() if was_fed else []
        return segments + self.end_reasoning()

    def end_reasoning(self) -> list[Segment]:
        if self._for_reasoning and self._for_reasoning._held:
            return [(True, self._for_reasoning.end())]
        return []

    def release(self) -> list[Segment]:
        return [(each is self._for_reasoning, each._release()) for each in self.built_in]

    def may_hold_unseen(self) -> bool:
        """Return whether `end` may give text though none is known to be held."""
        # A user's filter does not tell what it holds, and `StripMarkdown` may owe a line break.
        return self._is_fed and (not self.built_in or isinstance(self._filter, StripMarkdown))

    def _feed_filter(self, text: str) -> list[Segment]:
        if self._extractor:
            return self._extractor._split(text, is_final=False)
        return self._checked(self._filter.feed(text))

    def _end_filter(self) -> list[Segment]:
        if self._extractor:
            return self._extractor._split("", is_final=True)
        return self._checked(self._filter.end())

    def _checked(self, result: object) -> list[Segment]:
        if not isinstance(result, str):
            name = type(self._filter).__name__
            raise TypeError(f"the filter {name} must return a str, not {type(result).__name__}")
        return [(False, result)]


def _without_empty(segments: list[Segment]) -> list[Segment]:
    return [(is_reasoning, text) for is_reasoning, text in segments if text]


def chain_factory(filters: Sequence[Filter]) -> NewChain | None:
    """Check the `filters` option, and return what makes each answer's copy of them."""
    if not isinstance(filters, list | tuple) or not all(map(_is_filter, filters)):
        raise TypeError(
            f"filters must be a list such as [HideTags('think'), StripMarkdown()], not {filters!r:.80}"
        )
    is_stripped = False
    for each in filters:
        is_stripped = is_stripped or isinstance(each, StripMarkdown)
        if is_stripped and isinstance(each, HideTags):
            raise ValueError(
                f"filters are in the wrong order: {type(each).__name__} must come before StripMarkdown, "
                "which removes the tags and would leave their content to show"
            )
    if not filters:
        return None
    return partial(Chain, list(map(deepcopy, filters)))  # copies, since the user may go on using them


def _is_filter(value: object) -> bool:
    return isinstance(value, Filter) and not isinstance(value, type)
