"""Checking arguments against a tool's JSON schema."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from ropeteam.values.base import Arguments, Json
from ropeteam.values.references import as_text, structured
from ropeteam.values.shapes import COMPOSING, resolved
from ropeteam.values.tool import ToolSpec

_LONGEST_PROBLEM = 200
_PATTERN_SECONDS = 1.0
_OF_THE_WHOLE = COMPOSING | {"required", "dependentRequired", "minProperties"}
# "1.200" is left as text: it means different amounts in different countries.
_SPELT_SCALAR = re.compile(r"true|false|-?(0|[1-9][0-9]{0,30})(\.([0-9]{1,2}|[0-9]{4,20}))?")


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
    import jsonschema
    import referencing.exceptions

    schema = tool.parameters
    if partial:
        schema = {key: part for key, part in schema.items() if key not in _OF_THE_WHOLE}
        schema["properties"] = (
            tool.properties if COMPOSING & tool.parameters.keys() else schema.get("properties", {})
        )
    try:
        errors = list(_kept_validator(json.dumps(schema)).iter_errors(arguments))
    except (jsonschema.SchemaError, referencing.exceptions.Unresolvable, RecursionError, re.error):
        # The tool is left to judge by a schema that can't be applied here.
        least = {"required": [] if partial else list(dict.fromkeys(tool.required))}
        errors = list(_kept_validator(json.dumps(least)).iter_errors(arguments))
    problems = []
    for problem in errors:
        message = problem.message
        # A rule on the arguments as a whole, such as `oneOf`, quotes them all.
        quoted = [problem.path[0]] if problem.path else arguments if repr(arguments) in message else ()
        if any(name in tool.secrets for name in quoted):
            message = f"the value fails the schema's '{problem.validator}' rule"
        place = ".".join(str(part) for part in problem.path)
        problems.append((f"{place}: {message}" if place else message)[:_LONGEST_PROBLEM])
    # Most schemas don't forbid unknown names, yet a misspelt one would be dropped without a word.
    if (
        tool.properties
        and not {"additionalProperties", "patternProperties"}
        & resolved(tool.parameters, tool.parameters).keys()
    ):
        known = ", ".join(tool.properties)
        unknown = [name for name in arguments if name not in tool.properties]
        problems += [f"there is no parameter '{name}' (it takes {known})" for name in unknown]
    return problems


def validator_of(schema: dict[str, Any]) -> Any:
    """Raises jsonschema.SchemaError for a broken schema."""
    import jsonschema
    import referencing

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


@lru_cache(maxsize=512)
def _kept_validator(schema_text: str) -> Any:
    """Kept, since checking a schema costs far more than checking arguments against it."""
    return validator_of(json.loads(schema_text))
