"""The chat route's handler, which takes a `useChat` request, runs an agent and yields UI message chunks."""

import logging
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing
from typing import Any

import anyio
from pydantic_ai.ui.vercel_ai.response_types import BaseChunk, ErrorChunk

from wordpace.agent.agent import Agent
from wordpace.agent.output import CLOSE_TIMEOUT, ModelOutput, notify
from wordpace.agent.request import ChatRequest, ChatRequestError, parse_request
from wordpace.agent.sent import cut_short, with_sent_text
from wordpace.agent.summary import RunSummary
from wordpace.agent.ui_chunks import UIConverter
from wordpace.agent.views import Transforms, listed
from wordpace.mastra import Chunk

_PLAIN_ERROR = "An error occurred."


async def handle_chat_stream(
    *,
    agents: Mapping[str, Agent],
    agent_id: str,
    params: object,
    experimental_transform: Transforms = None,
    send_start: bool = True,
    send_finish: bool = True,
    send_reasoning: bool = False,
    send_sources: bool = False,
    on_error: Callable[[Exception], str] | None = None,
    message_metadata: Callable[[Chunk], object] | None = None,
    default_options: Mapping[str, Any] | None = None,
) -> AsyncGenerator[BaseChunk, None]:
    """Answer a `useChat` request with UI message chunks. The run lasts as long as they are read.

    Args:
        params: The request's JSON body. Only its `messages` and `trigger` are read.
        on_error: What the browser is told of a failed run or tool. By default, no details.
        message_metadata: Called with the start and finish chunks, it gives the message's metadata.
        default_options: Passed to `Agent.stream()`. Its `on_finish` gets the text as it was sent: after
            the transform, and only as far as the client read.

    Raises:
        ChatRequestError: The agent is unknown, or the params are malformed or too large.
    """
    if not isinstance(agent_id, str) or agent_id not in agents:
        raise ChatRequestError(f"there is no agent with the id {agent_id!r:.80}", 404)
    agent = agents[agent_id]
    request = parse_request(params)
    options = {"deferred_tool_results": request.approvals, **(default_options or {})}
    if experimental_transform is not None:
        options["experimental_transform"] = listed(experimental_transform)
    converter = UIConverter(
        message_id=request.message_id,
        send_start=send_start,
        send_finish=send_finish,
        send_reasoning=send_reasoning,
        send_sources=send_sources,
        on_error=on_error or (lambda error: _PLAIN_ERROR),
        message_metadata=message_metadata or (lambda chunk: None),
    )
    return _answer(agent, request, options, converter)


async def _answer(
    agent: Agent, request: ChatRequest, options: dict[str, Any], converter: UIConverter
) -> AsyncGenerator[BaseChunk, None]:
    # The run is ahead of the client, so only the route knows what the user has got.
    on_finish = options.pop("on_finish", None)
    output = None
    sent: list[Chunk] = []
    has_left = True  # unless the loop below comes to its end
    try:
        output = await agent.stream(request.history, **options)
        async with output, aclosing(output.full_stream.__aiter__()) as chunks:
            async for chunk in chunks:
                sent.append(chunk)
                converted = converter.convert(chunk)
                if converted:
                    yield converted
        has_left = False
    except Exception as error:  # the run's own failures come as chunks; this is a transform's or hook's
        logging.getLogger("wordpace").exception("A chat stream failed")
        yield ErrorChunk(error_text=converter.on_error(error))
    finally:
        if output and on_finish:
            await _report_finish(on_finish, output, sent, has_left=has_left)


async def _report_finish(
    on_finish: Callable[[RunSummary], object], output: ModelOutput, sent: list[Chunk], *, has_left: bool
) -> None:
    """Call `on_finish` with the run as the client got it, even if the request has been cancelled."""
    has_sent_finish = bool(sent) and sent[-1].type == "finish"
    was_cut = has_left and not has_sent_finish
    timeout = CLOSE_TIMEOUT if was_cut else None
    with anyio.move_on_after(timeout, shield=True):
        summary = await output._finished()
        summary = with_sent_text(summary, output._log.chunks, sent)
        if was_cut:
            summary = cut_short(summary, sent)
        await notify(on_finish, summary)
