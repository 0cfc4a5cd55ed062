"""The members of an SDK's unions and enums, and whether wordpace has given each a meaning."""

from enum import Enum
from pkgutil import resolve_name
from typing import Annotated, ClassVar, Literal, NotRequired, Required, get_args, get_origin, get_type_hints

from wordpace.dialects.fields import get
from wordpace.dialects.format import KINDS
from wordpace.dialects.formats import BUILT_IN
from wordpace.endings import is_a_reason


def members(union):
    """Return the classes or the values that a type allows."""
    union = getattr(union, "__value__", union)  # of a type alias
    if get_origin(union) is Literal:
        return [getattr(value, "value", value) for value in get_args(union)]
    if get_origin(union) in (Annotated, ClassVar, NotRequired, Required):
        return members(get_args(union)[0])
    if get_args(union):
        return [member for each in get_args(union) for member in members(each)]
    if isinstance(union, type) and issubclass(union, Enum):
        return [member.value for member in union]
    return [union]


def words(name, *path):
    """Return the strings that a type allows at a path of fields. `name` is like "module:Type"."""
    found = members(resolve_name(name))
    for field in path:
        found = [member for each in found for member in members(_type_of_field(each, field))]
    strings = {each for each in found if isinstance(each, str)}
    assert strings, f"{name} no longer lists its members at {path}"
    return strings


def _type_of_field(holder, field):
    if hasattr(holder, "model_fields"):
        holder.model_rebuild()
        return holder.model_fields[field].annotation if field in holder.model_fields else None
    return get_type_hints(holder).get(field) if isinstance(holder, type) else None


def format_named(name):
    return BUILT_IN[name].for_stream(set(KINDS), parallel=False)


def has_meaning(format_name, item):
    format = format_named(format_name)
    has_text = format.claims(item) and any(get(item, *text.path) for text in format.texts(item))
    return bool(has_text or format.meanings_of(item))


def check_members(format_name, kinds, item_of, passing=""):
    """Check that the kinds without a meaning are those in `passing`, which an older SDK may lack."""
    without = {kind for kind in kinds if not has_meaning(format_name, item_of(kind))}
    listed = set(passing.split())
    assert not without - listed, f"no meaning (see CONTRIBUTING.md): {' '.join(sorted(without - listed))}"
    assert not (listed & set(kinds)) - without, "these have a meaning, and are listed as passing"


def check_reasons(format_name, reasons, passing=""):
    format = format_named(format_name)
    unknown = {word for word in reasons if is_a_reason(word) and format.ending_for(word) == "unknown"}
    new = unknown - set(passing.split())
    assert not new, f"no ending (see CONTRIBUTING.md): {' '.join(sorted(new))}"
