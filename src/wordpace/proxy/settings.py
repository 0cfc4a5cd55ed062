"""What the proxy is told, in a form that can reach each worker process as JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from wordpace import SmoothTransform, Stats, TextField, smooth_stream
from wordpace.asgi import SmoothStreamMiddleware
from wordpace.asgi.body import SmoothedBody
from wordpace.asgi.client import Client
from wordpace.asgi.codecs import Codec
from wordpace.asgi.protocol import App, Scope, Send
from wordpace.assembly import Assembly
from wordpace.filters import ExtractReasoning, Filter, HideTags
from wordpace.proxy.forwarder import SEAT, Forwarder
from wordpace.proxy.load import Load, Seat

_REST_SHARE, _LONGEST_REST = 0.1, 0.1  # of the lag bound, and in seconds


@dataclass(frozen=True)
class Settings:
    forwarding: dict[str, Any]
    smoothing: dict[str, Any]
    text_field: dict[str, Any] | None
    hidden_tags: list[str]
    middleware: dict[str, Any]
    log_stats: bool
    reasoning_tags: Sequence[str] = ()
    starts_inside: bool = False

    def app(self) -> SmoothStreamMiddleware:
        """Raises `TypeError` or `ValueError` for a setting that is not accepted."""
        max_lag = self.smoothing["max_lag_ms"] / 1000
        rest = min(_REST_SHARE * max_lag, _LONGEST_REST) if self.smoothing["delay_in_ms"] == "auto" else 0
        transform = smooth_stream(
            # Text may wait in the socket for a rest, which comes out of its lag bound.
            **self.smoothing | {"max_lag_ms": (max_lag - rest) * 1000},
            dialect=TextField(**self.text_field) if self.text_field else None,
            filters=(filters := self._filters()),
        )
        load = Load(has_filter=bool(filters))
        forwarder = Forwarder(**self.forwarding, rest=rest, load=load)
        return _Admitting(forwarder, transform, load, self.log_stats, **self.middleware)

    def _filters(self) -> list[Filter]:
        """The answer starts inside a reasoning tag if there is one, and otherwise inside a hidden one."""
        filters: list[Filter] = []
        for kind, tags in ((ExtractReasoning, self.reasoning_tags), (HideTags, self.hidden_tags)):
            if tags:
                filters.append(kind(*tags, starts_inside=self.starts_inside and not filters))
        return filters


class _Admitting(SmoothStreamMiddleware):
    """Smooths the streams that there is room for."""

    def __init__(
        self, app: App, transform: SmoothTransform, load: Load, log_stats: bool, **options: Any
    ) -> None:
        super().__init__(app, transform, **options)
        self._load, self._log_stats = load, log_stats

    def _smoothed(
        self, scope: Scope, codec: Codec, assembly: Assembly, client: Client, send: Send
    ) -> SmoothedBody:
        if self._log_stats:
            assembly = replace(assembly, on_stats=partial(_print_stats, scope[SEAT]))
        self._load.begin(scope[SEAT], body := super()._smoothed(scope, codec, assembly, client, send))
        return body


def _print_stats(seat: Seat, stats: Stats) -> None:
    values = {
        name: round(each, 1) if isinstance(each, float) else each for name, each in asdict(stats).items()
    }
    line = json.dumps(values | {"passed": seat.reason})
    print(f"{line}\n", end="", flush=True)  # in one write, as workers share the output
