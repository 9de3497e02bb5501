"""Ropeteam: an AI teammate that people can check.

The names here are the public library. They load on first use, so that importing the package is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ropeteam.values.exports import lazy_exports

if TYPE_CHECKING:
    from ropeteam.library.advising import ask as ask
    from ropeteam.library.advising import calibrate as calibrate
    from ropeteam.library.backups import backup as backup
    from ropeteam.library.backups import restore as restore
    from ropeteam.library.checkup import doctor as doctor
    from ropeteam.library.gate import Gate as Gate
    from ropeteam.library.lessons import add_lesson as add_lesson
    from ropeteam.library.lessons import forget_lesson as forget_lesson
    from ropeteam.library.lessons import lessons as lessons
    from ropeteam.library.lessons import undo_lesson as undo_lesson
    from ropeteam.library.people import people as people
    from ropeteam.library.people import rename_person as rename_person
    from ropeteam.library.room import Room as Room
    from ropeteam.library.room import check as check
    from ropeteam.library.room import delete as delete
    from ropeteam.library.room import list_tools as list_tools
    from ropeteam.library.room import permissions as permissions
    from ropeteam.library.room import resume as resume
    from ropeteam.library.room import revoke as revoke
    from ropeteam.library.room import rooms as rooms
    from ropeteam.library.room import show as show
    from ropeteam.library.room import start as start
    from ropeteam.models.scripted import ScriptedModel as ScriptedModel
    from ropeteam.models.spec import load_model as load_model
    from ropeteam.room.async_room import AsyncRoom as AsyncRoom
    from ropeteam.tools.decorator import tool as tool
    from ropeteam.values.errors import BadInput as BadInput
    from ropeteam.values.errors import ModelError as ModelError
    from ropeteam.values.errors import OutcomeUnknown as OutcomeUnknown
    from ropeteam.values.errors import RopeteamError as RopeteamError
    from ropeteam.values.errors import ToolError as ToolError
    from ropeteam.values.model import Message as Message
    from ropeteam.values.model import Model as Model
    from ropeteam.values.model import Prompt as Prompt
    from ropeteam.values.model import Reply as Reply
    from ropeteam.values.plan import AddStep as AddStep
    from ropeteam.values.plan import ChangeStep as ChangeStep
    from ropeteam.values.plan import DeleteStep as DeleteStep
    from ropeteam.values.plan import MoveStep as MoveStep
    from ropeteam.values.plan import Plan as Plan
    from ropeteam.values.plan import SplitStep as SplitStep
    from ropeteam.values.plan import Step as Step
    from ropeteam.values.tool import Call as Call

# Python binds a package to its parent's name when it first loads, which would hide the function `lessons`.
import_module("ropeteam.lessons")
del globals()["lessons"]

__getattr__, __dir__ = lazy_exports(__file__)
