"""Reading as much as can be read of JSON that is cut off or broken, to see what it was going to be."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from wordpace.errors import UnreadableError

_OPENING = re.compile(r"[\[{]")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"', re.DOTALL)
_BRACKET = re.compile(r"[\[\]{}]")
_CLOSING = {"[": "]", "{": "}"}
# The cut may come where a value is due, after a value, after a key, or where a key is due.
_FILLERS = ('"?"', "", ":null", '"?":null')
_MOST_VALUES = 100  # each broken one costs a pass over the text before it
_DEEPEST = 1000  # levels of nesting; Python's own limit differs between versions

_decode = json.JSONDecoder(strict=False).raw_decode


def values_in(data: bytes) -> Iterator[Any]:
    """Yield the objects and arrays that the data begins with. One that breaks off is closed there."""
    text = data.decode(errors="replace")
    position = 0
    for _ in range(_MOST_VALUES):
        opening = _OPENING.search(text, position)
        if not opening:
            return
        try:
            value, position = _decode(text, opening.start())
        except json.JSONDecodeError as error:
            position = error.pos
            value = _closed(text[opening.start() : position])
        except (ValueError, RecursionError):
            raise UnreadableError("its JSON is nested too deeply, or has too long a number") from None
        yield value


def _closed(start: str) -> Any:
    """Parse the valid start of a value, by adding what it lacks."""
    # Each string is blanked, so that a bracket inside it does not count.
    outline = _STRING.sub(lambda string: " " * len(string[0]), start)
    outline, _, _ = outline.partition('"')  # a quote that is left begins a string which never ends
    closings = _closings_for(outline)
    if len(closings) > _DEEPEST:
        raise UnreadableError("its JSON is nested too deeply")
    kept = start[: len(outline)]
    for filler in _FILLERS:
        with suppress(ValueError, RecursionError):
            value, _ = _decode(kept + filler + closings)
            return value
    raise UnreadableError("its JSON is not valid")


def _closings_for(outline: str) -> str:
    """Return the brackets that close all those which are still open, the innermost first."""
    closings = []
    for bracket in _BRACKET.findall(outline):
        if bracket in _CLOSING:
            closings.append(_CLOSING[bracket])
        else:
            closings.pop()
    return "".join(reversed(closings))
