"""The model that the chats ask. Set MODEL, and OPENAI_API_KEY or OPENAI_BASE_URL, for a real one."""

import asyncio
import os
from collections.abc import AsyncIterator
from itertools import pairwise

import notices
import openai
from notices import ModelError

MODEL = os.environ.get("MODEL")
API_KEY = os.environ.get("OPENAI_API_KEY", "none")
CAPTION = f"Answers come from {MODEL}." if MODEL else "No model is set, so a written answer comes in bursts."

ANSWER = """\
A rainbow is sunlight that has been **inside a raindrop**. The light bends on its way in, reflects off the \
far wall, and bends again on its way out. Red bends least and violet most, so each drop sends you \
**one colour only**, and it takes a sky full of them to paint the arc. Stand with the sun behind you, and \
look for it around the shadow of your head."""

ENDINGS = {None: notices.BROKEN, "length": notices.TOO_LONG, "content_filter": notices.FILTERED}


async def ask(history: list[dict], question: str) -> AsyncIterator[str]:
    """The answer's text, and then `ModelError` if it is not whole."""
    answered = [  # a question that got no answer may be refused again, so it is left out
        {"role": message["role"], "content": message["content"]}
        for turn in pairwise(history)
        for message in turn
        if turn[1]["role"] == "assistant" and turn[1]["content"]
    ]
    if not MODEL:
        for start in range(0, len(ANSWER), 50):
            yield ANSWER[start : start + 50]
            await asyncio.sleep(0.45)
        return
    messages, ending, is_blank = [*answered, {"role": "user", "content": question}], None, True
    try:
        async with openai.AsyncOpenAI(api_key=API_KEY, timeout=notices.TIMEOUT, max_retries=0) as client:
            stream = await client.chat.completions.create(model=MODEL, messages=messages, stream=True)
            while chunk := await notices.next_in_time(stream):
                for choice in chunk.choices:
                    ending = choice.finish_reason or ending
                    # Azure's last choice has no delta.
                    if text := choice.delta and (choice.delta.content or choice.delta.refusal):
                        is_blank = is_blank and text.isspace()
                        yield text
    except (TimeoutError, openai.APITimeoutError) as error:
        raise ModelError(notices.SILENT) from error
    except openai.APIStatusError as error:
        raise ModelError(notices.refused(error.status_code)) from error
    except Exception as error:
        raise ModelError(notices.BROKEN) from error
    if ending in ENDINGS or is_blank:
        raise ModelError(ENDINGS.get(ending, notices.EMPTY))
