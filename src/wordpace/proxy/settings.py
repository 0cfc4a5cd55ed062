"""What the proxy is told, in a form that can reach each worker process as JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from wordpace import Stats, TextField, smooth_stream
from wordpace.asgi import SmoothStreamMiddleware
from wordpace.filters import ExtractReasoning, Filter, HideTags
from wordpace.proxy.forwarder import Forwarder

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
            filters=self._filters(),
            on_stats=_print_stats if self.log_stats else None,
        )
        return SmoothStreamMiddleware(Forwarder(**self.forwarding, rest=rest), transform, **self.middleware)

    def _filters(self) -> list[Filter]:
        """The answer starts inside a reasoning tag if there is one, and otherwise inside a hidden one."""
        filters: list[Filter] = []
        for kind, tags in ((ExtractReasoning, self.reasoning_tags), (HideTags, self.hidden_tags)):
            if tags:
                filters.append(kind(*tags, starts_inside=self.starts_inside and not filters))
        return filters


def _print_stats(stats: Stats) -> None:
    values = {
        name: round(each, 1) if isinstance(each, float) else each for name, each in asdict(stats).items()
    }
    print(json.dumps(values) + "\n", end="", flush=True)  # in one write, as workers share the output
