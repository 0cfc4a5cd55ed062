"""What the filters made of a stream's texts, so that a repeat of one can be given as it was streamed.

A hidden element may be huge. So the source's text is known only by its fingerprint: its size and checksum.
"""

from io import StringIO
from typing import NamedTuple
from zlib import crc32

_LONGEST_KEPT = 256 * 1024  # characters
_MOST_KEPT = 64  # finished texts


class Fingerprint(NamedTuple):
    size: int
    checksum: int


class Transcript:
    """One text so far, such as a content block or a whole answer."""

    def __init__(self) -> None:
        self.size = 0
        self.checksum = 0
        self._said_size = 0
        self._said_checksum = 0
        self._said = StringIO(newline="")

    def add(self, source: str, said: str) -> None:
        self.size += len(source)
        self.checksum = _checksum(source, self.checksum)
        self._said_size += len(said)
        self._said_checksum = _checksum(said, self._said_checksum)
        if self._said_size <= _LONGEST_KEPT:
            self._said.write(said)

    def is_changed(self) -> bool:
        return self.size != self._said_size or self.checksum != self._said_checksum

    def said(self) -> str | None:
        """Return the filtered text, or None if it was too long to keep."""
        return self._said.getvalue() if self._said_size <= _LONGEST_KEPT else None

    def is_of(self, string: str) -> bool:
        return len(string) == self.size and _checksum(string) == self.checksum

    def has_said(self, string: str) -> bool:
        return len(string) == self._said_size and _checksum(string) == self._said_checksum


class FinishedTexts:
    """The latest blocks and answers that are complete."""

    def __init__(self) -> None:
        self._said: dict[Fingerprint, str] = {}
        self._sizes: set[int] = set()
        self.has_changes = False
        """Whether the filters have changed any text of the stream."""

    def add(self, transcript: Transcript) -> None:
        self.has_changes = self.has_changes or transcript.is_changed()
        said = transcript.said()
        if transcript.size and said is not None:
            self._said[Fingerprint(transcript.size, transcript.checksum)] = said
        if len(self._said) > _MOST_KEPT:
            del self._said[next(iter(self._said))]
        self._sizes = {fingerprint.size for fingerprint in self._said}

    def may_have(self, size: int) -> bool:
        return size in self._sizes

    def said_for(self, string: str) -> str | None:
        return self._said.get(Fingerprint(len(string), _checksum(string)))

    def has_said(self, string: str) -> bool:
        return string in self._said.values()


def _checksum(text: str, before: int = 0) -> int:
    return crc32(text.encode("utf-8", "surrogatepass"), before)
