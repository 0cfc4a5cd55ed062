"""Running the proxy under uvicorn."""

import json
import os
import sys
from contextlib import suppress
from typing import Any

import uvicorn

from wordpace import smooth_stream
from wordpace.asgi import SmoothStreamMiddleware
from wordpace.proxy.forwarder import Forwarder

_SETTINGS = "_WORDPACE_PROXY_SETTINGS"  # how they reach each worker process


def create_app() -> SmoothStreamMiddleware:
    forwarding, smoothing = json.loads(os.environ[_SETTINGS])
    return SmoothStreamMiddleware(Forwarder(**forwarding), smooth_stream(**smoothing))


def serve(
    forwarding: dict[str, Any], smoothing: dict[str, Any], *, host: str, port: int, workers: int, grace: int
) -> None:
    os.environ[_SETTINGS] = json.dumps([forwarding, smoothing])
    _allow_many_sockets()
    uvicorn.run(
        f"{__name__}:create_app",
        factory=True,
        host=host,
        port=port,
        workers=workers,
        timeout_graceful_shutdown=grace,
        lifespan="on",
        ws="none",
        access_log=False,  # a URL may hold a key
        server_header=False,
        date_header=False,
    )


def _allow_many_sockets() -> None:
    """Each stream takes two, and the usual limit is 1,024."""
    if sys.platform != "win32":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
