"""python examples/ui/terminal_chat.py"""

import asyncio
from contextlib import suppress

from model import CAPTION
from rich.console import Console
from turns import take_turn

from wordpace.terminal import MarkdownPrinter


async def answer(question: str) -> None:
    with MarkdownPrinter(console) as printer:
        async for number, text in take_turn(history, question, in_blocks=True):
            printer.show(number, text)


console, history = Console(), []
console.print(f"{CAPTION} Ctrl-C stops an answer, and Ctrl-D ends the chat.", style="dim", markup=False)
with suppress(EOFError, KeyboardInterrupt):
    while True:
        if question := console.input("\n[bold]You:[/] ").strip():
            with suppress(KeyboardInterrupt):
                asyncio.run(answer(question))
            if notice := history[-1]["notice"]:
                console.print(notice, style="yellow", highlight=False)
