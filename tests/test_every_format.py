"""The promises about text, order and lag, on random streams of every built-in format."""

import copy
import random

import pytest

from tests.kit.formats import FORMATS
from tests.kit.runs import both_drivers
from wordpace.dialects.formats import BUILT_IN

EPSILON = 1e-4
SEEDS = range(12)
TOKENS = [
    "Rain",
    "bow ",
    "over",
    " the hills. ",
    "a",
    "\n",
    "明日は",
    "é",
    "👩\u200d🚀",
    "**",
    "so on and on " * 5,
]
GAPS = [0, 0, 0, 0.001, 0.02, 0.1, 0.45, 3]
OPTIONS = {
    "chunking": ["auto", "auto", "character", "markdown", "word", "sentence"],
    "delay_in_ms": ["auto", "auto", "auto", None, 10],
    "max_lag_ms": [0, 50, 1000, 1000],
    "parallel": [False, False, True],
}


def random_stream(record, chance):
    """A script, and the name of each sample in it by its `id`."""
    samples = record.samples() | {"note": {"note": "of the user's own"}}
    last = chance.choice([name for name in ("end", "failure", "note") if name in samples])
    between = [name for name in samples if name not in ("end", "failure")]
    script, names, now = [], {}, 0

    def add(name):
        script.append((now, item := copy.deepcopy(samples[name])))
        names[id(item)] = name

    for number in range(chance.randint(3, 10)):
        script += [(now, item) for item in record.token(number, chance.choice(TOKENS))]
        now += chance.choice(GAPS)
        if chance.random() < 0.4:
            add(chance.choice(between))
            now += chance.choice(GAPS)
    add(last)
    return script, names


def events(timed_items, record, names):
    """Each character and each sample's `id`, with its time."""
    return [
        (at, event)
        for at, item in timed_items
        for event in ([id(item)] if id(item) in names else record.text_of(item))
    ]


def when_read(sent, shown, names, waits_at_tools):
    """Nothing after a tool call is read until the call has gone out, so its lag counts from then."""
    out, resumed = {event: at for at, event in shown}, 0
    for at, event in sent:
        yield max(at, resumed), event
        if waits_at_tools and names.get(event) == "tool_call":
            resumed = out[event]


def check_promises(name, record, run, seed):
    chance = random.Random(f"{name} {seed}")
    script, names = random_stream(record, chance)
    options = {option: chance.choice(values) for option, values in OPTIONS.items()}
    stats = []
    result = run(script, on_stats=stats.append, **options)
    about = f"seed {seed}, {options}"
    assert result.error is None, about
    assert stats[0].dialect == name, about  # items that merely passed would keep every promise

    sent = events(script, record, names)
    shown = events(zip(result.times, result.items, strict=True), record, names)
    loose = {event for event in names if names[event] in ("keep_alive", "running_total")}
    if options["parallel"] and name == "openai-chat-events":
        loose |= {event for event in names if names[event] == "block_end"}  # it names no choice

    def in_order(timed_events):
        """What leaves a word open may change places with text, so it is compared apart."""
        return sorted(timed_events, key=lambda pair: pair[1] if pair[1] in loose else 0)

    assert [names.get(e, e) for _, e in in_order(shown)] == [names.get(e, e) for _, e in in_order(sent)], (
        about
    )
    # A word or a sentence is never cut short, so its lag counts from its end.
    if options["delay_in_ms"] == "auto" and options["chunking"] not in ("word", "sentence"):
        read = when_read(sent, shown, names, BUILT_IN[name].waits_at_tools)
        lags = [out - at for (at, _), (out, _) in zip(in_order(read), in_order(shown), strict=True)]
        assert -EPSILON <= min(lags) <= max(lags) <= options["max_lag_ms"] / 1000 + EPSILON, about


def test_every_format_has_a_record():
    assert FORMATS.keys() == BUILT_IN.keys()


@both_drivers
@pytest.mark.parametrize("name", FORMATS)
def test_text_and_order_are_kept_and_lag_is_bounded(run, name):
    for seed in SEEDS:
        check_promises(name, FORMATS[name], run, seed)
