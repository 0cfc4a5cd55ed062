"""What the page is told when a model fails."""

import sys
from collections.abc import AsyncIterable, AsyncIterator
from pathlib import Path

from pydantic_ai import ModelResponse, RunContext
from pydantic_ai.exceptions import ModelAPIError, ModelHTTPError, UnexpectedModelBehavior

from wordpace.mastra import Chunk

sys.path.append(str(Path(__file__).parents[1] / "ui"))  # all the examples say the same
import notices

ENDINGS = {"length": notices.TOO_LONG, "content-filter": notices.FILTERED}


async def with_timeout(chunks: AsyncIterable[Chunk]) -> AsyncIterator[Chunk]:
    iterator = aiter(chunks)
    while chunk := await notices.next_in_time(iterator):
        yield chunk


async def refuse_unfinished(ctx: RunContext, *, response: ModelResponse, **_: object) -> ModelResponse:
    """pydantic-ai takes a stream that just ends, or has only whitespace, for a whole answer."""
    details = response.provider_details or {}
    if "refusal" in details:
        raise notices.ModelError(details["refusal"])
    if "finish_reason" not in details:
        raise notices.ModelError(notices.BROKEN)
    if not response.tool_calls and not (response.text or "").strip():
        raise notices.ModelError(
            notices.FILTERED if response.finish_reason == "content_filter" else notices.EMPTY
        )
    return response


def reason(error: Exception) -> str:
    match error:
        case notices.ModelError():
            return str(error)
        case TimeoutError():
            return notices.SILENT
        case ModelHTTPError(status_code=status):
            return notices.refused(status)
        case UnexpectedModelBehavior():
            return notices.EMPTY
        case ModelAPIError():
            return notices.BROKEN
    return "Something went wrong on the server. Its log has the details."


def notice(chunk: Chunk) -> dict | None:
    """The message's metadata, if its answer is not whole."""
    ending = chunk.payload.step_result["reason"] if chunk.type == "finish" else None
    return {"notice": ENDINGS[ending]} if ending in ENDINGS else None
