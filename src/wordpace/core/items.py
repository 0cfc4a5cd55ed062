"""How the items of a Python source go in and come out. `asgi` has its own way for bytes."""

from collections.abc import Sequence
from typing import Any

from wordpace.core.tools import calls_tool
from wordpace.dialects.base import Role
from wordpace.dialects.cumulative import Cumulative
from wordpace.dialects.parts import Output, Part, Passing
from wordpace.dialects.saved import Saved, Saver
from wordpace.dialects.translator import Translator


class Items:
    def __init__(self, translator: Translator | Cumulative) -> None:
        self.translator, self._saver = translator, Saver()

    def read(self, item: Any) -> Sequence[Part]:
        pushed = item if type(item) is Saved else None  # by `into()`, where no one waits for the reader
        parts = self.translator.read(pushed.copy if pushed else item)
        for part in parts:
            if type(part) is Passing and pushed:
                part.saved = pushed if part.item is pushed.copy else None
            elif type(part) is Passing:
                part.saved, part.calls_tool = self._saver.save(part.item), self._must_wait_at(part)
        return parts

    def write(self, output: Output) -> list[Any]:
        if type(output) is Passing and output.saved:
            output.item = output.saved.restored()
        return [*self.translator.write(output)]

    def _must_wait_at(self, passing: Passing) -> bool:
        return (
            passing.role is not Role.BYSTANDER
            and self.translator.waits_at_tools()
            and calls_tool(passing.item)
        )
