"""A filter changes the answer's text before it is cut into pieces. Without one, no character is changed.

smooth_stream(filters=[HideTags("think"), StripMarkdown()])
"""

from wordpace.filters.base import Filter
from wordpace.filters.markdown import StripMarkdown
from wordpace.filters.tags import HideTags

__all__ = ["Filter", "HideTags", "StripMarkdown"]
