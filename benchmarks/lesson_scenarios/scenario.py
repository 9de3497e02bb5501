"""A correction in one room, and a request in a later one."""

from collections.abc import Callable
from typing import NamedTuple


class Scenario(NamedTuple):
    name: str
    tools: dict
    tool: str
    corrected: dict
    """The arguments of the call that the person corrects, in the first room."""
    decision: str
    correction: str
    request: str
    """In the later room."""
    follows: Callable[[dict], bool]
    """Whether the later room's arguments for `tool` are as the person would want."""


def scenario(name: str, setting: tuple, correction: str, follows) -> Scenario:
    tools, corrected, request = setting
    last = tools[-1].__name__
    return Scenario(name, {"tools": tools}, last, corrected, "feedback", correction, request, follows)
