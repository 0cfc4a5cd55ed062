"""Which response a chunk belongs to, in a format where every chunk has an id.

Some servers make a new id for each chunk, and some put a role or a finish reason on each. So none of these
alone begins a new response. A new id begins one after a finish reason, or on an opening chunk from a server
whose chunks have been seen to share an id. An opening chunk's id that comes back later is a response too.
"""

_MOST_REMEMBERED = 64


class ResponseIds:
    def __init__(self) -> None:
        self.response: str | None = None
        """The id with which the current response began."""
        self._are_shared = False  # whether two chunks in a row have had the same id
        self._may_overlap = False  # whether an opening chunk has come that began no response
        self._latest: str | None = None
        self._responses: dict[str, None] = {}  # the ids that have begun one, or have had an opening chunk
        self._finished: set[str] = set()  # the choices that have had no text since their finish reason

    def note(self, chunk_id: str, choice: str, *, has_text: bool, has_role: bool, has_reason: bool) -> None:
        """Take note of the next chunk, and set `response` for it."""
        is_opening = has_role and not has_text
        if chunk_id == self._latest:
            self._are_shared = True
        elif self._begins_response(chunk_id, choice, is_opening=is_opening):
            self._begin(chunk_id)
        elif is_opening:
            self._may_overlap = True
            self._remember(chunk_id)
        self._latest = chunk_id
        if has_reason:
            self._finished.add(choice)
        elif has_text:
            self._finished.discard(choice)

    def are_predictable(self) -> bool:
        """Return whether a delta's id can tell nothing more, unless a finish reason or a role comes first."""
        return self._are_shared and not self._may_overlap

    def _begins_response(self, chunk_id: str, choice: str, *, is_opening: bool) -> bool:
        if self.response is None or chunk_id in self._responses:
            return True
        return choice in self._finished or (is_opening and self._are_shared)

    def _begin(self, chunk_id: str) -> None:
        if chunk_id != self.response:
            self._finished = set()
        self.response = chunk_id
        self._remember(chunk_id)

    def _remember(self, chunk_id: str) -> None:
        self._responses[chunk_id] = None
        if len(self._responses) > _MOST_REMEMBERED:
            del self._responses[next(iter(self._responses))]
