"""Getting JSON that fits a schema from models that nothing forces to write it."""

import contextlib
import itertools
import json
import re
from dataclasses import dataclass
from typing import Any

from ropeteam.asking.replies import without_thinking
from ropeteam.text.parameters import schema_errors

_SHAPE_RULES = {"type", "required", "enum", "const", "anyOf", "oneOf"}
_MOST_OPENINGS = 50


@dataclass(frozen=True)
class Reading:
    text: str
    problem: str | None = None
    usable: bool = True
    """Whether it has the schema's shape. A broken range or pattern is left to the caller's own checks."""


def read_json(reply: str, schema: dict[str, Any]) -> Reading:
    """The JSON in a reply, without fences, prose, or nulls that stand for leaving a property out."""
    readings = [_checked(value, schema) for value in _values_in(reply)]
    fallback = Reading(reply, "it is not JSON", usable=False)
    return min(readings, key=lambda each: (each.problem is not None, not each.usable), default=fallback)


def has_open_object(schema: Any) -> bool:
    """Whether some object takes any keys. Providers' strict modes would bind it to be empty."""
    if isinstance(schema, list):
        return any(has_open_object(part) for part in schema)
    return isinstance(schema, dict) and (_is_open(schema) or has_open_object(list(schema.values())))


def with_open_objects(schema: Any) -> Any:
    """The schema with open objects marked so, since some servers take unlisted keys as forbidden."""
    if isinstance(schema, list):
        return [with_open_objects(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    copy = {key: with_open_objects(part) for key, part in schema.items()}
    return {"additionalProperties": True} | copy if _is_open(schema) else copy


def _is_open(schema: dict[str, Any]) -> bool:
    kind = schema.get("type")
    is_object = "object" in kind if isinstance(kind, list) else kind == "object"
    return is_object and schema.get("additionalProperties", "properties" not in schema) is not False


def _values_in(reply: str) -> list[Any]:
    text = without_thinking(reply).strip()
    if fenced := re.fullmatch(r"```\w*\n(.*)```", text, re.DOTALL):
        text = fenced[1].strip()
    decoder = json.JSONDecoder(strict=False)
    with contextlib.suppress(ValueError, RecursionError):
        return [decoder.decode(text)]
    values, end = [], 0
    for opening in itertools.islice(re.finditer(r"[{\[]", text), _MOST_OPENINGS):
        if opening.start() >= end:
            try:
                value, end = decoder.raw_decode(text, opening.start())
            except json.JSONDecodeError as error:
                end = error.pos  # A part of a broken value is not the answer.
            except (ValueError, RecursionError):
                break
            else:
                values.append(value)
    # A lone string often comes without its quotes.
    return [*values, text] if text else []


def _checked(value: Any, schema: dict[str, Any]) -> Reading:
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False).encode().decode()
    except ValueError:
        return Reading("", "it holds a value that JSON can't carry", usable=False)
    if errors := schema_errors(schema, value):
        _drop_refused_nulls(value, errors)
        errors, text = schema_errors(schema, value), json.dumps(value, ensure_ascii=False)
    if not errors:
        return Reading(text)
    worst = max(errors, key=lambda error: error.validator in _SHAPE_RULES)
    # The message leaves the value out, since it may be a secret argument.
    rule = json.dumps({str(worst.validator): worst.validator_value}, ensure_ascii=False)[:200]
    return Reading(text, f"{worst.json_path} breaks the rule {rule}", worst.validator not in _SHAPE_RULES)


def _drop_refused_nulls(value: Any, errors: list[Any]) -> None:
    for error in errors:
        if error.instance is None and error.absolute_path:
            *way, name = error.absolute_path
            holder = value
            for part in way:
                holder = holder[part]
            if isinstance(holder, dict):
                holder.pop(name, None)
        _drop_refused_nulls(value, error.context or [])
