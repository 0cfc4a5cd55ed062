"""How the items of a Python source go in and come out. `asgi` has its own way for bytes."""

from collections.abc import Sequence
from typing import Any

from wordpace.dialects.cumulative import Cumulative
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.outputs import Passing
from wordpace.dialects.parts import Part
from wordpace.dialects.saved import Saved, Saver
from wordpace.dialects.translator import Translator

_MOST_CLASSES = 256  # a program may make classes as it goes


class Items:
    def __init__(self, translator: Translator | Cumulative) -> None:
        self.translator, self.write = translator, translator.write
        self._saver = Saver()
        self._latest: dict[tuple[type, bool], object] = {}  # of each class, with text and without

    def read(self, item: Any) -> Sequence[Part]:
        pushed = item if type(item) is Saved else None  # `into()` has copied it already
        parts = self.translator.read(pushed.copy if pushed else item)
        for part in parts:
            if type(part) is Passing and pushed:
                part.saved = pushed if part.item is pushed.copy else None
            elif type(part) is Passing:
                part.saved = self._saver.save(part.item) if self._may_change(part) else None
                if Meaning.TOOL_CALL in part.meanings:
                    part.stops_reader = self.translator.format.waits_at_tools
        return parts

    def _may_change(self, passing: Passing) -> bool:
        """An SDK makes a new object for each event. But a user's generator might give one again and again."""
        if not passing.is_from_sdk or len(self._latest) > _MOST_CLASSES:
            return True
        item, key = passing.item, (type(passing.item), not passing.texts)
        earlier, self._latest[key] = self._latest.get(key, item), item
        return earlier is item
