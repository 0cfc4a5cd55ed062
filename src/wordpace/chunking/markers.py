"""Tags and markers, such as </think> or 【4:0†source】.

Clients look for these in each item that they get, so one that arrived whole in a delta is never cut.
"""

import re

MAX_MARKER = 256

_INSIDE = f"{{1,{MAX_MARKER - 2}}}+"
MARKER = re.compile(
    rf"""
    <(?!\s)[^<>\n]{_INSIDE}>
  | 【[^【】\n]{_INSIDE}】
  | \[/?[A-Z_]{{2,32}}+\]                 # as Mistral's [TOOL_CALLS]
  | \ue200[^\ue200\ue201]{_INSIDE}\ue201  # as OpenAI's citations
    """,
    re.VERBOSE,
)


class LoneMarker(str):
    """A marker that was all of its delta. It is an item of its own, as a client may compare it with `==`."""

    __slots__ = ()


def outside_markers(text: str, position: int) -> int:
    """The position, or the end of the marker that it is in."""
    for marker in MARKER.finditer(text, max(position - MAX_MARKER, 0), position + MAX_MARKER):
        if marker.start() < position < marker.end():
            return marker.end()
    return position
