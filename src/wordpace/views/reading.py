"""What all the views of one stream share, since one may take over where another was left.

Only state that must outlive a view is here: whose turn it is, what has been streamed, what has not been
shown, and the answers' numbers.
"""

from collections.abc import Callable
from typing import Any

from wordpace.core.smoother import Smoother
from wordpace.dialects.outputs import NO_ITEM, Answer
from wordpace.dialects.watchers import UnknownItems
from wordpace.errors import StreamError
from wordpace.views.turns import Turns
from wordpace.views.unshown import Unshown
from wordpace.views.wholes import Wholes


class Reading:
    def __init__(self, smoother: Smoother, unknown: UnknownItems) -> None:
        self.smoother = smoother
        self.wholes = Wholes(smoother.translator)
        self.turns = Turns()
        self.unshown = Unshown()
        self.untold: Callable[[], list[Any]] = list
        """Returns the items that `.events()` has taken, and has not told of in full."""
        self.is_viewed = False
        """Whether a loop over a view is under way."""
        self._unknown = unknown
        self._numbered = 0

    def insist_on_text(self) -> None:
        """Make it an error if the stream turns out to be in no known format."""
        self._unknown.is_an_error = True

    def number_of(self, answer: Answer) -> int:
        """Return the answer's number. They count from 0, in the order in which the consumer meets them."""
        if answer.number is None:
            answer.number = self._numbered
            self._numbered += 1
        return answer.number

    def error(self) -> StreamError | None:
        """Return the error for a stream that has run out, if a failure stands."""
        failure = self.smoother.verdict.failure()
        if not failure:
            return None
        item = failure.report.to_item()
        return StreamError(failure.report.told_by if item is NO_ITEM else item)

    def unshown_items(self) -> list[Any]:
        waiting = [output.to_item() for output in self.turns.waiting()]
        return self.unshown.items() + waiting + self.untold()
