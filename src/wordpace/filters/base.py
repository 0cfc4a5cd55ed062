"""What a filter is, and how several become one."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Protocol, runtime_checkable


@runtime_checkable
class Filter(Protocol):
    """Changes text as it streams. Subclass it, or just give a class these two methods.

    Each speaker on each stream gets a deep copy, so a filter may keep state. Its result must not depend on
    where the text was cut into deltas.
    """

    @abstractmethod
    def feed(self, text: str) -> str:
        """Take more text, and return what can be passed on now."""

    def end(self) -> str:
        """Return what is still held, since the run of text has ended. Another run may follow."""
        return ""


class Chain(Filter):
    def __init__(self, filters: Sequence[Filter]) -> None:
        self._filters = filters

    def feed(self, text: str) -> str:
        for each in self._filters:
            text = _checked(each, each.feed(text)) if text else ""
        return text

    def end(self) -> str:
        text = ""
        for each in self._filters:
            text = (_checked(each, each.feed(text)) if text else "") + _checked(each, each.end())
        return text


def filter_factory(filters: Sequence[Filter]) -> Callable[[], Filter] | None:
    """Check the `filters` option, and return what makes each lane's copy of them."""
    if not isinstance(filters, list | tuple) or not all(map(_is_filter, filters)):
        raise TypeError(
            f"filters must be a list such as [HideTags('think'), StripMarkdown()], not {filters!r:.80}"
        )
    originals = list(map(deepcopy, filters))
    return (lambda: Chain(list(map(deepcopy, originals)))) if filters else None


def _is_filter(value: object) -> bool:
    return isinstance(value, Filter) and not isinstance(value, type)


def _checked(filter: Filter, result: object) -> str:
    if not isinstance(result, str):
        raise TypeError(f"the filter {type(filter).__name__} must return a str, not {type(result).__name__}")
    return result
