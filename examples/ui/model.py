"""The model that the three chats ask. Set MODEL, and OPENAI_API_KEY or OPENAI_BASE_URL, for a real one."""

import asyncio
import os
from collections.abc import AsyncIterator
from itertools import pairwise

import openai

MODEL = os.environ.get("MODEL")
API_KEY = os.environ.get("OPENAI_API_KEY", "none")
TIMEOUT = float(os.environ.get("MODEL_TIMEOUT", 60))  # seconds that the model may be silent
CAPTION = f"Answers come from {MODEL}." if MODEL else "No model is set, so a written answer comes in bursts."

ANSWER = """\
A rainbow is sunlight that has been **inside a raindrop**. The light bends on its way in, reflects off the \
far wall, and bends again on its way out. Red bends least and violet most, so each drop sends you \
**one colour only**, and it takes a sky full of them to paint the arc. Stand with the sun behind you, and \
look for it around the shadow of your head."""

REFUSALS = {401: "The API key was not accepted.", 429: "The model is busy or over its quota. Try again soon."}
ENDINGS = {
    None: "The answer broke off.",
    "length": "The answer was cut short at the model's length limit.",
    "content_filter": "The answer was stopped by a content filter.",
}


class ModelError(Exception):
    """Its message is fit to show. A provider's own may quote the key."""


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
    messages, ending, is_empty = [*answered, {"role": "user", "content": question}], None, True
    try:
        async with openai.AsyncOpenAI(api_key=API_KEY, timeout=TIMEOUT, max_retries=0) as client:
            stream = await client.chat.completions.create(model=MODEL, messages=messages, stream=True)
            # The SDK's own timeout is put off by keep-alives.
            while chunk := await asyncio.wait_for(anext(stream, None), TIMEOUT):
                for choice in chunk.choices:
                    ending = choice.finish_reason or ending
                    if text := choice.delta.content or choice.delta.refusal:
                        is_empty = False
                        yield text
    except Exception as error:
        raise ModelError(_reason(error)) from error
    if is_empty or ending in ENDINGS:
        raise ModelError("The model gave no answer." if is_empty else ENDINGS[ending])


def _reason(error: Exception) -> str:
    if isinstance(error, TimeoutError | openai.APITimeoutError):
        return f"The model said nothing for {TIMEOUT:g} seconds."
    if isinstance(error, openai.APIStatusError):
        return REFUSALS.get(error.status_code, f"The model refused the request (HTTP {error.status_code}).")
    return f"The connection to the model failed ({type(error).__name__})."
