"""What kind of value a tool's parameter takes, going by its schema and its name."""

import re
from typing import Literal, NamedTuple

from ropeteam.values.shapes import Schema, plain
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import spaced, stems

Kind = Literal[
    "choice", "flag", "number", "date", "time", "moment", "currency", "identifier", "file", "folder", "prose",
    "text", "nested",
]  # fmt: skip

_IDENTIFYING = frozenset(stems("id ids uuid identifier account iban reference ref digits sku"))
_PROSE = frozenset(
    stems(
        "content text body message summary subject description note comment reason query question prompt "
        "caption problem issue fault memo expression sql script"
    )
)


class Parameter(NamedTuple):
    name: str
    shape: Schema
    kind: Kind
    required: bool

    @property
    def description(self) -> str:
        return " ".join(str(self.shape.get("description", "")).split())

    @property
    def is_email(self) -> bool:
        named = (
            re.search(r"\be ?mail(?: address)?$", spaced(self.name)) or self.shape.get("format") == "email"
        )
        return self.kind == "text" and bool(named or re.search(r"(?i)\be-?mail address\b", self.description))

    @property
    def item_shape(self) -> Schema:
        """The shape of a list's items, or else its own."""
        items = self.shape.get("items")
        return items if self.shape.get("type") == "array" and isinstance(items, dict) else self.shape


def parameters_of(tool: ToolSpec) -> list[Parameter]:
    """Required ones first."""
    found = []
    for name in dict.fromkeys([*tool.properties, *tool.required]):
        shape = plain(tool.properties.get(name), tool.parameters)
        found.append(Parameter(name, shape, _kind(name, shape), name in tool.required))
    return sorted(found, key=lambda parameter: not parameter.required)


def _kind(name: str, shape: Schema) -> Kind:
    words, form, holds = stems(name) or [""], shape.get("format"), shape.get("type", "string")
    about = f"{spaced(name)} {str(shape.get('description', '')).lower()}"
    if shape.get("enum") or "const" in shape:
        return "choice"
    if holds == "boolean":
        return "flag"
    if holds in ("integer", "number"):
        return "identifier" if words[-1] == "id" else "number"
    if holds != "string" or "anyOf" in shape or "oneOf" in shape:
        return "file" if holds == "array" and words[-1] in ("fil", "path") else "nested"
    if words[-1] in stems("path dir directory folder file filename"):
        return "folder" if set(stems("dir directory folder repo repository")) & set(words) else "file"
    if words[-1] == "account" and not re.search(r"\b(?:number|id|iban)\b", about):
        return "text"  # As often a name, such as "savings", as a number.
    if words[-1] in _IDENTIFYING or form == "uuid" or (words[-1] in ("number", "no") and len(words) > 1):
        return "identifier"
    if form == "date-time" or re.search(r"\bdate ?time\b|\bdate and (?:\w+ )?time\b", about):
        return "moment"
    if (
        form == "date"
        or "dat" in words[-1:]
        or re.match(rf"{spaced(name)} (?:the |new )?date (?:of|to)\b", about)
    ):
        return "date"
    if form == "time" or words[-1] == "tim":
        return "time"
    return "currency" if "currency" in words else "prose" if words[-1] in _PROSE else "text"
