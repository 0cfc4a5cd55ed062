"""What the proxy is told, in a form that can reach each worker process as JSON."""

from dataclasses import dataclass
from typing import Any

from wordpace import TextField, smooth_stream
from wordpace.asgi import SmoothStreamMiddleware
from wordpace.proxy.forwarder import Forwarder

_REST_SHARE, _LONGEST_REST = 0.1, 0.1  # of the lag bound, and in seconds


@dataclass(frozen=True)
class Settings:
    forwarding: dict[str, Any]
    smoothing: dict[str, Any]
    text_field: dict[str, Any] | None
    plain_text: bool

    def app(self) -> SmoothStreamMiddleware:
        """Raises `TypeError` or `ValueError` for a setting that is not accepted."""
        max_lag = self.smoothing["max_lag_ms"] / 1000
        rest = min(_REST_SHARE * max_lag, _LONGEST_REST) if self.smoothing["delay_in_ms"] == "auto" else 0
        dialect = TextField(**self.text_field) if self.text_field else None
        # Text may wait in the socket for a rest, which comes out of its lag bound.
        transform = smooth_stream(**self.smoothing | {"max_lag_ms": (max_lag - rest) * 1000}, dialect=dialect)
        forwarder = Forwarder(**self.forwarding, rest=rest)
        return SmoothStreamMiddleware(forwarder, transform, plain_text=self.plain_text)
