"""What the scanner tells someone who needs to know what the markup is, and not only where."""

from wordpace.markdown.emphasis import Delimiters


class Listener:
    """The scanner calls these methods with its own positions. They do nothing unless overridden."""

    def markers(self, start: int, end: int) -> None:
        """Take the markers of a heading, a list or a quotation. A blank line or a rule is all markers."""

    def code(self, start: int, end: int) -> None:
        """Take a part of a code block, or of its fences."""

    def row(self, start: int, *, is_rule: bool) -> None:
        """Note that the rest of this line looks like a table's row."""

    def paragraph_end(self) -> None:
        """Note that no inline markup reaches past the text so far."""

    def delimiters(self, delimiters: Delimiters) -> None:
        """Take delimiters that may open or close emphasis."""

    def code_span(self, start: int, end: int) -> None:
        """Take a code span, with its backticks."""

    def atom(self, start: int, end: int) -> None:
        """Take a tag, a formula, an entity or an escape."""

    def bracket(self, start: int, *, is_image: bool) -> None:
        """Take a `[` or a `![`."""

    def closing_bracket(self, opener: int, start: int, end: int) -> None:
        """Take the `]` for the bracket at `opener`, with the link's target if it has one."""
