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
    with (
        serving_telegram() as telegram,
        serving(answers) as model,
        bot(telegram, log := tmp_path / "log", model.url),
    ):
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


def test_a_wrong_token_is_not_printed(tmp_path):
    with (
        serving_telegram() as telegram,
        bot(telegram, log := tmp_path / "log", token="1:wrong-secret") as process,
    ):
        assert process.wait(60) == 1
    assert ("did not accept the token" in log.read_text(), "wrong-secret" in log.read_text()) == (True, False)
