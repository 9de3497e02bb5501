"""Reading and comparing values strictly, where a lenient reading could let a call run."""

import math
import re
from decimal import Decimal

from ropeteam.values.base import Arguments, Json
from ropeteam.values.tool import ToolSpec

# "1.200" and "1,200" mean different amounts in different countries, so neither is read.
_PLAIN_NUMBER = re.compile(r"-?([0-9]+(\.([0-9]{1,2}|[0-9]{4,}))?|0\.[0-9]{3})")


def plain_number(value: Json) -> Decimal | None:
    """A value as a number, only where there is one way to read it."""
    if isinstance(value, str):
        return Decimal(value.strip()) if _PLAIN_NUMBER.fullmatch(value.strip()) else None
    if isinstance(value, float) and math.isnan(value):  # JSON that a server sends as text may hold one.
        return None
    return Decimal(str(value)) if isinstance(value, int | float) and not isinstance(value, bool) else None


def same_json(one: Json, other: Json) -> bool:
    """Equality as a tool would see it: to Python, true is 1."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same_json(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same_json, one, other))
    return one == other and isinstance(one, bool) == isinstance(other, bool)


def without_defaults(tool: ToolSpec, arguments: Arguments) -> Arguments:
    """The arguments, without those that only spell out what leaving them out would mean."""
    optional = {name: schema for name, schema in tool.properties.items() if name not in tool.required}
    defaults = {name: schema["default"] for name, schema in optional.items() if "default" in schema}
    return {
        name: value
        for name, value in arguments.items()
        if name not in defaults or not same_json(value, defaults[name])
    }
