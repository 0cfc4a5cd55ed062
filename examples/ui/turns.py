"""What the three pages share: one turn of the chat, and how a message is made safe to show."""

import sys
from collections.abc import AsyncIterator

from markdown_it import MarkdownIt
from model import ask
from notices import STOPPED, ModelError

from wordpace import smooth_stream

smooth = smooth_stream(max_fps=15)  # each update draws the whole text again

# HTML stays text. Images are left out, since loading one tells its address to a stranger.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")


async def take_turn(history: list[dict], question: str) -> AsyncIterator[dict]:
    """Add the question and its answer to the history, and give the answer each time that it changes."""
    # A page may be stopped anywhere, so the answer is in the history from the start, and says so.
    stream, answer = ask(history.copy(), question), {"role": "assistant", "content": "", "notice": STOPPED}
    history += [{"role": "user", "content": question}, answer]
    yield answer
    try:
        # One endless message is `.text(so_far=True, close_markdown=True)`, but stays closed after a failure.
        async with smooth(stream) as smoothed:
            async for _, text in smoothed.messages(max_length=sys.maxsize, min_interval_ms=0):
                answer["content"] = text
                yield answer
        answer["notice"] = None
    except ModelError as error:
        answer["notice"] = str(error)


def as_html(markdown: str) -> str:
    """On one line, so that the page's own renderer takes it for one block, and finds no Markdown in it."""
    return f"<div>{_MARKDOWN.render(markdown)}</div>".replace("\n", "&#10;")
