"""The net beneath the formats' tables: a copy of the model's text is known by its content, in any field.

A string is a copy if it equals a delta's text, the text so far or a finished text, or if it contains a
thought or a long match that the filters have hidden. It is then filtered too. Logprobs spell the text out,
so they go when it has changed. Nothing else changes, and two kinds of field are not even looked at: labels,
such as ids and types, and the places that a format calls the app's own, such as a tool's input.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import lru_cache
from typing import Any

from wordpace.dialects.fields import Path, fields, is_blank, is_identifier, is_model
from wordpace.dialects.format import Format
from wordpace.dialects.outputs import RECEIPTS, Values
from wordpace.dialects.parts import Delta
from wordpace.dialects.resume import Receipt
from wordpace.dialects.template import Level
from wordpace.dialects.transcripts import FinishedTexts, Transcript
from wordpace.dialects.walk import LEAVE, edited
from wordpace.filters.chain import Chain, NewChain
from wordpace.filters.hidden import SHORTEST_COPY, Hidden

_LABEL_NAME = re.compile(
    r"(^|_|(?<=[a-z])(?=[A-Z]))"
    r"(?i:type|kind|event|role|object|model|provider|version|status|reason|created|at|time|timestamp"
    r"|signature|fingerprint|encrypted_?content)$"
)
_LABEL_VALUE = re.compile(r"[\w.:/+=@|-]*", re.ASCII)
_LOGPROBS_NAME = re.compile(r"log_?probs|token_?ids", re.IGNORECASE)
_PARSED_NAMES = {"parsed", "parsed_output", "object", "structured_output", "structured_response"}
_MOST_QUICK_NODES = 100


@dataclass(slots=True)
class Context:
    """What is known of the text that an item may have a copy of."""

    format: Format
    transcripts: Sequence[Transcript] = ()
    """The transcripts of the answers that the item is about."""
    changes: Mapping[str, str] = field(default_factory=dict)
    """The texts of the latest item that the filters did not pass as they came, each with what they said."""
    held: Sequence[str] = ()
    """Texts that a filter holds, and may yet hide."""
    filtered: Collection[str] = ()
    """The item's texts that have been through the filters already."""

    def is_changed(self) -> bool:
        return any(transcript.is_changed() for transcript in self.transcripts)


class Copies:
    """Filters the copies in one stream's items."""

    def __init__(self, new_chain: NewChain) -> None:
        self._new_chain = new_chain
        self.hidden = Hidden()
        self.finished = FinishedTexts()
        self._levels: list[Level] = []  # of the latest template, which most deltas share
        self._in_levels: list[Any] = []  # their values that could be copies

    def said_for(self, string: str, context: Context) -> str | None:
        """Return what the filters made of this very text when it was streamed, if it was."""
        for transcript in context.transcripts:
            if transcript.is_of(string):
                return transcript.said()
        return self.finished.said_for(string)

    def filtered_item(self, item: Any, context: Context) -> Any:
        """Return an item that is no delta, with its copies filtered."""
        is_changed = context.is_changed()
        if not (is_changed or context.changes or self.finished.has_changes):
            return item
        is_of_changed_text = is_changed or not context.transcripts
        context = replace(context, changes=_lasting_changes(context))

        def edit(name: str, value: Any) -> Any:
            if is_of_changed_text and _is_logprobs(name, value):
                return _emptied(value)
            if is_of_changed_text and name in _PARSED_NAMES and not isinstance(value, str):
                filtered = edited(value, self._filtered_parsed)
                return LEAVE if filtered is value else filtered
            if self._has_hidden_key(value):
                return edited(self._with_filtered_keys(value), edit)
            result = self._filtered_field(name, value, context)
            if result is value and isinstance(value, str) and self._is_excerpt(value, context):
                return ""
            return result

        return edited(item, edit)

    def filter_delta(self, delta: Delta, context: Context) -> None:
        """Filter the copies in the fields beside a delta's text."""
        is_changed = delta.text in context.changes
        is_answer_changed = context.is_changed()
        if not (is_answer_changed or context.changes or self.finished.has_changes):
            return
        if self._is_plainly_clean(delta, context):
            return

        def edit(name: str, value: Any) -> Any:
            if _is_logprobs(name, value):
                if is_changed or (is_answer_changed and _spells_more(value, delta.text)):
                    return _emptied(value)
                return LEAVE
            return self._filtered_field(name, value, context)

        template = delta.template
        delta.first = _edited_values(delta.first, edit, context.format)
        delta.last = _edited_values(delta.last, edit, context.format)
        varying = _edited_values(template.varying, edit, context.format)
        if varying is not template.varying:
            template = replace(template, varying=varying)
        levels = [level._replace(node=_edited_at(level, edit)) for level in template.levels]
        if any(new.node is not old.node for new, old in zip(levels, template.levels, strict=True)):
            run = template.run._replace(unknown=_edited_values(template.run.unknown, edit, context.format))
            template = replace(template, levels=levels, run=run)
        delta.template = template

    def filtered_alone(self, string: str, hidden: Hidden) -> str:
        """Return the string as the filters leave it, if it is a text of its own that begins outside tags."""
        chain = self.new_chain_outside(hidden)
        segments = chain.feed(string) + chain.end()
        return "".join(text for is_reasoning, text in segments if not is_reasoning)

    def new_chain_outside(self, hidden: Hidden) -> Chain:
        chain = self._new_chain(hidden)
        chain.begin_outside()
        return chain

    def _filtered_parsed(self, name: str, value: Any) -> Any:
        """Filter a value in a parsed answer. All of that is the model's, whatever its name."""
        if self._has_hidden_key(value):
            return edited(self._with_filtered_keys(value), self._filtered_parsed)
        if type(value) not in (str, int, float):
            return value
        filtered = self.hidden.cut_from(self.filtered_alone(str(value), Hidden()))
        return value if filtered == str(value) else filtered

    def _has_hidden_key(self, value: Any) -> bool:
        return type(value) is dict and any(map(self._is_hidden_key, value))

    def _with_filtered_keys(self, value: dict[Any, Any]) -> dict[Any, Any]:
        return {self._filtered_key(key): each for key, each in value.items()}

    def _is_hidden_key(self, key: object) -> bool:
        return isinstance(key, str) and len(key) >= SHORTEST_COPY and self._filtered_key(key) != key

    def _filtered_key(self, key: Any) -> Any:
        return self.hidden.cut_from(key) if isinstance(key, str) and self.hidden.is_in(key) else key

    def _filtered_field(self, name: str, value: Any, context: Context) -> Any:
        if not may_hold_copy(name, value, context.format):
            return LEAVE
        if not isinstance(value, str):
            return value
        filtered = self._filtered_string(value, context)
        return value if filtered == value else filtered

    def _filtered_string(self, string: str, context: Context) -> str:
        if string in context.filtered:
            return string
        said = self.said_for(string, context)
        if said is not None:
            return said
        if string in context.changes:
            return context.changes[string]
        if self.finished.has_said(string) or any(each.has_said(string) for each in context.transcripts):
            return string  # a thought may have said the same as the answer
        for held in context.held:
            if len(held) >= SHORTEST_COPY:
                string = string.replace(held, "")
        is_too_long_to_know = any(transcript.is_of(string) for transcript in context.transcripts)
        if is_too_long_to_know or self.hidden.is_in(string):
            return self.hidden.cut_from(self.filtered_alone(string, Hidden()))
        if self.hidden.has_forgotten:  # so any thought or long match may be a copy
            found = Hidden()
            filtered = self.filtered_alone(string, found)
            return filtered if found.findings else string
        return string

    def _is_excerpt(self, string: str, context: Context) -> bool:
        """Return whether the string quotes a thought, and not what was shown."""
        if string in context.filtered or not self.hidden.has_excerpt(string):
            return False
        return not any(string in (transcript.said() or "") for transcript in context.transcripts)

    def _is_plainly_clean(self, delta: Delta, context: Context) -> bool:
        """Return True if a quick look shows that the delta has no copy. This is only a speed-up."""
        template = delta.template
        if template.levels is not self._levels:
            self._levels = template.levels
            self._in_levels = _strings_and_logprobs([level.node for level in template.levels], context.format)
        strings = _quickly_found_strings([self._in_levels, delta.first, delta.last, template.varying])
        if strings is None or self.hidden.has_forgotten:
            return False
        sizes = [transcript.size for transcript in context.transcripts]
        for string in strings:
            size = len(string)
            if string in context.changes or size in sizes or self.finished.may_have(size):
                return False
        joined = "\0".join(strings)
        if any(len(held) >= SHORTEST_COPY and held in joined for held in context.held):
            return False
        return not (self.hidden.is_in(joined) or self.hidden.has_short_thought(strings))


def _lasting_changes(context: Context) -> dict[str, str]:
    """Return the changes, less those of a text that was only held, and has gone out since."""
    if not context.changes:
        return {}
    shown = [transcript.said() or "" for transcript in context.transcripts]
    return {
        text: said for text, said in context.changes.items() if not any(each.endswith(text) for each in shown)
    }


def _strings_and_logprobs(node: Any, format: Format) -> list[Any]:
    found: list[Any] = []

    def collect(name: str, value: Any) -> Any:
        if _is_logprobs(name, value):
            found.append({name: value})
        elif not may_hold_copy(name, value, format):
            return LEAVE
        elif isinstance(value, str):
            found.append(value)
        return value

    edited(node, collect)
    return found


def _quickly_found_strings(nodes: list[Any]) -> list[str] | None:
    """Return all the strings in a little plain data, or None if there are logprobs or anything else."""
    strings = []
    for node in nodes:  # the list grows meanwhile
        kind = type(node)
        if kind is str:
            strings.append(node)
        elif len(nodes) > _MOST_QUICK_NODES:
            return None
        elif kind is list:
            nodes += node
        elif kind is dict:
            for key, value in node.items():
                if value is not None and type(value) is not int:
                    if _is_logprobs_name(key) and _is_logprobs("logprobs", value):
                        return None
                    nodes.append(value)
        elif is_model(node):
            nodes += (vars(node), node.__pydantic_extra__, node.__pydantic_private__)
        elif node is not None and not isinstance(node, int | float | Enum | Receipt):
            return None
    return strings


def may_hold_copy(name: str, value: Any, format: Format) -> bool:
    """Return False for a label, and for a place that is the app's own."""
    if isinstance(value, int | float | Enum):
        return False
    if isinstance(value, str) and not value:
        return False
    is_label_name = _is_label_name(name) or name in format.envelope
    if is_label_name and isinstance(value, str) and _LABEL_VALUE.fullmatch(value):
        return False
    return not format.is_the_apps(name, value)


@lru_cache(maxsize=1024)
def _is_label_name(name: str) -> bool:
    return is_identifier(name) or bool(_LABEL_NAME.search(name))


def _is_logprobs(name: str, value: Any) -> bool:
    return _is_logprobs_name(name) and not isinstance(value, str | int | float) and not is_blank(value)


@lru_cache(maxsize=1024)
def _is_logprobs_name(name: object) -> bool:
    return bool(_LOGPROBS_NAME.search(str(name)))


def _emptied(value: Any) -> Any:
    return [] if isinstance(value, list) else None


def _spells_more(logprobs: Any, text: str) -> bool:
    """Return whether there are more tokens than the text has bytes, so that they spell earlier text too."""
    lists = [each for each in (logprobs, *fields(logprobs).values()) if isinstance(each, list)]
    return any(len(each) > len(text.encode("utf-8", "surrogatepass")) for each in lists)


def _edited_at(level: Level, edit: Any) -> Any:
    """Edit a node on the way to the text. It is the model's, even if its item also has a tool call."""
    return edited(level.node, lambda name, value: value if value is level.node else edit(name, value))


def _edited_values(values: Values, edit: Any, format: Format) -> Values:
    changes: dict[Path, Any] = {}
    for path, value in values.items():
        if path == RECEIPTS or value is None:
            continue
        name = str(path[-1])
        result = edit(name, value)
        if result is value and not isinstance(value, str):
            result = edited({name: value}, edit)[name]
        if result is not value and result is not LEAVE:
            changes[path] = result
    return values | changes if changes else values
