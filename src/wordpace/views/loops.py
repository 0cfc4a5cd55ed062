"""The two loops that read a stream for a view, and wait. They must be real generators, for Streamlit.

Closing a view closes its stream. But a generator that has not begun runs no code when it is closed, so
each is taken to a first `yield` before it is handed out.
"""

from __future__ import annotations

import sys
import weakref
from collections.abc import AsyncGenerator, Generator
from contextlib import suppress
from math import inf
from typing import TYPE_CHECKING, Any

from wordpace.views.view import View

if TYPE_CHECKING:
    from wordpace.drivers.tasks import TaskDriver
    from wordpace.drivers.threads import ThreadDriver


def sync_updates(view: View, driver: ThreadDriver) -> Generator[Any, None, None]:
    generator = _sync_updates(view, driver)
    view.generator = weakref.ref(generator)
    next(generator)
    return generator


def _sync_updates(view: View, driver: ThreadDriver) -> Generator[Any, None, None]:
    try:
        try:
            yield None
            view.begin()
            driver.leave_time(view.floor)
            while True:
                due_at = view.due_at()
                output = driver.next(until=due_at) if due_at > -inf else None
                now = driver.now()
                if output is not None:
                    view.add(output, now)
                update = view.take(now) if view.due_at() <= now else None
                if update is not None:
                    view.note_shown()
                    yield update
                    if view.floor:  # a server that the consumer has called has seen the call by now
                        view.not_before = driver.now() + view.floor
        except Exception as ending:
            view.end(ending, has_run_out=driver.has_run_out())
        finally:
            if view.closes_stream():
                driver.close(abandoned=True)
        while (update := view.take(inf)) is not None and driver.wait_after_end(view.not_before):
            view.note_shown()
            yield update
            view.not_before = driver.now() + view.floor
        view.finish(has_run_out=driver.has_run_out())
    finally:
        view.leave()


def async_updates(view: View, driver: TaskDriver) -> AsyncGenerator[Any, None]:
    def when_dropped(_: object) -> None:
        """After a `break`, the event loop closes the generator only later. The stream must stop now."""
        view.leave()
        if view.closes_stream():
            driver.abandon()

    # Without a running loop, nothing would finalise a generator that was begun here.
    begins_now = sys.get_asyncgen_hooks().finalizer is not None
    generator = _async_updates(view, driver, begins_now=begins_now)
    view.generator = weakref.ref(generator, when_dropped)
    if begins_now:
        with suppress(StopIteration):
            generator.asend(None).send(None)
    return generator


async def _async_updates(view: View, driver: TaskDriver, *, begins_now: bool) -> AsyncGenerator[Any, None]:
    try:
        try:
            if begins_now:
                yield None
            view.begin()
            driver.leave_time(view.floor)
            while True:
                due_at = view.due_at()
                output = await driver.next(until=due_at) if due_at > -inf else None
                now = driver.now()
                if output is not None:
                    view.add(output, now)
                update = view.take(now) if view.due_at() <= now else None
                if update is not None:
                    view.note_shown()
                    yield update
                    if view.floor:  # a server that the consumer has called has seen the call by now
                        view.not_before = driver.now() + view.floor
        except Exception as ending:
            view.end(ending, has_run_out=driver.has_run_out())
        finally:
            if view.closes_stream():
                await driver.close(abandoned=True)
        while (update := view.take(inf)) is not None and await driver.wait_after_end(view.not_before):
            view.note_shown()
            yield update
            view.not_before = driver.now() + view.floor
        view.finish(has_run_out=driver.has_run_out())
    finally:
        view.leave()
        view.generator = lambda: None  # the callback would keep the view alive
