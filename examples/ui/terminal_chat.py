"""python examples/ui/terminal_chat.py"""

import asyncio
import re
from contextlib import suppress

from model import CAPTION
from rich.console import Console, Group
from rich.live import Live
from rich.markdown import Markdown
from rich.text import Text
from turns import take_turn

CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")  # the terminal would act on these


def page(text: str, notice: str) -> Group:
    return Group(Markdown(CONTROL.sub("", text), hyperlinks=False), Text(notice, style="yellow"))


async def answer(question: str) -> None:
    with Live(page("", "…"), console=console, auto_refresh=False) as live:
        try:
            async for message in take_turn(history, question):
                live.update(page(message["content"], "…"), refresh=True)
        finally:
            live.update(page(history[-1]["content"], history[-1]["notice"] or ""))


console = Console()
console.print(f"{CAPTION} Ctrl-C stops an answer, and Ctrl-D ends the chat.", style="dim", markup=False)
history = []
with suppress(EOFError, KeyboardInterrupt):
    while True:
        if question := console.input("\n[bold]You:[/] ").strip():
            with suppress(KeyboardInterrupt):
                asyncio.run(answer(question))
