"""Learning that the server is stopping. ASGI tells an app only once its last request has ended."""

import signal
import threading
from collections.abc import Callable
from functools import partial
from types import FrameType


def on_stop_signal(callback: Callable[[], None]) -> None:
    """Call this when the server has set its own handlers, which then still run."""

    def handle(
        server: Callable[[int, FrameType | None], object], number: int, frame: FrameType | None
    ) -> None:
        callback()
        server(number, frame)

    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGTERM, signal.SIGINT):
            if callable(server := signal.getsignal(number)):
                signal.signal(number, partial(handle, server))
