"""Plain strings."""

from collections.abc import Iterable
from typing import Any

from wordpace.dialects.base import Dialect, Text


class Plain(Dialect):
    absorbs_empty = True
    _is_predictable = True

    def claims(self, item: Any) -> bool:
        return isinstance(item, str)

    def texts(self, item: Any) -> Iterable[Text]:
        yield Text(())
