"""Inline markup that is read as one unit, with no other markup inside: tags, formulas, escapes and so on.

Each pattern is matched partially, so that text which may yet become an atom is told from text that cannot.
"""

import re

import regex

_NAME = r"[A-Za-z][\w:.-]*+"
_ATTRIBUTE = r"""[A-Za-z_:][\w:.-]*+(?:\s*+=\s*+(?:[^\s"'=<>`]++|'[^']*+'|"[^"]*+"))?"""
_ANGLED = "|".join(
    [
        r"<[\w/|｜][^\s<>]*+>",  # an autolink, a marker or a simple tag
        rf"</?{_NAME}(?:\s++{_ATTRIBUTE})*\s*+/?>",
        r"<!(?=--).*?-->|<\?.*?\?>|<!\[CDATA\[.*?\]\]>|<![A-Za-z][^>]*+>",
    ]
)
# Between single dollars, no space is next to either, and no digit follows.
_DOLLARS = r"\$\$.+?\$\$|\$[^\s$](?:\\.|[^$\n\\])*+(?<=\S)\$(?=\D)"
_BACKSLASHED = r"\\\(.+?\\\)|\\\[.+?\\\]|\\[!-'\)-/:-@\\-`{-~]|\\\r?\n[ \t]*+(?=\S)"

ATOMS = {
    mark: regex.compile(pattern, regex.DOTALL)
    for mark, pattern in {
        "<": _ANGLED,
        "&": r"&#?[[:alnum:]]{1,31};",
        "\\": _BACKSLASHED,
        "$": _DOLLARS,
        "【": r"【[^【】\n]{0,64}】",
    }.items()
}

DISPLAY_MATHS = ("$$", "\\[")

PLAIN_TEXT = re.compile(
    r"""
    \$\d[!-#%-\[\]_-~]*+(?:[^\0-\x7f]|\s++(?:[^-+*/=<>\\]|-\ [A-Za-z]{3}))  # a price, and then prose
  | <\w++(?:\ [a-z]++){2}\ [a-z]                                          # "x<y and so on"
  | <\w++(?:\ \w++)*+[.,;!?]\s                                           # "x<y we stop. "
    """,
    re.VERBOSE,
)
"""What begins as an atom does, and goes on as prose."""

SURELY_MARKUP = re.compile(
    r"""
    \]\(                                # a link's address
  | <(?:!--|!\[|\?|.*=\s*["'])          # a comment, or a tag with a quoted value
  | (?:\$\$|\\[(\[]).*[=\\^{]           # a formula
  | \$.*(?:\\[A-Za-z]{2}|[_^]\{)
    """,
    re.VERBOSE | re.DOTALL,
)
