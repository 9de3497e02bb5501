"""Tools, calls and results as a model reads them, in few tokens."""

import json
import re
from collections.abc import Sequence

from ropeteam.text.parameters import Parameter, parameters_of
from ropeteam.text.results import as_text, excerpt, shares_of, structured
from ropeteam.text.words import first_sentence
from ropeteam.values.base import Arguments, Json
from ropeteam.values.shapes import Schema, resolved
from ropeteam.values.tool import ToolSpec

_LONGEST_CALL = 600
_LONGEST_OPTIONS = 60
_SHORT_DESCRIPTION, _LONG_DESCRIPTION = 160, 1000
_TELLING_KEYS = ("type", "enum", "default", "format", "items", "properties")
_NEEDS_NO_QUOTES = re.compile(r"[^\s\"][^\n\r,\"]{0,200}")


def signature(tool: ToolSpec, room: int) -> str:
    """One line. With too little `room`, in characters, the description is cut to its first sentence."""
    takes = ", ".join(each.name + "?" * (not each.required) + _options(each) for each in parameters_of(tool))
    needs = f" Needs first: {', '.join(tool.requires)}." if tool.requires else ""
    return f"{tool.name}({takes}): {_about(tool, room)}{needs}".rstrip(": ")


def function_of(tool: ToolSpec, room: int) -> Schema:
    """As a small model is used to seeing a tool, without the layers of a schema that say nothing."""
    parameters, takes = parameters_of(tool), Schema()
    for each in parameters:
        telling = [key for key, value in each.shape.items() if key in _TELLING_KEYS and value is not None]
        shape = {key: _inlined(each.shape[key], tool) for key in telling}
        shape |= {"description": each.description[: 2 * room // len(parameters)]} if each.description else {}
        shape |= {} if each.required or "default" in shape else {"optional": True}
        takes[each.name] = shape["type"] if shape.keys() == {"type"} else shape
    return {"name": tool.name, "description": _about(tool, room), "parameters": takes}


def parameter_lines(
    parameters: Sequence[Parameter], tool: ToolSpec, room: int, selectable: Sequence[Parameter] = ()
) -> list[str]:
    lines = []
    for each in parameters:
        shape = {key: value for key, value in each.shape.items() if key not in ("description", "title")}
        kind, default = shape.pop("type", "any"), shape.pop("default", None)
        facts = ["an id, or a where" if each in selectable else as_text(kind)]
        facts += [] if each.required else ["optional"]
        facts += [f"default {json.dumps(default, ensure_ascii=False)}"] if default not in (None, "") else []
        facts += [f"{key} {excerpt(_inlined(value, tool), room)}" for key, value in shape.items()]
        lines.append(f"- {each.name} ({', '.join(facts)}): {each.description[:room]}".rstrip(": "))
    return lines


def call_text(tool: str, arguments: Arguments) -> str:
    given = ", ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in arguments.items())
    return f"{tool}({excerpt(given, _LONGEST_CALL)})"


def result_texts(results: Sequence[Json], limit: int) -> list[str]:
    """Each result within its share of `limit`. No text in one can start a line, and so pass for ours."""
    wholes = [_lines(structured(each)) for each in results]
    shares = shares_of([sum(map(len, lines)) for lines in wholes], limit)
    return [_cut(lines, share) for lines, share in zip(wholes, shares, strict=True)]


def _about(tool: ToolSpec, room: int) -> str:
    about = " ".join(tool.description.split())
    if len(about) <= min(room, _LONG_DESCRIPTION):
        return about
    about = about[:_LONG_DESCRIPTION] if room > _LONG_DESCRIPTION else first_sentence(about)
    return about[: max(room, _SHORT_DESCRIPTION)]


def _options(parameter: Parameter) -> str:
    """A few short ones often tell which tool a request means."""
    listed = "|".join(map(as_text, parameter.shape.get("enum") or ()))
    return f": {listed}" if 0 < len(listed) <= _LONGEST_OPTIONS else ""


def _lines(value: Json) -> list[str]:
    if isinstance(value, dict) and len(value) == 1 and isinstance(rows := next(iter(value.values())), list):
        value = rows or value
    if isinstance(value, list) and value:
        return [f"\n- {_row(each)}" for each in value]
    return [f" {_row(value)}"]


def _row(value: Json) -> str:
    if isinstance(value, dict) and value:
        # A model finds an id more surely after the words that it belongs to.
        fields = sorted(value.items(), key=lambda field: field[0] == "id")
        return ", ".join(f"{_cell(key)}: {_cell(part)}" for key, part in fields)
    return json.dumps(value, ensure_ascii=False)


def _cell(value: Json) -> str:
    is_plain = isinstance(value, str) and _NEEDS_NO_QUOTES.fullmatch(value)
    return str(value) if is_plain else json.dumps(value, ensure_ascii=False)


def _cut(lines: list[str], limit: int) -> str:
    whole, kept = "".join(lines), ""
    if len(whole) <= limit:
        return whole
    for count, line in enumerate(lines):
        if len(kept + line) > limit:
            if count:
                return f"{kept}\n[cut: the first {count} of {len(lines):,} items]"
            break
        kept += line
    return f"{whole[:limit]} [cut: the first {limit:,} of {len(whole):,} characters]"


def _inlined(part: Json, tool: ToolSpec, depth: int = 6) -> Json:
    """A part of a schema with its references written out."""
    if isinstance(part, list):
        return [_inlined(each, tool, depth) for each in part]
    if not isinstance(part, dict) or not depth:
        return part
    whole = resolved(part, tool.parameters) if "$ref" in part else part
    return {key: _inlined(value, tool, depth - 1) for key, value in whole.items()}
