"""`wordpace proxy`"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import click

from wordpace.cli import options
from wordpace.cli.options import flag
from wordpace.cli.terminal import OneLineErrors, fail
from wordpace.extras import needs_extra


@click.command(cls=OneLineErrors)
@flag("upstream", None, "The URL that each request's path is added to.", required=True)
@flag("host", "127.0.0.1", "The address to listen on.")
@flag("port", 8080, "The port to listen on.", type=click.IntRange(0, 65535))
@flag("workers", 1, "The number of processes.", type=click.IntRange(1))
@flag("connect-timeout", 10, "Seconds to reach the upstream.", type=float)
@flag("read-timeout", 900, "Seconds that the upstream may be silent.", type=float)
@flag("grace", 30, "Seconds that streams get to finish after SIGTERM.", type=click.IntRange(0))
# Most balancers keep an idle connection for a minute, Google's for ten and Envoy for an hour.
@flag("keep-alive", 3660, "Seconds that an idle connection is kept.", type=click.IntRange(1))
@options.delay
@options.chunking
@options.max_lag
@options.max_fps
@flag("parallel", False, "Let each speaker on a stream flow on its own.")
@flag("kinds", "text,reasoning", "What to smooth, of text, reasoning and tool-input, or none.")
@flag("plain-text", False, "Also smooth text/plain, and bare or quoted text.")
@flag("text-field", None, "Where the text is in your own events.", metavar="PATH")
@flag("when", None, "Only in events with this value. May be repeated.", metavar="KEY=VALUE", multiple=True)
@flag("varying", None, "A field that changes with each event. May be repeated.", multiple=True)
@flag("cumulative", False, "Each event holds all the text so far.")
@flag("hide-tag", None, "Drop this element, such as think, from the answer. May be repeated.", multiple=True)
@flag("reasoning-tag", None, "Send this element's content as reasoning. May be repeated.", multiple=True)
@flag("starts-inside", False, "The chat template has already written the opening tag.")
@flag("heartbeat", None, "Break a silence that is this long.", metavar="SECONDS", type=float)
@flag("health-path", None, "Answer 200 here, or 503 when refusing or stopping.", metavar="PATH")
@flag("log-stats", False, "Print one line of JSON for each stream.")
def proxy(host: str, port: int, workers: int, grace: int, keep_alive: int, **others: Any) -> None:
    """Smooth the streams of any model server. A client changes only its base URL."""
    flags = SimpleNamespace(**others)
    smoothing = options.from_flags(flags.delay_in_ms, flags.chunking, flags.max_lag_ms, flags.max_fps)
    smoothing |= {
        "parallel": flags.parallel,
        "kinds": [] if flags.kinds == "none" else _names([flags.kinds]),
        "cumulative": flags.cumulative,
    }
    _check(flags)
    forwarding = ("upstream", "connect_timeout", "read_timeout", "health_path")
    try:
        with needs_extra("proxy", "`wordpace proxy`"):
            from wordpace.proxy.server import serve
            from wordpace.proxy.settings import Settings
        settings = Settings(
            {name: others[name] for name in forwarding},
            smoothing,
            text_field=_text_field(flags.text_field, flags.when, flags.varying),
            hidden_tags=_names(flags.hide_tag),
            reasoning_tags=_names(flags.reasoning_tag),
            starts_inside=flags.starts_inside,
            middleware={"plain_text": flags.plain_text, "heartbeat_s": flags.heartbeat},
            log_stats=flags.log_stats,
        )
        settings.app()  # so that a bad flag is told now, and not by each worker
    except (ModuleNotFoundError, ValueError) as error:
        fail(error)
    serve(settings, host=host, port=port, workers=workers, grace=grace, keep_alive=keep_alive)


def _check(flags: SimpleNamespace) -> None:
    if flags.cumulative and flags.text_field is None and not flags.plain_text:
        fail("--cumulative needs --text-field, the path to the text, or --plain-text")
    if flags.starts_inside and not (flags.hide_tag or flags.reasoning_tag):
        fail("--starts-inside needs --reasoning-tag or --hide-tag, the element's name")
    if flags.heartbeat is not None and not 0 < flags.heartbeat < float("inf"):
        fail("--heartbeat must be a finite number of seconds above 0")
    if flags.health_path is not None and not re.fullmatch(r"/[^\s?#]*", flags.health_path):
        fail(f"--health-path must be a path such as /healthz, not {flags.health_path!r}")
    if not all(0 < seconds < float("inf") for seconds in (flags.connect_timeout, flags.read_timeout)):
        fail("a timeout must be a finite number of seconds above 0")


def _text_field(path: str | None, when: Sequence[str], varying: Sequence[str]) -> dict[str, Any] | None:
    """Return the arguments for `TextField`, or None if no field is named."""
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


def _names(values: Sequence[str]) -> list[str]:
    """Return the names in a flag's values, each of which may have several between commas."""
    return [name.strip() for value in values for name in value.split(",")]
