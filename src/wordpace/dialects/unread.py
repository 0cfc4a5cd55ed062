"""The safe answer for items in no known format, on a stream with filters.

Any of their strings may be the model's text. A thought or a long match that is whole within one string is
filtered there. If one goes on from item to item, the items are deltas that wordpace cannot put back
together, and the stream is refused. So until known text has come, each field is also read as one text, and
its items wait while a filter holds any of that.
"""

import re
from typing import Any

from wordpace.dialects.copies import Copies, may_hold_copy
from wordpace.dialects.format import Format
from wordpace.dialects.walk import LEAVE, edited
from wordpace.errors import UnreadableError
from wordpace.filters.chain import Chain
from wordpace.filters.hidden import Hidden

_MOST_FIELDS = 1024
_NUMBER_OR_DATE = re.compile(r"\d[\d:.TZ+%-]*")
_ADVICE = "Say where the text is, with dialect=TextField(...) or the proxy's --text-field"


class UnreadItems:
    """Filters each string alone, and again as part of its field. If the second finds more, it refuses."""

    def __init__(self, copies: Copies) -> None:
        self._copies = copies
        self._chains: dict[str, Chain] = {}  # by field name
        self._found_across = Hidden()
        self._found_within = 0  # characters
        self._has_tokens = False

    def filtered(self, item: Any, format: Format, *, may_be_delta: bool) -> Any:
        """Return the item without the thoughts and long matches in it, or raise `UnreadableError`."""

        def edit(name: str, value: Any) -> Any:
            if not may_hold_copy(name, value, format):
                return LEAVE
            if not isinstance(value, str):
                return value
            return self._filtered_string(name, value, joins=may_be_delta)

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

    def _filtered_string(self, name: str, string: str, *, joins: bool) -> str:
        found = Hidden()
        filtered = self._copies.filtered_alone(string, found)
        if joins:
            self._join(name, string, found)
        return filtered if found.findings else string

    def _join(self, name: str, string: str, found: Hidden) -> None:
        """Read the string as more of its field's text, unless it is plainly a value of its own."""
        if string != string.strip():  # as tokens are, and statuses are not
            self._has_tokens = True
        is_a_value = _NUMBER_OR_DATE.fullmatch(string) or (found.findings and not found.is_in_thought())
        if is_a_value and not self._has_tokens and not self._found_across.is_in_thought():
            self._chains.pop(name, None)
            return
        if name not in self._chains:
            self._make_room()
            self._chains[name] = self._copies.new_chain_outside(self._found_across)
        self._found_within += found.findings
        self._chains[name].feed(string)
        self._check(name)

    def _make_room(self) -> None:
        """Forget the oldest field if there are too many. Refuse the stream if hidden text may go on in it."""
        if len(self._chains) < _MOST_FIELDS:
            return
        oldest = next(iter(self._chains))
        if self._chains[oldest].is_holding() or self._found_across.is_in_thought():
            raise UnreadableError(
                f"a filter cannot follow over {_MOST_FIELDS:,} fields of items in no known format. {_ADVICE}"
            )
        del self._chains[oldest]

    def _check(self, name: str) -> None:
        if self._found_across.findings > self._found_within:
            raise UnreadableError(
                f"text that a filter hides is spread over items in no known format, at {name[:60]!r}. "
                f"{_ADVICE}"
            )
