"""What the pages share: one turn of the chat."""

import re
from collections.abc import AsyncIterator

from model import ask
from notices import EMPTY, STOPPED, ModelError, checked

from wordpace import smooth_stream
from wordpace.filters import Replace

# Half an emoji cannot be encoded, for the page or for the next request.
smooth = smooth_stream(max_fps=15, filters=[Replace(re.compile(r"[\ud800-\udfff]"), "\ufffd")])

# Fetching a model's image tells its address to a stranger. A diagram can name an image too.
# With this, a browser fetches no image, and asks only our own server for the rest.
POLICY = """<script>document.head.append(Object.assign(document.createElement("meta"), {
httpEquiv: "Content-Security-Policy",
content: "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; img-src data: blob:; media-src 'none'"
}))</script>"""


def take_back(history: list[dict]) -> str:
    """Remove the last turn from the history, and return its question to ask again."""
    history.pop()
    return history.pop()["content"]


async def take_turn(history: list[dict], question: str, *, in_blocks: bool = False) -> AsyncIterator[tuple]:
    """Add the question and its answer to the history, and give each update's number and text."""
    # A page may be stopped anywhere, so the answer is in the history from the start, and says so.
    chunks, answer = ask(history.copy(), question), {"role": "assistant", "content": "", "notice": STOPPED}
    history += [{"role": "user", "content": question}, answer]
    texts = {}
    yield 0, ""
    try:
        async with checked(smooth(chunks)) as stream:
            # One endless message is like `.text(so_far=True)`, but its Markdown stays closed after a failure.
            view = stream.blocks() if in_blocks else stream.messages(max_length=10**9, min_interval_ms=0)
            async for number, text in view:
                texts[number] = text
                answer["content"] = "\n\n".join(texts.values())
                yield number, text
        answer["notice"] = None if texts else EMPTY
    except ModelError as error:
        answer["notice"] = str(error)
