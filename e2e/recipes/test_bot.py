"""examples/ui/telegram_bot.py, between stand-ins for Telegram and for a model."""

import os
import subprocess
import sys
from contextlib import contextmanager

from tests.kit.data import ROOT
from tests.kit.processes import wait_until
from tests.kit.servers import Turns, serving
from tests.kit.telegram_api import TOKEN, serving_telegram
from tests.kit.wire import chat_answer

CODE = "".join(f"    total_{number} = (a * b) < c_{number}  # 🌈\n" for number in range(200))
PROSE = "It is **bold**, 1 < 2, and [a link](https://example.com/a_b) or [none](there).\n\n" * 30
LONG = f"<think>Hm.</think># Plan\n\n{PROSE}```python\n{CODE}```\n\n{PROSE}The end."


@contextmanager
def bot(telegram, log, model_url="", token=TOKEN):
    settings = {
        "TELEGRAM_TOKEN": token,
        "TELEGRAM_API": telegram.url,
        "MODEL": "m",
        "OPENAI_BASE_URL": model_url,
    }
    command = [sys.executable, ROOT / "examples/ui/telegram_bot.py"]
    with (
        log.open("w") as out,
        subprocess.Popen(command, env=os.environ | settings, stdout=out, stderr=out) as process,
    ):
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def chatting(answers, log):
    with serving_telegram() as telegram, serving(answers) as model, bot(telegram, log, model.url):
        yield telegram, model


def shows(telegram, text):
    wait_until(
        lambda: telegram.faults or text in "".join(each for each, _ in telegram.messages), text, seconds=60
    )
    assert telegram.faults == []


def test_a_long_answer_a_429_and_a_model_that_fails(tmp_path):
    answers = Turns(
        chat_answer(LONG, 150, pause=0.08),
        chat_answer("Half an **answ", finish=None),
        *[chat_answer("Ok.")] * 2,
        chat_answer("<think>Hm."),
    )
    with chatting(answers, log := tmp_path / "log") as (telegram, _):
        telegram.surprises[3] = 429, 3
        telegram.ask("Plan?")
        telegram.ask("More?")
        shows(telegram, "The connection to the model failed.")
        *long, half, _ = telegram.messages
        telegram.surprises |= dict.fromkeys(range(99), (500, 0))
        telegram.ask("Again?")
        wait_until(lambda: "Traceback" in log.read_text(), "the error is logged")
        telegram.surprises.clear()
        telegram.ask("And again?")
        shows(telegram, "Ok.")
        telegram.ask("Well?")
        shows(telegram, "The model gave no answer.")

    def marked(kind):
        for text, entities in long:
            for each in entities:
                if each["type"] == kind and each.get("language", "python") == "python":
                    start = 2 * each["offset"]
                    yield text.encode("utf-16-le")[start : start + 2 * each["length"]].decode("utf-16-le")

    whole = "\n".join(text for text, _ in long)
    assert (len(LONG) > 12_000, whole.count("It is bold, 1 < 2, and a link or none."), whole[-8:]) == (
        True,
        60,
        "The end.",
    )
    assert ("Hm." in whole, "```" in whole, list(marked("bold")).count("bold")) == (False, False, 60)
    assert [line for line in whole.split("\n") if "total_" in line][1:3] == CODE.split("\n")[1:3]
    assert "".join(whole.split()).count("".join(CODE.split())) == 1
    assert (len(list(marked("pre"))) > 1, half[0]) == (True, "Half an answ")
    assert TOKEN not in log.read_text()


def test_words_that_look_like_html_are_kept(tmp_path):
    written = [
        "Use a List<String> or a Map<K, V>.",
        "<details>\n<summary>Why</summary>\nIt bends.\n</details>",
        "<!-- a note -->",
        "<?php echo 1; ?>",
    ]
    answer = "\n\n".join([*written, "🌈 `<b>`, \\<i>, <https://example.com> and **Set<T>**"])
    with chatting(chat_answer(answer), tmp_path / "log") as (telegram, _):
        telegram.ask("Types?")
        shows(telegram, "Set<T>")
    ((text, entities),) = telegram.messages
    assert text.split("\n\n") == [*written, "🌈 <b>, <i>, https://example.com and Set<T>"]
    assert {"type": "bold", "offset": len(text) - 5, "length": 6} in entities


def test_maths_is_converted_and_prices_and_code_are_not(tmp_path):
    code = "\tprint('\\(\\alpha\\) <b> $5')"
    answer = r"So \(a+b\), $a*b*c$ and \(\alpha\) cost $5 and $10." + "\n\n\\[x^2\\]"
    answer += f"\n\n```py\n{code}\n```\n\nOr:\n\n    a<b $c\n\nThe end."
    with chatting(chat_answer(answer), tmp_path / "log") as (telegram, _):
        telegram.ask("Sums?")
        shows(telegram, "The end.")
    ((text, entities),) = telegram.messages
    marked = [text[each["offset"] :][: each["length"]] for each in entities]
    assert marked == ["a+b", "a*b*c", "\N{GREEK SMALL LETTER ALPHA}", "x^2", code, "a<b $c"]
    assert "cost $5 and $10." in text


def test_any_provider_s_finish_reason_gets_its_cause(tmp_path):
    causes = {"ERROR": "failed", "timeout": "failed", "sensitive": "filter", "model_length": "length limit"}
    answers = Turns(*[chat_answer("Half", finish=reason) for reason in causes], chat_answer("Ok."))
    with chatting(answers, tmp_path / "log") as (telegram, _):
        for _ in range(len(causes) + 1):
            telegram.ask("Tide?")
        shows(telegram, "Ok.")
    for (notice, _), cause in zip(telegram.messages[1::2], causes.values(), strict=True):
        assert cause in notice


def test_a_link_that_telegram_refuses_does_not_end_the_answer(tmp_path):
    refused = "See [this](https://example.com:99999) now. "
    answers = Turns(
        chat_answer("Open [the app](http://localhost:3000/a.html) **now**."),
        [*chat_answer(refused, 100, finish=None), 1.5, *chat_answer("The end.")],
    )
    with chatting(answers, tmp_path / "log") as (telegram, _):
        telegram.ask("Where?")
        telegram.ask("Where else?")
        shows(telegram, "The end.")
    assert telegram.messages == [
        ("Open the app now.", [{"type": "bold", "offset": 13, "length": 3}]),
        (f"{refused}The end.", []),
    ]
    assert set(telegram.refused_links) == {"https://example.com:99999"}


def test_an_answer_and_its_notice_stay_in_their_topic(tmp_path):
    answers = Turns(chat_answer("Half", finish=None), chat_answer("Ok."))
    with chatting(answers, tmp_path / "log") as (telegram, model):
        telegram.ask("Here?", topic=5)
        telegram.ask("There?")
        shows(telegram, "Ok.")
    assert telegram.topics == [5, 5, None]
    assert [b"Here?" in request.body for request in model.requests] == [True, False]


def test_try_again_brings_the_question_that_failed(tmp_path):
    answers = Turns(chat_answer("<think>Hm.", finish=None), chat_answer("Ok."))
    with chatting(answers, tmp_path / "log") as (telegram, model):
        telegram.ask("Tide?")
        telegram.ask("Try again.")
        shows(telegram, "Ok.")
    assert b"Tide?" in model.requests[-1].body


def test_a_wrong_token_is_not_printed(tmp_path):
    with (
        serving_telegram() as telegram,
        bot(telegram, log := tmp_path / "log", token="1:wrong-secret") as process,
    ):
        assert process.wait(60) == 1
    assert ("did not accept the token" in log.read_text(), "wrong-secret" in log.read_text()) == (True, False)
