"""A person's answer to a server's question, as the values of its form. One that doesn't fit is refused."""

from typing import Any

from ropeteam.room.rules.given_results import yes_or_no
from ropeteam.room.rules.step_changes import typed_value, types_of
from ropeteam.text.parameters import argument_problems
from ropeteam.text.results import structured
from ropeteam.values.base import Arguments, Json
from ropeteam.values.errors import BadInput
from ropeteam.values.tool import ToolSpec

_YES_OR_NO = {"yes": True, "no": False}


def form_values(form: ToolSpec, text: str, arguments: Arguments | None) -> Arguments | None:
    """None declines. The text is a JSON object, or the value of the form's only field."""
    fields, given = form.properties, structured(text) if arguments is None else arguments
    if not fields and not isinstance(given, dict):
        if yes_or_no(text) not in _YES_OR_NO:
            raise BadInput("Answer yes or no.")
        return {} if _YES_OR_NO[yes_or_no(text)] else None
    if not isinstance(given, dict):
        if len(fields) > 1:
            raise BadInput(f"Give the values of {', '.join(fields)} as a JSON object.")
        given = dict.fromkeys(fields, text)
    if given and not fields:
        raise BadInput("The question has no fields. Answer yes or no.")
    values = form.defaults | {
        name: _typed(value, fields.get(name, {})) for name, value in given.items() if value is not None
    }
    nested = [
        f"{name}: it takes a plain value or a list of texts" for name in values if not _is_flat(values[name])
    ]
    if problems := argument_problems(form, values) or nested:
        raise BadInput(f"That answer doesn't fit: {'; '.join(problems)}. Answer again, or reject.")
    return values


def _typed(value: Json, schema: dict[str, Any]) -> Json:
    if not isinstance(value, str):
        return value
    if "boolean" in types_of(schema) and yes_or_no(value) in _YES_OR_NO:
        return _YES_OR_NO[yes_or_no(value)]
    if "array" in types_of(schema) and not isinstance(structured(value), list):
        return [each.strip() for each in value.split(",")]
    return typed_value(value, schema)


def _is_flat(value: Json) -> bool:
    """MCP carries nothing else in an answer."""
    return (
        all(isinstance(each, str) for each in value)
        if isinstance(value, list)
        else not isinstance(value, dict)
    )
