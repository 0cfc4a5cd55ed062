"""`HideTags` and `ExtractReasoning`.

A model uses a tag to begin a thought, but it may also write about that tag. So an opening tag may be:

    text        in a fenced block, or in a code span that is clearly meant as one
    in doubt    in any other code span, or like a word inside a sentence
    a thought   anywhere else

The text from a doubtful tag on is held. It was a thought if a closing tag comes, if the doubt grows too long,
or if the answer breaks off. If the block ends first it was prose, and the text after the tag is read again.

`elements.py` finds the tags, `mentions.py` judges the characters around one, and `shown.py` remembers the
text before it.
"""

from enum import Enum, auto

from wordpace.checks import checked_switch
from wordpace.endings import Ending
from wordpace.filters.base import BuiltIn, Segment
from wordpace.filters.elements import Elements, Kind, Tag, TagFinder
from wordpace.filters.hidden import Thought
from wordpace.filters.mentions import is_like_a_word, is_set_off
from wordpace.filters.shown import Shown, SpareWhitespace

_LONGEST_DOUBT = 16_384  # characters after the tag
_BROKEN_ENDINGS = ("length", "failed", "stopped")


class _Reading(Enum):
    """What a tag is taken for."""

    TEXT = auto()
    MARKUP = auto()  # it is removed, and an opening tag begins a thought
    DOUBT = auto()
    TOO_EARLY = auto()  # the next few characters will tell


class HideTags(BuiltIn):
    """Drops these elements, their content, and the whitespace that they would leave doubled.

        HideTags("think")  # "<think>Hm.</think> Yes." becomes "Yes."

    An element ends at its first closing tag. One that never closes hides the rest of the answer. A closing
    tag that closes nothing is dropped too. A tag in a fenced block or a code span is text. A tag that stands
    like a word, as in "Use a <think> tag", holds the text after it, which goes out if no closing tag comes.

    Args:
        *elements: Each is a tag's name, or a pair of literal delimiters such as ("[THINK]", "[/THINK]").
        starts_inside: The answer begins inside an element, since the chat template wrote its opening tag.

    Raises:
        TypeError, ValueError: There is no element, or one is neither a name nor two delimiters.
    """

    def __init__(self, *elements: str | tuple[str, str], starts_inside: bool = False) -> None:
        checked_switch("starts_inside", starts_inside)
        self._elements = Elements(elements, type(self).__name__)
        self._shown = Shown()
        self._spare: SpareWhitespace | None = None  # after a tag, while it is being dropped

        self._closer: TagFinder | None = None  # of the element that is open
        if starts_inside:
            self._closer = self._elements.any_closer
        self._is_at_start = starts_inside  # of an answer that starts inside, and has been blank so far
        self._thought: Thought | None = None  # where the open element is reported
        self._is_new_thought = False  # whether the open element has had no text yet
        self._needs_break = False  # whether the thoughts so far end in the middle of a line

        self._holds_tag = False  # whether the held text begins with a whole tag
        self._doubtful_tag: Tag | None = None  # with its position in the held text
        self._searched = 0  # how much of the held text has no closing tag for it
        self._ending: Ending | None = None  # of the answer, if the next `end` is its last

    def feed(self, text: str) -> str:
        if self._is_plain(text):
            self._shown.add(text)
            return text
        if self._is_mid_thought(text):
            self._as_thought(text)
            return ""
        return _outside(self._split(text, is_final=False))

    def end(self) -> str:
        return _outside(self._split("", is_final=True))

    def _is_in_doubt(self) -> bool:
        return self._holds_tag

    def _break_off(self, ending: Ending) -> None:
        self._ending = ending
        if ending == "stopped" and not self._holds_tag:
            self._held = ""  # half a tag

    def _begin_outside(self) -> None:
        """Cancel `starts_inside`, unless text that is not blank has been fed."""
        if self._is_at_start and not self._held.strip():
            self._is_at_start = False
            self._closer = None

    def _split(self, text: str, *, is_final: bool) -> list[Segment]:
        """Return the text inside the elements and outside them, and hold what cannot be told yet."""
        if not is_final and self._is_plain(text):
            self._shown.add(text)
            return [(False, text)]

        text = self._held + text
        self._held = ""
        if not is_final and self._is_still_in_doubt(text):
            self._held = text
            return []

        self._holds_tag = False
        self._doubtful_tag = None
        segments = self._read(text, is_final)
        if is_final:
            self._shown.end_block()
            self._ending = None
        return segments

    def _is_plain(self, text: str) -> bool:
        """Return whether the text goes out as it is, as most tokens do."""
        if self._held or self._closer or self._spare:
            return False
        return not self._elements.any_tag.first_character.search(text)

    def _is_mid_thought(self, text: str) -> bool:
        """Return whether the text is only more of the open element."""
        if self._held or not self._closer:
            return False
        return not self._elements.any_tag.first_character.search(text)

    def _read(self, text: str, is_final: bool) -> list[Segment]:
        """Go through the tags of the text, and hold it from the first one that cannot be told yet."""
        segments = []
        unclosed: set[int] = set()  # the elements that have no closing tag in the rest of the text
        at = 0
        while tag := self._next_tag(text, at, is_final):
            segments.append(self._pass(text[at : tag.start]))
            reading = self._judge(tag, text, is_final)
            if reading is _Reading.DOUBT:
                reading = self._resolve(tag, text, unclosed, is_final)
            if reading is _Reading.TEXT:
                segments.append(self._pass(text[tag.start : tag.end]))
            elif reading is _Reading.MARKUP:
                self._obey(tag, text[tag.start : tag.end])
            else:
                self._hold(tag, text, reading)
                return segments
            at = tag.end
        segments.append(self._pass(text[at:]))
        return segments

    def _next_tag(self, text: str, at: int, is_final: bool) -> Tag | None:
        if self._is_at_start:  # the model may write the opening tag though the template has
            tag = self._elements.any_tag.find(text, at, is_final=is_final)
            if tag and not text[at : tag.start].strip():
                return tag
        finder = self._closer or self._elements.any_tag
        return finder.find(text, at, is_final=is_final)

    def _judge(self, tag: Tag, text: str, is_final: bool) -> _Reading:
        """Say what a tag is by where it stands."""
        if tag.kind is Kind.UNFINISHED:
            return _Reading.TOO_EARLY
        if self._closer:
            return _Reading.MARKUP
        written = text[tag.start : tag.end]
        if tag.kind is Kind.CLOSING and not any(map(str.isalpha, written)):  # such as the `)` of a smiley
            return _Reading.TEXT
        in_code = self._judge_code(tag, text, is_final)
        if in_code:
            return in_code
        has_own_line_break = written.strip("\r\n") != written  # so it cannot stand inside a sentence
        if tag.kind is not Kind.OPENING or has_own_line_break:
            return _Reading.MARKUP
        is_word = is_like_a_word(self._shown.line(), text, tag.end)
        if is_word is None:
            if not is_final:
                return _Reading.TOO_EARLY
            # The tag ends its block. If more of the answer may follow, that may be the thought.
            is_word = self._ending not in (None, "tool_call")
        return _Reading.DOUBT if is_word else _Reading.MARKUP

    def _judge_code(self, tag: Tag, text: str, is_final: bool) -> _Reading | None:
        """Say what a tag in code is. Return None if it is not in code."""
        finder = self._shown.code_finder()
        if not finder:
            return None
        setting = finder.setting_of(text, tag.start, tag.end, is_final=is_final)
        if setting.is_undecided:
            return _Reading.TOO_EARLY
        if setting.is_fenced:
            return _Reading.TEXT
        span = setting.span
        if not span:
            return None
        if tag.kind is not Kind.OPENING or is_set_off(span.before, span.code, span.after):
            return _Reading.TEXT
        if self._elements.is_tag_or_pair(span.code.strip(), tag.element):
            return _Reading.TEXT
        return _Reading.DOUBT

    def _resolve(self, tag: Tag, text: str, unclosed: set[int], is_final: bool) -> _Reading:
        """Say what a doubtful tag is by the text after it."""
        has_broken_off = is_final and self._ending in _BROKEN_ENDINGS
        if has_broken_off or len(text) - tag.end >= _LONGEST_DOUBT:
            return _Reading.MARKUP
        if tag.element not in unclosed:
            closing = self._elements.closers[tag.element].find(text, tag.end, is_final=is_final)
            if closing and closing.kind is Kind.CLOSING:
                return _Reading.MARKUP
            unclosed.add(tag.element)
        return _Reading.TEXT if is_final else _Reading.DOUBT

    def _hold(self, tag: Tag, text: str, reading: _Reading) -> None:
        self._held = text[tag.start :]
        self._holds_tag = tag.kind is not Kind.UNFINISHED
        if reading is _Reading.DOUBT:
            self._doubtful_tag = tag._replace(start=0, end=tag.end - tag.start)
            self._searched = self._doubtful_tag.end

    def _is_still_in_doubt(self, text: str) -> bool:
        """Return whether a held doubt goes on. Only the new text is searched, so a long one stays cheap."""
        tag = self._doubtful_tag
        if not tag or len(text) - tag.end >= _LONGEST_DOUBT:
            return False
        closing = self._elements.closers[tag.element].find(text, self._searched, is_final=False)
        if not closing:
            self._searched = len(text)
            return True
        self._searched = closing.start
        return closing.kind is Kind.UNFINISHED

    def _obey(self, tag: Tag, written: str) -> None:
        """Go into an element or out of it."""
        self._is_at_start = False
        if tag.kind is Kind.OPENING:
            self._closer = self._elements.closers[tag.element]
            self._begin_thought(written)
            return
        self._spare = self._shown.spare_whitespace(drops_spaces=not self._closer)
        self._closer = None
        if self._thought:
            self._thought.close()
            self._thought = None

    def _begin_thought(self, opening_tag: str) -> None:
        self._is_new_thought = True
        if self._hidden:
            self._thought = self._hidden.begin_thought(opening_tag)

    def _pass(self, text: str) -> Segment:
        """Return the segment for text that has no markup in it."""
        if self._closer:
            return True, self._as_thought(text)
        if self._spare:
            text = self._spare.trim(text)
            if text:
                self._spare = None
        self._shown.add(text)
        return False, text

    def _as_thought(self, text: str) -> str:
        """Report the text of a thought, and return it with what parts it from the thought before."""
        if self._is_at_start:
            if not text.strip():
                return text
            self._is_at_start = False
            self._begin_thought("")
        if not text:
            return text
        if self._thought:
            self._thought.add(text)
        if self._is_new_thought and self._needs_break and text[0] not in "\r\n":
            text = "\n\n" + text
        self._is_new_thought = False
        self._needs_break = not text.endswith("\n")
        return text


class ExtractReasoning(HideTags):
    """Turns the content of these elements into reasoning. It takes the arguments of `HideTags`.

        ExtractReasoning("think")  # "<think>Hm.</think> Yes." becomes the reasoning "Hm." and the text "Yes."

    A blank line parts two thoughts, unless a line break is between them already. In a format that has no
    place for reasoning, only `.parts()` and `.text(reasoning=True)` have it.
    """


def _outside(segments: list[Segment]) -> str:
    return "".join([text for is_inside, text in segments if not is_inside])
