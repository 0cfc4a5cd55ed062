"""Whether an output has anything beside its text, such as usage, which `.events()` must not lose."""

from wordpace.dialects.cumulative import Cumulative
from wordpace.dialects.fields import are_equal
from wordpace.dialects.outputs import NO_ITEM, RECEIPTS, Output, Values
from wordpace.dialects.places import Unpaced, Whole
from wordpace.dialects.split import Splitter
from wordpace.dialects.translator import Translator

_SAY_NOTHING = {"role", "obfuscation", "p"}  # the last two are padding


class BesideText:
    def __init__(self, translator: Translator | Cumulative) -> None:
        self._translator = translator
        self._unknown: Values = {}  # of the latest text

    def has_more_than_text(self, output: Output) -> bool:
        if output.item is NO_ITEM:
            return False
        others = output.other_fields()
        if others:
            return self._has_news(others.metadata, others.unknown)
        texts = output.found_texts()
        if len(texts) != 1 or output.meanings or isinstance(texts[0].place, Whole):
            return True
        place = texts[0].place
        if not place.path:  # a plain string
            return False
        if isinstance(place, Unpaced):
            return True
        # It is a delta of a kind that is not smoothed.
        delta = Splitter(self._translator.format).delta(output.to_item(), place, None)
        return self._has_news(delta.first | delta.last, delta.template.run.unknown)

    def _has_news(self, metadata: Values, unknown: Values) -> bool:
        """Return whether these fields tell anything. Unknown ones count only when they have changed."""
        has_changed = unknown is not self._unknown and bool(unknown) and not are_equal(unknown, self._unknown)
        self._unknown = unknown
        for path in metadata:
            if path != RECEIPTS and path[-1] not in _SAY_NOTHING:
                return True
        return has_changed
