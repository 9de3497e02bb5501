"""Ropeteam: an AI teammate that people can check.

The names here are the public library. They load on first use, so that importing the package is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ropeteam.values.exports import exported

if TYPE_CHECKING:
    from ropeteam.library.advising import ask, calibrate
    from ropeteam.library.backing_up import backup
    from ropeteam.library.checkup import doctor
    from ropeteam.library.gate import Gate
    from ropeteam.library.lessons import add_lesson, forget_lesson, lessons, undo_lesson
    from ropeteam.library.people import people, rename_person
    from ropeteam.library.restoring import restore
    from ropeteam.library.room import (
        Room,
        check,
        delete,
        list_tools,
        permissions,
        resume,
        revoke,
        rooms,
        show,
        start,
    )
    from ropeteam.models.scripted import ScriptedModel
    from ropeteam.models.spec import load_model
    from ropeteam.room.async_room import AsyncRoom
    from ropeteam.tools.decorator import tool
    from ropeteam.values.edit import AddStep, ChangeStep, DeleteStep, MoveStep, SplitStep
    from ropeteam.values.errors import BadInput, ModelError, OutcomeUnknown, RopeteamError, ToolError
    from ropeteam.values.model import Message, Model, Prompt, Reply
    from ropeteam.values.plan import Plan, Step
    from ropeteam.values.tool import Call

__all__ = [
    "AddStep", "AsyncRoom", "BadInput", "Call", "ChangeStep", "DeleteStep", "Gate", "Message", "Model",
    "ModelError", "MoveStep", "OutcomeUnknown", "Plan", "Prompt", "Reply", "Room", "RopeteamError",
    "ScriptedModel", "SplitStep", "Step", "ToolError", "add_lesson", "ask", "backup", "calibrate", "check",
    "delete", "doctor", "forget_lesson", "lessons", "list_tools", "load_model", "people", "permissions",
    "rename_person", "restore", "resume", "revoke", "rooms", "show", "start", "tool", "undo_lesson",
]  # fmt: skip

_HOMES = {
    "library.advising": ("ask", "calibrate"),
    "library.backing_up": ("backup",),
    "library.checkup": ("doctor",),
    "library.gate": ("Gate",),
    "library.lessons": ("add_lesson", "forget_lesson", "lessons", "undo_lesson"),
    "library.people": ("people", "rename_person"),
    "library.restoring": ("restore",),
    "library.room": (
        "Room", "check", "delete", "list_tools", "permissions", "resume", "revoke", "rooms", "show", "start",
    ),
    "models.scripted": ("ScriptedModel",),
    "models.spec": ("load_model",),
    "room.async_room": ("AsyncRoom",),
    "tools.decorator": ("tool",),
    "values.edit": ("AddStep", "ChangeStep", "DeleteStep", "MoveStep", "SplitStep"),
    "values.errors": ("BadInput", "ModelError", "OutcomeUnknown", "RopeteamError", "ToolError"),
    "values.model": ("Message", "Model", "Prompt", "Reply"),
    "values.plan": ("Plan", "Step"),
    "values.tool": ("Call",),
}  # fmt: skip

# Python binds a package to its parent's name when it first loads, which would hide the function `lessons`.
import_module("ropeteam.lessons")
del globals()["lessons"]


def __getattr__(name: str) -> Any:
    return exported(name, __name__, _HOMES)


def __dir__() -> list[str]:
    return list(__all__)
