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
    cutting.py    where a bot's message ends, or the part of a block that the terminal has done with
    stripper.py   `StripMarkdown`

Four places read some Markdown without it, each because it asks what the scanner cannot say:

    top_level.py            has markdown-it say where each block of `.blocks()` ends. A page draws each
                            block alone, so the ends must be a real parser's, also for HTML and tables
    cutting.py              finds code spans that are longer than the scanner waits for, and the text of the
                            table header and list markers that the next message must repeat
    chunking/boundaries.py  keeps a list marker or a heading from misleading the sentence splitter. It and
                            `sentences.py` know a few marks, and work on plain text too
    terminal/               draws with markdown-it and Rich, and looks for a fence or a table header to
                            match the drawn lines with their source
"""
