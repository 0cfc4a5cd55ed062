"""Telling a tag that the model writes about from one that it uses, by the characters around it."""

import re
import unicodedata

_MOST_SPACES = 100  # between a tag and the line break after it
_SPACES = re.compile(rf"[ \t]{{0,{_MOST_SPACES}}}")

_SENTENCE_MARKS = tuple(".!?…。！？؟।")
_CLOSING_MARKS = "\"'”’»)]*_」』）"
_NO_SENTENCE = re.compile(
    r"""
    ^[ \t>#*+-]*+(?:\d++\.)++$                # the number of a list item or a heading
  | \b(?:e\.g|i\.e|etc|vs|cf)\.$              # an abbreviation
    """,
    re.VERBOSE | re.IGNORECASE,
)
_UNSPACED_LETTER = re.compile(
    "["
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer
    "\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"  # Japanese and Chinese
    "\uac00-\ud7a3"  # Korean, which glues its particles to the word before
    "]"
)


def is_like_a_word(line: str, text: str, end: int) -> bool | None:
    """Return whether a tag stands like a word in a sentence, or None if that depends on text to come.

    `line` is what stands before the tag on its line. The tag ends at position `end` of `text`.
    """
    line = line.replace("\ufeff", " ")
    if _begins_sentence(line) or (line[-1].isascii() and line[-1].isalpha()):
        return False

    spaces = _SPACES.match(text, end)
    assert spaces
    if spaces.end() == len(text):
        return None
    if text[spaces.end()] in "\r\n":
        return False

    following = text[end]
    if following.isspace() or unicodedata.category(following)[0] in "PS":
        return True
    if not _UNSPACED_LETTER.match(following):
        return False
    return bool(_UNSPACED_LETTER.search(line)) or not any(map(str.isalpha, line))


def is_set_off(before: str, code: str, after: str) -> bool:
    """Return whether a code span looks meant, unlike the stretch between two stray backticks."""
    is_glued = any(each.isascii() and each.isalnum() for each in before + after)
    return not is_glued and code == code.strip()


def _begins_sentence(line: str) -> bool:
    words = line.rstrip()
    if not words:
        return True
    words = words.rstrip(_CLOSING_MARKS)
    return words.endswith(_SENTENCE_MARKS) and not _NO_SENTENCE.search(words)
