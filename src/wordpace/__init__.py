"""Make streamed LLM text flow evenly."""

from typing import TYPE_CHECKING

from wordpace.chunking import Segmenter, Sentences
from wordpace.dialects import Dialect, Role, Text, TextField
from wordpace.errors import StreamError
from wordpace.stats import Stats
from wordpace.streams import AsyncSmoothedStream, SmoothedStream
from wordpace.transform import SmoothTransform, smooth_stream
from wordpace.views.events import Event

__all__ = [
    "AsyncSmoothedStream",
    "Dialect",
    "Event",
    "Role",
    "Segmenter",
    "Sentences",
    "SmoothTransform",
    "SmoothedStream",
    "Stats",
    "StreamError",
    "Text",
    "TextField",
    "smooth_stream",
]

if TYPE_CHECKING:
    __version__: str
else:

    def __getattr__(name: str) -> str:
        if name != "__version__":
            raise AttributeError(f"module 'wordpace' has no attribute {name!r}")
        from importlib.metadata import version  # here, since it is slow to import

        return version("wordpace")
