"""An item as it was when it came. A source may change one dict and give it again, while the first waits."""

from typing import Any

from wordpace.dialects.fields import are_equal, copy_item, fields, is_record


class Saved:
    """An item, and a copy of it that was made when it came."""

    def __init__(self, item: Any, *, is_reused: bool) -> None:
        """`is_reused` says that the source is known to give one object again and again."""
        self._item = item
        self._is_reused = is_reused
        self.copy = copy_item(item)

    def restored(self) -> Any:
        """Return the very item if it can be trusted to be the same still, or else the copy."""
        if not self._is_reused and are_equal(_content(self._item), _content(self.copy)):
            return self._item
        return self.copy


def _content(item: Any) -> Any:
    return fields(item) if is_record(item) else item


class Saver:
    """Saves one source's items, and notices if the source changes an object and gives it again."""

    def __init__(self) -> None:
        self._previous: Saved | None = None
        self._reuses = False

    def save(self, item: Any) -> Saved:
        previous = self._previous
        if previous and previous._item is item and previous.restored() is not item:
            self._reuses = True
        self._previous = Saved(item, is_reused=self._reuses)
        return self._previous
