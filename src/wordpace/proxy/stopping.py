"""Learning that the server is stopping. ASGI tells an app only once its last request has ended."""

import signal
import threading
from collections.abc import Callable
from functools import partial
from types import FrameType

_Handler = Callable[[int, FrameType | None], object]


def on_stop_signal(callback: Callable[[], None]) -> None:
    """Have the callback run at each signal to stop. The server must have set its handlers, which run too."""

    def handle(servers_handler: _Handler, number: int, frame: FrameType | None) -> None:
        callback()
        servers_handler(number, frame)

    if threading.current_thread() is not threading.main_thread():  # no other may set a handler
        return
    for number in (signal.SIGTERM, signal.SIGINT):
        servers_handler = signal.getsignal(number)
        if callable(servers_handler):
            signal.signal(number, partial(handle, servers_handler))
