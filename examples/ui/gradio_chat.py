"""python examples/ui/gradio_chat.py"""

from collections.abc import Iterator

import gradio as gr
from model import CAPTION, ask

from wordpace import smooth_stream

smooth = smooth_stream(chunking="markdown", max_fps=20)  # each update costs the server 1 to 3 ms


def answer(prompt: str, history: list[dict]) -> Iterator[str]:
    messages = [{"role": message["role"], "content": message["content"]} for message in history]
    yield from smooth(ask([*messages, {"role": "user", "content": prompt}])).text(so_far=True)


gr.ChatInterface(answer, description=CAPTION, analytics_enabled=False).launch()
