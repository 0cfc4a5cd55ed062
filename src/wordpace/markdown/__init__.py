"""Markdown that is still arriving. No maintained parser can say what is open at the end of a text.

The scanner reads the text as it comes:

    blocks.py      what the start of a line means. Its `BlockScanner` is the way in
    outline.py     which quotations, list items and fences are open
    inline.py      the markup within a paragraph
    emphasis.py    which *, _ and ~ belong together
    spans.py       its first result: where text may not be cut
    listener.py    its second: what each piece of markup is

It has five users:

    chunker.py     chunking="markdown"
    closing.py     snapshots whose open markup is closed
    code.py        whether a tag that `HideTags` has found is in code
    cutting.py     where a bot's message ends, or the part of a block that the terminal has done with.
                   `long_spans.py` and `reopening.py` find what the next message must open again
    stripper.py    `StripMarkdown`, which edits the text of `draft.py`

The scanner, its users and the terminal take what each piece of Markdown looks like from these:

    syntax.py      margins, and the markers of lists and headings
    fences.py      a code block's fence
    tables.py      a table's header, rule and cells
    code_spans.py  backticks
    atoms.py       tags, formulas, entities and escapes
    addresses.py   bare web and mail addresses

Three places read Markdown by other rules, each because it asks what the scanner cannot say:

    top_level.py            has markdown-it say where each block of `.blocks()` ends. A page draws each
                            block alone, so the ends must be a real parser's, also for HTML and tables
    chunking/boundaries.py  keeps a list marker or a heading from misleading the sentence splitter. It and
                            `sentences.py` know a few signs, and work on plain text too
    terminal/drawing.py     draws with markdown-it and Rich, and keeps maths and HTML from them
"""
