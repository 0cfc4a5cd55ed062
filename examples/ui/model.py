"""The model that the chats ask. Set MODEL, and OPENAI_API_KEY or OPENAI_BASE_URL, for a real one."""

import asyncio
import os
from collections.abc import AsyncIterator
from itertools import groupby

import notices
import openai
from notices import ModelError
from openai.types.chat.chat_completion_chunk import ChatCompletionChunk, Choice

MODEL = os.environ.get("MODEL")
API_KEY = os.environ.get("OPENAI_API_KEY", "none")
CAPTION = f"Answers come from {MODEL}." if MODEL else "No model is set, so a written answer comes in bursts."

ANSWER = """A rainbow is sunlight that has been **inside a raindrop**. The light bends on its way in, \
reflects off the far wall, and bends again on its way out. Red bends least and violet most, so each drop \
sends you **one colour only**, and it takes a sky full of them to paint the arc. Stand with the sun behind \
you, and look for it around the shadow of your head."""


def has_news(choice: Choice) -> bool:  # empty deltas must not put off the timeout
    return bool(choice.finish_reason or any(value for name, value in choice.delta or () if name != "role"))


def conversation(history: list[dict], question: str) -> list[dict]:
    """What the model is sent. A question that got no answer goes again, so "try again" works."""
    said = []
    for asked, answer in zip(history[::2], history[1::2], strict=True):
        if answer["content"]:
            said += [asked, answer]
        elif answer["notice"] not in notices.REJECTIONS:
            said.append(asked)
    said.append({"role": "user", "content": question})
    # Some models refuse two questions in a row, so those are joined.
    runs = groupby(said, lambda message: message["role"])
    return [{"role": role, "content": "\n\n".join(each["content"] for each in run)} for role, run in runs]


async def ask(history: list[dict], question: str) -> AsyncIterator[ChatCompletionChunk | str]:
    """The answer's chunks, up to the one with a finish reason. A call that fails raises `ModelError`."""
    if not MODEL:
        for start in range(0, len(ANSWER), 50):
            yield ANSWER[start : start + 50]
            await asyncio.sleep(0.45)
        return
    messages = conversation(history, question)
    try:
        async with openai.AsyncOpenAI(api_key=API_KEY, timeout=notices.TIMEOUT, max_retries=0) as client:
            stream = await client.chat.completions.create(model=MODEL, messages=messages, stream=True)
            chunks = (chunk async for chunk in stream if any(map(has_news, chunk.choices or ())))
            async with stream:
                while chunk := await notices.next_in_time(chunks):
                    yield chunk
                    if chunk.choices[0].finish_reason:
                        return
    except (TimeoutError, openai.APITimeoutError) as error:
        raise ModelError(notices.SILENT) from error
    except openai.APIStatusError as error:
        raise ModelError(notices.refused(error.status_code)) from error
    except Exception as error:  # a plain `APIError` is one that the model sent within its answer
        raise ModelError(notices.FAILED if type(error) is openai.APIError else notices.BROKEN) from error
    raise ModelError(notices.BROKEN)  # it ended with no finish reason
