"""What an item may say besides its text, in the same words for every format."""

from enum import StrEnum, auto


class Meaning(StrEnum):
    """What an item says, besides any text. It may say several things, or none of these."""

    TOOL_CALL = auto()
    HOSTED_TOOL = auto()
    """The call may be one that the provider runs by itself, while the response goes on."""
    RECAP = auto()
    """The call may be one that the response before this item has streamed already."""
    TOOL_RESULT = auto()
    """The response that made the call is over, though no item has said so."""
    BLOCK_END = auto()
    """A content block is over, though the response may go on."""
    RESPONSE_START = auto()
    """A new response begins."""
    RESET = auto()
    """The response before it is withdrawn, and will be made again."""
    FINISH_REASON = auto()
    """The response is over, unless its server puts a finish reason on every chunk."""
    RESPONSE_END = auto()
    """The response is over for certain."""
    FAILURE = auto()
    """The answer has failed. Not a retry or a failed tool, from which the source recovers."""
    ABORT = auto()
    """The user has stopped it."""
    KEEP_ALIVE = auto()
    PROGRESS = auto()
    """Other work goes on beside the text."""
    TOTALS = auto()
    """Nothing but a running total, such as usage so far."""


ENDS = frozenset({Meaning.FINISH_REASON, Meaning.RESPONSE_END})
"""The meanings of an item that ends a response."""
