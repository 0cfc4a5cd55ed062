"""A stand-in for a model: written answers, in bursts like those of a hosted one."""

import asyncio
import logging
import random
from collections.abc import AsyncIterator

from pydantic_ai.messages import ModelMessage, ToolReturnPart
from pydantic_ai.models.function import AgentInfo, DeltaThinkingPart, DeltaToolCall, FunctionModel

ANSWER = """\
A rainbow starts when sunlight enters a falling drop. Three things happen to it there:

1. **It bends** as it passes from air into water, each colour by its own amount.
2. **It reflects** off the back of the drop, and heads towards you.
3. **It bends again** as it leaves, which spreads the colours further.

Red comes out at about `42°` and violet at `40°`, so you see the drops that line up with your eyes."""

HTML = 'This stays text, however it is cut: <script>document.title = "ran"</script> and <b>so does this</b>.'


async def bursts(text: str) -> AsyncIterator[str]:
    while text:
        await asyncio.sleep(random.uniform(0.3, 0.6))
        size = random.randint(40, 80)
        yield text[:size]
        text = text[size:]


async def answer(messages: list[ModelMessage], info: AgentInfo) -> AsyncIterator[str | dict]:
    last = messages[-1].parts[-1]
    asked = str(getattr(last, "content", "")).lower()
    thought, text, call = "", ANSWER, None
    if isinstance(last, ToolReturnPart):
        is_denied = last.outcome == "denied"
        text = "Very well, I have booked nothing." if is_denied else f"Here you are. {last.content}"
    elif "weather" in asked:
        thought = "This needs today's conditions, which I cannot know. I will ask the weather tool."
        text, call = "Let me look that up.", DeltaToolCall("weather", '{"city": "Brest"}')
    elif "book" in asked:
        text = "I can book that, if you agree."
        call = DeltaToolCall("book_trip", '{"port": "Brest", "seats": 2}')
    elif "html" in asked:
        text = HTML

    try:
        async for burst in bursts(thought):
            yield {0: DeltaThinkingPart(content=burst)}
        async for burst in bursts(text):
            yield burst
        if call:
            yield {1: call}
    except (asyncio.CancelledError, GeneratorExit):
        logging.getLogger("uvicorn.error").info("The model call was stopped.")
        raise


model = FunctionModel(stream_function=answer, model_name="scripted")
