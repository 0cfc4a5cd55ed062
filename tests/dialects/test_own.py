"""A user's own `Dialect`, and what they are told when no text is found."""

import pytest

from tests.kit.runs import recut
from wordpace import Dialect, Text


class Tokens(Dialect):
    def claims(self, item):
        return "token" in item

    def texts(self, item):
        return [Text(("token",))]


@pytest.mark.parametrize(
    "name", ["_metadata", "_kinds", "metadata", "memory", "calls", "varying", "bookmark"]
)
def test_any_attribute_that_is_not_documented_is_the_users(name):
    setattr(dialect := Tokens(), name, 7)
    assert recut([{"token": "one two"}], dialect=dialect) == [{"token": "one "}, {"token": "two"}]


def test_one_that_claims_items_and_finds_no_text_is_told_so():
    with pytest.warns(UserWarning, match="Tokens found no text. The fields were: token.value"):
        recut([{"token": {"value": "one"}}], dialect=Tokens)


def test_bytes_are_sent_to_the_middleware():
    with pytest.warns(UserWarning, match="SmoothStreamMiddleware") as caught:
        recut([b"data: {}\n\n"])
    assert "TextField" not in str(caught[0].message)
