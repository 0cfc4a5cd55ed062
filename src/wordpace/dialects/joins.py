"""Ways for two values of one field to become one."""

from typing import Any

from wordpace.dialects.fields import are_equal, fields, get, is_blank, put


def latest(earlier: Any, later: Any) -> Any:
    """For a running total, or what every delta says again."""
    return later


def concatenated(earlier: Any, later: Any) -> Any:
    """For strings, lists, and objects that consist of lists."""
    if isinstance(earlier, str | bytes | list):
        return earlier + later
    if not fields(earlier) or not fields(later):
        raise TypeError("these cannot be concatenated")
    for name, value in fields(later).items():
        if isinstance(value, list):
            earlier = put(earlier, (name,), (get(earlier, name) or []) + value)
        elif not is_blank(value) and not are_equal(value, get(earlier, name)):
            raise TypeError("one of these values would be lost")
    return earlier


def grown(earlier: Any, later: Any) -> Any:
    """For a counter or a clock, whose later value tells all that the earlier one did."""
    if later < earlier:
        raise TypeError("this is no counter after all")
    return later
