"""Parsing and writing JSON so that its numbers come back spelled as they came.

A number that a float would change is kept as its text. `json` cannot write such a literal, so it is written
as a string between two random tags, and the tags and quotes are then taken out.
"""

import json
from dataclasses import dataclass
from numbers import Number
from typing import Any
from uuid import uuid4

_TAG = uuid4().hex


@Number.register
@dataclass(frozen=True, slots=True)
class _Literal:
    """A number that a float would change, such as 1e999 or a long decimal."""

    text: str


def _number(text: str) -> float | _Literal:
    number = float(text)
    return number if repr(number) == text else _Literal(text)


def _tagged(literal: _Literal) -> str:
    return _TAG + literal.text + _TAG


_decode = json.JSONDecoder(parse_float=_number).raw_decode
_decode_leniently = json.JSONDecoder(parse_float=_number, strict=False).decode
# In ASCII, because some clients split lines at U+2028 and the like.
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=_tagged).encode


def parse_json(data: bytes) -> Any:
    """Return the object, array or string that the data is, or else None."""
    try:
        text = data.strip().decode()
        value, end = _decode(text)
    except (ValueError, RecursionError):
        return None
    if end == len(text) and isinstance(value, (dict, list, str)):
        return value
    return None


def parse_leniently(data: bytes) -> Any:
    """Do as `parse_json` does, but accept a byte order mark, invalid UTF-8 and raw control characters."""
    text = data.decode(errors="replace").removeprefix("\ufeff").strip()
    try:
        value = _decode_leniently(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, (dict, list, str)) else None


def dump_json(data: Any) -> bytes:
    text = _encode(data)
    if _TAG in text:
        text = text.replace(f'"{_TAG}', "").replace(f'{_TAG}"', "")
    return text.encode()
