"""Running the proxy under uvicorn."""

import gc
import json
import os
import sys
from contextlib import suppress
from dataclasses import asdict

import uvicorn
from uvicorn.supervisors import Multiprocess

from wordpace.asgi import SmoothStreamMiddleware
from wordpace.proxy.settings import Settings

_SETTINGS = "_WORDPACE_PROXY_SETTINGS"  # the environment variable by which they reach each worker process
_MAX_REQUEST_HEAD = 1024 * 1024  # bytes; h11's own limit would refuse headers that an upstream accepts

# Tokens wait long enough to outlive young collections, and would bring on one full one after another.
_ALLOCATIONS_A_COLLECTION = 50_000

# uvloop accepts one connection from each listener in a turn, and a busy loop has few turns a second.
_ACCEPTS_A_TURN = 1 if sys.platform == "win32" else 32


def create_app() -> SmoothStreamMiddleware:
    """Build the proxy in a worker process. uvicorn calls this."""
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_A_COLLECTION)
    return Settings(**json.loads(os.environ[_SETTINGS])).app()


def serve(settings: Settings, *, host: str, port: int, workers: int, grace: int, keep_alive: int) -> None:
    os.environ[_SETTINGS] = json.dumps(asdict(settings))
    _allow_many_sockets()
    config = uvicorn.Config(
        f"{__name__}:create_app",
        factory=True,
        host=host,
        port=port,
        workers=workers,
        timeout_graceful_shutdown=grace,
        timeout_keep_alive=keep_alive,
        lifespan="on",
        http="h11",  # with httptools, a request that offers `Upgrade: h2c` loses its body
        h11_max_incomplete_event_size=_MAX_REQUEST_HEAD,
        ws="none",
        access_log=False,  # a URL may hold a key
        server_header=False,
        date_header=False,
    )
    listener = config.bind_socket()
    listeners = [listener, *(listener.dup() for _ in range(_ACCEPTS_A_TURN - 1))]
    with suppress(KeyboardInterrupt):
        if workers > 1:
            _Workers(config, listeners).run()
        else:
            uvicorn.Server(config).run(listeners)


class _Workers(Multiprocess):
    """uvicorn's supervisor of worker processes, but it closes the port as soon as it is told to stop."""

    def terminate_all(self) -> None:
        # While this process kept the port open, a new request would hang there and not be refused.
        for listener in self.sockets:
            listener.close()
        super().terminate_all()


def _allow_many_sockets() -> None:
    """Raise the limit on open files. Each stream takes two sockets, and the usual limit is 1,024."""
    if sys.platform != "win32":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
