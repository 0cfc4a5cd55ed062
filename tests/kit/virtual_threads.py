"""Real threads on a virtual clock. One runs at a time, and the clock jumps when all of them wait."""

import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import inf
from unittest import mock


@dataclass(eq=False)
class _Sleeper:
    until: float
    turn: threading.Event = field(default_factory=threading.Event)


class Clock:
    def __init__(self):
        self.now = 0.0
        self.threads = []
        self._sleepers = []

    def sleep(self, seconds, waking_list=None):
        sleeper = self.enlist(inf if seconds is None else self.now + seconds)
        if waking_list is not None:
            waking_list.append(sleeper)
        self.hand_over()
        sleeper.turn.wait()
        assert self.now < inf, "every thread is waiting, and none for a time"

    def thread(self, **arguments):
        return _Thread(self, **arguments)

    def enlist(self, until):
        self._sleepers.append(sleeper := _Sleeper(until))
        return sleeper

    def hand_over(self):
        sleeper = min(self._sleepers, key=lambda sleeper: sleeper.until)
        self._sleepers.remove(sleeper)
        self.now = max(self.now, sleeper.until)
        sleeper.turn.set()

    def wake(self, waking_list):
        while waking_list:
            sleeper = waking_list.pop()
            sleeper.until = min(sleeper.until, self.now)


class _Condition:
    def __init__(self, clock):
        self._clock, self._waiting = clock, []

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        pass

    def wait(self, timeout=None):
        self._clock.sleep(timeout, self._waiting)

    def notify_all(self):
        self._clock.wake(self._waiting)


class _Thread(threading.Thread):
    def __init__(self, clock, **arguments):
        super().__init__(**arguments)
        self._clock, self._joining, self.finished = clock, [], False
        self._first_turn = clock.enlist(clock.now).turn
        clock.threads.append(self)

    def run(self):
        self._first_turn.wait()
        try:
            super().run()
        finally:
            self.finished = True
            self._clock.wake(self._joining)
            self._clock.hand_over()

    def join(self, timeout=None):
        if not self.finished:
            self._clock.sleep(timeout, self._joining)


@contextmanager
def virtual_threads():
    """Put the sync driver on a virtual clock."""
    clock = Clock()
    waiting = {"Condition": lambda: _Condition(clock), "Thread": clock.thread}
    with (
        mock.patch.multiple("wordpace.drivers.threads", monotonic=lambda: clock.now, **waiting),
        mock.patch.multiple("wordpace.pushing.writers", **waiting),
    ):
        yield clock
