"""Finding the same place in two drawings of one text.

Line numbers will not do, since lines wrap anew when the window is resized. The **ink** of a drawing is its
characters without the spaces and the bars of quotations, and that is the same at every width.
"""

import re
from os.path import commonprefix

from rich.segment import Segment

Line = list[Segment]

_NOT_INK = re.compile(r"[\s▌]+")
_NOT_LETTERS = re.compile(r"[\W_]+")


def text_of(line: Line) -> str:
    return "".join(segment.text for segment in line)


def ink_in(text: str) -> str:
    return _NOT_INK.sub("", text)


def ink_of(lines: list[Line]) -> str:
    return ink_in("".join(map(text_of, lines)))


def letters_in(text: str) -> str:
    """Return the letters and digits of the text."""
    return _NOT_LETTERS.sub("", text)


def printed_part(ink: str, printed: str) -> str:
    """Return the start of `ink` that stands for what was printed from an earlier drawing."""
    if ink.startswith(printed):
        return printed
    # The marks have changed, as when a list turns into plain text. Its letters are still there, in order.
    end = 0
    for letter in letters_in(printed):
        end = ink.find(letter, end) + 1
        if not end:  # the text was rewritten, and to repeat some of it is better than to lose some
            return commonprefix([ink, printed])  # noqa: RUF071 (these are not paths)
    return ink[:end]


def lines_after(lines: list[Line], count: int) -> list[Line]:
    """Return what is left of the lines after so many characters of ink."""
    for number, line in enumerate(lines):
        if count == 0:
            return lines[number:]
        size = len(ink_of([line]))
        if size > count:
            return [_line_after(line, count), *lines[number + 1 :]]
        count -= size
    return []


def _line_after(line: Line, count: int) -> Line:
    """Return the line's margin, and what follows so many characters of its ink."""
    rest: Line = []
    passed = 0
    for segment in line:
        kept = ""
        for character in segment.text:
            if passed < count and ink_in(character):
                passed += 1
            elif passed in (0, count):  # it is in the margin, or after that ink
                kept += character
        rest.append(Segment(kept, segment.style))
    return rest
