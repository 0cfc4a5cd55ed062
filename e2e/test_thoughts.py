"""The `openai` SDK reads from the proxy, in front of a model that writes its thoughts inline."""

import json
import os

import openai
import pytest

from tests.kit.processes import proxy
from tests.kit.servers import serving
from tests.kit.wire import chat_answer

pytestmark = pytest.mark.slow

THOUGHT, ANSWER = "Two and two, so four.", "It is four, as `<think>` knows."
QUESTION = {"model": "m", "messages": [{"role": "user", "content": "Two and two?"}]}


def completion(text):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    return {"id": "c1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}


@pytest.mark.parametrize(
    ("opening", "flags", "environment"),
    [
        ("<think>", ["--reasoning-tag", "think"], {}),
        ("", [], {"WORDPACE_REASONING_TAG": "think", "WORDPACE_STARTS_INSIDE": "1"}),
    ],
    ids=["flag", "environment"],
)
def test_inline_thoughts_arrive_as_reasoning_content(opening, flags, environment):
    written = f"{opening}{THOUGHT}</think>{ANSWER}"
    with (
        serving(chat_answer(written, size=5)) as model,
        proxy(model.url, *flags, env=os.environ | environment) as process,
        openai.OpenAI(base_url=process.url, api_key="-", max_retries=0) as client,
    ):
        choices = [chunk.choices[0] for chunk in client.chat.completions.create(**QUESTION, stream=True)]
        model.body, model.content_type = [json.dumps(completion(written)).encode()], "application/json"
        message = client.chat.completions.create(**QUESTION).choices[0].message

    assert "".join(getattr(choice.delta, "reasoning_content", "") for choice in choices) == THOUGHT
    assert "".join(choice.delta.content or "" for choice in choices) == ANSWER
    assert (choices[0].delta.role, choices[-1].finish_reason) == ("assistant", "stop")
    assert (message.reasoning_content, message.content) == (THOUGHT, ANSWER)
