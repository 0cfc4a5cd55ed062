"""Make streamed LLM text flow evenly."""

from wordpace.chunking import Segmenter, Sentences
from wordpace.dialects import Dialect, Role, Text, TextField
from wordpace.stats import Stats
from wordpace.streams import AsyncSmoothedStream, SmoothedStream
from wordpace.transform import SmoothTransform, smooth_stream

__all__ = [
    "AsyncSmoothedStream",
    "Dialect",
    "Role",
    "Segmenter",
    "Sentences",
    "SmoothTransform",
    "SmoothedStream",
    "Stats",
    "Text",
    "TextField",
    "smooth_stream",
]
