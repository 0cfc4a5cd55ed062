"""Putting one stream's parts together, from the options that `smooth_stream()` has checked.

An `Assembly` never changes, and all the streams of one transform share it. So it holds no part that has
state, but `new_…` functions that make such parts.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf

from wordpace.chunking.base import Chunker
from wordpace.core.answers import Answers
from wordpace.core.cumulative_filtering import CumulativeFiltering
from wordpace.core.filtering import Filtering
from wordpace.core.items import Items
from wordpace.core.lane import Lane
from wordpace.core.meter import Meter
from wordpace.core.parallel import ParallelLanes
from wordpace.core.shared_lane import SharedLane
from wordpace.core.smoother import Adapter, Smoother
from wordpace.dialects.cumulative import Changes, Cumulative
from wordpace.dialects.format import Format
from wordpace.dialects.translator import Translator
from wordpace.dialects.watchers import UnknownItems, Watcher
from wordpace.filters.chain import NewChain
from wordpace.pacing import AdaptivePace, FixedPace, Pace
from wordpace.stats import OnStats


@dataclass(frozen=True, eq=False)
class Assembly:
    new_formats: Callable[[], Sequence[Format]]
    new_chunker: Callable[[], Chunker]
    new_pace: Callable[[], Pace]
    new_chain: NewChain | None
    read_ahead: bool
    parallel: bool
    cumulative: bool
    kinds: frozenset[str]
    max_lag: float
    """In seconds."""
    on_stats: OnStats | None
    suggest_parallel: Callable[[], None]

    def for_items(self) -> tuple[Smoother, UnknownItems]:
        """Make a smoother for a Python source, and the watcher that notices items of no known format."""
        formats = self.new_formats()
        unknown = UnknownItems(formats)
        return self.smoother(Items(self.translator(formats, unknown))), unknown

    def translator(self, formats: Sequence[Format], watcher: Watcher) -> Translator | Cumulative:
        kinds = self.kinds_read()
        is_filtered = self.new_chain is not None
        translator = Translator(formats, kinds, watcher, parallel=self.parallel, is_filtered=is_filtered)
        if self.cumulative:
            return Cumulative(translator, self.changes(), is_paced="text" in kinds)
        return translator

    def kinds_read(self) -> frozenset[str]:
        """Return the kinds of text that are taken out of their items, to be smoothed or filtered."""
        if self.new_chain:
            return self.kinds | {"text", "reasoning"}
        return self.kinds

    def changes(self) -> Changes:
        return Changes(self.new_formats()[0])

    def smoother(self, adapter: Adapter) -> Smoother:
        lanes = self._lanes()
        answers = Answers(adapter.translator, parallel=self.parallel)
        meter = Meter() if self.on_stats else None
        filtering = None
        if self.new_chain:
            patience = self.new_pace().patience.other if self.read_ahead else inf
            new_filtering = CumulativeFiltering if self.cumulative else Filtering
            note_wait = meter.note_held if meter else None
            filtering = new_filtering(self.new_chain, adapter.translator, self.kinds, patience, note_wait)
        return Smoother(adapter, answers, lanes, filtering, meter)

    def unpaced(self) -> "Assembly":
        """Return a copy that filters a stream, and neither cuts nor paces it."""
        return replace(self, kinds=frozenset(), new_pace=partial(FixedPace, 0.0, self.max_lag))

    def is_adaptive(self) -> bool:
        return isinstance(self.new_pace(), AdaptivePace)

    def may_join_deltas(self) -> bool:
        """Return whether deltas that arrive together may be read as one."""
        if not self.is_adaptive():  # at a fixed pause, the pieces depend on the deltas
            return False
        # Otherwise reading a delta may raise, which would lose those that were read with it.
        return not self.cumulative and all(each.is_pure for each in self.new_formats())

    def _lanes(self) -> ParallelLanes | Lane:
        if self.parallel and self.kinds:
            return ParallelLanes(self._lane)
        return self._shared_lane()

    def _lane(self) -> Lane:
        return Lane(self.new_chunker(), self.new_pace(), sees_stalls=self.read_ahead)

    def _shared_lane(self) -> Lane:
        chunker = self.new_chunker()
        pace = self.new_pace()
        return SharedLane(chunker, pace, sees_stalls=self.read_ahead, on_interleaving=self.suggest_parallel)
