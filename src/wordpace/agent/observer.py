"""Watches a pydantic-ai run, and tells its course as Mastra chunks: start, steps and finish.

A step is one response of the model, with the tool calls that it asks for. It is finished only when the next
request begins or the run ends, since only then is it known whether the run goes on. A run has one finish
chunk, and nothing is written after that.
"""

import logging
from collections.abc import Callable
from typing import Any
from uuid import uuid4

from pydantic_ai import AgentRunResult, DeferredToolRequests, RunContext, RunUsage
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.messages import (
    AgentStreamEvent,
    ModelMessage,
    ModelResponse,
    ModelResponseOrigin,
    ToolCallPart,
)
from pydantic_ai.models import ModelRequestContext
from pydantic_ai.usage import UsageBase

from wordpace import StreamError, mastra
from wordpace.agent.parts import PartWriter
from wordpace.agent.reasons import reason_for


class Observer(AbstractCapability[Any]):
    """Hooks into one run, and calls `emit` with each chunk. Its owner tells it how the run ended."""

    def __init__(self, emit: Callable[[mastra.Chunk], None]) -> None:
        self.reason = ""
        """Why the run ended, once it has."""
        self.usage = RunUsage()
        self.messages: list[ModelMessage] = []

        self._emit = emit
        self._run_id = str(uuid4())
        self._message_id = str(uuid4())
        self._parts = PartWriter(self._write)
        self._in_step = False
        self._response: ModelResponse | None = None  # of the latest step
        self._step_reason = "tool-calls"  # a run that resumes after an approval has no response at first
        self._origin: ModelResponseOrigin | None = None  # which attempt at it is streaming
        self._write(mastra.StartChunk, mastra.StartPayload(message_id=self._message_id))

    def finish(self, result: AgentRunResult[Any]) -> None:
        self.messages = result.all_messages()
        reason = self._step_reason
        if reason == "error":
            self.fail(StreamError(result.response))
            return
        if isinstance(result.output, DeferredToolRequests):
            for call in result.output.approvals:
                self._parts.ask_approval(call)
        elif reason == "tool-calls":  # the call gave a structured output, and awaits nothing
            reason = "stop"
        self._finish_step(reason, is_continued=False)
        self._finish(reason)

    def fail(self, error: BaseException) -> None:
        self._write(mastra.ErrorChunk, mastra.ErrorPayload(error=error))
        self._finish_step("error", is_continued=False)
        self._finish("error")

    def abort(self) -> None:
        self._write(mastra.AbortChunk, mastra.AbortPayload())
        self._finish("aborted")

    # pydantic-ai's hooks

    def get_ordering(self) -> CapabilityOrdering:
        return CapabilityOrdering(position="outermost")  # the agent's own error hooks go first

    async def before_run(self, ctx: RunContext[Any]) -> None:
        self.usage = ctx.usage
        self.messages = ctx.messages

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        self._finish_step(self._step_reason, is_continued=True)
        self.messages = ctx.messages
        self._start_step()
        return request_context

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        self._response = response
        self._step_reason = reason_for(response, request_context.model)
        self._parts.end_blocks()
        # pydantic-ai would run the calls. Without any, it may ask again, as after a malformed call.
        if self._step_reason == "error" and response.tool_calls:
            raise StreamError(response)
        return response

    async def on_event(self, ctx: RunContext[Any], *, event: AgentStreamEvent) -> None:
        origin = getattr(event, "origin", None)
        if origin:
            if self._origin and self._origin.supersedes(origin):  # a late event of an abandoned attempt
                return
            if self._origin and origin.supersedes(self._origin):  # as when a response is rejected
                self._parts.drop_response()
                self._finish_step("retry", is_continued=True)
                self._start_step()
            self._origin = origin
        self._in_step = True  # a run that resumes after an approval starts in the middle of one
        self._parts.handle(event)

    async def on_tool_execute_error(
        self, ctx: RunContext[Any], *, call: ToolCallPart, error: Exception, **unused: Any
    ) -> Any:
        """Tell the model that the tool has raised. As in Mastra, that does not end the run."""
        logging.getLogger("wordpace").error("The tool %r failed", call.tool_name, exc_info=error)
        self._parts.tool_errors[call.tool_call_id] = error
        raise ToolFailed(str(error) or type(error).__name__) from error

    def _start_step(self) -> None:
        self._in_step = True
        self._response = None
        self._write(mastra.StepStartChunk, mastra.StartPayload(message_id=self._message_id))

    def _finish_step(self, reason: str, *, is_continued: bool) -> None:
        if self._in_step:
            self._in_step = False
            usage = self._response.usage if self._response else RunUsage()
            self._write(mastra.StepFinishChunk, self._finish_payload(reason, usage, is_continued))

    def _finish(self, reason: str) -> None:
        self._write(mastra.FinishChunk, self._finish_payload(reason, self.usage, is_continued=False))
        self.reason = self.reason or reason

    def _finish_payload(self, reason: str, usage: UsageBase, is_continued: bool) -> mastra.FinishPayload:
        tokens = {
            "inputTokens": usage.input_tokens,
            "outputTokens": usage.output_tokens,
            "totalTokens": usage.total_tokens,
        }
        return mastra.FinishPayload(
            step_result={"reason": reason, "isContinued": is_continued},
            output={"usage": tokens},
            message_id=self._message_id,
        )

    def _write(self, chunk_type: Callable[..., mastra.Chunk], payload: object, **more: object) -> None:
        if not self.reason:  # an aborted call may take a moment to stop
            self._emit(chunk_type(payload=payload, run_id=self._run_id, from_="AGENT", **more))
