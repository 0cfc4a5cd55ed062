"""`MarkdownPrinter`, as a terminal emulator shows it."""

import io
import re
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pyte
import pytest
from rich.console import Console

from tests.kit.processes import heeding_ctrl_c
from wordpace import smooth_stream
from wordpace.terminal import MarkdownPrinter, block
from wordpace.terminal.drawing import draw

ROWS = 10
TALL = {
    "paragraphs": "".join(f"word{n}\n\n" for n in range(60)),
    "one paragraph": "".join(f"word{n} and so on " for n in range(150)),
    "code": "```py\n" + "".join(f"word{n} = 1  # *\n" for n in range(60)) + "```",
    "list": "".join(f"{n + 1}. word{n} and so on\n" for n in range(60)),
    "quotation": "> " + "".join(f"word{n} and **so** on " for n in range(150)),
    "deep list": "".join("  " * n + f"- word{n}\n" for n in range(14)) + "- word14\n",
    "table": "| a | b |\n|---|---|\n" + "".join(f"| word{n} | and so on |\n" for n in range(60)),
}


class Terminal(io.StringIO):
    def __init__(self, width=40):
        super().__init__()
        self.screen = pyte.HistoryScreen(width, ROWS, history=1000)
        self.console = Console(file=self, force_terminal=True, width=width, height=ROWS, _environ={})
        self._stream = pyte.Stream(self.screen)

    def write(self, text):
        self._stream.feed(text.replace("\n", "\r\n"))
        return super().write(text)

    def all_lines(self):
        above = ["".join(row[x].data for x in range(self.screen.columns)) for row in self.screen.history.top]
        return [line.rstrip() for line in above + self.screen.display]


def blocks(text):
    """The updates for a text that comes by the line, or else eight words at a time."""
    pieces = text.splitlines(keepends=True) if "\n" in text else re.findall(r"(?:\S+ ?){1,8}", text)
    return smooth_stream(delay_in_ms=None, chunking=lambda buffer: buffer)(pieces).blocks()


@pytest.mark.parametrize("text", TALL.values(), ids=TALL)
def test_the_newest_text_is_in_sight_and_each_line_stays_once(text):
    with MarkdownPrinter((terminal := Terminal()).console) as printer:
        for number, so_far in blocks(text):
            printer.show(number, so_far)
            for newest in re.findall(r"word\d+", so_far)[-1:]:
                assert newest in " ".join(terminal.screen.display)
    assert re.findall(r"word\d+", " ".join(terminal.all_lines())) == re.findall(r"word\d+", text)


def test_a_pipe_gets_each_block_once_with_no_control_codes():
    with MarkdownPrinter(Console(file=(pipe := io.StringIO()), width=40, _environ={})) as printer:
        for update in blocks("Use **a** List<String>\n\n- b\n- c\n"):
            printer.show(*update)
    assert pipe.getvalue().split("\n") == [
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


def streamed(text, width=40):
    terminal = Terminal(width)
    with MarkdownPrinter(terminal.console) as printer:
        for update in blocks(text):
            printer.show(*update)
    return "\n".join(terminal.all_lines()).rstrip()


def piped(text, width=40):
    pipe = io.StringIO()
    with MarkdownPrinter(Console(file=pipe, width=width, _environ={})) as printer:
        printer.show(0, text)
    return "\n".join(line.rstrip() for line in pipe.getvalue().split("\n")).rstrip()


@pytest.mark.parametrize("name", ["one paragraph", "quotation", "code", "table"])
def test_a_tall_block_ends_as_if_it_were_drawn_at_once(name):
    assert streamed(TALL[name]) == piped(TALL[name])


@pytest.mark.parametrize(
    "text",
    [
        r"So \(a+b\), \[x^2\] and $a*b*c$.",
        "$$\na\n=\n- b\n$$",
        "See [text][1].\n\n[1]: http://a.example\n[2]: http://b.example",
        "| a |\n|---|\n| b | one too many |",
        "| a | b |\n|---|---|\n| " + "=" * 30 + " | c |\n| d | " + "+" * 30 + " |",
        "<ul>\n  <li>a</li>\n</ul>",
        "> > > > > > > > > > > > > > > > so deep",
    ],
)
def test_what_cannot_be_drawn_is_shown_as_written(text):
    assert piped(text) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('[a](http://b/é "c") <http://d>', "a (http://b/é c) http://d"),
        (r"![a\*](http://b)", "🌆 a* (http://b)"),
        ("$5 and **$10** &amp; more", "$5 and $10 & more"),
        ("1. a\n1. b", " 1 a\n 2 b"),
    ],
)
def test_what_can_be_drawn_is(text, shown):
    assert piped(text) == shown


@pytest.mark.parametrize("name", ["one paragraph", "quotation", "code", "list", "table"])
def test_an_update_draws_only_the_end_of_a_tall_block(monkeypatch, name):
    sizes = []

    def noting_size(text, console):
        sizes.append(len(text))
        return draw(text, console)

    monkeypatch.setattr(block, "draw", noting_size)
    streamed(TALL[name])
    assert max(sizes[:-1]) < 1000


@pytest.mark.parametrize(("change", "is_repeated"), [("[{}", False), ("Other {:.50}", True)])
def test_a_change_to_printed_text_loses_nothing(change, is_repeated):
    terminal = Terminal()
    with MarkdownPrinter(terminal.console) as printer:
        printer.show(0, TALL["one paragraph"])
        printer.show(0, change.format(TALL["one paragraph"]) + " end")
    shown = " ".join(terminal.all_lines()).split()
    assert (shown.count("word0"), shown.count("word140"), shown[-1]) == (1 + is_repeated, 1, "end")


@heeding_ctrl_c()
def test_ctrl_c_in_the_middle_of_an_update_waits_for_its_end(monkeypatch):
    def interrupted(*args, **kwargs):
        monkeypatch.undo()
        signal.raise_signal(signal.SIGINT)
        terminal.console.print(*args, **kwargs)

    terminal = Terminal()
    monkeypatch.setattr(terminal.console, "print", interrupted)
    with pytest.raises(KeyboardInterrupt), MarkdownPrinter(terminal.console) as printer:
        printer.show(0, TALL["code"])
    assert re.findall(r"word\d+", " ".join(terminal.all_lines())) == re.findall(r"word\d+", TALL["code"])


def test_it_prints_from_any_thread():
    with ThreadPoolExecutor() as pool:
        assert pool.submit(piped, "One").result() == "One"


def test_what_the_program_prints_goes_above_the_draft(monkeypatch):
    terminal = Terminal()
    monkeypatch.setattr(terminal, "isatty", lambda: True)
    monkeypatch.setattr(sys, "stdout", terminal)
    with MarkdownPrinter(terminal.console) as printer:
        printer.show(0, "One two three")
        print("Log")
    assert terminal.all_lines()[:3] == ["Log", "One two three", ""]
    assert sys.stdout is terminal


def test_it_streams_in_a_notebook(monkeypatch):
    outputs = []

    def display(forms, *, raw, display_id):
        outputs.append(dict(forms))
        output = outputs[-1]
        return SimpleNamespace(update=lambda forms, raw: output.update(forms))

    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=display))
    with MarkdownPrinter(Console(force_jupyter=True)) as printer:
        for number in range(60):
            printer.show(number, f"<script>word{number}")
            assert f"&lt;script&gt;word{number}" in outputs[-1]["text/html"]
    shown = " ".join(output["text/plain"] for output in outputs)
    assert re.findall(r"word(\d+)", shown) == [str(number) for number in range(60)]
    assert len(outputs) == 3
