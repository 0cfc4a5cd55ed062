"""`wordpace proxy`"""

from typing import Annotated

from wordpace.cli import options
from wordpace.cli.options import flag
from wordpace.cli.terminal import fail
from wordpace.extras import needs_extra


def proxy(
    upstream: Annotated[str, flag("UPSTREAM", "The URL that each request's path is added to.")],
    host: Annotated[str, flag("HOST", "The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, flag("PORT", "The port to listen on.", min=0, max=65535)] = 8080,
    workers: Annotated[int, flag("WORKERS", "The number of processes.", min=1)] = 1,
    connect_timeout: Annotated[float, flag("CONNECT_TIMEOUT", "Seconds to reach the upstream.")] = 10,
    read_timeout: Annotated[float, flag("READ_TIMEOUT", "Seconds that the upstream may be silent.")] = 900,
    grace: Annotated[int, flag("GRACE", "Seconds that streams get to finish after SIGTERM.", min=0)] = 30,
    delay_in_ms: options.Delay = "auto",
    chunking: options.Chunking = "auto",
    max_lag_ms: options.MaxLag = 1000,
    max_fps: options.MaxFps = 60,
) -> None:
    """Smooth the streams of any model server. A client changes only its base URL."""
    smoothing = options.from_flags(delay_in_ms, chunking, max_lag_ms, max_fps)
    if not all(0 < seconds < float("inf") for seconds in (connect_timeout, read_timeout)):
        fail("a timeout must be a finite number of seconds above 0")
    try:
        with needs_extra("proxy", "`wordpace proxy`"):
            from wordpace.proxy.forwarder import checked_upstream
            from wordpace.proxy.server import serve
        checked_upstream(upstream)
    except (ModuleNotFoundError, ValueError) as error:
        fail(error)
    forwarding = {"upstream": upstream, "connect_timeout": connect_timeout, "read_timeout": read_timeout}
    serve(forwarding, smoothing, host=host, port=port, workers=workers, grace=grace)
