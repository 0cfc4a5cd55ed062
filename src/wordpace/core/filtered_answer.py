"""One answer's text on its way through the filters, from deltas to deltas.

The filters see the answer as one text. What they say is written on the template of the delta that it came
from, as far as that can be told. A delta's metadata stays, even if its text has gone.
"""

from collections.abc import Callable, Set
from dataclasses import dataclass, replace
from typing import NamedTuple

from wordpace.core.meter import HeldArrivals
from wordpace.core.surrogates import Halves
from wordpace.dialects.base import Role, Text
from wordpace.dialects.copies import Context, Copies
from wordpace.dialects.fields import are_equal
from wordpace.dialects.format import Format
from wordpace.dialects.outputs import Answer, Arrival
from wordpace.dialects.parts import Delta, Part
from wordpace.dialects.places import Unpaced
from wordpace.dialects.restatements import unspelled
from wordpace.dialects.split import Splitter
from wordpace.dialects.template import Template, Unwritten
from wordpace.dialects.transcripts import Transcript
from wordpace.endings import Ending
from wordpace.filters.base import Segment
from wordpace.filters.chain import Chain


@dataclass
class Shared:
    """What the answers of one stream have in common."""

    kinds: Set[str]
    """Text of other kinds passes at once."""
    copies: Copies
    changes: dict[str, str]
    """The texts of the latest item that did not pass as they came, each with what the filters said."""
    note_wait: Callable[[list[Arrival], float], None] | None
    """Is told when text that was held had come, and when it was let go."""


class Filtered(NamedTuple):
    """What comes out when one delta goes in."""

    earlier: list[Part]
    """What was held of earlier deltas."""
    own: list[Part]


class _Kind:
    """The transcripts of the text, or of the reasoning."""

    def __init__(self) -> None:
        self.transcripts = [Transcript()]
        """Of the whole answer, and from the second block on also of the block."""

    def add(self, source: str, said: str) -> None:
        for transcript in self.transcripts:
            transcript.add(source, said)

    def end_block(self, copies: Copies) -> None:
        for transcript in self.transcripts:
            copies.finished.add(transcript)
        if self.transcripts[-1].size:
            self.transcripts[1:] = [Transcript()]


class FilteredAnswer:
    """One answer's filters. Each method returns the parts that have become free to go on."""

    def __init__(self, answer: Answer | None, chain: Chain, first: Template, shared: Shared) -> None:
        self.answer = answer
        self.chain = chain
        self.latest = first
        """The template of its latest delta."""
        self.text: Template | None = None
        """The template of its latest delta that was not reasoning."""
        self._shared = shared
        self._kinds = {False: _Kind(), True: _Kind()}  # by whether it is reasoning
        self._thought: Template | None = None  # for reasoning that came within the text
        self._thought_made_from: object = None
        self._halves = Halves()
        self._is_thinking = False  # whether the last that came out was a thought from within the text
        self._is_unsaid = False  # whether nothing has come out of its latest delta
        self._arrivals = HeldArrivals()

    def transcripts(self) -> list[Transcript]:
        return self._kinds[False].transcripts + self._kinds[True].transcripts

    def feed(self, delta: Delta, format: Format, now: float) -> Filtered:
        """Run a delta through the filters."""
        place = delta.template.run.text
        earlier = [] if place.reasoning else self._before_text(place, format, now)
        text = self._halves.joined(delta.text)
        held = self.chain.held()
        segments = self.chain.feed(text, is_reasoning=place.reasoning)
        self._record(text, segments, now, is_reasoning=place.reasoning)
        if held and segments and not place.reasoning:
            is_reasoning, first = segments[0]
            if not is_reasoning and first.startswith(held):
                # It was no tag or match after all, and belongs to the earlier delta.
                earlier += self._parts([(False, held)], format)
                segments[0] = False, first.removeprefix(held)
        if segments != [(place.reasoning, delta.text)] and delta.text:
            self._shared.changes[delta.text] = _joined(segments, is_reasoning=place.reasoning)
            delta.first = unspelled(delta.first, format.spellings)
            delta.last = unspelled(delta.last, format.spellings)
        if delta.template.levels:  # a plain string has no other fields
            context = Context(format, self.transcripts(), self._shared.changes, self.chain.all_held())
            self._shared.copies.filter_delta(delta, context)
        unknown_before = self.text.run.unknown if self.text else {}
        self.latest = delta.template
        if not place.reasoning:
            self.text = delta.template
        has_news = not are_equal(delta.template.run.unknown, unknown_before)
        own = self._with_metadata(self._deltas(segments, format), delta, is_kept=has_news)
        self._is_unsaid = not own
        return Filtered(earlier, own)

    def release(self, format: Format, now: float) -> list[Part]:
        """Return what time alone frees."""
        return self._drained(self.chain.release(), format, now)

    def end_users_filters(self, format: Format, now: float) -> list[Part]:
        return self._drained(self.chain.end_users_filters(), format, now)

    def end_reasoning(self, format: Format, now: float) -> list[Part]:
        parts = self._drained(self.chain.end_reasoning(), format, now)
        self._kinds[True].end_block(self._shared.copies)
        return parts

    def give_up(self, format: Format, now: float, ending: Ending | None = None) -> list[Part]:
        """Return all that is held and may show. The block may go on, as it does after a tool call."""
        is_reasoning = self.latest.run.text.reasoning
        half = self._halves.take()
        segments = self.chain.feed(half, is_reasoning=is_reasoning) + self.chain.end(ending)
        self._record(half, segments, now, is_reasoning=is_reasoning)
        parts = self._parts(segments, format)
        if self._is_unsaid and not parts and self.latest.latest_wins:
            parts.append(self.latest.passing("", {}))  # its other fields are the last word
        self._is_unsaid = False
        return parts

    def end_block(self, format: Format, now: float, ending: Ending | None = None) -> list[Part]:
        parts = self.give_up(format, now, ending)
        for kind in self._kinds.values():
            kind.end_block(self._shared.copies)
        return parts

    def _before_text(self, place: Text, format: Format, now: float) -> list[Part]:
        """End the reasoning or the block that this text follows."""
        parts = []
        if self.latest.run.text.reasoning:
            parts += self.end_reasoning(format, now)
        if self.text and self.text.run.text is not place and not are_equal(self.text.run.text, place):
            if format.guesses_meanings:  # it may only be that a field has changed
                parts += self.end_users_filters(format, now)
            elif not (format.ids_are_speakers and _differ_only_in_id(self.text.run.text, place)):
                parts += self.end_block(format, now)
        return parts

    def _drained(self, segments: list[Segment], format: Format, now: float) -> list[Part]:
        self._record("", segments, now, is_reasoning=False)
        return self._parts(segments, format)

    # Keeping track

    def _record(self, source: str, segments: list[Segment], now: float, *, is_reasoning: bool) -> None:
        said = {False: "", True: ""}
        for said_is_reasoning, text in segments:
            said[said_is_reasoning] += text
        self._kinds[is_reasoning].add(source, said[is_reasoning])
        # Held text of the other kind may come out too. A thought from within the text repeats no reasoning.
        if said[not is_reasoning] and (is_reasoning or self.latest.run.text.reasoning):
            self._kinds[not is_reasoning].add("", said[not is_reasoning])
        if self._shared.note_wait:
            self._arrivals.add(len(source), now)
            held = sum(map(len, self.chain.all_held()))
            self._shared.note_wait(self._arrivals.take(held, said=sum(map(len, said.values()))), now)

    # From segments to parts

    def _with_metadata(self, deltas: list[Delta], source: Delta, *, is_kept: bool) -> list[Part]:
        """Give the source's metadata a place. With `is_kept`, the source stays even with no text."""
        own = [each for each in deltas if each.template is source.template]
        has_metadata = bool(source.first or source.last)
        ahead: list[Part] = []
        if own:
            own[0].first = source.first
            own[-1].last = source.last
        elif is_kept or (self._is_thinking and has_metadata):
            empty = source.template.passing("", source.first | source.last, self.answer)
            empty.role = Role.BYSTANDER if self._is_thinking else Role.BARRIER  # it must not cut the thought
            ahead.append(empty)
        elif has_metadata:
            deltas.append(replace(source, text=""))
        return ahead + [self.at_its_pace(delta) for delta in deltas]

    def _parts(self, segments: list[Segment], format: Format) -> list[Part]:
        return [self.at_its_pace(delta) for delta in self._deltas(segments, format)]

    def _deltas(self, segments: list[Segment], format: Format) -> list[Delta]:
        deltas = []
        for is_reasoning, text in segments:
            template = self.latest if is_reasoning else self.text or self.latest
            self._is_thinking = is_reasoning and not template.run.text.reasoning
            if self._is_thinking:
                template = self._for_thought(format)
            if text:
                deltas.append(Delta(text, template, {}, {}, self.answer))
        return deltas

    def _for_thought(self, format: Format) -> Template:
        """Return the template for reasoning that came within the latest text."""
        text = self.latest
        if not self._thought or self._thought_made_from is not text.levels:
            item = format.with_thought(text.write("", {}), text.run.text.path, "?")
            parts = [] if item is None else Splitter(format).split(item, text.run.frame)
            templates = [part.template for part in parts if isinstance(part, Delta)]
            nowhere = Unwritten([], text.run._replace(text=Text((), reasoning=True)), {}, False, [], {})
            self._thought = templates[0] if templates else nowhere
            self._thought_made_from = text.levels
        return replace(self._thought, varying=text.varying)

    def at_its_pace(self, delta: Delta) -> Part:
        """Return the delta if its kind is smoothed, and otherwise an item that passes at once."""
        place = delta.template.run.text
        kind = "reasoning" if place.reasoning else "text"
        if kind in self._shared.kinds and not isinstance(place, Unpaced):
            return delta
        return delta.template.passing(delta.text, delta.first | delta.last, delta.answer)


def _joined(segments: list[Segment], *, is_reasoning: bool) -> str:
    return "".join(text for its_kind, text in segments if its_kind == is_reasoning)


def _differ_only_in_id(one: Text, other: Text) -> bool:
    """Return whether two places are one block. A run is a message's id, or that and a block's number."""
    if isinstance(one.run, tuple) and isinstance(other.run, tuple):
        return are_equal(one.run[1:], other.run[1:])
    return one.path == other.path
