"""python examples/ui/gradio_chat.py"""

import re
from collections.abc import AsyncIterator

import gradio as gr
from markup import PIECE, for_drawing
from model import CAPTION
from turns import POLICY, take_back, take_turn

# Gradio takes whatever is between two delimiters for maths, even "$5 and $10".
# So its delimiters are characters that no text has, and `for_drawing` puts them around real maths.
INLINE, DISPLAY = "\ufdd0", "\ufdd1"
DELIMITERS = [{"left": mark, "right": mark, "display": mark == DISPLAY} for mark in (INLINE, DISPLAY)]

CSS = """
.user p { white-space: pre-wrap }
.katex-display { overflow: auto hidden }
"""


def as_entities(text: str) -> str:
    """Gradio finds no Markdown in these, and changes no whitespace."""
    return re.sub(r"[\W_]", lambda match: f"&#{ord(match[0])};", text)


def keep_tabs(piece: re.Match[str]) -> str:
    """Gradio turns a tab that begins a line into spaces. Such code goes as HTML, so it has no colours."""
    if not re.search(r"(?m)^[ >]*\t", piece["code"] or ""):
        return piece[0]
    margin = piece.start() - piece.string.rfind("\n", 0, piece.start()) - 1  # of a list item or a quote
    code = re.sub(rf"(?m)^[ >]{{0,{margin}}}", "", piece["code"])
    return f"<pre><code>{as_entities(code)}</code></pre>"


def bubble(message: dict) -> gr.ChatMessage:
    if message["role"] == "user":
        return gr.ChatMessage(as_entities(message["content"]), "user")
    text = for_drawing(message["content"], inline=INLINE + "{}" + INLINE, display=DISPLAY + "{}" + DISPLAY)
    return gr.ChatMessage({"type": "text", "text": PIECE.sub(keep_tabs, text)})  # a plain string is dedented


def page(history: list[dict], *, is_busy: bool = False) -> dict:
    messages = []
    for message in history:
        if message["content"]:
            messages.append(bubble(message))
        if is_busy and message is history[-1]:
            messages.append(gr.ChatMessage("", metadata={"title": "Answering", "status": "pending"}))
        elif message.get("notice"):
            messages.append(gr.ChatMessage(message["notice"], metadata={"title": "Notice"}))
    last = history[-1] if history and not is_busy else {}
    return {
        chat: messages,
        box: gr.Textbox(submit_btn=not is_busy, stop_btn=is_busy),
        again: gr.Button(interactive=bool(last)),
        copy: gr.Button(interactive=bool(last.get("content"))),
        written: last.get("content", ""),
    }


# Async, so that Stop can cancel a read from a model that hangs.
async def answer(question: str, history: list[dict]) -> AsyncIterator[dict]:
    if question.strip():
        yield {box: ""}
        async for _ in take_turn(history, question):
            yield page(history, is_busy=True)


async def answer_again(history: list[dict]) -> AsyncIterator[dict]:
    async for _ in take_turn(history, take_back(history)):
        yield page(history, is_busy=True)


with gr.Blocks(analytics_enabled=False, fill_height=True) as app:
    gr.Markdown(CAPTION)
    history = gr.State([])
    chat = gr.Chatbot(show_label=False, scale=1, buttons=[], latex_delimiters=DELIMITERS, allow_tags=False)
    box = gr.Textbox(placeholder="How do rainbows form?", show_label=False, submit_btn=True)
    with gr.Row():
        again = gr.Button("Try again", size="sm", min_width=0, interactive=False)
        copy = gr.Button("Copy answer", size="sm", min_width=0, interactive=False)

    # Gradio's own button would copy the rewritten Markdown. This one copies what the model wrote.
    written = gr.Textbox(visible=False)
    copy.click(None, written, js="text => { navigator.clipboard.writeText(text) }")

    parts = [chat, box, again, copy, written]
    options = {"concurrency_limit": None, "show_progress": "hidden"}
    answering = [
        box.submit(answer, [box, history], parts, **options),
        again.click(answer_again, history, parts, **options),
    ]
    for event in [*answering, chat.clear(list.clear, history, cancels=answering)]:
        # However it ends, the page is drawn after it, so that no late update can overwrite it.
        event.then(page, history, parts, **options)
    box.stop(None, cancels=answering)

# Gradio's run history would keep each chat in the browser's storage.
app.launch(head=POLICY, css=CSS, run_history=False, footer_links=[])
