"""`Agent` gives a pydantic-ai agent the streaming interface of Mastra's."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pydantic_ai
from pydantic_ai import DeferredToolRequests, FunctionToolset, Tool
from pydantic_ai.agent import AbstractAgent
from pydantic_ai.capabilities import AbstractCapability, ReinjectSystemPrompt
from pydantic_ai.messages import ModelMessage
from pydantic_ai.models import Model

from wordpace.agent.history import trusted_history
from wordpace.agent.output import Callbacks, ModelOutput
from wordpace.agent.summary import RunSummary
from wordpace.agent.views import Transforms, listed
from wordpace.mastra import Chunk


class Agent:
    """A model with instructions and tools. Those given here add to an existing pydantic-ai agent's own."""

    def __init__(
        self,
        model: str | Model | AbstractAgent[Any, Any],
        *,
        instructions: str | None = None,
        tools: Sequence[Tool[Any] | Callable[..., Any]] = (),
    ) -> None:
        self._agent = model if isinstance(model, AbstractAgent) else pydantic_ai.Agent(model)
        self._defaults: dict[str, Any] = {"instructions": instructions, "infer_name": False}
        self._toolsets = [FunctionToolset(tools)] if tools else []
        # This lets a run end by asking for approval. An agent with validators allows no such change.
        if not getattr(self._agent, "_output_validators", None):
            self._defaults["output_type"] = [self._agent.output_type, DeferredToolRequests]

    async def stream(
        self,
        messages: str | Sequence[ModelMessage | Mapping[str, Any]],
        *,
        experimental_transform: Transforms = None,
        on_chunk: Callable[[Chunk], object] | None = None,
        on_finish: Callable[[RunSummary], object] | None = None,
        on_error: Callable[[Exception], object] | None = None,
        **run_options: Any,
    ) -> ModelOutput:
        """Start a run. It goes on at the model's own speed, whether or not anybody reads.

        Args:
            messages: A prompt, or a conversation of pydantic-ai messages, AI SDK UI messages or
                `{"role": ..., "content": ...}` dicts.
            experimental_transform: One or several, applied to `full_stream` and `text_stream`.
            on_chunk: Gets each chunk, untransformed. Like the next two, it may be sync or async.
            on_finish: Called when the run has finished.
            on_error: Called when the run has failed.
            **run_options: Passed to pydantic-ai's `Agent.run`: `deps`, `model_settings` and so on.

        Raises:
            TypeError: An option is not one that pydantic-ai's `Agent.run` takes.
        """
        _check_options(self._agent, run_options)
        options = self._defaults | run_options
        options["toolsets"] = [*self._toolsets, *(options.get("toolsets") or ())]
        capabilities = [*(options.pop("capabilities", None) or ()), ReinjectSystemPrompt()]
        if isinstance(messages, str):
            options["user_prompt"] = messages
        else:
            options["message_history"] = [*(options.get("message_history") or ()), *trusted_history(messages)]

        async def run(observer: AbstractCapability[Any]) -> pydantic_ai.AgentRunResult[Any]:
            result: pydantic_ai.AgentRunResult[Any]
            result = await self._agent.run(capabilities=[observer, *capabilities], **options)
            return result

        return ModelOutput(run, listed(experimental_transform), Callbacks(on_chunk, on_finish, on_error))


def _check_options(agent: AbstractAgent[Any, Any], options: Mapping[str, Any]) -> None:
    """Raise now for an option that would otherwise fail the run after it has started."""
    signature = inspect.signature(agent.run)
    for name in options:
        try:
            signature.bind_partial(**{name: None})
        except TypeError:
            message = f"stream() got the option {name!r}, which pydantic-ai's Agent.run() does not take"
            if name == "max_steps":
                message += ". Use usage_limits=pydantic_ai.UsageLimits(request_limit=...)"
            raise TypeError(message) from None
