"""Frozen values to bytes and back, exactly, and far quicker than validating them again.

The bytes are a pickle that may name one function, `_built`. It only fills in the fields of Ropeteam's own
value classes, and runs none of their methods, so no bytes can make `unpacked` run code of their choosing.
"""

import dataclasses
import pickle
from collections.abc import Callable
from datetime import date, datetime
from functools import cache, partial
from importlib import import_module
from io import BytesIO
from typing import Any

from ropeteam.values.base import Frozen

_HOMES = tuple(
    f"ropeteam.{package}."
    for package in ("agency", "board", "group", "oversight", "reliance", "room", "values")
)
_DATES: dict[str, type[date]] = {"date": date, "datetime": datetime}
_set = object.__setattr__


def packed(value: object) -> bytes:
    """Raises `pickle.PicklingError` for anything but plain data, dates and Ropeteam's frozen values."""
    stream = BytesIO()
    _Packer(stream, protocol=5).dump(value)
    return stream.getvalue()


def unpacked(data: bytes) -> Any:
    return _Unpacker(BytesIO(data)).load()


class _Packer(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if value is _built:
            return NotImplemented
        if type(value) in _DATES.values():
            return _built, (type(value).__name__, value.isoformat())
        name = _name_of(value.__class__)
        if isinstance(value, tuple):
            return _built, (name, *value)
        if isinstance(value, Frozen):
            fields = {each: vars(value)[each] for each in type(value).__pydantic_fields__}
            return _built, (name, fields, value.model_fields_set)
        # A field that is not compared is only a cache, and starts afresh.
        fields = {
            each.name: getattr(value, each.name) if each.compare else each.default_factory()  # type: ignore[operator]
            for each in dataclasses.fields(value)
        }
        return _built, (name, fields)


class _Unpacker(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) != (__name__, _built.__name__):
            raise pickle.UnpicklingError(f"{module}.{name} is no value.")
        return partial(_built)  # A pickle can set attributes on what it is given.


def _built(name: str, *parts: Any) -> Any:
    return _builder(name)(*parts)


@cache
def _name_of(kind: type) -> str:
    name = f"{kind.__module__}:{kind.__name__}"
    try:
        _builder(name)
    except pickle.UnpicklingError as error:
        raise pickle.PicklingError(error) from None
    return name


@cache
def _builder(name: str) -> Callable[..., Any]:
    if name in _DATES:
        return _DATES[name].fromisoformat
    module, _, class_name = name.partition(":")
    kind = getattr(import_module(module), class_name, None) if module.startswith(_HOMES) else None
    if isinstance(kind, type) and kind.__module__ == module:
        if issubclass(kind, Frozen):
            return partial(_model, kind)
        if issubclass(kind, tuple):
            return partial(_named_tuple, kind)
        if dataclasses.is_dataclass(kind) and kind.__dataclass_params__.frozen:  # type: ignore[attr-defined]
            return partial(_instance, kind)
    raise pickle.UnpicklingError(f"{name} is no value.")


def _named_tuple(kind: type[tuple[Any, ...]], *fields: Any) -> Any:
    return tuple.__new__(kind, fields)


def _instance(kind: type, fields: dict[str, Any]) -> Any:
    value: Any = object.__new__(kind)
    _set(value, "__dict__", fields)
    return value


def _model(kind: type[Frozen], fields: dict[str, Any], given: set[str]) -> Frozen:
    value = object.__new__(kind)
    _set(value, "__dict__", fields)
    _set(value, "__pydantic_fields_set__", given)
    _set(value, "__pydantic_extra__", None)
    _set(value, "__pydantic_private__", None)
    return value
