"""How the items of a Python source go in and come out. `asgi` has its own way for bytes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from wordpace.dialects.cumulative import Cumulative
from wordpace.dialects.meanings import Meaning
from wordpace.dialects.outputs import Passing
from wordpace.dialects.parts import Part
from wordpace.dialects.saved import Saved, Saver
from wordpace.dialects.translator import Translator

_MOST_CLASSES = 256  # a program may make classes as it goes


class _Sort(NamedTuple):
    """An item's class, and whether it has text. A source might reuse one object for each such sort."""

    item_type: type
    has_text: bool


class Items:
    """The adapter for a Python source. It adds two things to the translator, both about passing items.

    Such an item may wait behind text, so it is saved if its source could change it meanwhile. And a tool
    call stops the reader, so that the source runs no tool before the consumer has seen the call.
    """

    def __init__(self, translator: Translator | Cumulative) -> None:
        self.translator = translator
        self.write = translator.write
        self._saver = Saver()
        self._latest: dict[_Sort, object] = {}

    def read(self, item: Any) -> Sequence[Part]:
        if type(item) is Saved:
            return self._read_pushed(item)
        parts = self.translator.read(item)
        for part in parts:
            if type(part) is not Passing:
                continue
            if self._may_change(part):
                part.saved = self._saver.save(part.item)
            if Meaning.TOOL_CALL in part.meanings:
                part.stops_reader = self.translator.format.waits_at_tools
        return parts

    def _read_pushed(self, pushed: Saved) -> Sequence[Part]:
        """Read an item that `into()` has saved already."""
        parts = self.translator.read(pushed.copy)
        for part in parts:
            if type(part) is Passing and part.item is pushed.copy:
                part.saved = pushed
        return parts

    def _may_change(self, passing: Passing) -> bool:
        """Return False for an SDK's object, unless it has just been given, as a user's generator might do."""
        if not passing.is_from_sdk or len(self._latest) > _MOST_CLASSES:
            return True
        item = passing.item
        sort = _Sort(type(item), has_text=bool(passing.texts))
        earlier = self._latest.get(sort, item)  # the first of a sort is saved, since it may be the only one
        self._latest[sort] = item
        return earlier is item
