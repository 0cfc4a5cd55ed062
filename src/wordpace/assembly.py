"""Putting one stream's parts together, from the options that `smooth_stream()` has checked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from wordpace.chunking.base import Chunker
from wordpace.core.filtering import CumulativeFiltering, Filtering
from wordpace.core.items import Items
from wordpace.core.lane import Lane, SharedLane
from wordpace.core.meter import Meter
from wordpace.core.parallel import ParallelLanes
from wordpace.core.smoother import Adapter, Smoother
from wordpace.dialects.cumulative import Changes, Cumulative
from wordpace.dialects.format import Format
from wordpace.dialects.translator import Translator
from wordpace.dialects.watchers import UnknownItems, Watcher
from wordpace.filters.base import Filter
from wordpace.pacing import AdaptivePace, Pace
from wordpace.stats import OnStats


@dataclass(frozen=True, eq=False)
class Assembly:
    new_formats: Callable[[], Sequence[Format]]
    new_chunker: Callable[[], Chunker]
    new_pace: Callable[[], Pace]
    new_filter: Callable[[], Filter] | None
    read_ahead: bool
    parallel: bool
    cumulative: bool
    kinds: frozenset[str]
    max_lag: float
    """In seconds."""
    on_stats: OnStats | None
    suggest_parallel: Callable[[], None]

    def for_items(self) -> tuple[Smoother, UnknownItems]:
        """For a Python source. A view makes it an error if the items stay unknown."""
        unknown = UnknownItems(formats := self.new_formats())
        return self.smoother(Items(self.translator(formats, unknown))), unknown

    def translator(self, formats: Sequence[Format], watcher: Watcher) -> Translator | Cumulative:
        is_filtered = self.new_filter is not None
        translator = Translator(formats, self.kinds, watcher, parallel=self.parallel, is_filtered=is_filtered)
        if not self.cumulative:
            return translator
        return Cumulative(translator, self.changes(), is_paced="text" in self.kinds)

    def changes(self) -> Changes:
        return Changes(self.new_formats()[0], is_filtered=self.new_filter is not None)

    def smoother(self, adapter: Adapter) -> Smoother:
        lanes = ParallelLanes(self._lane) if self.parallel and self.kinds else self._shared_lane()
        new_filtering = CumulativeFiltering if self.cumulative else Filtering
        filtering = new_filtering(self.new_filter) if self.new_filter else None
        return Smoother(adapter, lanes, filtering, Meter() if self.on_stats else None)

    def is_adaptive(self) -> bool:
        return isinstance(self.new_pace(), AdaptivePace)

    def may_join_deltas(self) -> bool:
        """Not with a fixed pause, whose pieces depend on the deltas, nor where a delta may raise."""
        is_safe = not (self.new_filter or self.cumulative) and all(
            each.is_pure for each in self.new_formats()
        )
        return self.is_adaptive() and is_safe

    def _lane(self) -> Lane:
        return Lane(self.new_chunker(), self.new_pace(), sees_stalls=self.read_ahead)

    def _shared_lane(self) -> Lane:
        chunker, pace = self.new_chunker(), self.new_pace()
        return SharedLane(chunker, pace, sees_stalls=self.read_ahead, on_interleaving=self.suggest_parallel)
