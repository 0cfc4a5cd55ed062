"""What the page is told when a model fails."""

import sys
from collections.abc import AsyncIterable, AsyncIterator
from pathlib import Path

from openai.types.chat.chat_completion_chunk import ChatCompletionChunk, ChoiceDelta
from pydantic_ai import ModelResponse, RunContext, exceptions
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIStreamedResponse

from wordpace import StreamError
from wordpace.mastra import Chunk

sys.path.append(str(Path(__file__).parents[1] / "ui"))  # all the examples say the same
import notices


class CompatibleModel(OpenAIChatModel):
    """An answer is over at its finish reason, whatever the server does next."""

    class Response(OpenAIStreamedResponse):
        async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
            async for chunk in super().validate_chunks():
                if chunk.choices and (choice := chunk.choices[0]).finish_reason:
                    choice.delta = choice.delta or ChoiceDelta()  # or pydantic-ai skips the reason
                    yield chunk
                    return
                yield chunk

    streamed_response_cls = Response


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
    if not response.tool_calls and not (response.text or "").strip():  # pydantic-ai would ask again
        causes = {"stop": notices.EMPTY, **notices.ENDINGS}
        raise notices.ModelError(causes.get(details["finish_reason"], notices.FAILED))
    return response


def reason(error: Exception) -> str:
    match error:
        case notices.ModelError():
            return str(error)
        case TimeoutError():
            return notices.SILENT
        case exceptions.ModelHTTPError(status_code=status):
            return notices.refused(status)
        case exceptions.OutputTokenLimitExceeded():
            return notices.TOO_LONG
        case exceptions.ToolRetriesExceeded() | RuntimeError(__traceback__=None):  # no tool raised it
            return "The model made a tool call that is not valid."
        case exceptions.UnexpectedModelBehavior():
            return notices.EMPTY
        case exceptions.ModelConnectionError():
            return notices.BROKEN
        case StreamError() | exceptions.ModelAPIError():
            return notices.FAILED
    return "Something went wrong on the server. Its log has the details."


def notice(chunk: Chunk) -> dict | None:
    """The message's metadata, if its answer is not whole."""
    ending = chunk.payload.step_result["reason"] if chunk.type == "finish" else None
    return {"notice": notices.ENDINGS[ending]} if ending in notices.ENDINGS else None
