"""`StripMarkdown`"""

from __future__ import annotations

from typing import TYPE_CHECKING

from wordpace.filters.base import Filter

if TYPE_CHECKING:
    from wordpace.markdown.stripper import Stripper


class StripMarkdown(Filter):
    """Leaves what a person would read aloud.

    Markers, web addresses, images, HTML tags and code blocks go. A link's label and inline code stay. A
    heading, list item or table row ends in a line break, and a row's cells are parted by commas. What only
    looks like markup stays, such as `2 * 3`, `snake_case` and `$5`.

    A code fence that never closes drops the rest of its run.
    """

    _run: Stripper | None = None

    def feed(self, text: str) -> str:
        if not self._run:
            from wordpace.markdown.stripper import Stripper  # here, to keep `regex` out of `import wordpace`

            self._run = Stripper()
        return self._run.feed(text)

    def end(self) -> str:
        run, self._run = self._run, None
        return run.end() if run else ""
