"""How an answer ended, in the same words for every provider."""

from typing import Literal

Ending = Literal["finished", "tool_call", "length", "refused", "failed", "stopped", "unknown"]
