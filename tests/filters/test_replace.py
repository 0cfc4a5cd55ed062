import re

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from tests.kit.chunks import chat_chunk
from tests.kit.filters import filtered
from tests.kit.runs import at_once, both_drivers, recut, run_async
from wordpace import smooth_stream
from wordpace.filters import ExtractReasoning, Replace

KEY = re.compile(r"sk-\w{20,}")
SECRET = "sk-" + "a1" * 12

PATTERNS = [
    *(
        "a+",
        "ab|a",
        "a|ab",
        "(a)(b)?",
        "a.*?b",
        "(?s)a.*b",
        r"\bab\b",
        r"a\B",
        "a(?!bb)",
        "a(?=b )",
        "(?<=b)a",
    ),
    *("^a", "(?m)^a+$", "b$", r"b\Z", r"(a|b)\1", "(?i)Ab{2,3}", r"[$\]a]b", r"\w+ \w+", "(?x) a b  # both"),
]


@pytest.mark.parametrize("pattern", PATTERNS)
@given(deltas=st.lists(st.text("ab \n", max_size=4), max_size=10), library=st.sampled_from([re, regex]))
def test_it_gives_what_sub_gives_on_the_whole_text(pattern, deltas, library):
    compiled = library.compile(pattern)
    for replacement in (r"<\g<0>>", lambda match: str(len(match[0]))):
        assert filtered(Replace(compiled, replacement), deltas) == compiled.sub(replacement, "".join(deltas))


def test_a_literal_string_and_its_replacement_have_no_special_signs():
    assert filtered(Replace("a.b", r"C:\1"), "a.b axb") == r"C:\1 axb"


def test_only_a_tail_that_could_begin_a_match_is_held():
    replace = Replace(KEY, "[key]")
    deltas = ["It works", " as sk", "y. ", SECRET, " is it"]
    assert list(map(replace.feed, deltas)) == ["It work", "s as ", "sky. ", "", "[key] is it"]


def test_a_match_of_the_longest_size_is_found_and_what_is_held_is_bounded():
    replace, text = Replace(re.compile("<[a<]{0,4094}>"), "!"), "<" + "a" * 4094 + ">"
    assert filtered(replace, re.findall(".{1,7}", "<a" * 5000 + "." + text)).endswith("<a.!")
    endless = Replace(re.compile("a+b"), "!")
    assert sum(len(endless.feed("a" * 1000)) for _ in range(30)) > 30_000 - 9000


def test_it_covers_reasoning_and_a_thought_that_was_in_the_text():
    items = [chat_chunk(reasoning_content=each) for each in (SECRET[:9], SECRET[9:] + " keys")]
    items.append(chat_chunk(content=f"<think>{SECRET} as</think>Yes"))
    filters = [ExtractReasoning("think"), Replace(KEY, "[key]")]
    parts = recut(items, "line", view=lambda stream: stream.parts(), filters=filters)
    assert parts == [("reasoning", "[key] keys[key] as"), ("text", "Yes")]


def test_a_function_is_shared_and_not_copied():
    class Vault:
        found = ()

        def __call__(self, match):
            self.found += (match[0],)
            return "[key]"

    assert recut([SECRET], filters=[Replace(KEY, vault := Vault())]) == ["[key]"]
    assert vault.found == (SECRET,)


@both_drivers
@pytest.mark.parametrize("rest", [[" on"], []])
def test_a_function_that_raises_ends_the_stream_and_keeps_the_match(run, rest):
    def fail(match):
        raise OSError

    result = run(at_once(["Use ", SECRET, *rest]), filters=[Replace("1a1 off", "x"), Replace(KEY, fail)])
    assert (result.items, type(result.error), result.closes) == (["Use "], OSError, 1)


def test_time_does_not_free_a_possible_match():
    result = run_async([(0, "Use " + SECRET[:9]), (60, SECRET[9:])], filters=[Replace(KEY, "[key]")])
    assert "".join(result.items) == "Use [key]"


@pytest.mark.parametrize("pattern", ["", re.compile("a*"), re.compile(r"\b")])
def test_a_pattern_that_matches_the_empty_string_is_refused(pattern):
    with pytest.raises(ValueError, match="matches the empty string"):
        smooth_stream(filters=[Replace(pattern, "x")])


@pytest.mark.parametrize("arguments", [(re.compile(b"a"), "x"), (None, "x"), ("a", None)])
def test_an_argument_of_another_type_is_refused(arguments):
    with pytest.raises(TypeError, match="Replace"):
        Replace(*arguments)
