"""python examples/ui/terminal_chat.py"""

import asyncio
import re
from contextlib import suppress

from model import CAPTION, ModelError, ask
from rich.console import Console, Group
from rich.live import Live
from rich.markdown import Markdown
from rich.text import Text

from wordpace import smooth_stream

smooth = smooth_stream(max_fps=15)  # Rich renders it all again: 23 ms at 10 kB
CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")  # the terminal would act on these


def page(text: str, notice: str) -> Group:
    return Group(Markdown(CONTROL.sub("", text), hyperlinks=False), Text(notice, style="yellow"))


async def answer(history: list[dict], question: str) -> str:
    text = notice = ""
    with Live(page("", "…"), console=console, auto_refresh=False) as live:
        try:
            async for text in smooth(ask(history, question)).text(so_far=True, close_markdown=True):
                live.update(page(text, "…"), refresh=True)
        except ModelError as error:
            notice = str(error)
        live.update(page(text, notice))
    return text


console = Console()
console.print(f"{CAPTION} Ctrl-D ends the chat.", style="dim", markup=False)
history = []
with suppress(EOFError, KeyboardInterrupt):
    while True:
        question = console.input("\n[bold]You:[/] ")
        text = asyncio.run(answer(history, question))
        history += [{"role": "user", "content": question}, {"role": "assistant", "content": text}]
