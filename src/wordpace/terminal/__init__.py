"""Markdown that streams into a terminal or a notebook, however long it gets."""

from wordpace.terminal.printer import MarkdownPrinter

__all__ = ["MarkdownPrinter"]
