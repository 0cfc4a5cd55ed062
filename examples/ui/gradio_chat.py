"""python examples/ui/gradio_chat.py"""

from collections.abc import AsyncIterator

import gradio as gr
from model import CAPTION, ModelError, ask

from wordpace import smooth_stream

smooth = smooth_stream(max_fps=20)  # each update costs the server 1 to 3 ms


# Async, so that Stop can cancel a read from a model that hangs.
async def answer(question: str, history: list[dict]) -> AsyncIterator[str | list]:
    said = [message for message in history if not message.get("metadata")]  # without the notices
    text = ""
    try:
        async for text in smooth(ask(said, question)).text(so_far=True, close_markdown=True):
            yield text
    except ModelError as error:
        notice = gr.ChatMessage(str(error), metadata={"title": "Notice"})
        yield [text, notice] if text else [notice]


gr.ChatInterface(answer, description=CAPTION, concurrency_limit=None, analytics_enabled=False).launch()
