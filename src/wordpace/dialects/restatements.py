"""Filtering the places where a format's tables say that an item repeats an answer, or gives it whole."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from typing import Any, NamedTuple

from wordpace.dialects.base import Text
from wordpace.dialects.copies import Context, Copies
from wordpace.dialects.fields import Path, fields, get, put
from wordpace.dialects.format import Format
from wordpace.dialects.outputs import Passing, Values
from wordpace.dialects.places import FoundText, SoFar, Whole
from wordpace.dialects.transcripts import Transcript
from wordpace.endings import Ending
from wordpace.filters.chain import Chain, NewChain


class FilteredText(NamedTuple):
    place: Text
    said: str
    thought: str = ""
    """What a filter has moved from the text to the reasoning."""


class Rewritten(NamedTuple):
    item: Any
    texts: list[FilteredText]


class Restatements:
    """A text that was streamed is repeated as it was streamed, since it may have begun inside an element."""

    def __init__(self, new_chain: NewChain) -> None:
        self._new_chain = new_chain
        self.copies = Copies(new_chain)

    def filter(self, passing: Passing, context: Context, more_places: Iterable[Text] = ()) -> None:
        """Filter all that an item without smoothed text has of the model's text."""
        shown = {place.path: place for place, _ in passing.texts}
        repeated = [*context.format.restated(passing.item), *more_places]
        places = {place.path: place for place in repeated} | shown
        original = passing.to_item()
        item, texts = self._rewritten(original, places.values(), context, passing.ending)
        if item is not original:
            passing.with_item(item)
        passing.texts = _texts_for_views([text for text in texts if text.place.path in shown])

    def rewritten(self, format: Format, item: Any, places: Iterable[Text]) -> Rewritten:
        """Filter an answer that was not streamed."""
        return self._rewritten(item, places, Context(format), format.ending_of(item))

    def _rewritten(
        self, item: Any, places: Iterable[Text], context: Context, ending: Ending | None
    ) -> Rewritten:
        format = context.format
        chains: dict[str, Chain] = {}
        texts = []
        for place in places:
            source = get(item, *place.path)
            if isinstance(source, str) and source:
                texts.append(self._filtered(place, source, chains, context, ending))
        changed = [text for text in texts if text.said != get(item, *text.place.path)]
        for text in changed:
            item = put(item, text.place.path, text.said)
        thoughts = [text for text in texts if text.thought]
        filtered = {*(text.said for text in texts), *(text.thought for text in thoughts)}
        item = self.copies.filtered_item(item, replace(context, filtered=filtered))
        spellings = format.spellings - {key for text in texts for key in text.place.path}
        for text in changed:
            item = _unspelled_along(item, text.place.path, spellings)
        for text in reversed(thoughts):  # one may be put in a list ahead of its text
            item = format.with_thought(item, text.place.path, text.thought) or item
        return Rewritten(item, texts)

    def _filtered(
        self, place: Text, source: str, chains: dict[str, Chain], context: Context, ending: Ending | None
    ) -> FilteredText:
        said = self.copies.said_for(source, context)
        if said is not None:
            return FilteredText(place, said)
        # The blocks of one whole answer are one text.
        answer = "" if isinstance(place, Whole) else repr(place.run)
        if answer not in chains:
            chains[answer] = self._new_chain(self.copies.hidden)
        segments = chains[answer].feed(source, is_reasoning=place.reasoning)
        if not isinstance(place, SoFar):
            segments += chains[answer].end(ending)
        said = "".join(text for is_reasoning, text in segments if is_reasoning == place.reasoning)
        thought = "".join(text for is_reasoning, text in segments if is_reasoning != place.reasoning)
        if isinstance(place, SoFar) or thought:  # another item may have the same text, and need more of it
            self.copies.finished.has_changes |= said != source
        else:
            transcript = Transcript()
            transcript.add(source, said)
            self.copies.finished.add(transcript)
        return FilteredText(place, said, thought)


def _texts_for_views(texts: Sequence[FilteredText]) -> list[FoundText]:
    """Return what a view is to show of these texts. A thought goes ahead of the text that it was in."""
    found = []
    for place, said, thought in texts:
        if thought:
            run = place.run and (place.run, "thought")
            found.append(FoundText(place._replace(run=run, reasoning=True), thought))
        if said:
            found.append(FoundText(place, said))
    return found


def unspelled(metadata: Values, spellings: Set[str]) -> Values:
    """Return a delta's metadata without the fields that spell out its text, such as its logprobs."""
    return {path: value for path, value in metadata.items() if not path or path[-1] not in spellings}


def _unspelled_along(item: Any, path: Path, spellings: Set[str]) -> Any:
    """Empty the fields that spell out the text, on the way to it."""
    for depth in range(len(path)):
        for name, value in fields(get(item, *path[:depth])).items():
            if name in spellings and value:
                item = put(item, (*path[:depth], name), [] if isinstance(value, list) else None)
    return item
