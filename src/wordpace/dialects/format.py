"""What a built-in format declares, beyond what a `Dialect` does. Nothing here is public."""

import re
from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from copy import copy
from enum import StrEnum, auto
from typing import Any, NamedTuple, Self

from wordpace.dialects.base import Dialect, Text
from wordpace.dialects.fields import Path, elements, fields, get, put, type_of
from wordpace.endings import ENDINGS, Ending, is_a_reason, plain_word

KINDS = ("text", "reasoning", "tool-input")
_ADDED_UP = (  # the tables that a wrapper adds to those of its inner format
    *("envelope", "varying", "metadata", "opening", "closing", "copies", "blanks", "joins"),
    *("thoughts", "spellings", "app_fields"),
)

# How every format names a tool's input and result: in a field's name, or in the kind of what holds them.
_TOOL_FIELD = re.compile(
    r"(invalid_|current_)?(tool|function)_?(call|use|input|args|kwargs|result|response|output)", re.IGNORECASE
)
_TOOL_KIND = re.compile(r"tool|function_?call|_call(_|\.|$)|mcp_", re.IGNORECASE)
_KIND_FIELDS = ("type", "event", "event_kind", "part_kind", "block_type")
_OTHERS_ROLES = ("user", "human", "system", "developer", "tool")


class ToolInput(Text):
    """The arguments of a tool call. They count as text only if `kinds` has them."""


class Refusal(Text):
    """Text with which the model declines to answer."""


class Unpaced(Text):
    """Text that `.text()` gives, but that must pass as it came, such as an audio transcript."""


class Replayed(Unpaced):
    """Text that an earlier response has shown already. Filters see it, and views do not give it."""


class Whole(Unpaced):
    """A whole answer, which deltas may have said already. Later versions of it have the same `run`."""


class SoFar(Whole):
    """A whole answer that is not finished, so that it may end in half a tag."""


class Meaning(StrEnum):
    """What an item says, besides any text. It may say several things, or none of these."""

    TOOL_CALL = auto()
    HOSTED_TOOL = auto()
    """The call may be one that the provider runs by itself, while the response goes on."""
    RECAP = auto()
    """The call may be one that the response before this item has streamed already."""
    TOOL_RESULT = auto()
    """The response that made the call is over, though no item has said so."""
    BLOCK_END = auto()
    RESPONSE_START = auto()
    RESET = auto()
    """The response before it is withdrawn, and will be made again."""
    FINISH_REASON = auto()
    """The response is over, unless its server puts a finish reason on every chunk."""
    RESPONSE_END = auto()
    """The response is over for certain."""
    FAILURE = auto()
    """The answer has failed. Not a retry or a failed tool, from which the source recovers."""
    ABORT = auto()
    """The user has stopped it."""
    KEEP_ALIVE = auto()
    PROGRESS = auto()
    """Other work goes on beside the text."""
    TOTALS = auto()
    """Nothing but a running total, such as usage so far."""


ENDS = frozenset({Meaning.FINISH_REASON, Meaning.RESPONSE_END})


USUAL_FINISH_REASONS: Sequence[Path] = [
    (*at, name)
    for at in ((), ("delta",), ("data",))
    for name in ("finish_reason", "finishReason", "stop_reason")
]
"""Where an item of the user's own may have one."""


class Bookmark(NamedTuple):
    """Where an item has the number or id that a client resumes from."""

    path: Path
    sequence: str = ""
    """Which of the stream's numberings it is in."""


class Format(Dialect):
    """Each stream gets a copy, so every method but `claims` may keep state. `meanings` replaces `role`."""

    name: str
    """As the `dialect` option and `Stats` have it."""

    metadata: Set[str] = frozenset()
    """The rest of the metadata. A field that no table names is unknown: see `split.py`."""

    varying: Set[str] = frozenset()
    """The rest of the envelope: fields that change from delta to delta, such as a timestamp."""

    copies: Set[str] = frozenset()
    """Fields that may have the text a second time. They then have each piece's."""

    calls: str | None = None
    """The list of tool calls. A call's id and name go with its first character, whatever `envelope` says."""

    meanings: Mapping[Meaning, Set[str]] = {}
    """For each meaning, the `names` of the items that have it."""

    finish_reasons: Sequence[Path] = ()
    """Where an item that ends a response may have the provider's word for why."""

    own_endings: Mapping[str, Ending] = {}
    """The finish reasons that mean something else here than in `endings.py`."""

    restatements: Mapping[str, Set[str]] = {}
    """Where items repeat streamed text: a pattern for `found`, and the `names` of the items that have it."""

    thoughts: Set[str] = frozenset()
    """The fields and the types under which repeated text is reasoning."""

    spellings: Set[str] = {"logprobs"}
    """Fields that spell the text out again, and so go when a filter changes it."""

    app_fields: Set[str] = frozenset()
    """Fields that are the app's own, such as a run's result. Filters do not look for copies in them."""

    ids_are_speakers = False
    """Whether a lane ends in a message's id, which some sources make anew for each chunk."""

    hosts_tools = False
    """Whether a tool's streamed input may be for a call that the provider runs by itself."""

    has_a_lane_for_each_block = False
    """Whether one speaker's next block has another lane."""

    reads_every_item = False
    """Whether `claims` and `incoming` must also see a delta that is just like an earlier one."""

    rewrites = False
    """Whether `outgoing` does anything."""

    has_whole_answers = False
    """Whether `texts` ever gives a `Whole`, so that a view must remember what it has given."""

    waits_at_tools = True
    """False if the source goes on whether it is read or not. See `core/items.py`."""

    reuses_objects = False
    """Whether the source may change an object after it has given it. Any dict may be changed."""

    is_pure = True
    """Whether its answers stay the same when a delta's text, metadata or varying fields change."""

    latest_wins = False
    """Whether a piece has the envelope of its last delta, and not of its first."""

    guesses_meanings: bool = False
    """Whether its items' meanings are guessed, as for a user's shape. Then no item is known to end a text."""

    is_filtered = False

    def for_stream(self, kinds: Set[str], parallel: bool, is_filtered: bool = False) -> Self:
        own = copy(self)
        own.kinds, own.parallel, own.is_filtered = kinds, parallel, is_filtered
        own.start()
        return own

    def start(self) -> None:
        """Set up what is to be remembered. These and `is_filtered` tell of the stream's options."""
        self.kinds: Set[str]
        self.parallel: bool

    def note(self, item: Any) -> None:
        """Remember what an item says about later ones. A delta like an earlier one may be left out."""

    def needs_every_note(self) -> bool:
        """Return True while `note` must see every delta."""
        return False

    def speaker_of(self, lane: tuple[Any, ...]) -> tuple[Any, ...]:
        """Return the part of a lane that is the same in each response of one agent or choice."""
        return lane

    def speaker_name(self, item: Any) -> object:
        """Return the name of the agent or node that the item is from, if the format gives one."""
        return None

    def is_sub_agent(self, lane: tuple[Any, ...]) -> bool:
        return False

    def requires_ending(self) -> bool:
        """Return whether the protocol requires a response that has opened to end."""
        return False

    def each_choice(self, item: Any) -> Iterable[Any]:
        """Return an item for each choice, if this one is about several."""
        return ()

    def names(self, item: Any) -> Iterable[object]:
        """The words by which `meanings` knows an item. It may be given one that the format does not claim."""
        return (type_of(item),)

    def meanings_of(self, item: Any) -> Set[Meaning]:
        names = {name for name in self.names(item) if isinstance(name, str)}
        meanings = {meaning for meaning, table in self.meanings.items() if not names.isdisjoint(table)}
        if meanings.isdisjoint(ENDS):
            return meanings
        ending = self.ending_of(item)
        if ending is None:
            meanings.discard(Meaning.FINISH_REASON)
        elif ending == "failed" and Meaning.ABORT not in meanings:
            meanings.add(Meaning.FAILURE)
        elif ending == "stopped":
            meanings.add(Meaning.ABORT)
        return meanings

    def reason_in(self, item: Any) -> object:
        """Return the item's finish reason, which a server may give as anything, or None."""
        for path in self.finish_reasons:
            reason = get(item, *path)
            reason = getattr(reason, "value", reason)  # some SDKs have an enum for it
            if is_a_reason(reason):
                return reason
        return None

    def finish_reason(self, item: Any) -> str | None:
        reason = self.reason_in(item)
        return reason if isinstance(reason, str) else None

    def ending_of(self, item: Any) -> Ending | None:
        """Return what the item's finish reason means, or None if it has none."""
        reason = self.reason_in(item)
        return None if reason is None else self.ending_for(reason)

    def ending_for(self, reason: object) -> Ending:
        if not isinstance(reason, str):
            return "unknown"
        word = plain_word(reason)
        return self.own_endings.get(word) or ENDINGS.get(word, "unknown")

    def ending_without_reason(self, item: Any) -> Ending | None:
        """Return what it means if this item ends a response and gives no reason. None if a later one may."""
        return "finished"

    def has_endings(self) -> bool:
        return not ENDS.isdisjoint(self.meanings)

    def is_the_apps(self, name: str, value: Any) -> bool:
        """Return whether a field has a tool's input or result, or anything else that is not the model's."""
        if name in self.app_fields or _TOOL_FIELD.match(name):
            return True
        if isinstance(value, str | list | tuple):
            return False
        own = value if isinstance(value, dict) else getattr(value, "__dict__", {})
        kinds = [type(value).__name__, *(own.get(field) for field in _KIND_FIELDS)]
        if any(isinstance(kind, str) and _TOOL_KIND.search(kind) for kind in kinds):
            return True
        return any(
            isinstance(who, str) and who in _OTHERS_ROLES for who in (own.get("role"), own.get("type"))
        )

    def restated(self, item: Any) -> Iterable[Text]:
        names = set(map(str, self.names(item))) if self.restatements else set()
        return self.found(item, *(pattern for pattern, its in self.restatements.items() if its & names))

    def may_repeat(self, lane: tuple[Any, ...], streamed_in: tuple[Any, ...]) -> bool:
        """Whether a whole answer in this lane may be what was streamed in the other."""
        return all(name in (None, its) for name, its in zip(lane, streamed_in, strict=False))

    def whole_answer(self, item: Any) -> Iterable[Text]:
        """Where the text is, if this is the JSON of an answer that was not streamed."""
        return ()

    def with_thought(self, item: Any, path: Path, thought: str) -> Any:
        """The item with this reasoning beside the text at the path, or None if it has no place for any."""
        return None

    def found(self, item: Any, *patterns: str) -> Iterator[Text]:
        """The places for patterns such as "content.*.text|refusal", in what the model said."""
        for pattern in patterns:
            nodes: list[tuple[Path, Any, bool]] = [((), item, False)]
            for step in pattern.split("."):
                nodes = [
                    ((*at, key), child, is_thought or not self.thoughts.isdisjoint((key, type_of(node))))
                    for at, node, is_thought in nodes
                    if get(node, "role") not in ("user", "system", "tool")
                    for key, child in (elements(node) if step == "*" else fields(node).items())
                    if step == "*" or key in step.split("|")
                ]
            yield from (Text(at, reasoning=is_thought) for at, _, is_thought in nodes)

    def bookmark(self, item: Any) -> Bookmark | None:
        return None

    def varies(self, path: Path) -> bool:
        return path[-1] in self.varying

    def is_metadata(self, path: Path) -> bool:
        """Whether a table names this field as metadata."""
        return any(path[-1] in table for table in (self.metadata, self.opening, self.closing, self.joins))


class Wrapper(Format):
    """A format whose items hold an item of another. Its own `meanings` are for those that hold none."""

    inner: Format

    @abstractmethod
    def locate(self, item: Any) -> Path | None:
        """Where the inner item is, if there is one."""

    def unwrap(self, item: Any) -> Any:
        return None if (at := self.locate(item)) is None else get(item, *at)

    def for_stream(self, kinds: Set[str], parallel: bool, is_filtered: bool = False) -> Self:
        own = super().for_stream(kinds, parallel, is_filtered)
        own.inner = inner = self.inner.for_stream(kinds, parallel, is_filtered)
        for table in _ADDED_UP:
            setattr(own, table, getattr(inner, table) | getattr(own, table))
        own.calls = inner.calls
        own.hosts_tools = inner.hosts_tools
        return own

    def claims(self, item: Any) -> bool:
        return self.inner.claims(self.unwrap(item))

    def texts(self, item: Any) -> Iterable[Text]:
        at = self.locate(item) or ()
        return [text._replace(path=at + text.path) for text in self.inner.texts(self.unwrap(item))]

    def lane(self, item: Any) -> Hashable:
        return None if (inner := self.unwrap(item)) is None else self.inner.lane(inner)

    def meanings_of(self, item: Any) -> Set[Meaning]:
        inner = self.unwrap(item)
        return super().meanings_of(item) if inner is None else self.inner.meanings_of(inner)

    def note(self, item: Any) -> None:
        inner = self.unwrap(item)
        if inner is not None:
            self.inner.note(inner)

    def needs_every_note(self) -> bool:
        return self.inner.needs_every_note()

    def speaker_of(self, lane: tuple[Any, ...]) -> tuple[Any, ...]:
        return self.inner.speaker_of(lane)

    def reason_in(self, item: Any) -> object:
        inner = self.unwrap(item)
        return super().reason_in(item) if inner is None else self.inner.reason_in(inner)

    def ending_of(self, item: Any) -> Ending | None:
        inner = self.unwrap(item)
        return super().ending_of(item) if inner is None else self.inner.ending_of(inner)

    def speaker_name(self, item: Any) -> object:
        return self.inner.speaker_name(self.unwrap(item))

    def each_choice(self, item: Any) -> Iterable[Any]:
        at = self.locate(item)
        return () if at is None else [put(item, at, each) for each in self.inner.each_choice(get(item, *at))]

    def ending_without_reason(self, item: Any) -> Ending | None:
        return self.inner.ending_without_reason(self.unwrap(item))

    def has_endings(self) -> bool:
        return True

    def restated(self, item: Any) -> Iterable[Text]:
        if (at := self.locate(item)) is None:
            return super().restated(item)
        return [text._replace(path=at + text.path) for text in self.inner.restated(get(item, *at))]

    def with_thought(self, item: Any, path: Path, thought: str) -> Any:
        at = self.locate(item)
        inner = at and self.inner.with_thought(get(item, *at), path[len(at) :], thought)
        return put(item, at, inner) if at and inner is not None else None

    def repeats(self, name: str, value: Any) -> bool:
        return name in self.envelope or self.inner.repeats(name, value)


class Plain(Format):
    """Plain strings."""

    absorbs_empty = True
    finish_reasons = USUAL_FINISH_REASONS

    def claims(self, item: Any) -> bool:
        return isinstance(item, str)

    def texts(self, item: Any) -> Iterable[Text]:
        yield Text(())
