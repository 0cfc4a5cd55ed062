"""An event loop whose clock jumps to the next timer, so that nothing is really waited for."""

import asyncio
from collections.abc import Coroutine
from selectors import SelectorKey, SelectSelector
from typing import Any, TypeVar

T = TypeVar("T")


class _JumpingSelector(SelectSelector):
    """Moves the clock on by the time for which the loop asks it to wait."""

    now = 0.0

    def select(self, timeout: float | None = None) -> list[tuple[SelectorKey, int]]:
        if timeout is None:
            raise RuntimeError("every task is waiting, and no timer is set")
        self.now += timeout
        return []


class _VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self._clock = _JumpingSelector()
        super().__init__(self._clock)
        # Timers this close count as due. The default is finer than a float is after some months.
        self._clock_resolution = 1e-5

    def time(self) -> float:
        return self._clock.now


def run_virtually(main: Coroutine[Any, Any, T]) -> T:
    """Run the coroutine as `asyncio.run` does, on a clock that starts at 0. It can do no I/O."""
    with asyncio.Runner(loop_factory=_VirtualLoop) as runner:
        return runner.run(main)
