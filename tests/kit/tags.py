"""The rule for `HideTags("think")`, as a plain function of the whole text. markdown-it says what is code."""

import re
import unicodedata

from markdown_it import MarkdownIt
from markdown_it.rules_inline import backtick

_TAG = re.compile("<think>|</think>|<think/>")
_MARK = "\ue000"  # stands in for the tag, which would otherwise be read as HTML
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "HANGUL")


def shown(text, ending="finished"):
    """Return what is left of one block of text."""
    result = ""
    while tag := _TAG.search(text):
        result += text[: tag.start()]
        text = text[tag.end() :]
        verdict = _verdict(result, tag[0], text, ending)
        if verdict == "doubt":
            is_thought = (
                "</think>" in text or len(text) >= 16_384 or ending in ("length", "failed", "stopped")
            )
            verdict = "markup" if is_thought else "text"
        if verdict == "text":
            result += tag[0]
            continue
        if tag[0] == "<think>":
            text = text.partition("</think>")[2]
        text = _trimmed(result, text, is_stray=tag[0] != "<think>")
    return result + text


def fenced_lines(text):
    """Return the numbers of the lines that are inside fenced blocks, without the fences."""
    lines = set()
    for token in _PARSER.parse(text):
        if token.type == "fence":
            first = token.map[0] + 1
            lines.update(range(first, first + len(token.content.splitlines())))
    return lines


def _verdict(before, tag, after, ending):
    line_number = before.count("\n")
    line = before.rpartition("\n")[2]
    if line_number in fenced_lines(before + _MARK):
        follows_closing_fence = line.strip(" \t>") and line_number not in fenced_lines(before + "\n")
        if not follows_closing_fence:
            return "text"
    if span := _span_around(before, tag, after):
        left, code, right = span
        is_set_off = not re.search("[A-Za-z0-9]", left + right) and code == code.strip()
        is_alone = re.fullmatch("<think>((?!</think>).)*</think>|<think>", code.strip(), re.DOTALL)
        return "text" if tag != "<think>" or is_set_off or is_alone else "doubt"
    if ending == "tool_call" and not after.strip(" \t"):  # the thought may be in the next block
        return "markup"
    return "doubt" if tag == "<think>" and _is_like_a_word(line, after) else "markup"


def _span_around(before, tag, after):
    """Return a span's code and the characters outside its backticks. It must close on the tag's line."""
    mask = _MARK * len(tag)
    found = {"spans": []}
    _PARSER.parse(before + mask + after.partition("\n")[0], found)
    for left, code, right in found["spans"]:
        if mask in code:
            return left, code.replace(mask, tag), right
    return None


def _noting_backtick(state, silent):
    """Do as markdown-it does, but note each span, and take none of more than 1,000 characters."""
    start = state.pos
    ticks = re.match("`*", state.src[start:])[0]
    state.backticksScanned = False  # its cache is wrong after a span has been refused
    if not backtick(state, True):
        return False
    code = state.src[start + len(ticks) : state.pos - len(ticks)]
    if len(code) > 1000:
        state.pos = start + len(ticks)
    elif code and not silent:
        left = state.src[:start][-1:]
        state.env.get("spans", []).append((left, code, state.src[state.pos :][:1]))
    return True


_PARSER = MarkdownIt("commonmark").disable("reference")
_PARSER.inline.ruler.at("backticks", _noting_backtick)


def _is_like_a_word(line, after):
    line = line.replace("\ufeff", " ")
    if not line.strip() or re.search("[A-Za-z]$", line) or re.match(r"[ \t]*[\r\n]", after):
        return False
    last_words = re.sub(r"""["'”’»)\]*_」』）]*\s*$""", "", line)
    is_number = re.fullmatch(r"[ \t>#*+-]*(\d+\.)+", last_words)
    is_abbreviation = re.search(r"(?i)\b(e\.g|i\.e|etc|vs|cf)\.$", last_words)
    if re.search("[.!?…。！？؟।]$", last_words) and not is_number and not is_abbreviation:
        return False
    if not after or after[0].isspace() or unicodedata.category(after[0])[0] in "PS":
        return True
    letters = [each for each in line if each.isalpha()]
    return _is_unspaced(after[0]) and (not letters or any(map(_is_unspaced, letters)))


def _is_unspaced(character):
    return unicodedata.name(character, "").startswith(_UNSPACED)


def _trimmed(before, after, *, is_stray):
    """Return the text after a removed tag, without the whitespace that the text before it has already."""
    if not before.lstrip("\ufeff").strip():
        return after.lstrip()
    whitespace = before[len(before.rstrip()) :]
    breaks = whitespace.count("\n")
    spaces = len(whitespace.rpartition("\n")[2])
    if is_stray or breaks:
        after = re.sub(r"^[^\S\r\n]*", "", after)
    while True:
        if breaks and (line_break := re.match(r"\r?\n", after)):
            after = after[line_break.end() :]
            breaks -= 1
        elif spaces and re.match(r"[^\S\r\n]", after):
            after = after[1:]
            spaces -= 1
        else:
            return after
