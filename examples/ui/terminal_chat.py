"""python examples/ui/terminal_chat.py"""

import re
from contextlib import suppress

from model import CAPTION, ask
from rich.console import Console
from rich.live import Live
from rich.markdown import Markdown

from wordpace import smooth_stream

smooth = smooth_stream(chunking="markdown", max_fps=15)  # Rich renders it all again: 23 ms at 10 kB
CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")  # the terminal would act on these

console = Console()
console.print(f"{CAPTION} Ctrl-D ends the chat.", style="dim", markup=False)
messages = []
with suppress(EOFError, KeyboardInterrupt):
    while True:
        messages.append({"role": "user", "content": console.input("\n[bold]You:[/] ")})
        answer = ""
        with Live(console=console, auto_refresh=False) as live:
            for answer in smooth(ask(messages)).text(so_far=True):
                live.update(Markdown(CONTROL.sub("", answer), hyperlinks=False), refresh=True)
        messages.append({"role": "assistant", "content": answer})
