"""What the proxy is told, in a form that can reach each worker process as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from wordpace import TextField, smooth_stream
from wordpace.asgi import SmoothStreamMiddleware
from wordpace.filters import ExtractReasoning, Filter, HideTags
from wordpace.proxy.admitting import AdmittingMiddleware
from wordpace.proxy.forwarder import Forwarder
from wordpace.proxy.load import Load

_REST_SHARE = 0.1  # of the lag bound
_LONGEST_REST = 0.1  # seconds


@dataclass(frozen=True)
class Settings:
    """The proxy's flags, sorted by what takes them."""

    forwarding: dict[str, Any]
    """The arguments of `Forwarder`."""
    smoothing: dict[str, Any]
    """The arguments of `smooth_stream`, but for its dialect and filters."""
    text_field: dict[str, Any] | None
    """The arguments of `TextField`, if there is one."""
    hidden_tags: list[str]
    middleware: dict[str, Any]
    """The keyword arguments of `SmoothStreamMiddleware`."""
    log_stats: bool
    reasoning_tags: Sequence[str] = ()
    starts_inside: bool = False

    def app(self) -> SmoothStreamMiddleware:
        """Build the proxy. Raise `TypeError` or `ValueError` for a setting that is not accepted."""
        max_lag = self.smoothing["max_lag_ms"] / 1000
        rest = 0.0
        if self.smoothing["delay_in_ms"] == "auto":  # only that pace evens out the bursts that rests make
            rest = min(_REST_SHARE * max_lag, _LONGEST_REST)
        # Text may wait in the socket for a rest, which comes out of its lag bound.
        smoothing = self.smoothing | {"max_lag_ms": (max_lag - rest) * 1000}
        dialect = TextField(**self.text_field) if self.text_field else None
        filters = self._filters()
        transform = smooth_stream(**smoothing, dialect=dialect, filters=filters)
        load = Load(has_filter=bool(filters))
        forwarder = Forwarder(**self.forwarding, rest=rest, load=load)
        return AdmittingMiddleware(forwarder, transform, load, self.log_stats, **self.middleware)

    def _filters(self) -> list[Filter]:
        filters: list[Filter] = []
        if self.reasoning_tags:
            filters.append(ExtractReasoning(*self.reasoning_tags, starts_inside=self.starts_inside))
        if self.hidden_tags:
            # An answer starts inside one element only, which is the reasoning if there is any.
            starts_hidden = self.starts_inside and not self.reasoning_tags
            filters.append(HideTags(*self.hidden_tags, starts_inside=starts_hidden))
        return filters
