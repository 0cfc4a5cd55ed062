"""Filters with `cumulative=True`, where the source may take back text that it has given."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

from wordpace.core.filtering import Filtering
from wordpace.core.waiting import WaitingItem
from wordpace.dialects.cumulative import StepBack, common_length
from wordpace.dialects.parts import Delta, Part
from wordpace.filters.chain import Chain


class CumulativeFiltering(Filtering):
    """A filter cannot step back. So a copy of it reads only the text that no step back has yet taken away.

    After a step back, the answer goes on from that copy, and what then differs from before goes out.
    """

    _text = ""  # all that the source has given, and has not taken back
    _said = ""  # what the filters have made of that
    _settled: Chain | None = None  # the copy
    _settled_length = 0  # how much of the text it has read
    _settled_said = ""  # what it has made of that

    def apply(self, parts: Sequence[Part], now: float) -> list[Part]:
        step = parts[0] if parts else None
        if not isinstance(step, StepBack) or not self._answers:
            return self._noted(super().apply(parts, now))
        text = next(iter(self._answers.values())).text
        text.chain = deepcopy(self._settled_up_to(step.kept))
        earlier = self._said
        self._said = self._settled_said
        self._noted(super().apply(parts[1:], now))
        step.kept = common_length(earlier, self._said)
        step.is_shown = step.kept == len(self._said)
        self._filtered_item(WaitingItem(step, list(self._answers.values()), {}, is_unread=False))
        if step.is_shown:
            return [step]
        return [step, text.at_its_pace(Delta(self._said[step.kept :], text.latest, {}, {}, text.answer))]

    def overdue(self, now: float) -> list[Part]:
        return self._noted(super().overdue(now))

    def forget(self) -> None:
        super().forget()
        self._text = ""
        self._said = ""
        self._settled = None

    def _filtered(self, delta: Delta, now: float) -> list[Part]:
        self._text += delta.text
        progress = self._answers.get(delta.answer)
        within = delta.template.within
        if progress and within:  # the fields of the item before, which have been filtered since
            within = replace(progress.text.latest, within=None, run=within.run)
            delta.template = replace(delta.template, within=within)
        return super()._filtered(delta, now)

    def _settled_up_to(self, length: int) -> Chain:
        """Cut the text back to this length, and return the copy once it has read just that much."""
        if not self._settled or length < self._settled_length:
            self._settled = self._new_chain(self._restatements.copies.hidden)
            self._settled_length = 0
            self._settled_said = ""
        segments = self._settled.feed(self._text[self._settled_length : length])
        self._settled_said += "".join(text for is_reasoning, text in segments if not is_reasoning)
        self._settled_length = length
        self._text = self._text[:length]
        return self._settled

    def _noted(self, parts: list[Part]) -> list[Part]:
        """Add the parts' text to what the filters have said, and return them."""
        for part in parts:
            texts = [(part.template.run.text, part.text)] if isinstance(part, Delta) else part.texts
            self._said += "".join(text for place, text in texts if not place.reasoning)
        return parts
