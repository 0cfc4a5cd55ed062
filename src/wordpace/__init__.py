"""Make streamed LLM text flow evenly."""

from wordpace.chunking import Segmenter
from wordpace.streams import AsyncSmoothedStream, SmoothedStream
from wordpace.transform import SmoothTransform, smooth_stream

__all__ = ["AsyncSmoothedStream", "Segmenter", "SmoothTransform", "SmoothedStream", "smooth_stream"]
