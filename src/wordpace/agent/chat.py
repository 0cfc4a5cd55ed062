"""The chat route's handler."""

import logging
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing
from typing import Any

import anyio
from pydantic_ai.ui.vercel_ai.response_types import BaseChunk, ErrorChunk

from wordpace.agent.agent import Agent
from wordpace.agent.output import CLOSE_TIMEOUT, notify
from wordpace.agent.request import ChatRequestError, parse_request
from wordpace.agent.summary import as_sent, with_sent_text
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
    agent, request = agents[agent_id], parse_request(params)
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

    # The run is ahead of the reader, so only the route knows what the user has got.
    on_finish = options.pop("on_finish", None)

    async def answer() -> AsyncGenerator[BaseChunk, None]:
        output, sent, has_left = None, [], True
        try:
            output = await agent.stream(request.history, **options)
            async with output, aclosing(output.full_stream.__aiter__()) as chunks:
                async for chunk in chunks:
                    sent.append(chunk)
                    if converted := converter.convert(chunk):
                        yield converted
            has_left = False
        except Exception as error:  # the run's own failures come as chunks; this is a transform's or hook's
            logging.getLogger("wordpace").exception("A chat stream failed")
            yield ErrorChunk(error_text=converter.on_error(error))
        finally:
            if output and on_finish:
                was_cut = has_left and not (sent and sent[-1].type == "finish")
                with anyio.move_on_after(CLOSE_TIMEOUT if was_cut else None, shield=True):
                    summary = await output._finished()
                    summary = with_sent_text(summary, output._log.chunks, sent)
                    if was_cut:
                        summary = as_sent(summary, sent)
                    await notify(on_finish, summary)

    return answer()
