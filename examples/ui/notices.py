"""What every example tells its user when an answer is not whole.

A provider's own message may quote the key, so none is ever shown.
"""

import asyncio
import os
from collections.abc import AsyncIterator
from typing import Any

TIMEOUT = float(os.environ.get("MODEL_TIMEOUT", 60))  # seconds that the model may be silent

STOPPED = "Stopped."
SILENT = f"The model said nothing for {TIMEOUT:g} seconds."
EMPTY = "The model gave no answer."
BROKEN = "The connection to the model failed."
TOO_LONG = "The answer was cut short at the model's length limit."
FILTERED = "The answer was stopped by a content filter."


class ModelError(Exception):
    """Its message is fit to show."""


def refused(status: int) -> str:
    reasons = {
        401: "The API key was not accepted.",
        429: "The model is busy or over its quota. Try again soon.",
    }
    return reasons.get(status, f"The model refused the request (HTTP {status}).")


async def next_in_time(stream: AsyncIterator) -> Any:
    """The next item or None. An SDK's own timeout will not do, since keep-alives put it off."""
    async with asyncio.timeout(TIMEOUT):  # Python 3.11's `wait_for` can swallow a Stop
        return await anext(stream, None)
