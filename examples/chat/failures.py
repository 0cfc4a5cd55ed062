"""What the page is told when a model fails. A provider's own message may quote the key, so none is sent."""

import asyncio
import os
from collections.abc import AsyncIterable, AsyncIterator

from pydantic_ai import ModelResponse, RunContext
from pydantic_ai.exceptions import ContentFilterError, ModelAPIError, ModelHTTPError, UnexpectedModelBehavior

from wordpace.mastra import Chunk

TIMEOUT = float(os.environ.get("MODEL_TIMEOUT", 60))  # seconds that a model or a tool may be silent

REFUSALS = {401: "The API key was not accepted.", 429: "The model is busy or over its quota. Try again soon."}
ENDINGS = {
    "length": "The answer was cut short at the model's length limit.",
    "content-filter": "The answer was stopped by a content filter.",
}


async def with_timeout(chunks: AsyncIterable[Chunk]) -> AsyncIterator[Chunk]:
    iterator = aiter(chunks)
    while chunk := await asyncio.wait_for(anext(iterator, None), TIMEOUT):
        yield chunk


async def refuse_unfinished(ctx: RunContext, *, response: ModelResponse, **_: object) -> ModelResponse:
    """pydantic-ai takes an OpenAI chat stream that just ends for a whole answer."""
    if "finish_reason" not in (response.provider_details or {}):
        raise ModelAPIError(response.model_name or "", "the stream ended without a finish reason")
    return response


def reason(error: Exception) -> str:
    match error:
        case TimeoutError():
            return f"The model said nothing for {TIMEOUT:g} seconds."
        case ModelHTTPError(status_code=status):
            return REFUSALS.get(status, f"The model refused the request (HTTP {status}).")
        case ContentFilterError():
            return "The model declined to answer."
        case UnexpectedModelBehavior():
            return "The model gave no answer."
        case ModelAPIError():
            return "The connection to the model failed."
    return "Something went wrong on the server. Its log has the details."


def notice(chunk: Chunk) -> dict | None:
    """The message's metadata, if its answer is not whole."""
    ending = chunk.payload.step_result["reason"] if chunk.type == "finish" else None
    return {"notice": ENDINGS[ending]} if ending in ENDINGS else None
