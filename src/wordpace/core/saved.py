"""An item as it was when it came. A source may change one dict and give it again, while the first waits."""

from typing import Any

from wordpace.dialects.fields import are_equal, copied, fields, is_record, replaced


class Saved:
    def __init__(self, item: Any, *, is_reused: bool) -> None:
        """`is_reused` says that the source is known to give one object again and again."""
        self._item, self._is_reused = item, is_reused
        self.copy = copied(item)
        if is_record(item):
            containers = {name: each for name, each in fields(item).items() if type(each) in (list, dict)}
            self.copy = replaced(item, copied(containers))

    def restored(self) -> Any:
        """The very item, if that can be trusted to be the same still."""
        now, then = (fields(each) if is_record(each) else each for each in (self._item, self.copy))
        return self._item if not self._is_reused and are_equal(now, then) else self.copy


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
