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
    def updates() -> Generator[Any, None, None]:
        try:
            yield None
            view.begin()
            driver.leave_time(view.floor)
            while True:
                if (output := driver.next(until=view.due_at())) is not None:
                    view.add(output, driver.now())
                if view.due_at() <= (now := driver.now()) and (update := view.take(now)) is not None:
                    view.note_shown()
                    yield update
                    view.rest(driver.now())
        except Exception as ending:
            view.end(ending, has_run_out=driver.has_run_out())
        finally:
            if view.closes_stream():
                driver.close(abandoned=True)
        while (update := view.take(inf)) is not None and driver.wait_after_end(view.not_before):
            view.note_shown()
            yield update
            view.rest(driver.now())
        view.finish(has_run_out=driver.has_run_out())

    view.generator = weakref.ref(generator := updates())
    next(generator)
    return generator


def async_updates(view: View, driver: TaskDriver) -> AsyncGenerator[Any, None]:
    # Without a running loop, nothing would finalise a generator that was begun here.
    begins_now = sys.get_asyncgen_hooks().finalizer is not None

    async def updates() -> AsyncGenerator[Any, None]:
        try:
            if begins_now:
                yield None
            view.begin()
            driver.leave_time(view.floor)
            while True:
                if (output := await driver.next(until=view.due_at())) is not None:
                    view.add(output, driver.now())
                if view.due_at() <= (now := driver.now()) and (update := view.take(now)) is not None:
                    view.note_shown()
                    yield update
                    view.rest(driver.now())
        except Exception as ending:
            view.end(ending, has_run_out=driver.has_run_out())
        finally:
            if view.closes_stream():
                await driver.close(abandoned=True)
        while (update := view.take(inf)) is not None and await driver.wait_after_end(view.not_before):
            view.note_shown()
            yield update
            view.rest(driver.now())
        view.finish(has_run_out=driver.has_run_out())

    view.generator = weakref.ref(generator := updates())
    if begins_now:
        with suppress(StopIteration):
            generator.asend(None).send(None)
    return generator
