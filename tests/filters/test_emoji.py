import pytest

from tests.kit.filters import filtered
from tests.kit.runs import recut
from wordpace.filters import StripEmoji


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Enjoy! 😊", "Enjoy! "),
        ("👍🏽 Good 👩‍👩‍👧 work ❤️, 🇳🇴🏴󠁧󠁢󠁳󠁣󠁴󠁿!", "Good work , !"),
        ("Step 1️⃣ done✅ now", "Step 1 done now"),
        *((text, text) for text in ["© 2026 Acme™ → #1 * 42", "क्‍ष  अ", "雨。"]),
    ],
)
def test_what_is_left(text, said):
    assert filtered(StripEmoji(), [text]) == filtered(StripEmoji(), text) == said


def test_an_emoji_whose_halves_come_in_two_deltas():
    assert recut(["Hi\ud83d", "\ude0a!"], filters=[StripEmoji()]) == ["Hi!"]
