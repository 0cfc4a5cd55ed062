"""What must hold of every SDK's own objects. The heavy frameworks are put through the same in `make e2e`."""

import dataclasses
import re
from unittest.mock import patch

import pydantic

from tests.kit.runs import recut
from tests.kit.samples import DELTAS, TEXT
from wordpace import smooth_stream
from wordpace.dialects.fields import get
from wordpace.dialects.formats import BUILT_IN
from wordpace.dialects.split import Splitter


def plain_splits():
    """Counts the items that miss the fast path."""
    return patch.object(Splitter, "split", autospec=True, side_effect=Splitter.split)


def stream_of(maker):
    return [item for number, text in enumerate(DELTAS) for item in maker(number, text)]


def declared(node):
    if isinstance(node, pydantic.BaseModel):
        return list(type(node).model_fields)
    return [field.name for field in dataclasses.fields(node)] if dataclasses.is_dataclass(node) else []


def unclassified_fields(item):
    """Those that the SDK declares beside a text, and that the format has not heard of."""
    format = next(format for format in BUILT_IN.values() if format.claims(item)).for_stream(set(), False)
    paths = [text.path for text in format.texts(item)]
    path = next(path for path in paths if get(item, *path))
    bookmark = format.bookmark(item)
    named = {step for path in [*paths, bookmark.path if bookmark else ()] for step in path}
    named |= {"extra"}  # where Mastra's classes keep the fields that they do not declare
    named |= format.envelope | format.varying | format.copies
    nodes = [get(item, *path[:depth]) for depth in range(len(path))]
    return [
        name
        for node in nodes
        for name in declared(node)
        if name not in named and not format.is_metadata((name,))
    ]


def invalid_fields(node):
    """Where an object's values do not fit its own class."""
    if isinstance(node, list | tuple):
        return [name for each in node for name in invalid_fields(each)]
    found = [name for each in declared(node) for name in invalid_fields(getattr(node, each))]
    if isinstance(node, pydantic.BaseModel):
        try:
            type(node).model_validate(
                {name: getattr(node, name) for name in node.model_fields_set}, by_name=True
            )
        except pydantic.ValidationError as error:
            found += [each["loc"] for each in error.errors()]
    return found


def check_pieces(maker):
    items = stream_of(maker)
    smooth = smooth_stream(chunking="word", delay_in_ms=None)
    assert list(smooth(items).text()) == re.findall(r"\S+ ?", TEXT)
    with plain_splits() as split:
        recut(items * 10)
    assert split.call_count < 10, "the fast path is not taken"
    for piece in recut(items):
        assert type(piece) is type(items[0])
        assert invalid_fields(piece) == invalid_fields(items[0])
