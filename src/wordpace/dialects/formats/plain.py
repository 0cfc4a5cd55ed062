"""Plain strings."""

from collections.abc import Iterable
from typing import Any

from wordpace.dialects.base import Text
from wordpace.dialects.format import Format


class Plain(Format):
    absorbs_empty = True

    def claims(self, item: Any) -> bool:
        return isinstance(item, str)

    def texts(self, item: Any) -> Iterable[Text]:
        yield Text(())
