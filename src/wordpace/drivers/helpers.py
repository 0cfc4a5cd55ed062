"""The stream helpers of OpenAI's and Anthropic's SDKs, as in `with client.messages.stream() as helper`.

A helper adds up its events, and `get_final_message()` reads on to the end before it answers. If the helper
had been closed, or its read cancelled, it would take the events so far for the whole message. So a driver
leaves it open, for its own `with` block to close, and lets a read that is under way finish.
"""

import inspect
from collections.abc import Awaitable, Callable
from typing import Any

_MODULES = ("openai.lib.streaming", "anthropic.lib.streaming")


def helper_of(source: object) -> Any:
    """The helper that is this source, or whose `text_stream` it is. None for any other source."""
    frame = getattr(source, "gi_frame", None) or getattr(source, "ag_frame", None)
    if inspect.isframe(frame) and frame.f_code.co_name == "__stream_text__":
        source = frame.f_locals.get("self")
    return source if type(source).__module__.startswith(_MODULES) and hasattr(source, "until_done") else None


def hand_back_first(helper: Any, hand_back: Callable[[], Awaitable[None] | None]) -> None:
    """Have this run before the helper reads on by itself. Each of its `get_final_…` calls `until_done`."""
    until_done = helper.until_done

    def in_a_thread() -> Any:
        hand_back()
        return until_done()

    async def in_a_task() -> Any:
        if handing_back := hand_back():
            await handing_back
        return await until_done()

    helper.until_done = in_a_task if inspect.iscoroutinefunction(until_done) else in_a_thread
