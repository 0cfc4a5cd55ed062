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


async def checked(chunks: AsyncIterable[Chunk]) -> AsyncIterator[Chunk]:
    """Passes the chunks on, and raises if the model falls silent or its answer is not whole."""
    iterator, has_text = aiter(chunks), False
    while chunk := await notices.next_in_time(iterator):
        yield chunk
        match chunk.type:
            case "error":
                return  # `reason` names this one
            case "step-start":
                has_text = False
            case "text-delta" if chunk.payload.text.strip():
                has_text = True
            case "step-finish":
                check_step(chunk.payload.step_result["reason"], has_text)


def check_step(ending: str, has_text: bool) -> None:
    """`Agent` has the same words for every provider's endings."""
    match ending:
        case "length":
            raise notices.ModelError(notices.TOO_LONG)
        case "content-filter":
            raise notices.ModelError(notices.FILTERED)
        case "error" | "aborted":
            raise notices.ModelError(notices.FAILED)
        case "stop" | "other" if not has_text:
            raise notices.ModelError(notices.EMPTY)


async def refuse_unfinished(ctx: RunContext, *, response: ModelResponse, **_: object) -> ModelResponse:
    """pydantic-ai takes a stream that just ends for a whole answer, and hides the words of a refusal."""
    details = response.provider_details or {}
    if "refusal" in details:
        raise notices.ModelError(details["refusal"])
    if "finish_reason" not in details:
        raise notices.ModelError(notices.BROKEN)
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
        case exceptions.ContentFilterError():
            return notices.FILTERED
        case exceptions.UnexpectedModelBehavior() if "tool_call_id" in str(error):
            return "The model gave two tool calls the same id, so neither was run."
        case exceptions.ToolRetriesExceeded() | RuntimeError(__traceback__=None):  # no tool raised it
            return "The model made a tool call that is not valid."
        case exceptions.UnexpectedModelBehavior():
            return notices.EMPTY
        case exceptions.ModelConnectionError():
            return notices.BROKEN
        case StreamError() | exceptions.ModelAPIError():
            return notices.FAILED
    return "Something went wrong on the server. Its log has the details."
