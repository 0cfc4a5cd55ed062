"""The format that answers for a user's `Dialect`.

A dialect says little, so each question that it leaves open gets the safe answer: meanings are guessed,
every item is read the plain way, and every item may be changed by its source.
"""

from collections.abc import Hashable, Iterable, Set
from typing import Any

from wordpace.dialects.base import Dialect, Text
from wordpace.dialects.fields import Path
from wordpace.dialects.format import Format
from wordpace.dialects.guesses import USUAL_FINISH_REASONS, usual_meanings, with_usual_ending
from wordpace.dialects.meanings import Meaning


class UsersFormat(Format):
    """Stands between one stream's `Dialect` and the rest, so that only its public names are ever read."""

    guesses_meanings = True
    is_pure = False
    reuses_objects = True
    sees_every_string = True
    finish_reasons = USUAL_FINISH_REASONS

    text_may_come_late = False
    """Whether many items that it does not claim may come first, so that only the end shows it to be wrong."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.name = type(dialect).__name__

    def claims(self, item: Any) -> bool:
        return self.dialect.claims(item)

    def incoming(self, item: Any) -> Iterable[Any]:
        return self.dialect.incoming(item)

    def outgoing(self, item: Any) -> Iterable[Any]:
        return self.dialect.outgoing(item)

    def rewrites(self) -> bool:
        return type(self.dialect).outgoing is not Dialect.outgoing

    def texts(self, item: Any) -> Iterable[Text]:
        texts = list(self.dialect.texts(item))
        for table in ("opening", "closing", "blanks", "joins", "absorbs_empty"):  # its hooks may change them
            setattr(self, table, getattr(self.dialect, table))
        return texts

    def lane(self, item: Any) -> Hashable:
        return self.dialect.lane(item)

    def meanings_of(self, item: Any) -> Set[Meaning]:
        return with_usual_ending(usual_meanings(item, self.dialect.role(item)), item)

    def speaker_name(self, item: Any) -> object:
        return self.dialect.lane(item) if self.claims(item) else None

    def repeats(self, name: str, value: Any) -> bool:
        return self.dialect.repeats(name, value)

    def is_metadata(self, path: Path) -> bool:
        return True

    def whole_answer(self, item: Any) -> Iterable[Text]:
        return self.texts(item) if isinstance(item, dict) and self.claims(item) else ()

    def explain_silence(self, names: str) -> str:
        """Return the warning for a stream in which it has found no text, given the names of the fields."""
        return f"{self.name} found no text. The fields were: {names}"
