"""What the examples say when an answer is not whole. A provider's own message may quote the key."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from wordpace import AsyncSmoothedStream, StreamError

TIMEOUT = float(os.environ.get("MODEL_TIMEOUT", 60))  # seconds that the model may be silent

STOPPED = "Stopped."
SILENT = f"The model said nothing for {TIMEOUT:g} seconds."
EMPTY = "The model gave no answer."
BROKEN = "The connection to the model failed."
TOO_LONG = "The answer was cut short at the model's length limit."
FILTERED = "The answer was stopped by a content filter."
FAILED = "The model failed while it was answering."
BUSY = "The model is busy or over its quota. Try again soon."
DOWN = "The model's server failed or is overloaded. Try again soon."
ENDINGS = {"length": TOO_LONG, "content_filter": FILTERED, "content-filter": FILTERED}  # by finish reason
PASSING = {STOPPED, SILENT, BROKEN, FAILED, BUSY, DOWN}  # no fault of the question's


class ModelError(Exception):
    """Its message is fit to show."""


def refused(status: int) -> str:
    reasons = {401: "The API key was not accepted.", 429: BUSY}
    return DOWN if status >= 500 else reasons.get(status, f"The model refused the request (HTTP {status}).")


async def next_in_time(stream: AsyncIterator) -> Any:
    """The next item or None. An SDK's own timeout will not do, since keep-alives put it off."""
    async with asyncio.timeout(TIMEOUT):  # Python 3.11's `wait_for` can swallow a Stop
        return await anext(stream, None)


@asynccontextmanager
async def checked(stream: AsyncSmoothedStream) -> AsyncIterator[AsyncSmoothedStream]:
    """As `async with stream`, but an answer that is not whole ends in `ModelError`."""
    try:
        async with stream:
            yield stream
    except StreamError as error:
        raise ModelError(FAILED) from error
    if notice := ENDINGS.get(stream.finish_reason):
        raise ModelError(notice)
