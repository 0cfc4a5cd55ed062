"""A filter changes the answer's text before it is cut into pieces. Without one, no character is changed.

smooth_stream(filters=[HideTags("think"), StripMarkdown()])
"""

from wordpace.filters.base import Filter
from wordpace.filters.replace import Replace
from wordpace.filters.speech import StripEmoji, StripMarkdown
from wordpace.filters.tags import ExtractReasoning, HideTags

__all__ = ["ExtractReasoning", "Filter", "HideTags", "Replace", "StripEmoji", "StripMarkdown"]
