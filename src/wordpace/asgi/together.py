"""Joins the tokens that arrive in one write into one delta, as if the model had sent them so.

This is only for speed. A busy proxy gets several tokens in each read, every delta costs time in the smoother,
and the adaptive pace cuts the text anew in any case. So a delta is left alone if anything but its text and
its padding could show that it was joined.
"""

from wordpace.chunking.base import MARKER
from wordpace.dialects.outputs import RECEIPTS
from wordpace.dialects.parts import Delta, Part

_LONGEST = 256  # characters; a client that resumes may see this much again


def joined(parts: list[Part]) -> list[Part]:
    """Return the parts with each row of like tokens as one delta. The first of a row is changed in place."""
    result: list[Part] = []
    previous: Delta | None = None  # the last of the result, if it is a token
    for part in parts:
        if not isinstance(part, Delta) or not _is_token(part):
            result.append(part)
            previous = None
        elif previous is None or not _try_to_append(previous, part):
            result.append(part)
            previous = part
    return result


def _is_token(delta: Delta) -> bool:
    """Return whether the delta is mere text and padding. Anything else must keep its place in the text."""
    if MARKER.fullmatch(delta.text):
        return False
    if delta.first or delta.template.run.unknown:
        return False
    # Padding is a string. Logprobs, usage and the like are not.
    return all(type(value) is str for path, value in delta.last.items() if path != RECEIPTS)


def _try_to_append(delta: Delta, following: Delta) -> bool:
    """Add the text and padding of `following` to `delta` if the two may be one, and return whether so."""
    template = delta.template
    # Deltas share their levels only if both have text, and they differ just in that and in their metadata.
    if template.levels is not following.template.levels:
        return False
    if template.latest_wins:  # a piece would get the fields of the first delta, and not of the last
        return False
    if len(delta.text) + len(following.text) > _LONGEST:
        return False
    metadata = dict(delta.last)
    if not template.merge(metadata, following.last):  # they have a string that is no padding
        return False
    delta.text += following.text
    delta.last = metadata
    return True
