"""The stream helpers of OpenAI's and Anthropic's SDKs, as in `with client.messages.stream() as helper`.

A helper adds up its events, and `get_final_message()` reads on to the end before it returns. If the helper
had been closed, or its read cancelled, it would take the events so far for the whole message. So a driver
leaves it open, for its own `with` block to close, and lets a read that is under way finish.
"""

import inspect
from collections.abc import Callable
from typing import Any

_MODULES = ("openai.lib.streaming", "anthropic.lib.streaming")


def helper_of(source: object) -> Any:
    """Return the helper that is this source, or whose `text_stream` it is. Any other source gives None."""
    frame = getattr(source, "gi_frame", None) or getattr(source, "ag_frame", None)
    if inspect.isframe(frame) and frame.f_code.co_name == "__stream_text__":
        source = frame.f_locals.get("self")  # `text_stream` is a generator from this method of the helper
    is_from_sdk = type(source).__module__.startswith(_MODULES)
    if is_from_sdk and hasattr(source, "until_done"):
        return source
    return None


def hand_back_first(helper: Any, hand_back: Callable[[], Any]) -> None:
    """Make the helper call `hand_back` before it reads on. Its `get_final_…` methods all use `until_done`.

    For an async helper, `hand_back` must be async too.
    """
    until_done = helper.until_done

    def in_a_thread() -> Any:
        hand_back()
        return until_done()

    async def in_a_task() -> Any:
        await hand_back()
        return await until_done()

    helper.until_done = in_a_task if inspect.iscoroutinefunction(until_done) else in_a_thread
