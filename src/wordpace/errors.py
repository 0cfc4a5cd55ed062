"""The errors that wordpace raises about a stream."""

from typing import Any


class StreamError(Exception):
    """A view raises this after its last update, if an answer failed and the source raised nothing."""

    def __init__(self, item: Any = None) -> None:
        # The item may quote a user or a key, and a message ends up in logs.
        super().__init__(
            "the answer failed before it was complete; this error's `item` says why, "
            "or is None if the stream just broke off"
        )
        self.item = item
        """The item that said so, such as an error event or a chunk with a finish reason.

        It is None if the response opened and never ended.
        """


class UnreadableError(TypeError):
    """A filter must see some text, and cannot. The message says why, and quotes none of the text."""
