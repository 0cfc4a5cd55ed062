"""The default: one lane for all speakers."""

from collections.abc import Callable

from wordpace.chunking.base import Chunker
from wordpace.core.lane import Lane
from wordpace.core.limits import MAX_OPEN_LANES
from wordpace.dialects.outputs import LaneName
from wordpace.dialects.template import Run
from wordpace.pacing import Pace


class SharedLane(Lane):
    """It notices when speakers take turns, since each turn cuts a word."""

    def __init__(
        self, chunker: Chunker, pace: Pace, *, sees_stalls: bool, on_interleaving: Callable[[], None]
    ) -> None:
        super().__init__(chunker, pace, sees_stalls=sees_stalls)
        self._on_interleaving = on_interleaving
        self._cut_off: set[LaneName] = set()  # the speakers that another has followed

    def _begin_run(self, run: Run, now: float) -> None:
        if self.run and self.run.lane != run.lane:
            if run.lane in self._cut_off:
                self._on_interleaving()
            if len(self._cut_off) < MAX_OPEN_LANES:
                self._cut_off.add(self.run.lane)
        super()._begin_run(run, now)
