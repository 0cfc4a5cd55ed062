"""The proxy's middleware, which tells `Load` of each stream, and may print each one's `Stats`."""

import json
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from wordpace import SmoothTransform, Stats
from wordpace.asgi import SmoothStreamMiddleware
from wordpace.asgi.body import SmoothedBody
from wordpace.asgi.client import Client
from wordpace.asgi.codecs import Codec
from wordpace.asgi.protocol import App, Scope, Send
from wordpace.assembly import Assembly
from wordpace.proxy.forwarder import SEAT
from wordpace.proxy.load import Load, Seat


class AdmittingMiddleware(SmoothStreamMiddleware):
    """Smooths the streams that there is room for."""

    def __init__(
        self, app: App, transform: SmoothTransform, load: Load, log_stats: bool, **options: Any
    ) -> None:
        super().__init__(app, transform, **options)
        self._load = load
        self._log_stats = log_stats

    def _smoothed(
        self, scope: Scope, codec: Codec, assembly: Assembly, client: Client, send: Send
    ) -> SmoothedBody:
        seat = scope[SEAT]
        if self._log_stats:
            assembly = replace(assembly, on_stats=partial(_print_stats, seat))
        body = super()._smoothed(scope, codec, assembly, client, send)
        self._load.begin(seat, body)
        return body


def _print_stats(seat: Seat, stats: Stats) -> None:
    values = asdict(stats)
    for name, value in values.items():
        if isinstance(value, float):
            values[name] = round(value, 1)
    values["passed"] = seat.reason
    print(json.dumps(values) + "\n", end="", flush=True)  # in one write, as workers share the output
