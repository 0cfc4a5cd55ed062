"""Putting one stream's parts together, from the options that `smooth_stream()` has checked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from wordpace.chunking.base import Chunker
from wordpace.core.adaptive import AdaptiveBacklog
from wordpace.core.backlog import Backlog
from wordpace.core.filtering import CumulativeFiltering, Filtering
from wordpace.core.items import Items
from wordpace.core.lane import Lane
from wordpace.core.meter import Meter
from wordpace.core.parallel import ParallelLanes
from wordpace.core.shared import SharedLane
from wordpace.core.smoother import Adapter, Smoother
from wordpace.dialects.answer import AnswerReader
from wordpace.dialects.cumulative import Changes, Cumulative
from wordpace.dialects.format import Format
from wordpace.dialects.no_text import UnknownItems
from wordpace.dialects.translator import Translator, Watcher
from wordpace.filters.base import Filter
from wordpace.stats import OnStats


@dataclass(frozen=True, eq=False)
class Assembly:
    new_formats: Callable[[], Sequence[Format]]
    new_chunker: Callable[[], Chunker]
    new_backlog: Callable[[], Backlog]
    new_filter: Callable[[], Filter] | None
    read_ahead: bool
    parallel: bool
    cumulative: bool
    kinds: frozenset[str]
    max_lag: float
    """In seconds."""
    on_stats: OnStats | None
    suggest_parallel: Callable[[], None]

    def for_items(self) -> tuple[Smoother, AnswerReader]:
        """For a Python source. The reader serves `.text()`."""
        unknown = UnknownItems(formats := self.new_formats())
        changes = Changes(formats[0]) if self.cumulative else None
        answer = AnswerReader(formats, unknown, changes, self.new_filter)
        return self.smoother(Items(self.translator(formats, unknown))), answer

    def translator(self, formats: Sequence[Format], watcher: Watcher) -> Translator | Cumulative:
        is_filtered = self.new_filter is not None
        translator = Translator(formats, self.kinds, watcher, parallel=self.parallel, is_filtered=is_filtered)
        if not self.cumulative:
            return translator
        return Cumulative(translator, self.changes(), is_paced="text" in self.kinds)

    def changes(self) -> Changes:
        return Changes(self.new_formats()[0], is_filtered=self.new_filter is not None)

    def smoother(self, adapter: Adapter) -> Smoother:
        lanes = ParallelLanes(self._lane) if self.parallel else self._shared_lane()
        new_filtering = CumulativeFiltering if self.cumulative else Filtering
        filtering = new_filtering(self.new_filter) if self.new_filter else None
        return Smoother(adapter, lanes, filtering, Meter() if self.on_stats else None)

    def is_adaptive(self) -> bool:
        return isinstance(self.new_backlog(), AdaptiveBacklog)

    def may_join_deltas(self) -> bool:
        """Not with a fixed pause, whose pieces depend on the deltas, nor where a delta may raise."""
        is_safe = not (self.new_filter or self.cumulative) and all(
            each.is_pure for each in self.new_formats()
        )
        return self.is_adaptive() and is_safe

    def _lane(self) -> Lane:
        return Lane(self.new_chunker(), self.new_backlog(), sees_stalls=self.read_ahead)

    def _shared_lane(self) -> Lane:
        chunker, backlog = self.new_chunker(), self.new_backlog()
        return SharedLane(
            chunker, backlog, sees_stalls=self.read_ahead, on_interleaving=self.suggest_parallel
        )
