"""The stream that the three chats show. Set MODEL, and OPENAI_API_KEY or OPENAI_BASE_URL, for a real one."""

import os
import time
from collections.abc import Iterable, Iterator

from wordpace.cli.demo import ANSWER, simulated_bursts

MODEL = os.environ.get("MODEL")
CAPTION = (
    f"Answers come from {MODEL}."
    if MODEL
    else "No model is set, so a written answer arrives in simulated bursts."
)


def ask(messages: list[dict]) -> Iterable:
    if not MODEL:
        return _simulated()
    from openai import OpenAI

    client = OpenAI(api_key=os.environ.get("OPENAI_API_KEY", "none"))
    return client.chat.completions.create(model=MODEL, messages=messages, stream=True)


def _simulated() -> Iterator[str]:
    start = time.monotonic()
    for arrival in simulated_bursts(ANSWER.replace("just one colour", "**just one colour**")):
        time.sleep(max(start + arrival.t - time.monotonic(), 0))
        yield arrival.text
