"""A Python function's signature as a JSON schema, and JSON arguments as that function's values."""

import functools
import inspect
import operator
import re
import sys
import types
import typing
from collections.abc import Callable
from types import SimpleNamespace
from typing import Annotated, Any

import typing_extensions
from pydantic import ConfigDict, Field, PydanticUserError, TypeAdapter, ValidationError, create_model
from pydantic.json_schema import GenerateJsonSchema

from ropeteam.values.base import Arguments
from ropeteam.values.errors import BadInput, ToolError

_PARAMETER_HEADINGS = ("args", "arguments", "parameters", "params", "keyword args")
_HEADING = re.compile(
    rf"^({'|'.join(_PARAMETER_HEADINGS)}|returns?|yields?|raises|examples?|notes?)(?::[ \t]*|[ \t]*\n-+)$",
    re.IGNORECASE | re.MULTILINE,
)
_ENTRY = re.compile(r"\*{0,2}(\w+)\s*(?:\(.*?\))?\s*(?::\s*(.*))?")
_SPHINX_FIELD = re.compile(r"^:(\w+)(?: (?:[^:\n]* )?(\w+))?:(.*(?:\n[ \t]+.*)*)", re.MULTILINE)

_DATA_KEYWORDS = ("default", "const", "enum", "examples")


def read_docstring(docstring: str) -> tuple[str, dict[str, str]]:
    """The text before the first section, and what is said of each parameter."""
    described = {name: text for kind, name, text in _SPHINX_FIELD.findall(docstring) if kind == "param"}
    summary, *sections = _HEADING.split(_SPHINX_FIELD.sub("", docstring))
    is_numpy = bool(re.search(r"^-{3,}$", docstring, re.MULTILINE))
    for heading, body in zip(sections[::2], sections[1::2], strict=True):
        if heading.lower() in _PARAMETER_HEADINGS:
            described |= _entries(body, has_type_after_colon=is_numpy)
    return summary.strip(), {name: " ".join(text.split()) for name, text in described.items()}


def _entries(body: str, *, has_type_after_colon: bool) -> dict[str, str]:
    entries: dict[str, str] = {}
    margin, name = None, None
    for line in filter(str.strip, body.splitlines()):
        indent = len(line) - len(line.lstrip())
        margin = indent if margin is None else margin
        if indent < margin:
            break
        if indent == margin and (entry := _ENTRY.fullmatch(line.strip())):
            name = entry[1]
            entries[name] = "" if has_type_after_colon else entry[2] or ""
        elif name:
            entries[name] += line
    return entries


class _QuietSchema(GenerateJsonSchema):
    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012


class Signature:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._inner = function, _innermost(function)
        self.description, described = read_docstring(inspect.getdoc(self._inner) or "")
        everything = list(inspect.signature(function).parameters.values())
        self._named = [p for p in everything if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        takes_any = any(p.kind is p.VAR_KEYWORD for p in everything)
        config = ConfigDict(extra="allow" if takes_any else "forbid", coerce_numbers_to_str=True)
        try:
            # Aliases, because pydantic reserves names such as `json`, `schema` and `_id`.
            fields: dict[str, Any] = {
                f"p{place}": (
                    Annotated[self._resolved(p.annotation), Field(alias=p.name)],
                    ... if p.default is p.empty else p.default,
                )
                for place, p in enumerate(self._named)
            }
            self._model = create_model("Arguments", __config__=config, **fields)
            self.parameters = _tidied(self._model.model_json_schema(schema_generator=_QuietSchema))
        except (PydanticUserError, NameError) as error:
            raise BadInput(
                f"The tool '{name_of(function)}' has a parameter whose type can't be given as JSON "
                f"({str(error).splitlines()[0].split('. ')[0]}). Use plain types, dataclasses or models."
            ) from None
        if not takes_any:
            self.parameters.pop("additionalProperties", None)
        for name, schema in self.parameters["properties"].items():
            if described.get(name):
                schema.setdefault("description", described[name])

    @property
    def returns(self) -> dict[str, Any] | None:
        try:
            adapter = TypeAdapter(self._resolved(inspect.signature(self._function).return_annotation))
            return _tidied(adapter.json_schema(mode="serialization", schema_generator=_QuietSchema)) or None
        except (PydanticUserError, NameError):
            return None

    def coerce(self, arguments: Arguments) -> dict[str, Any]:
        """Every parameter's Python value, defaults included. Raises ToolError, which quotes no value."""
        try:
            values = self._model.model_validate(arguments)
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
            raise ToolError(f"Wrong arguments. {'; '.join(problems)}.") from None
        named = {p.name: getattr(values, f"p{place}") for place, p in enumerate(self._named)}
        return {**(values.model_extra or {}), **named}

    def bind(self, arguments: Arguments) -> tuple[list[Any], dict[str, Any]]:
        """The coerced arguments, as positional and keyword ones."""
        values = self.coerce(arguments)
        return [values.pop(p.name) for p in self._named if p.kind is p.POSITIONAL_ONLY], values

    def _resolved(self, annotation: Any) -> Any:
        if annotation is inspect.Parameter.empty:
            return Any
        holder = SimpleNamespace(__annotations__={"it": annotation})
        scope = getattr(self._inner, "__globals__", None) or vars(inspect.getmodule(self._inner) or typing)
        return _readable_by_pydantic(typing.get_type_hints(holder, dict(scope), include_extras=True)["it"])


def name_of(function: Callable[..., Any]) -> str:
    inner = _innermost(function)
    return getattr(inner, "__name__", type(inner).__name__)


def _innermost(function: Callable[..., Any]) -> Any:
    return inspect.unwrap(function.func if isinstance(function, functools.partial) else function)


def _tidied(schema: dict[str, Any]) -> dict[str, Any]:
    """Without titles, and with definitions put in place unless they are recursive: fewer tokens to read."""
    definitions = schema.pop("$defs", {})
    recursive = False

    def tidy(node: Any, inside: tuple[str, ...]) -> Any:
        nonlocal recursive
        if isinstance(node, list):
            return [tidy(part, inside) for part in node]
        if not isinstance(node, dict):
            return node
        target = node.get("$ref", "").removeprefix("#/$defs/")
        if target in inside:
            recursive = True
        elif target in definitions:
            rest = {key: part for key, part in node.items() if key != "$ref"}
            return tidy({**definitions[target], **rest}, (*inside, target))
        tidied = {}
        for key, part in node.items():
            if key == "properties":
                tidied[key] = {name: tidy(each, inside) for name, each in part.items()}
            elif key not in ("title", "discriminator"):
                tidied[key] = part if key in _DATA_KEYWORDS else tidy(part, inside)
        return tidied

    result: dict[str, Any] = tidy(schema, ())
    if recursive:
        result["$defs"] = {name: tidy(part, (name,)) for name, part in definitions.items()}
    return result


def _readable_by_pydantic(annotation: Any, parents: tuple[Any, ...] = ()) -> Any:
    """On Python 3.11 pydantic refuses `typing.TypedDict`, so each is rebuilt as the kind that it takes."""
    if sys.version_info >= (3, 12):
        return annotation
    if annotation in parents:
        return dict[str, Any]
    if typing.is_typeddict(annotation):
        fields = {
            name: _readable_by_pydantic(hint, (*parents, annotation))
            for name, hint in typing.get_type_hints(annotation, include_extras=True).items()
        }
        rebuild: Any = typing_extensions.TypedDict
        return rebuild(annotation.__name__, fields, total=annotation.__total__)
    old = typing.get_args(annotation)
    new = tuple(_readable_by_pydantic(part, parents) for part in old)
    if new == old:
        return annotation
    origin = typing.get_origin(annotation)
    if origin is types.UnionType:
        return functools.reduce(operator.or_, new)
    return origin[new if len(new) > 1 else new[0]]
