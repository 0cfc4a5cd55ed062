import re
from random import Random

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from tests.kit.chunks import chat_chunk
from tests.kit.filters import filtered
from tests.kit.runs import at_once, both_drivers, recut, run_async
from wordpace import smooth_stream
from wordpace.filters import ExtractReasoning, Replace, rewriting
from wordpace.filters.hidden import Hidden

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


@pytest.mark.every_version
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


def in_tokens(text, size=4):
    return [text[at : at + size] for at in range(0, len(text), size)]


ATOMS = [*"aaabbA .é中ั", r"\n", r"\w", r"\W", r"\s", r"\d", "[ab]", "[^a]", r"\x00", "{s}", "{"]
ANCHORS = [r"\b", r"\B", "^", "$", r"\A", r"\Z", r"\1", r"\1", r"\2"]
COUNTS = ["*", "+", "+", "?", "{2}", "{1,3}", "{2,}", "{,2}", "{0}"]
OPENERS = ["(", "(", "(", "(?:", "(?>", "(?=", "(?!", "(?<=", "(?<!", "(?i:", "(?s:", "(?-m:", "(?(1)"]
LETTERS = [*"aaaaabbbbA  \n\n1_{\0é中文", "e\u0301", "⚠️", "กั", "👍🏽", "{s}"]


def random_source(random, depth=2):
    """Return the source of a pattern, which may not compile."""
    source = ""
    for _ in range(random.randint(1, 3)):
        roll = random.random()
        if roll < 0.15:
            source += random.choice(ANCHORS)
            continue
        if roll < 0.5 and depth:
            alternatives = [random_source(random, depth - 1) for _ in range(random.choice([1, 1, 2]))]
            source += random.choice(OPENERS) + "|".join(alternatives) + ")"
        else:
            source += random.choice(ATOMS)
        if random.random() < 0.35:
            source += random.choice(COUNTS) + random.choice(["", "", "?", "+"])
    return source


def random_pattern(random):
    """Return a pattern that cannot match the empty string."""
    while True:
        source = random.choice(["", "", "", "(?i)", "(?m)", "(?s)", "(?a)"]) + random_source(random)
        try:
            shortest, _ = re._parser.parse(source).getwidth()
            if shortest:
                return re.compile(source)
        except re.error:
            continue


def differences_from_sub(seed):
    """Return the cases in which `Replace` differs from `re.sub`, of ten with one random pattern."""
    random = Random(seed)
    pattern = random_pattern(random)
    differences = []
    for _ in range(10):
        letters = random.choice([LETTERS, "ab", "aab \n"])
        text = "".join(random.choices(letters, k=random.randint(1, 14)))
        deltas = in_tokens(text, random.choice([1, 1, 2, 3, 5]))
        if filtered(Replace(pattern, r"<\g<0>>"), deltas) != pattern.sub(r"<\g<0>>", text):
            differences.append((pattern, deltas))
    return differences


def test_random_patterns_give_what_sub_gives():
    assert [each for seed in range(400) for each in differences_from_sub(seed)] == []


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"\bsk-\w+", "⚠️sk-abc1 and กัsk-abc2."),
        (r"sk-(\w|-)+", "Use sk-ab-cd½-ef now"),
        ("/users/{id}", "GET /users/{id} now"),
        ("key={s}", "A key={s} here"),
        (r"(?<![A-Za-z0-9])sk-[A-Za-z0-9_-]{20,}", f"密钥是{SECRET}。"),
        (r"(?<=a(?=bcd))b", "abcd abce"),
        (r"(?<=(?<=ab)cd)e", "abcde xbcde"),
        (r"(\w+) \1", "xab ab"),
        (r"(a)(b\1)\2", "ababa"),
        (r"(ab)(?i:\1)", "abAB"),
        (r"(?m)(?-m:a$)", "a\nb a\n"),
        (r"\w{1,2}@", "abcd@"),
        (r"(?i)(?-i:a+)b", "xAab"),
        (r"a+b?a", "aabaaa"),
        (r"a b*c", "a ba bc"),
        (r"ab[ac]*d", "abcabd"),
        (r"(?:abc|b)a*c", "abcaa"),
        (r"(?:(a)|b)[ab]*(?(1)x|y)", "aby"),
    ],
)
def test_hard_cases_give_what_sub_gives(source, text):
    pattern = re.compile(source)
    assert pattern.search(text)
    for size in range(1, len(text) + 1):
        assert filtered(Replace(pattern, "#"), in_tokens(text, size)) == pattern.sub("#", text)


@pytest.mark.parametrize(
    ("source", "text", "said"),
    [
        ("secret", "A secret", "A #"),
        ("BEGIN.*?END", "BEGIN a END", "#"),
        (r"\d{4}", "Pin 1234", "Pin #"),
        (r"(\w+) \1", "one two, six", "one two, "),
        ("(?m)a$", "a\n", "#\n"),
        (r"(?a)[\w.+-]+@[\w-]+\.[\w.]+", "这是一段没有空格的话", "这是一段没有空格的话"),
    ],
)
def test_what_is_decided_goes_out_at_once(source, text, said):
    assert Replace(re.compile(source), "#").feed(text) == said


def test_a_node_that_is_not_known_waits(monkeypatch):
    monkeypatch.setattr(rewriting, "_LOOKAROUNDS", set())
    replace = Replace(re.compile("b(?<=aab)"), "#")
    assert (replace.feed("aa"), replace.feed("b c"), replace.end()) == ("aa", "", "# c")


PRIVATE_KEY = "(?s)-----BEGIN.*?END-----"


@pytest.mark.parametrize("library", [re, regex])
@pytest.mark.parametrize("size", [9000, 16_384])
def test_a_private_key_is_replaced(library, size):
    key = "-----BEGIN".ljust(size - 8, "k") + "END-----"
    assert filtered(Replace(library.compile(PRIVATE_KEY), "#"), in_tokens(f"A {key}.")) == "A #."


@pytest.mark.parametrize("before", range(14_000, 50_000, 3000))
def test_a_match_of_the_longest_size_is_found_inside_an_attempt_that_is_given_up(before):
    text = "[" + "." * before + "<" + "a" * 16_382 + ">."
    replace = Replace(re.compile(r"\[[^]]*]|<a*>"), "#")
    assert filtered(replace, in_tokens(text, 50)) == "[" + "." * before + "#."


@pytest.mark.parametrize("library", [re, regex])
def test_what_is_no_match_goes_out_with_the_matches_inside_it_replaced(library):
    replace = Replace(library.compile(r"<[^>]*>|secret"), "#")
    said = "".join(map(replace.feed, in_tokens("<" + "a secret. " * 10_000, 50)))
    assert len(said) > 30_000
    assert said + replace.end() == "<" + "a #. " * 10_000


def test_a_match_that_has_stopped_growing_does_not_hold_all_that_follows():
    replace = Replace(re.compile("<.*>"), "#")
    assert "".join(map(replace.feed, in_tokens("<a>" + "b" * 60_000, 50))).startswith("#bbb")


@pytest.mark.parametrize(("source", "unit"), [(r"sk-\w+", "a"), ("sk-(?:abcdefg)+", "abcdefg")])
def test_a_match_that_keeps_growing_is_replaced_to_its_end_in_bounded_memory(source, unit):
    replace = Replace(re.compile(source), "#")
    said = replace.feed("A sk-")
    for delta in in_tokens(unit * (1_800_000 // len(unit)), 50_000):
        said += replace.feed(delta)
        assert len(replace._held) < 1_700_000
    assert said + filtered(replace, [" b"]) == "A # b"


def test_long_held_text_is_not_scanned_again_at_each_delta(monkeypatch):
    replace = Replace(re.compile(r"[\w.+-]+@[\w-]+\.[\w.]+"), "#")
    scan = replace._probe.scan
    sizes = []

    def counting_scan(text, start):
        sizes.append(len(text) - start)
        return scan(text, start)

    monkeypatch.setattr(replace._probe, "scan", counting_scan)
    text = "0123456789abcdef" * 6250
    assert filtered(replace, in_tokens(text)) == text
    assert sum(sizes) < 25 * len(text)


@pytest.mark.parametrize("source", [r"(\w+)@\w+", "a[^ @]*@b"])
def test_a_failed_start_rules_out_the_rest_of_its_run(source):
    text = "a" * 1_000_000 + " "  # to try every start would take many minutes
    assert filtered(Replace(re.compile(source), "#"), [text, "a@b"]) == text + "#"


def waiting_for_a_scan():
    """Return a filter that holds a whole key, some prose and the start of another key."""
    replace = Replace(re.compile(PRIVATE_KEY), "#")
    assert replace.feed("-----BEGIN" + "k" * 9000) + replace.feed("END----- and -----BEGIN kk") == ""
    return replace


def test_the_lag_bound_frees_only_what_was_waiting_for_a_scan():
    replace = waiting_for_a_scan()
    assert (replace._release(), replace._release(), replace._held) == ("# and ", "", "-----BEGIN kk")


def test_what_was_waiting_for_a_scan_outlasts_a_failure():
    replace = waiting_for_a_scan()
    replace._break_off("failed")
    assert (replace.end(), replace.end()) == ("# and ", "")


@pytest.mark.parametrize(
    ("ending", "rest"), [("failed", ""), ("stopped", ""), ("finished", "4111 1111 1111 1")]
)
def test_most_of_a_card_is_dropped_if_the_answer_breaks_off(ending, rest):
    replace = Replace(re.compile(r"(?:\d ?){16}"), "#")
    replace._hidden = Hidden()
    assert replace.feed("Pay with 4111 1111 1111 1") == "Pay with "
    replace._break_off(ending)
    assert (replace.end(), replace._hidden.cut_from("4111 1111 1111 1")) == (rest, rest)


def test_each_match_is_reported():
    replace = Replace(KEY, "[key]")
    replace._hidden = Hidden()
    filtered(replace, in_tokens(SECRET))
    assert replace._hidden.cut_from(f"A copy: {SECRET}") == "A copy: [key]"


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


def test_a_function_that_returns_no_string_is_named():
    with pytest.raises(TypeError, match="Replace's function must return a str, not NoneType"):
        Replace("key", lambda match: None).feed("a key here")
