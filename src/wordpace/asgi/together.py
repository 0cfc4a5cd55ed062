"""Tokens that arrive in one write are one delta, as if the model had sent them so.

The adaptive pace cuts them anew in any case, and a busy proxy gets several in each read.
"""

from wordpace.chunking.base import MARKER
from wordpace.dialects.parts import RECEIPTS, Delta, Part

_LONGEST = 256  # characters; a client that resumes may see this much again


def joined(parts: list[Part]) -> list[Part]:
    result: list[Part] = []
    previous = None  # if it is a token
    for part in parts:
        token = part if isinstance(part, Delta) and _is_token(part) else None
        if not (previous and token and _absorbs(previous, token)):
            result.append(part)
            previous = token
    return result


def _is_token(delta: Delta) -> bool:
    """Whether it is mere text and padding. Anything else must keep its place, as a marker must."""
    if delta.first or delta.template.run.unknown or not delta.text or MARKER.fullmatch(delta.text):
        return False
    joins = delta.template.joins
    return all(
        path == RECEIPTS or (type(each) is str and path[-1] in joins) for path, each in delta.last.items()
    )


def _absorbs(delta: Delta, following: Delta) -> bool:
    template, metadata = delta.template, dict(delta.last)
    # Deltas share their levels if they differ only in text and padding. Then neither has a copy of its text.
    is_alike = template.levels is following.template.levels
    if not is_alike or template.latest_wins or len(delta.text) + len(following.text) > _LONGEST:
        return False
    if fits := template.merge(metadata, following.last):
        delta.text, delta.last = delta.text + following.text, metadata
    return fits
