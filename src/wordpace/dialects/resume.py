"""Safe resuming.

Some streams give each event a bookmark, which is a number or an id. A client that loses its connection asks
for what comes after the last bookmark that it saw. So a bookmark may go out only when its event and all
before it have gone out whole. Smoothing would break that in two ways: a piece goes out before the rest of
its event, and a keep-alive or another lane overtakes held text.

So each event gets a receipt as it arrives, which travels with its last character. An item keeps the bookmark
of the last event that it completes, if no earlier receipt is still missing. Any other item has no id, or
the last number that is safe. A client that resumes may then see some text again, but never loses any.
"""

from collections import OrderedDict
from collections.abc import Sequence
from typing import Any, NamedTuple

from wordpace.dialects.fields import get, put
from wordpace.dialects.format import Bookmark
from wordpace.dialects.outputs import RECEIPTS, Passing
from wordpace.dialects.parts import Part


class Receipt(NamedTuple):
    """Proof that an event has gone out whole, once it comes back with an output."""

    issuer: "Receipts"
    number: int
    bookmark: Any


class Collected(NamedTuple):
    """What the receipts of one output tell."""

    bookmarks: list[Any]
    """The bookmarks of the events that it completes."""
    is_in_turn: bool
    """Whether it completes any, and all the events before them have gone out."""


class Receipts:
    """Issues and collects the receipts for one sequence of events."""

    def __init__(self) -> None:
        self._issued = 0
        self._latest: Any = None
        # For the number of each receipt that is still out, the bookmark that is safe until it is back.
        self._missing: OrderedDict[int, Any] = OrderedDict()

    def issue(self, last_part: Part, bookmark: Any) -> None:
        """Give the last part of an event a receipt for it."""
        self._issued += 1
        self._missing[self._issued] = self._safe_before(bookmark)
        self._latest = bookmark
        receipt = Receipt(self, self._issued, bookmark)
        if isinstance(last_part, Passing):
            last_part.receipts = [*last_part.receipts, receipt]
        else:
            receipts = [*last_part.last.get(RECEIPTS, ()), receipt]
            last_part.last = {**last_part.last, RECEIPTS: receipts}

    def _safe_before(self, bookmark: Any) -> int | None:
        """Return the number that may go out while this event has not. An id has no such stand-in."""
        if not isinstance(bookmark, int):
            return None
        if isinstance(self._latest, int) and self._latest <= bookmark:
            return self._latest
        return bookmark - 1  # the numbers start here, or start again

    def collect(self, receipts: Sequence[Receipt]) -> Collected:
        """Take back the receipts of an output that is going out."""
        bookmarks = []
        last_number = 0
        for receipt in receipts:
            if receipt.issuer is self:
                del self._missing[receipt.number]
                last_number = receipt.number
                bookmarks.append(receipt.bookmark)
        first_missing = next(iter(self._missing), last_number)
        return Collected(bookmarks, bool(bookmarks) and first_missing >= last_number)

    def safe_bookmark(self) -> Any:
        """Return the latest bookmark from which a client loses nothing."""
        return next(iter(self._missing.values()), self._latest)

    def is_complete(self) -> bool:
        return not self._missing


class Bookmarks:
    """Keeps safe the bookmarks that a format has in its items."""

    def __init__(self) -> None:
        self._sequences: dict[str, Receipts] = {}

    def note(self, bookmark: Bookmark, item: Any, last_part: Part) -> None:
        """Issue a receipt for an item that has arrived."""
        if bookmark.sequence not in self._sequences:
            self._sequences = {name: each for name, each in self._sequences.items() if not each.is_complete()}
            self._sequences[bookmark.sequence] = Receipts()
        self._sequences[bookmark.sequence].issue(last_part, get(item, *bookmark.path))

    def stamped(self, bookmark: Bookmark, item: Any, its_receipts: Sequence[Receipt]) -> Any:
        """Return the item with a bookmark that is safe."""
        receipts = self._sequences.get(bookmark.sequence)
        if receipts is None:
            return item
        collected = receipts.collect(its_receipts)
        safe = collected.bookmarks[-1] if collected.is_in_turn else receipts.safe_bookmark()
        if get(item, *bookmark.path) == safe:
            return item
        return put(item, bookmark.path, safe)
