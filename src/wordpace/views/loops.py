"""The two loops that read a stream for a view, and wait. They are alike but for `await`.

While the stream lasts, a loop gives the view each output that falls due, and yields each update. When the
stream has ended or failed, the loop yields the updates that are left, and then raises any error.

Two promises shape them. A view must be a real generator, since Streamlit checks for one, and closing a view
must close its stream. But Python runs none of a generator's code, not even a `finally`, if it is closed
before its first `next()`. So each loop is primed: it opens with a `yield None` inside its `try`, and is run
up to there before the user gets it. That step reads nothing, and the user never sees the `None`.
"""

from __future__ import annotations

import sys
import weakref
from collections.abc import AsyncGenerator, Generator
from contextlib import suppress
from math import inf
from typing import TYPE_CHECKING, Any

from wordpace.dialects.outputs import Output
from wordpace.views.view import View

if TYPE_CHECKING:
    from wordpace.drivers.tasks import TaskDriver
    from wordpace.drivers.threads import ThreadDriver


def sync_updates(view: View, driver: ThreadDriver) -> Generator[Any, None, None]:
    """Return the generator of a view's updates, for a sync stream."""
    generator = _sync_updates(view, driver)
    view.generator = weakref.ref(generator)
    next(generator)  # runs to the opening `yield None`
    return generator


def _sync_updates(view: View, driver: ThreadDriver) -> Generator[Any, None, None]:
    try:
        try:
            yield None
            view.begin()
            driver.leave_time(view.min_interval)
            while True:
                due_at = view.due_at()
                output = None
                if due_at > -inf:  # or else an update is ready, and goes first
                    output = driver.next(until=due_at)
                update = _next_update(view, output, driver.now())
                if update is not None:
                    yield update
                    _begin_interval(view, driver)
        except Exception as raised:  # the end of the stream is raised too
            view.end(raised, has_run_out=driver.has_run_out())
        finally:
            if view.closes_stream():
                driver.close(abandoned=True)
        while True:
            update = view.take(inf)
            if update is None or not driver.wait_after_end(view.not_before):
                break
            view.note_shown()
            yield update
            _begin_interval(view, driver)
        view.finish(has_run_out=driver.has_run_out())
    finally:
        view.leave()


def async_updates(view: View, driver: TaskDriver) -> AsyncGenerator[Any, None]:
    """Return the generator of a view's updates, for an async stream."""

    def when_dropped(_: object) -> None:
        """Stop the stream at once after a `break`, since the event loop closes the generator only later."""
        view.leave()
        if view.closes_stream():
            driver.abandon()

    # Without a running loop, nothing would finalise a generator that was begun here.
    is_primed = sys.get_asyncgen_hooks().finalizer is not None
    generator = _async_updates(view, driver, is_primed=is_primed)
    view.generator = weakref.ref(generator, when_dropped)
    if is_primed:
        _run_to_first_yield(generator)
    return generator


def _run_to_first_yield(generator: AsyncGenerator[Any, None]) -> None:
    """Do what `await anext(generator)` does, in sync code. The generator must await nothing on the way."""
    step = generator.asend(None)
    with suppress(StopIteration):  # which is how an awaitable says that it is done
        step.send(None)


async def _async_updates(view: View, driver: TaskDriver, *, is_primed: bool) -> AsyncGenerator[Any, None]:
    try:
        try:
            if is_primed:
                yield None
            view.begin()
            driver.leave_time(view.min_interval)
            while True:
                due_at = view.due_at()
                output = None
                if due_at > -inf:  # or else an update is ready, and goes first
                    output = await driver.next(until=due_at)
                update = _next_update(view, output, driver.now())
                if update is not None:
                    yield update
                    _begin_interval(view, driver)
        except Exception as raised:  # the end of the stream is raised too
            view.end(raised, has_run_out=driver.has_run_out())
        finally:
            if view.closes_stream():
                await driver.close(abandoned=True)
        while True:
            update = view.take(inf)
            if update is None or not await driver.wait_after_end(view.not_before):
                break
            view.note_shown()
            yield update
            _begin_interval(view, driver)
        view.finish(has_run_out=driver.has_run_out())
    finally:
        view.leave()
        view.generator = lambda: None  # the callback would keep the view alive


def _next_update(view: View, output: Output | None, now: float) -> Any:
    """Give the view an output, if one has fallen due, and return the update to yield now, or None."""
    if output is not None:
        view.add(output, now)
    if view.due_at() > now:
        return None
    update = view.take(now)
    if update is not None:
        view.note_shown()
    return update


def _begin_interval(view: View, driver: ThreadDriver | TaskDriver) -> None:
    """Begin the least time between two updates, now that the consumer has dealt with one."""
    if view.min_interval:
        view.not_before = driver.now() + view.min_interval
