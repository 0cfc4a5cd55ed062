"""The safe answer for items in no known format, on a stream with filters.

Any of their strings may be the model's text. A thought or a long match that is whole within one string is
filtered there. If one goes on from item to item, the items are deltas that wordpace cannot put back
together, and the stream is refused. So each field is also read as one text, and its items wait while a
filter holds any of that.
"""

from typing import Any

from wordpace.dialects.copies import Copies, may_hold_copy
from wordpace.dialects.format import Format
from wordpace.dialects.walk import LEAVE, edited
from wordpace.errors import UnreadableError
from wordpace.filters.chain import Chain
from wordpace.filters.hidden import Hidden

_MOST_FIELDS = 64


class UnreadItems:
    def __init__(self, copies: Copies) -> None:
        self._copies = copies
        self._chains: dict[str, Chain] = {}  # by field name
        self._found_across = Hidden()
        self._found_within = Hidden()

    def filtered(self, item: Any, format: Format) -> Any:
        """Return the item without the thoughts and long matches in it, or raise `UnreadableError`."""

        def edit(name: str, value: Any) -> Any:
            if not may_hold_copy(name, value, format):
                return LEAVE
            return self._filtered_string(name, value) if isinstance(value, str) else value

        return edited(item, edit)

    def is_holding(self) -> bool:
        return any(chain.is_holding() for chain in self._chains.values())

    def end(self) -> None:
        """Check what is still held, because the stream or its known text has come."""
        chains = self._chains
        self._chains = {}
        for name, chain in chains.items():
            chain.end()
            self._check(name)

    def _filtered_string(self, name: str, string: str) -> str:
        before = self._found_within.findings
        filtered = self._copies.filtered_alone(string, self._found_within)
        if name not in self._chains and len(self._chains) < _MOST_FIELDS:
            self._chains[name] = self._copies.new_chain_outside(self._found_across)
        if name in self._chains:
            self._chains[name].feed(string)
            self._check(name)
        return filtered if self._found_within.findings > before else string

    def _check(self, name: str) -> None:
        if self._found_across.findings > self._found_within.findings:
            raise UnreadableError(
                f"text that a filter hides is spread over items in no known format, at {name[:60]!r}. "
                "Say where the text is, with dialect=TextField(...) or the proxy's --text-field"
            )
