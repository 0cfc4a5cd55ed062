"""What a format declares about its items. Nothing here is public, and docs/formats.md has an example.

A format only answers questions: where an item has text, what the fields beside it are, and what it means.
The rest of wordpace asks every format the same questions. A user's `Dialect` answers through `own.py`.
"""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence, Set
from copy import copy
from typing import Any, NamedTuple, Self

from wordpace.dialects.base import Dialect, Text
from wordpace.dialects.fields import Path, get, type_of
from wordpace.dialects.guesses import USUAL_FINISH_REASONS, is_not_the_models
from wordpace.dialects.meanings import ENDS, Meaning
from wordpace.dialects.places import places_in
from wordpace.endings import ENDINGS, Ending, is_a_reason, plain_word

KINDS = ("text", "reasoning", "tool-input")

CALL_ENVELOPE = ("index", "type")
"""The fields that are on every piece of a tool call."""


class Bookmark(NamedTuple):
    """Where an item has the number or id that a client resumes from."""

    path: Path
    sequence: str = ""
    """Which of the stream's numberings it is in."""


class Format(Dialect):
    """One way for items to carry text.

    A format must give `claims` and `texts`. Most also give `envelope`, `meanings` and `finish_reasons`.
    All the rest has a default that suits most formats, and is grouped below by topic.

    Each stream gets a copy, so every method but `claims` may keep state. `meanings` replaces `Dialect.role`.
    """

    # Required: a format with only these two methods works

    @abstractmethod
    def claims(self, item: Any) -> bool:
        """Return whether the item is in this format. It may be any object, and this must never raise."""

    @abstractmethod
    def texts(self, item: Any) -> Iterable[Text]:
        """Return where a claimed item may have text, in reading order."""

    name: str
    """Its name in the `dialect` option and in `Stats`. `formats/__init__.py` sets it."""

    sees_every_string = False
    """Whether `claims` decides on bare strings too. Otherwise one among the format's items just passes."""

    # The fields beside the text. `Dialect` has `envelope`, `opening`, `closing`, `joins` and `blanks`

    metadata: Set[str] = frozenset()
    """Fields that must appear once, such as a signature. For a field in no table, see `split.py`."""

    varying: Set[str] = frozenset()
    """Envelope fields whose values change from delta to delta, such as a timestamp."""

    copies: Set[str] = frozenset()
    """Fields that may have the text a second time. They then have each piece's."""

    calls: str | None = None
    """The list of tool calls. A call's id and name go with its first character, whatever `envelope` says."""

    latest_wins = False
    """Whether a piece has the envelope of its last delta, and not of its first."""

    def varies(self, path: Path) -> bool:
        """Return whether this field is envelope that changes from delta to delta."""
        return path[-1] in self.varying

    def is_metadata(self, path: Path) -> bool:
        """Return whether a table names this field as metadata."""
        return any(path[-1] in table for table in (self.metadata, self.opening, self.closing, self.joins))

    # What an item means

    meanings: Mapping[Meaning, Set[str]] = {}
    """For each meaning, the `names` of the items that have it."""

    guesses_meanings: bool = False
    """Whether its items' meanings are guessed, as for a user's shape. Then no item is known to end a text."""

    def names(self, item: Any) -> Iterable[object]:
        """Return the words by which `meanings` knows an item, which may be one that it does not claim."""
        return (type_of(item),)

    def meanings_of(self, item: Any) -> Set[Meaning]:
        """Return what the item means, going by `meanings` and by its finish reason."""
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

    # How a response ends

    finish_reasons: Sequence[Path] = ()
    """Where an item that ends a response may have the provider's word for why."""

    own_endings: Mapping[str, Ending] = {}
    """The finish reasons that `endings.py` lacks, or that mean something else here."""

    def has_endings(self) -> bool:
        """Return whether the format has items that say that a response is over."""
        return not ENDS.isdisjoint(self.meanings)

    def requires_ending(self) -> bool:
        """Return whether the protocol requires a response that has opened to end."""
        return False

    def reason_in(self, item: Any) -> object:
        """Return the item's finish reason, which a server may give as anything, or None."""
        for path in self.finish_reasons:
            reason = get(item, *path)
            reason = getattr(reason, "value", reason)  # some SDKs have an enum for it
            if is_a_reason(reason):
                return reason
        return None

    def finish_reason(self, item: Any) -> str | None:
        """Return the item's finish reason if that is a string, or else None."""
        reason = self.reason_in(item)
        return reason if isinstance(reason, str) else None

    def ending_of(self, item: Any) -> Ending | None:
        """Return what the item's finish reason means, or None if it has none."""
        reason = self.reason_in(item)
        return None if reason is None else self.ending_for(reason)

    def ending_for(self, reason: object) -> Ending:
        """Return what a finish reason means."""
        if not isinstance(reason, str):
            return "unknown"
        word = plain_word(reason)
        for own_reason, ending in self.own_endings.items():
            if plain_word(own_reason) == word:
                return ending
        return ENDINGS.get(word, "unknown")

    def ending_without_reason(self, item: Any) -> Ending | None:
        """Return what it means if this item ends a response and gives no reason. None if a later one may."""
        return "finished"

    def each_choice(self, item: Any) -> Iterable[Any]:
        """Return an item for each choice, if this one is about several."""
        return ()

    # Who is speaking. `Dialect` has `lane`

    ids_are_speakers = False
    """Whether a lane ends in a message's id, which some sources make anew for each chunk."""

    has_a_lane_for_each_block = False
    """Whether one speaker's next block has another lane."""

    def speaker_of(self, lane: tuple[Any, ...]) -> tuple[Any, ...]:
        """Return the part of a lane that is the same in each response of one agent or choice."""
        return lane

    def speaker_name(self, item: Any) -> object:
        """Return the name of the agent or node that the item is from, if the format gives one."""
        return None

    def is_sub_agent(self, lane: tuple[Any, ...]) -> bool:
        """Return whether the lane is that of an agent which another agent has started."""
        return False

    # Tools

    hosts_tools = False
    """Whether a tool's streamed input may be for a call that the provider runs by itself."""

    waits_at_tools = True
    """False if the source goes on whether it is read or not. See `core/items.py`."""

    # Answers that come whole

    has_whole_answers = False
    """Whether `texts` ever gives a `Whole`, so that a view must remember what it has given."""

    def may_repeat(self, lane: tuple[Any, ...], streamed_in: tuple[Any, ...]) -> bool:
        """Return whether a whole answer in this lane may be what was streamed in the other."""
        return all(name in (None, its) for name, its in zip(lane, streamed_in, strict=False))

    def whole_answer(self, item: Any) -> Iterable[Text]:
        """Return where the text is, if this is the JSON of an answer that was not streamed."""
        return ()

    # What filters need

    restatements: Mapping[str, Set[str]] = {}
    """Where items repeat streamed text: a pattern for `places_in`, and the `names` of those items."""

    thoughts: Set[str] = frozenset()
    """The fields and the types under which repeated text is reasoning."""

    spellings: Set[str] = {"logprobs"}
    """Fields that spell the text out again, and so go when a filter changes it."""

    app_fields: Set[str] = frozenset()
    """Fields that are the app's own, such as a run's result. Filters do not look for copies in them."""

    def restated(self, item: Any) -> Iterable[Text]:
        """Return where the item says streamed text again, according to `restatements`."""
        if not self.restatements:
            return ()
        names = set(map(str, self.names(item)))
        patterns = [pattern for pattern, its_names in self.restatements.items() if its_names & names]
        return places_in(item, patterns, self.thoughts)

    def is_the_apps(self, name: str, value: Any) -> bool:
        """Return whether a field has a tool's input or result, or anything else that is not the model's."""
        return name in self.app_fields or is_not_the_models(name, value)

    def with_thought(self, item: Any, path: Path, thought: str) -> Any:
        """Return the item with this reasoning beside the text at the path, or None if it has no place."""
        return None

    # Rewriting and resuming. `Dialect` has `incoming` and `outgoing`

    def rewrites(self) -> bool:
        """Return whether `outgoing` does anything."""
        return type(self).outgoing is not Dialect.outgoing

    def bookmark(self, item: Any) -> Bookmark | None:
        """Return where the item has the number or id that a client resumes from, if it has one."""
        return None

    # The state of one stream

    kinds: Set[str]
    """Which of `KINDS` the stream smooths."""

    parallel: bool
    """Whether the stream smooths its speakers side by side."""

    is_filtered = False
    """Whether the stream has filters."""

    def for_stream(self, kinds: Set[str], parallel: bool, is_filtered: bool = False) -> Self:
        """Return a copy of the format for one stream, which knows that stream's options."""
        own = copy(self)
        own.kinds = kinds
        own.parallel = parallel
        own.is_filtered = is_filtered
        own.start()
        return own

    def start(self) -> None:
        """Set up what is to be remembered during one stream."""

    def note(self, item: Any) -> None:
        """Remember what an item says about later ones. A delta like an earlier one may be left out."""

    # What the fast path may assume, and what must be copied

    is_pure = True
    """Whether its answers do not depend on a delta's text, metadata or varying fields, and its `outgoing`
    leaves the text as it is."""

    reuses_objects = False
    """Whether the source may change an object after it has given it. Any dict may be changed."""

    def reads_every_item(self) -> bool:
        """Return True while `claims` and `incoming` must also see a delta that is like an earlier one."""
        return False

    def needs_every_note(self) -> bool:
        """Return True while `note` must see every delta."""
        return False


class Plain(Format):
    """Plain strings, which are also the smallest example of a format."""

    absorbs_empty = True
    finish_reasons = USUAL_FINISH_REASONS

    def claims(self, item: Any) -> bool:
        return isinstance(item, str)

    def texts(self, item: Any) -> Iterable[Text]:
        yield Text(())
