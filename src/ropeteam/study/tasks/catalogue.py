"""Finding a kind of task by its name in a design."""

from functools import cache
from importlib import import_module
from typing import Any, cast

from ropeteam.study.design import TaskName
from ropeteam.study.tasks.kind import Kind


@cache
def kind_of(name: TaskName) -> Kind[Any, Any]:
    """Each is the `KIND` of the module with its name, which loads only when a design uses it."""
    return cast(Kind[Any, Any], import_module(f"ropeteam.study.tasks.{name}").KIND)
