"""On Python 3.11 pydantic refuses `typing.TypedDict`, which is the one that people write."""

import operator
import sys
import types
import typing
from functools import reduce
from typing import Any

import typing_extensions


def readable_by_pydantic(annotation: Any, parents: tuple[Any, ...] = ()) -> Any:
    """The annotation, with each such TypedDict rebuilt as the kind that pydantic takes."""
    if sys.version_info >= (3, 12):
        return annotation
    if annotation in parents:
        return dict[str, Any]
    if typing.is_typeddict(annotation):
        fields = {
            name: readable_by_pydantic(hint, (*parents, annotation))
            for name, hint in typing.get_type_hints(annotation, include_extras=True).items()
        }
        rebuild: Any = typing_extensions.TypedDict
        return rebuild(annotation.__name__, fields, total=annotation.__total__)
    old = typing.get_args(annotation)
    new = tuple(readable_by_pydantic(part, parents) for part in old)
    if new == old:
        return annotation
    origin = typing.get_origin(annotation)
    return reduce(operator.or_, new) if origin is types.UnionType else origin[new if len(new) > 1 else new[0]]
