"""`wordpace proxy`"""

import json
import re
from contextlib import suppress
from typing import Annotated, Any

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
    keep_alive: Annotated[
        int, flag("KEEP_ALIVE", "Seconds that an idle connection is kept. Exceed your balancer's.", min=1)
    ] = 3660,  # most balancers keep theirs for a minute, Google's for ten and Envoy for an hour
    delay_in_ms: options.Delay = "auto",
    chunking: options.Chunking = "auto",
    max_lag_ms: options.MaxLag = 1000,
    max_fps: options.MaxFps = 60,
    parallel: Annotated[bool, flag("PARALLEL", "Let each speaker on a stream flow on its own.")] = False,
    kinds: Annotated[
        str, flag("KINDS", "What to smooth, of text, reasoning and tool-input, or none.")
    ] = "text,reasoning",
    plain_text: Annotated[
        bool, flag("PLAIN_TEXT", "Also smooth text/plain, and bare or quoted text.")
    ] = False,
    text_field: Annotated[
        str | None, flag("TEXT_FIELD", "Where the text is in your own events.", metavar="PATH")
    ] = None,
    when: Annotated[
        list[str] | None,
        flag("WHEN", "Only in events with this value. May be repeated.", metavar="KEY=VALUE"),
    ] = None,
    varying: Annotated[
        list[str] | None,
        flag("VARYING", "A field that changes with each event. May be repeated.", metavar="NAME"),
    ] = None,
    cumulative: Annotated[bool, flag("CUMULATIVE", "Each event holds all the text so far.")] = False,
    hide_tag: Annotated[
        list[str] | None,
        flag(
            "HIDE_TAG", "Drop this element, such as think, from the answer. May be repeated.", metavar="NAME"
        ),
    ] = None,
    reasoning_tag: Annotated[
        list[str] | None,
        flag("REASONING_TAG", "Send this element's content as reasoning. May be repeated.", metavar="NAME"),
    ] = None,
    starts_inside: Annotated[
        bool, flag("STARTS_INSIDE", "The chat template has already written the opening tag.")
    ] = False,
    heartbeat: Annotated[
        float | None, flag("HEARTBEAT", "Break a silence that is this long.", metavar="SECONDS")
    ] = None,
    health_path: Annotated[
        str | None,
        flag("HEALTH_PATH", "Answer 200 here, or 503 when refusing or stopping.", metavar="PATH"),
    ] = None,
    log_stats: Annotated[bool, flag("LOG_STATS", "Print one line of JSON for each stream.")] = False,
) -> None:
    """Smooth the streams of any model server. A client changes only its base URL."""
    smoothing = options.from_flags(delay_in_ms, chunking, max_lag_ms, max_fps)
    smoothing |= {
        "parallel": parallel,
        "kinds": [] if kinds == "none" else _names([kinds]),
        "cumulative": cumulative,
    }
    if cumulative and text_field is None and not plain_text:
        fail("--cumulative needs --text-field, the path to the text, or --plain-text")
    if starts_inside and not (hide_tag or reasoning_tag):
        fail("--starts-inside needs --reasoning-tag or --hide-tag, the element's name")
    if heartbeat is not None and not 0 < heartbeat < float("inf"):
        fail("--heartbeat must be a finite number of seconds above 0")
    if health_path is not None and not re.fullmatch(r"/[^\s?#]*", health_path):
        fail(f"--health-path must be a path such as /healthz, not {health_path!r}")
    if not all(0 < seconds < float("inf") for seconds in (connect_timeout, read_timeout)):
        fail("a timeout must be a finite number of seconds above 0")
    forwarding = {
        "upstream": upstream,
        "connect_timeout": connect_timeout,
        "read_timeout": read_timeout,
        "health_path": health_path,
    }
    try:
        with needs_extra("proxy", "`wordpace proxy`"):
            from wordpace.proxy.server import serve
            from wordpace.proxy.settings import Settings
        settings = Settings(
            forwarding,
            smoothing,
            text_field=_shape(text_field, when or [], varying or []),
            hidden_tags=_names(hide_tag or []),
            reasoning_tags=_names(reasoning_tag or []),
            starts_inside=starts_inside,
            middleware={"plain_text": plain_text, "heartbeat_s": heartbeat},
            log_stats=log_stats,
        )
        settings.app()  # so that a bad flag is told now, and not by each worker
    except (ModuleNotFoundError, ValueError) as error:
        fail(error)
    serve(settings, host=host, port=port, workers=workers, grace=grace, keep_alive=keep_alive)


def _shape(path: str | None, when: list[str], varying: list[str]) -> dict[str, Any] | None:
    """The arguments for `TextField`."""
    if path is None:
        if when or varying:
            raise ValueError("--when and --varying need --text-field, the path to the text")
        return None
    wanted: dict[str, list[object]] = {}
    for pair in when:
        key, equals, value = pair.partition("=")
        if not key or not equals:
            raise ValueError(f"--when must be KEY=VALUE, such as type=token, not {pair!r}")
        wanted.setdefault(key, []).append(value)
        with suppress(ValueError):  # `done=false` and `index=0` mean JSON's values too
            wanted[key].append(json.loads(value))
    return {"path": path, "when": wanted, "varying": _names(varying)}


def _names(values: list[str]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",")]
