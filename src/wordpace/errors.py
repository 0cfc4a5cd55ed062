"""The errors that wordpace raises about a stream."""

from typing import Any

FAILED_REASONS = {"error", "network_error", "abort", "aborted", "insufficient_system_resource"}
"""Finish reasons of the servers that copy OpenAI. An abort here is the server's, and not the user's."""


class StreamError(Exception):
    """A view raises this after its last update, if an item of the stream said that the answer failed."""

    def __init__(self, item: Any = None) -> None:
        # The item may quote a user or a key, and a message ends up in logs.
        super().__init__("the answer failed before it was complete; this error's `item` says why")
        self.item = item
        """The item that said so, such as an error event or a chunk with a finish reason."""


class UnreadableError(TypeError):
    """A filter must see some text, and cannot. The message says why, and quotes none of the text."""
