"""What kind of value a tool's parameter takes, going by its schema and its name."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ropeteam.values.shapes import Schema, plain
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import spaced, stem, stems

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
    def takes_date(self) -> bool:
        return self.kind in ("date", "moment") or bool(
            re.search(r"(?i)yyyy|\bdate|\biso\b", self.description)
        )

    @property
    def is_list(self) -> bool:
        return self.shape.get("type") == "array"


def parameters_of(tool: ToolSpec) -> list[Parameter]:
    """Required ones first."""
    found = []
    for name in dict.fromkeys([*tool.properties, *tool.required]):
        shape = plain(tool.properties.get(name), tool.parameters)
        found.append(Parameter(name, shape, _kind(name, shape), name in tool.required))
    return sorted(found, key=lambda parameter: not parameter.required)


def field_for(parameter: str, fields: list[str]) -> str | None:
    """The field that holds a parameter's value: `flight_id` is in `flightId`, or else in plain `id`."""
    words = spaced(parameter)
    same = next((field for field in fields if spaced(field) == words), None)
    return same or next((field for field in fields if field.lower() == "id" and words.endswith(" id")), None)


def readers_for(parameter: str, tools: Sequence[ToolSpec]) -> list[ToolSpec]:
    """The reading tools that are named for a parameter's thing, as `list_events` is for `event_id`."""
    thing = set(stems(parameter)[:-1])
    return [tool for tool in tools if tool.effect == "read" and thing & set(stems(tool.bare_name))]


def needs(tool: ToolSpec, parameter: str) -> bool:
    """Whether it needs that value, and so can't find it. Where nothing is required, the first one counts."""
    return parameter in (tool.required or list(tool.properties)[:1])


def readers_of(tool: ToolSpec, tools: Sequence[ToolSpec]) -> list[ToolSpec]:
    """Those that read the very thing that it changes, as `get_volume` does for `set_volume`."""
    thing = spaced(tool.bare_name).split()[1:]
    plain_reads = (each for each in tools if each.effect == "read" and not each.properties)
    return [each for each in plain_reads if thing and spaced(each.bare_name).split()[1:] == thing]


def _kind(name: str, shape: Schema) -> Kind:
    words = stems(name) or [""]
    noun = words[-1]
    form, holds = shape.get("format"), shape.get("type", "string")
    about = f"{spaced(name)} {str(shape.get('description', '')).lower()}"
    if shape.get("enum") or "const" in shape:
        return "choice"
    if holds == "boolean":
        return "flag"
    if holds in ("integer", "number"):
        return "identifier" if noun == "id" else "number"
    if holds != "string" or "anyOf" in shape or "oneOf" in shape:
        return "file" if holds == "array" and noun in (stem("file"), "path") else "nested"
    if noun in stems("path dir directory folder file filename"):
        return "folder" if set(stems("dir directory folder repo repository")) & set(words) else "file"
    if noun == "account" and not re.search(r"\b(?:number|id|iban)\b", about):
        return "text"  # As often a name, such as "savings", as a number.
    if noun in _IDENTIFYING or form == "uuid" or (noun in ("number", "no") and len(words) > 1):
        return "identifier"
    if form == "date-time" or re.search(r"\bdate ?time\b|\bdate and (?:\w+ )?time\b", about):
        return "moment"
    is_described_as_date = re.match(rf"{spaced(name)} (?:the |new )?date (?:of|to)\b", about)
    if form == "date" or noun == stem("date") or is_described_as_date:
        return "date"
    if form == "time" or noun == stem("time"):
        return "time"
    if "currency" in words:
        return "currency"
    return "prose" if noun in _PROSE else "text"
