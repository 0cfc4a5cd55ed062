"""JSON that comes back with its numbers spelled as they came."""

import json
from dataclasses import dataclass
from numbers import Number
from typing import Any
from uuid import uuid4

_MARK = uuid4().hex  # `json` cannot write a literal, so it is written as a marked string and then unquoted


@Number.register
@dataclass(frozen=True, slots=True)
class _Literal:
    """A number that a float would change, such as 1e999 or a long decimal."""

    text: str


def _number(text: str) -> float | _Literal:
    number = float(text)
    return number if repr(number) == text else _Literal(text)


def _marked(literal: _Literal) -> str:
    return _MARK + literal.text + _MARK


_decode = json.JSONDecoder(parse_float=_number).raw_decode
_decode_leniently = json.JSONDecoder(parse_float=_number, strict=False).decode
# In ASCII, because some clients split lines at U+2028 and the like.
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=_marked).encode


def parse_json(data: bytes) -> Any:
    """The object, array or string that this is, or else None."""
    try:
        text = data.strip().decode()
        value, end = _decode(text)
    except (ValueError, RecursionError):
        return None
    return value if end == len(text) and isinstance(value, (dict, list, str)) else None


def parse_leniently(data: bytes) -> Any:
    """Do as `parse_json` does, but accept a byte order mark, invalid UTF-8 and raw control characters."""
    try:
        value = _decode_leniently(data.decode(errors="replace").removeprefix("\ufeff").strip())
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, (dict, list, str)) else None


def dump_json(data: Any) -> bytes:
    text = _encode(data)
    if _MARK in text:
        text = text.replace(f'"{_MARK}', "").replace(f'{_MARK}"', "")
    return text.encode()
