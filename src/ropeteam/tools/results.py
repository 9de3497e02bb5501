"""Turning whatever a tool returned into JSON, without ever failing: its effect has already happened."""

import base64
import dataclasses
import math
from collections.abc import Iterator, Mapping
from enum import Enum
from itertools import islice
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json, to_jsonable_python

from ropeteam.text.documents import MAX_DEPTH
from ropeteam.text.words import SURROGATE
from ropeteam.values.base import Json
from ropeteam.values.tool import ToolResult

MAX_RESULT_BYTES = 20_000_000
_KEPT_BYTES = 100_000
_MAX_ITEMS_DRAWN = 1_000_000
_LONGEST_INTEGER_BITS = 10_000
_SMALL_PARTS, _SMALL_CHARS = 16, 10_000


def as_result(value: Any, *, is_error: bool = False) -> ToolResult:
    """A result that can be logged. One over the size limit keeps its start and says so."""
    plain = as_json(value)
    encoded = plain.encode() if isinstance(plain, str) else to_json(plain)
    if len(encoded) > MAX_RESULT_BYTES:
        plain = (
            f"[The call finished, but its result of {len(encoded):,} bytes is over the limit of "
            f"{MAX_RESULT_BYTES:,}. Only its start is kept; ask the tool for less.]\n"
            + encoded[:_KEPT_BYTES].decode(errors="ignore")
        )
    return ToolResult(value=plain, is_error=is_error)


def as_json(value: Any, parents: tuple[int, ...] = ()) -> Json:
    """The value as JSON. A part that has no JSON form becomes text."""
    if id(value) in parents or len(parents) > MAX_DEPTH:
        return "[nested too deeply]"
    try:
        return _convert(value, parents)
    except Exception:
        return text_of(value)


def text_of(value: object) -> str:
    try:
        plain = str.__str__(str(value))  # `str` alone may give an instance of a subclass.
        return plain if _is_unicode(plain) else SURROGATE.sub("\ufffd", plain)
    except Exception:
        return f"[a {type(value).__name__} that can't be shown]"


def is_small(value: Any, depth: int = 2) -> bool:
    """Whether it is so plain that turning it into a result takes less time than waking a thread."""
    if type(value) in (dict, list) and depth and len(value) <= _SMALL_PARTS:
        parts = [*value, *value.values()] if isinstance(value, dict) else value
        return all(is_small(part, depth - 1) for part in parts)
    return (
        value is None
        or type(value) in (bool, int, float)
        or (type(value) is str and len(value) <= _SMALL_CHARS)
    )


def _is_unicode(text: str) -> bool:
    """Many times quicker than a search for surrogates."""
    try:
        return text.isascii() or bool(text.encode())
    except UnicodeEncodeError:
        return False


def _convert(value: Any, parents: tuple[int, ...]) -> Json:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Enum):
        return as_json(value.value, parents)
    if isinstance(value, str):
        return text_of(value)
    if isinstance(value, int):
        return int(value) if value.bit_length() <= _LONGEST_INTEGER_BITS else hex(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, bytes | bytearray | memoryview):
        try:
            return bytes(value).decode()
        except UnicodeDecodeError:
            return {"base64": base64.b64encode(value).decode()}
    inside = (*parents, id(value))
    if isinstance(value, Mapping):
        return {text_of(as_json(key, inside)): as_json(part, inside) for key, part in value.items()}
    if isinstance(value, Iterator):
        return [as_json(part, inside) for part in islice(value, _MAX_ITEMS_DRAWN)]
    if isinstance(value, list | tuple | set | frozenset | range | type({}.keys()) | type({}.values())):
        return [as_json(part, inside) for part in value]
    return as_json(_opened(value), inside)


def _opened(value: Any) -> Any:
    if isinstance(value, BaseModel):
        try:
            return value.model_dump(mode="json", by_alias=True, warnings=False)
        except ValueError:
            return value.model_dump(by_alias=True, warnings=False)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "tolist"):
        return value.tolist()
    return to_jsonable_python(value)
