"""Markdown that is still arriving. No maintained parser can say what is open at the end of a text.

The scanner reads each character once:

    blocks.py     what the start of a line means. Its `BlockScanner` is the way in
    outline.py    which quotations, list items and fences are open
    inline.py     the markup within a paragraph
    emphasis.py   which *, _ and ~ belong together
    spans.py      its first result: where text may not be cut
    listener.py   its second: what each piece of markup is

It has five users:

    chunker.py    chunking="markdown"
    closing.py    snapshots whose open markup is closed
    code.py       whether a tag that `HideTags` has found is in code
    cutting.py    where a bot's message ends
    stripper.py   `StripMarkdown`

`top_level.py` stands apart. It has a real parser say where each block of `.blocks()` ends.
"""
