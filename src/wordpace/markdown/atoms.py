"""An atom is markup that is read as one unit, with no other markup inside: a tag, a formula or an escape.

The patterns are matched partially, so that text which may yet become an atom is told from text that cannot.
"""

import re

import regex

_NAME = r"[A-Za-z][\w:.-]*+"
_ATTRIBUTE = r"""[A-Za-z_:][\w:.-]*+(?:\s*+=\s*+(?:[^\s"'=<>`]++|'[^']*+'|"[^"]*+"))?"""


def _any_of(*alternatives: str) -> regex.Pattern[str]:
    return regex.compile("|".join(alternatives), regex.DOTALL)


ATOMS = {
    "<": _any_of(
        r"<[\w/|｜][^\s<>]*+>",  # an autolink, a marker or a simple tag
        rf"</?{_NAME}(?:\s++{_ATTRIBUTE})*\s*+/?>",
        r"<!(?=--).*?-->",
        r"<\?.*?\?>",
        r"<!\[CDATA\[.*?\]\]>",
        r"<![A-Za-z][^>]*+>",  # a declaration, such as <!DOCTYPE html>
    ),
    "&": _any_of(r"&#?[[:alnum:]]{1,31};"),  # no entity has a longer name
    "\\": _any_of(
        r"\\\(.+?\\\)",
        r"\\\[.+?\\\]",
        r"\\[!-'\)-/:-@\\-`{-~]",  # an escape: any ASCII punctuation but the ( and [ that open maths
        r"\\\r?\n[ \t]*+(?=\S)",  # a line break
    ),
    "$": _any_of(
        r"\$\$.+?\$\$",
        r"\$[^\s$](?:\\.|[^$\n\\])*+(?<=\S)\$(?=\D)",  # no space just inside it, and no digit after it
    ),
    "【": _any_of(r"【[^【】\n]{0,64}】"),  # a citation, such as 【4:0†source】
}
"""The pattern for the atoms that begin with each character."""

DISPLAY_MATHS = ("$$", "\\[")
"""These open a formula that may have many lines."""

PLAIN_TEXT = re.compile(
    r"""
    \$\d[!-#%-\[\]_-~]*+(?:[^\0-\x7f]|\s++(?:[^-+*/=<>\\]|-\ [A-Za-z]{3}))  # a price, and then prose
  | <\w++(?:\ [a-z]++){2}\ [a-z]                                          # "x<y and so on"
  | <\w++(?:\ \w++)*+[.,;!?]\s                                           # "x<y we stop. "
    """,
    re.VERBOSE,
)
"""Text that begins as an atom does, and goes on as prose."""
