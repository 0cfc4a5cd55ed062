"""Filtering the items that repeat an answer, or give it whole, and the fields that spell it out."""

from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, field
from typing import Any
from zlib import crc32

from wordpace.dialects.base import Text
from wordpace.dialects.fields import Path, fields, get, put
from wordpace.dialects.format import Format, SoFar, Whole
from wordpace.dialects.parts import Passing
from wordpace.dialects.template import Values
from wordpace.filters.base import Segment
from wordpace.filters.chain import Chain

_MOST_BLOCKS = 64


@dataclass
class _Block:
    """The source's text is known only by its size and checksum, since a hidden element may be huge."""

    size: int = 0
    checksum: int = 0
    said: list[str] = field(default_factory=list)


class Repeats:
    """A block that was streamed is repeated as it was streamed. It may have begun inside an element."""

    def __init__(self, new_chain: Callable[[], Chain]) -> None:
        self._new_chain = new_chain
        self._open: dict[object, _Block] = {}
        self._said: dict[tuple[int, int], str] = {}

    def note(
        self, format: Format, answer: object, text: str, segments: list[Segment], *, is_complete: bool = False
    ) -> None:
        """What the filters have made of more of an answer's text."""
        if not format.repeats_answers():
            return
        block = self._open.setdefault(answer, _Block())
        block.size, block.checksum = block.size + len(text), _checksum(text, block.checksum)
        block.said += (text for is_thought, text in segments if not is_thought)
        if is_complete and self._open.pop(answer).size:
            self._said[block.size, block.checksum] = "".join(block.said)
            if len(self._said) > _MOST_BLOCKS:
                del self._said[next(iter(self._said))]

    def filtered(self, format: Format, passing: Passing) -> Passing:
        shown = {place.path: place for place, _ in passing.texts}
        if places := {place.path: place for place in format.restated(passing.item)} | shown:
            item, texts = self.rewritten(format, passing.to_item(), places.values())
            passing.texts = [(place, text) for place, text in texts if place.path in shown and text]
            passing.with_item(item)
        return passing

    def rewritten(
        self, format: Format, item: Any, places: Iterable[Text]
    ) -> tuple[Any, list[tuple[Text, str]]]:
        """The item with these texts filtered, and each new text. A thought has the path of its text."""
        chains: dict[str, Chain] = {}
        texts, thoughts = [], []
        for place in places:
            if not isinstance(text := get(item, *place.path), str) or not text:
                continue
            said = None if place.reasoning else self._said.get((len(text), _checksum(text)))
            if said is None:
                # The blocks of one whole answer are one text.
                answer = "" if isinstance(place, Whole) else repr(place.run)
                chain = chains[answer] = chains.get(answer) or self._new_chain()
                segments = chain.feed(text, is_reasoning=place.reasoning)
                segments += [] if isinstance(place, SoFar) else chain.end()
                said = "".join(each for kind, each in segments if kind == place.reasoning)
                if thought := "".join(each for kind, each in segments if kind != place.reasoning):
                    thoughts.append((place.path, thought))
                    texts.append(
                        (place._replace(run=place.run and (place.run, "thought"), reasoning=True), thought)
                    )
            texts.append((place, said))
            if said != text:
                item = _unspelled_along(put(item, place.path, said), place.path, format.spellings)
        for path, thought in reversed(thoughts):  # one may be put in a list ahead of its text
            item = format.with_thought(item, path, thought) or item
        return item, texts


def unspelled(metadata: Values, spellings: Set[str]) -> Values:
    """Without the fields that spell out the text, such as its logprobs."""
    kept = (path for path in metadata if not path or path[-1] not in spellings)
    return {
        path: _blanked(each, spellings) if type(each := metadata[path]) is dict else each for path in kept
    }


def _unspelled_along(item: Any, path: Path, spellings: Set[str]) -> Any:
    for depth in range(len(path)):
        item = put(item, path[:depth], _blanked(get(item, *path[:depth]), spellings))
    return item


def _blanked(node: Any, spellings: Set[str]) -> Any:
    for name, value in fields(node).items():
        if name in spellings and value:
            node = put(node, (name,), [] if isinstance(value, list) else None)
        elif name == "response_metadata":  # where LangChain has its logprobs
            node = put(node, (name,), _blanked(value, spellings))
    return node


def _checksum(text: str, before: int = 0) -> int:
    return crc32(text.encode("utf-8", "surrogatepass"), before)
