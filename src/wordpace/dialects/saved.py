"""An item as it was when it came. A source may change one dict and give it again, while the first waits."""

from types import SimpleNamespace
from typing import Any

from wordpace.dialects.fields import are_equal, fields, is_model, is_record, replaced

_DEEPEST = 8
_FIXED = {str, int, float, bool, type(None)}


class Saved:
    def __init__(self, item: Any, *, is_reused: bool) -> None:
        """`is_reused` says that the source is known to give one object again and again."""
        self._item, self._is_reused = item, is_reused
        self.copy = copy_of(item)

    def restored(self) -> Any:
        """The very item, if that can be trusted to be the same still."""
        now, then = (fields(each) if is_record(each) else each for each in (self._item, self.copy))
        return self._item if not self._is_reused and are_equal(now, then) else self.copy


def copy_of(node: Any, depth: int = _DEEPEST) -> Any:
    """Of mere data. Another object inside an item, even a dataclass, may be a whole agent, and is shared."""
    if not depth:
        return node
    if type(node) is dict:
        return {
            name: each if type(each) in _FIXED else copy_of(each, depth - 1) for name, each in node.items()
        }
    if type(node) in (list, tuple):
        return type(node)([copy_of(each, depth - 1) for each in node])
    if type(node) is SimpleNamespace or (is_record(node) and (depth == _DEEPEST or is_model(node))):
        copies = copy_of(own := dict(fields(node)), depth)
        return replaced(node, {name: each for name, each in copies.items() if each is not own[name]})
    return node


class Saver:
    """For one source."""

    def __init__(self) -> None:
        self._previous: Saved | None = None
        self._reuses = False

    def save(self, item: Any) -> Saved:
        if (previous := self._previous) and previous._item is item and previous.restored() is not item:
            self._reuses = True
        self._previous = Saved(item, is_reused=self._reuses)
        return self._previous
