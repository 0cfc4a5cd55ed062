"""What the examples say when an answer is not whole. A provider's own message may quote the key."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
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

# By `stream.ending`, which has the same words for every provider.
CAUSES = {"length": TOO_LONG, "refused": FILTERED, "failed": FAILED, "stopped": STOPPED}

STATUSES = {
    401: "The API key was not accepted.",
    402: "The account has no credit left.",
    403: "The API key may not use this model.",
    404: "The model was not found. Check its name and address.",
    408: "The request to the model timed out. Try again soon.",
    429: BUSY,
}


class ModelError(Exception):
    """Its message is fit to show."""


def refused(status: int) -> str:
    if status >= 500:
        return DOWN
    return STATUSES.get(status, f"The model refused the request (HTTP {status}).")


# These are about the question itself. Sent along with the next question, it would spoil that one too.
REJECTIONS = {FILTERED, refused(400), refused(413), refused(422)}


async def next_in_time(stream: AsyncIterator) -> Any:
    """The next item or None. An SDK's own timeout will not do, since keep-alives put it off."""
    async with asyncio.timeout(TIMEOUT):  # Python 3.11's `wait_for` can swallow a Stop
        return await anext(stream, None)


@asynccontextmanager
async def checked(stream: AsyncSmoothedStream) -> AsyncIterator[AsyncSmoothedStream]:
    """As `async with stream`, but an answer that is not whole ends in `ModelError`."""
    with suppress(StreamError):  # the ending says so too
        async with stream:
            yield stream
    if notice := CAUSES.get(stream.ending):
        raise ModelError(notice)
