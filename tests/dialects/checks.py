"""What must hold of every SDK's own objects. The heavy frameworks are put through the same in `make e2e`."""

import dataclasses
import re
from unittest.mock import patch

import pydantic

from tests.kit.runs import recut
from tests.kit.samples import DELTAS, TEXT
from wordpace import smooth_stream
from wordpace.dialects import shortcut
from wordpace.dialects.classify import is_new
from wordpace.dialects.fields import get
from wordpace.dialects.formats import BUILT_IN


def stream_of(maker):
    return [item for number, text in enumerate(DELTAS) for item in maker(number, text)]


def declared(node):
    if isinstance(node, pydantic.BaseModel):
        return list(type(node).model_fields)
    return [field.name for field in dataclasses.fields(node)] if dataclasses.is_dataclass(node) else []


def unclassified_fields(item):
    """Those that the SDK declares beside a text, and that the dialect has not heard of."""
    dialect = next(dialect for new in BUILT_IN.values() if (dialect := new()).claims(item))
    paths = [text.path for text in dialect.texts(item)]
    path = next(path for path in paths if get(item, *path))
    texts = {step for path in paths for step in path}
    nodes = [get(item, *path[:depth]) for depth in range(len(path))]
    return [name for node in nodes for name in declared(node) if name not in texts and is_new(dialect, name)]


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
    with patch.object(shortcut, "take_apart", wraps=shortcut.take_apart) as take_apart:
        recut(items * 10)
    assert take_apart.call_count < 10, "the fast path is not taken"
    for piece in recut(items):
        assert type(piece) is type(items[0])
        assert invalid_fields(piece) == invalid_fields(items[0])
