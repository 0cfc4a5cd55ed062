"""The mapping between our classes and Mastra's JSON objects."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, NamedTuple, Self

from wordpace.dialects.fields import camel_case


@dataclass(frozen=True, kw_only=True)
class Record:
    """A dataclass that converts to and from a JSON object, whose keys are its fields in camel case."""

    extra: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """The JSON fields that have no attribute, so that converting loses nothing."""

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        """Read Mastra's JSON, already parsed."""
        if not isinstance(data, Mapping):
            raise TypeError(f"{cls.__name__} needs a JSON object, not {type(data).__name__}")
        extra = dict(data)
        values = {}
        for name, key, required in _json_fields(cls):
            if required and key not in extra:
                raise ValueError(f"{cls.__name__} needs the field {key!r}")
            if required or extra.get(key) is not None:
                values[name] = extra.pop(key)
        return cls(**values, extra=extra)

    def to_json(self) -> dict[str, Any]:
        """Return Mastra's JSON, as a dict."""
        data = dict(self.extra)
        for name, key, required in _json_fields(type(self)):
            value = getattr(self, name)
            if required or value is not None:
                data[key] = value.to_json() if isinstance(value, Record) else value
        return data


class _JsonField(NamedTuple):
    name: str
    key: str
    """Its name in JSON."""
    required: bool


def _json_fields(cls: type) -> list[_JsonField]:
    return [
        _JsonField(field.name, camel_case(field.name), field.default is MISSING)
        for field in fields(cls)
        if field.name != "extra"
    ]
