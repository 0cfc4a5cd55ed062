"""Rewrites a model's Markdown, so that a page draws its maths and drops none of its text."""

import re

PIECE = re.compile(
    r"""
      (?P<fence>```+|~~~+) [^`\n]* \n                            # a code block
      (?P<code>(?s:.*?)) (?: ^[ \t>]*(?P=fence)[`~]*[ \t\r]*$ | \Z )
    | (?P<ticks>`++) (?:.|\n(?!\n))+? (?<!`)(?P=ticks)(?!`)       # code within a line
    | <https?://[^\s<>]+> | https?://[^\s<>`]+                    # an address
    | (?P<indent>^[ >]*+)? (?:\$\$|\\\[)                          # maths in $$ or \[
      (?P<display>(?>\\[^\[\n]|[^`\\\n]|\n(?!\n))+?) (?:(?<!\$)\$\$(?!\$)|\\\]) (?P<alone>[ ]*$)?
    | \\\( (?P<inline>(?:\\[^(\n]|[^`\\\n])+?) \\\)               # maths in \(
    | \$ (?!\s) (?P<dollars>(?:\\.|[^$`\\\n])+) (?<![\s(]) \$ (?![0-9A-Z])  # not $5 and $10, or $HOME/$USER
    | \\.                                                         # an escape
    | (?P<mark> \$ | < | (?<=!)\[ )                               # a price, a tag or an image
    """,
    re.VERBOSE | re.MULTILINE,
)

# Indented lines are code too, unless they go on with a list item.
INDENTED = re.compile(r"(?:\A|^(?![-*+]\s|\d+[.)]\s)\S.*\n\n+)((?:(?: {4}|\t).*\n*)+)", re.MULTILINE)


def for_drawing(markdown: str, *, inline: str = "${}$", display: str = "$$\n{}\n$$") -> str:
    """Respell all maths as `inline` or `display`, and escape prices, HTML and images. Code is left alone."""
    indented_code = [range(*match.span(1)) for match in INDENTED.finditer(markdown)]

    def rewrite(piece: re.Match[str]) -> str:
        if any(piece.start() in code for code in indented_code):
            return piece[0]
        if piece["mark"]:
            return "\\" + piece["mark"]
        maths = piece["display"] or piece["inline"] or piece["dollars"]
        if not maths:
            return piece[0]
        indent = piece["indent"] or ""  # it keeps the maths inside its list item or quote
        maths = maths.replace("\n" + indent, " ").replace("\n", " ").strip()
        if piece["indent"] is not None and piece["alone"] is not None:
            return indent + display.format(maths).replace("\n", "\n" + indent)
        return indent + inline.format(maths) + (piece["alone"] or "")

    return PIECE.sub(rewrite, markdown)
