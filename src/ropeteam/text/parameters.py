"""A tool's parameters: what kind of value each takes, and whether arguments fit its schema."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from ropeteam.text.results import as_text, structured
from ropeteam.text.words import spaced, stem, stems
from ropeteam.values.base import Arguments, Json
from ropeteam.values.shapes import COMPOSING, Schema, plain, resolved
from ropeteam.values.tool import ToolSpec

_LONGEST_PROBLEM = 200
_PATTERN_SECONDS = 1.0
_OF_THE_WHOLE = COMPOSING | {"required", "dependentRequired", "minProperties"}
# "1.200" is left as text: it means different amounts in different countries.
_SPELT_SCALAR = re.compile(r"true|false|-?(0|[1-9][0-9]{0,30})(\.([0-9]{1,2}|[0-9]{4,20}))?")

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


def in_parameter_type(tool: ToolSpec, name: str, value: Json) -> Json:
    """People and servers write ids as numbers, and numbers as text. Give the spelling that the tool takes."""
    if isinstance(value, str):
        other = json.loads(value.strip()) if _SPELT_SCALAR.fullmatch(value.strip()) else structured(value)
    else:
        other = None if value is None else as_text(value)
    fitting = (each for each in (value, other) if not argument_problems(tool, {name: each}, partial=True))
    return value if other in (None, value) else next(fitting, value)


def argument_problems(tool: ToolSpec, arguments: Arguments, *, partial: bool = False) -> list[str]:
    """What is wrong with the arguments, a line each. `partial` lets required ones be absent."""
    schema = tool.parameters
    if partial:
        schema = {key: part for key, part in schema.items() if key not in _OF_THE_WHOLE}
        schema["properties"] = (
            tool.properties if COMPOSING & tool.parameters.keys() else schema.get("properties", {})
        )
    if (errors := schema_errors(schema, arguments)) is None:
        # The tool is left to judge by a schema that can't be applied here.
        errors = schema_errors({"required": [] if partial else list(dict.fromkeys(tool.required))}, arguments)
    problems = []
    for problem in errors or ():
        message = problem.message
        # A rule on the arguments as a whole, such as `oneOf`, quotes them all.
        quoted = [problem.path[0]] if problem.path else arguments if repr(arguments) in message else ()
        if any(name in tool.secrets for name in quoted):
            message = f"the value fails the schema's '{problem.validator}' rule"
        place = ".".join(str(part) for part in problem.path)
        problems.append((f"{place}: {message}" if place else message)[:_LONGEST_PROBLEM])
    # Most schemas don't forbid unknown names, yet a misspelt one would be dropped without a word.
    rules = resolved(tool.parameters, tool.parameters).keys()
    if tool.properties and not rules & {"additionalProperties", "patternProperties"}:
        known = ", ".join(tool.properties)
        unknown = [name for name in arguments if name not in tool.properties]
        problems += [f"there is no parameter '{name}' (it takes {known})" for name in unknown]
    return problems


def schema_errors(schema: Schema, value: Json) -> list[Any] | None:
    """jsonschema's errors. None for a schema that can't be applied."""
    import jsonschema
    import referencing.exceptions

    try:
        return list(_validator(json.dumps(schema)).iter_errors(value))
    except (jsonschema.SchemaError, referencing.exceptions.Unresolvable, RecursionError, re.error):
        return None


@lru_cache(maxsize=512)
def _validator(schema_text: str) -> Any:
    """Kept, since checking a schema costs far more than checking a value against it."""
    import jsonschema
    import referencing

    schema = json.loads(schema_text)
    validator = jsonschema.validators.validator_for(schema, default=jsonschema.Draft202012Validator)
    validator.check_schema(schema, format_checker=None)  # type: ignore[call-arg]
    validator = jsonschema.validators.extend(validator, {"pattern": _pattern})  # type: ignore[no-untyped-call]
    # An empty registry keeps a schema's `$ref` from fetching a URL.
    return validator(schema, registry=referencing.Registry())


def _pattern(validator: Any, pattern: str, value: Json, schema: Any) -> Iterator[Exception]:
    """Patterns are JavaScript's, and `re` lacks much of that. One that can't be tried allows anything."""
    import jsonschema
    import regex

    with suppress(regex.error, TimeoutError):
        if isinstance(value, str) and not regex.search(pattern, value, timeout=_PATTERN_SECONDS):
            yield jsonschema.ValidationError(f"{value!r} does not match {pattern!r}")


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
