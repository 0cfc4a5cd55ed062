"""python examples/ui/gradio_chat.py"""

import re
from collections.abc import AsyncIterator

import gradio as gr
from model import CAPTION
from turns import POLICY, take_turn


def page(history: list[dict], *, is_busy: bool = False, **box: str) -> tuple[list, gr.Textbox]:
    messages = []
    for message in history:
        if message["role"] == "user":  # as entities, so that Gradio finds no Markdown in it
            typed = re.sub(r"[\W_]", lambda match: f"&#{ord(match[0])};", message["content"])
            messages.append(gr.ChatMessage(typed, "user"))
        elif message["content"]:  # without the line break, Gradio would dedent all lines but the first
            messages.append(gr.ChatMessage("\n" + message["content"]))
        if is_busy and message is history[-1]:
            messages.append(gr.ChatMessage("", metadata={"title": "Answering", "status": "pending"}))
        elif message.get("notice"):
            messages.append(gr.ChatMessage(message["notice"], metadata={"title": "Notice"}))
    return messages, gr.Textbox(submit_btn=not is_busy, stop_btn=is_busy, **box)


# Async, so that Stop can cancel a read from a model that hangs.
async def answer(question: str, history: list[dict]) -> AsyncIterator[tuple]:
    if question.strip():
        async for _, text in take_turn(history, question):
            yield page(history, is_busy=True, **({} if text else {"value": ""}))


with gr.Blocks(analytics_enabled=False, fill_height=True) as app:
    gr.Markdown(CAPTION)
    history, chat = gr.State([]), gr.Chatbot(show_label=False, scale=1, buttons=["copy"])
    box = gr.Textbox(placeholder="How do rainbows form?", show_label=False, submit_btn=True)
    answering = box.submit(
        answer, [box, history], [chat, box], concurrency_limit=None, show_progress="minimal"
    )
    # However the answer ends, the page is drawn after it, so that no late update can overwrite it.
    answering.then(page, history, [chat, box], show_progress="hidden")
    box.stop(None, cancels=answering)
    chat.clear(list.clear, history, cancels=answering)

app.launch(head=POLICY, css=".user p { white-space: pre-wrap } .message-buttons-right { display: none }")
