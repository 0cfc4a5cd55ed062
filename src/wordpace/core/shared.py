"""The default: all speakers share one lane, so the stream keeps one order."""

from collections.abc import Callable

from wordpace.chunking.base import Chunker
from wordpace.core.backlog import Backlog
from wordpace.core.lane import Lane
from wordpace.dialects.parts import LaneName, Template

_MOST_REMEMBERED = 1000


class SharedLane(Lane):
    """Notices when a speaker that another has cut off goes on, since that splits words."""

    def __init__(
        self, chunker: Chunker, backlog: Backlog, *, sees_stalls: bool, on_interleaving: Callable[[], None]
    ) -> None:
        super().__init__(chunker, backlog, sees_stalls=sees_stalls)
        self._on_interleaving = on_interleaving
        self._cut_off: set[LaneName] = set()

    def _begin_run(self, template: Template, now: float) -> None:
        if self._open and self._open.run.lane != template.run.lane:
            if template.run.lane in self._cut_off:
                self._on_interleaving()
            if len(self._cut_off) < _MOST_REMEMBERED:
                self._cut_off.add(self._open.run.lane)
        super()._begin_run(template, now)
