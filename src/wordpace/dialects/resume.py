"""Safe resuming.

Some streams give each event a mark, which is a number or an id. A client that loses its connection asks
for what comes after the last mark that it saw. So a mark may go out only when its event and all before it
have gone out whole. Smoothing would break that in two ways: a piece goes out before the rest of its event,
and a keep-alive or another lane overtakes held text.

So each event gets a receipt as it arrives, which travels with its last character. An item keeps the mark
of the last event that it completes, if no earlier receipt is still missing. Any other item has no id, or
the last number that is safe. A client that resumes may then see some text again, but never loses any.
"""

from collections import OrderedDict
from collections.abc import Sequence
from typing import Any, NamedTuple

from wordpace.dialects.fields import get, put
from wordpace.dialects.format import Bookmark
from wordpace.dialects.parts import RECEIPTS, Part, Passing


class Receipt(NamedTuple):
    issuer: "Receipts"
    number: int
    mark: Any


class Receipts:
    """For one sequence of events."""

    def __init__(self) -> None:
        self._issued = 0
        self._latest: Any = None
        self._missing: OrderedDict[int, Any] = OrderedDict()  # each with the safe mark while it is

    def issue(self, last_part: Part, mark: Any) -> None:
        self._issued += 1
        receipt, before, self._latest = Receipt(self, self._issued, mark), self._latest, mark
        if isinstance(mark, int) and not (isinstance(before, int) and before <= mark):
            before = mark - 1  # the numbers start here, or start again
        self._missing[self._issued] = before if isinstance(mark, int) else None
        if isinstance(last_part, Passing):
            last_part.receipts = [*last_part.receipts, receipt]
        else:
            last_part.last = {**last_part.last, RECEIPTS: [*last_part.last.get(RECEIPTS, ()), receipt]}

    def collect(self, receipts: Sequence[Receipt]) -> tuple[list[Any], bool]:
        """The marks of the events that an item completes, and whether all before them have gone out."""
        marks, last = [], 0
        for issuer, number, mark in receipts:
            if issuer is self:
                del self._missing[last := number]
                marks.append(mark)
        return marks, bool(marks) and next(iter(self._missing), last) >= last

    def safe_mark(self) -> Any:
        return next(iter(self._missing.values()), self._latest)

    def is_complete(self) -> bool:
        return not self._missing


class Bookmarks:
    """For the marks that a format has in its items."""

    def __init__(self) -> None:
        self._sequences: dict[str, Receipts] = {}

    def note(self, bookmark: Bookmark, item: Any, last_part: Part) -> None:
        if bookmark.sequence not in self._sequences:
            self._sequences = {name: each for name, each in self._sequences.items() if not each.is_complete()}
            self._sequences[bookmark.sequence] = Receipts()
        self._sequences[bookmark.sequence].issue(last_part, get(item, *bookmark.path))

    def stamped(self, bookmark: Bookmark, item: Any, its_receipts: Sequence[Receipt]) -> Any:
        """The item, with a mark that is safe."""
        if not (receipts := self._sequences.get(bookmark.sequence)):
            return item
        marks, is_in_turn = receipts.collect(its_receipts)
        mark = marks[-1] if is_in_turn else receipts.safe_mark()
        return item if get(item, *bookmark.path) == mark else put(item, bookmark.path, mark)
