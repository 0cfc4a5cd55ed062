"""What the scanner tells someone who needs to know what the markup is, and not only where."""

from wordpace.markdown.emphasis import Delimiters


class Listener:
    """It ignores everything. Positions are the scanner's."""

    def markers(self, start: int, end: int) -> None:
        """Of a heading, a list or a quotation. A blank line or a rule is all markers."""

    def code(self, start: int, end: int) -> None:
        """Part of a code block, or of its fences."""

    def row(self, start: int, *, is_rule: bool) -> None:
        """The rest of this line looks like a table's row."""

    def paragraph_end(self) -> None:
        """No inline markup reaches past here."""

    def delimiters(self, marks: Delimiters) -> None:
        """They may open or close emphasis."""

    def code_span(self, start: int, end: int) -> None:
        """With its backticks."""

    def atom(self, start: int, end: int) -> None:
        """A tag, a formula, an entity or an escape."""

    def bracket(self, start: int, *, is_image: bool) -> None:
        """A `[` or `![`."""

    def closing_bracket(self, opener: int, start: int, end: int) -> None:
        """The `]` for the bracket at `opener`, with the link's target if it has one."""
