"""`MarkdownPrinter`, as a terminal emulator shows it."""

import io
import re

import pyte
import pytest
from rich.console import Console

from wordpace import smooth_stream
from wordpace.terminal import MarkdownPrinter

ROWS = 10
TALL = {
    "paragraphs": "".join(f"word{n}\n\n" for n in range(60)),
    "one paragraph": "".join(f"word{n} and so on " for n in range(150)),
    "code": "```py\n" + "".join(f"word{n} = 1  # *\n" for n in range(60)) + "```",
    "list": "".join(f"{n + 1}. word{n} and so on\n" for n in range(60)),
    "table": "| a | b |\n|---|---|\n" + "".join(f"| word{n} | and so on |\n" for n in range(60)),
}


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.screen = pyte.HistoryScreen(40, ROWS, history=1000)
        self.console = Console(file=self, force_terminal=True, width=40, height=ROWS, _environ={})
        self._stream = pyte.Stream(self.screen)

    def write(self, text):
        self._stream.feed(text.replace("\n", "\r\n"))
        return super().write(text)

    def all_lines(self):
        above = ["".join(row[x].data for x in range(40)) for row in self.screen.history.top]
        return [line.rstrip() for line in above + self.screen.display]


def blocks(text):
    return smooth_stream(delay_in_ms=None, chunking="line" if "\n" in text else "word")([text]).blocks()


@pytest.mark.parametrize("text", TALL.values(), ids=TALL)
def test_the_newest_text_is_in_sight_and_each_line_stays_once(text):
    with MarkdownPrinter((terminal := Terminal()).console) as printer:
        for number, block in blocks(text):
            printer.show(number, block)
            for newest in re.findall(r"word\d+", block)[-1:]:
                assert newest in " ".join(terminal.screen.display)
    assert re.findall(r"word\d+", " ".join(terminal.all_lines())) == re.findall(r"word\d+", text)


def test_a_pipe_gets_each_block_once_with_no_control_codes():
    with MarkdownPrinter(Console(file=(pipe := io.StringIO()), width=40, _environ={})) as printer:
        for update in blocks("Use **a** List<String>\n\n- b\n- c\n"):
            printer.show(*update)
    assert [line.rstrip() for line in pipe.getvalue().split("\n")] == [
        "Use a List<String>",
        "",
        " • b",
        " • c",
        "",
    ]


@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError])
def test_the_text_so_far_stays_and_the_cursor_comes_back(error):
    def interrupted():
        with MarkdownPrinter(terminal.console) as printer:
            printer.show(0, "One")
            printer.show(1, "Two")
            assert terminal.screen.cursor.hidden
            raise error

    terminal = Terminal()
    with pytest.raises(error):
        interrupted()
    assert (terminal.all_lines()[:4], terminal.screen.cursor.hidden) == (["One", "", "Two", ""], False)
    assert terminal.screen.cursor.y == 3


@pytest.mark.parametrize(
    "text", ["a\x1b]0;x\x07b", "```\n\x9b2J\x1b]0;x\ud83d\n```", "<http://a/%1B%5D0;x%07>", "a&#13;b"]
)
def test_the_models_control_characters_never_reach_it(text):
    with MarkdownPrinter(Console(file=(pipe := io.StringIO()), _environ={})) as printer:
        printer.show(0, text)
    assert pipe.getvalue().replace("\n", " ").isprintable()


def test_an_update_draws_only_the_end_of_a_tall_block(monkeypatch):
    printer, drawn = MarkdownPrinter(Terminal().console), []
    monkeypatch.setattr(printer, "_rendered", lambda text: drawn.append(text) or [])
    with printer:
        for count in range(1, 500):
            printer.show(0, "```py\n" + "word = 1\n" * count + "```")
    assert max(map(len, drawn[:-1])) < 600
    assert all(text.startswith("```py\n") for text in drawn)
