"""Filtering an answer that came as one JSON value, and knowing such an answer by its start.

The value is an answer that was not streamed, or an array of a stream's chunks. The formats say which.
JSON that none of them knows is no answer, and stays as it is.
"""

from typing import Any

from wordpace.asgi.cut_json import values_in
from wordpace.asgi.jsontext import dump_json, parse_leniently
from wordpace.assembly import Assembly
from wordpace.dialects.base import Text
from wordpace.dialects.fields import get
from wordpace.dialects.format import Format, Plain
from wordpace.dialects.restatements import Restatements
from wordpace.errors import UnreadableError
from wordpace.filters.chain import NewChain


class WholeAnswers:
    """Filters the bodies that are one JSON value, with the formats and filters of one assembly."""

    def __init__(self, assembly: Assembly, *, plain_text: bool) -> None:
        assert assembly.new_chain
        self._assembly = assembly
        self._new_chain = assembly.new_chain
        self._plain_text = plain_text
        self._formats = assembly.new_formats()

    def filtered(self, body: bytes) -> bytes | None:
        """Return the filtered body, or None if it may pass as it is."""
        data = parse_leniently(body)
        if data is None:
            if self.begins_an_answer(body):
                raise UnreadableError("it is an answer whose JSON is cut off or not valid")
            return None
        filtered = self._filtered_value(data)
        if filtered == data:
            return None
        return dump_json(filtered)

    def begins_an_answer(self, start: bytes) -> bool:
        """Return whether JSON that cannot be parsed whole begins as an answer in a known format does."""
        if self._plain_text and start.lstrip().startswith(b'"'):
            return True
        return any(self._is_known(value) for value in values_in(start))

    def _is_known(self, value: Any) -> bool:
        if isinstance(value, list):
            return any(self._is_known(each) for each in value if isinstance(each, dict))
        # A format may know the shape before any text has come, as when an image is first.
        return any(format.claims(value) or list(format.whole_answer(value)) for format in self._formats)

    def _is_a_chunk(self, value: Any) -> bool:
        return any(streamed_places(format, value) for format in self._formats)

    def _filtered_value(self, data: Any) -> Any:
        if isinstance(data, str) and self._plain_text:
            return _rewritten(self._new_chain, Plain(), data, [Text(())])
        if not isinstance(data, list):
            return self._filtered_answer(data)
        if any(self._is_a_chunk(each) for each in data):
            return self._filtered_chunks(data)
        return [self._filtered_answer(each) for each in data]

    def _filtered_answer(self, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        for format in self._formats:
            places = list(format.whole_answer(data))
            if places:
                return _rewritten(self._new_chain, format, data, places)
        for format in self._formats:
            places = streamed_places(format, data)
            if places:  # a stream of just one chunk
                return _rewritten(self._new_chain, format, data, places)
        return data

    def _filtered_chunks(self, chunks: list[Any]) -> list[Any]:
        """Filter a stream that came as one array, as Gemini's does unless it is asked for events."""
        smoother, _ = self._assembly.unpaced().for_items()
        now = 0.0  # nothing is paced, so no time need pass
        for chunk in chunks:
            smoother.feed(chunk, now)
        smoother.end(now)
        outputs = []
        while not smoother.is_done():
            outputs += smoother.pull(now)
        return [output.to_item() for output in outputs]


def streamed_places(format: Format, item: Any) -> list[Text]:
    """Return where the item has text, if it is a chunk of a stream in this format."""
    if not isinstance(item, dict) or not format.claims(item):
        return []
    streaming = format.for_stream({"text", "reasoning"}, parallel=False, is_filtered=True)
    return [place for place in streaming.texts(item) if get(item, *place.path)]


def _rewritten(new_chain: NewChain, format: Format, data: Any, places: list[Text]) -> Any:
    """Return the answer with the text at these places filtered."""
    return Restatements(new_chain).rewritten(format, data, places).item
