"""What can happen in sharing work out. These are stored."""

from datetime import date
from typing import Literal

from pydantic import Field

from ropeteam.group.delegation.claims import Claim
from ropeteam.group.delegation.profile import Profile
from ropeteam.group.delegation.work import Priority, Schedule, Task
from ropeteam.group.delegation.workdays import MONDAY_TO_FRIDAY
from ropeteam.room.events import Event
from ropeteam.values.board import Turn

Cause = Literal["split", "edited", "loaded", "objected", "matched"]


class GoalGiven(Event):
    type = "goal_given"
    goal: str
    context: str = ""
    decided: tuple[str, ...] = ()
    """What the group has decided, for the steps to carry out."""


class ProfileChanged(Event):
    type = "profile_changed"
    interrupts = False
    profile: Profile
    adds: bool = False
    """Whether it puts someone on the team who needn't be in the room."""


class ProfilesUpdated(Event):
    """The teammate has read the saved profiles, and added what the room has shown to them."""

    type = "profiles_updated"
    messages: int = 0
    """Only in formats before 0003."""


class ClaimsRead(Event):
    type = "claims_read"
    member: str
    message: int | None
    """None for an objection."""
    claims: dict[str, Claim]
    """By id."""


class ClaimsSettled(Event):
    """They are in the member's profile now, or were wrong."""

    type = "claims_settled"
    member: str
    claims: tuple[str, ...]


class MentionRead(Event):
    type = "mention_read"
    member: str
    phrase: str
    skill: str
    is_claimed: bool | None
    """None where no model read it."""


class CalendarChosen(Event):
    type = "calendar_chosen"
    start: date | None
    """None for the day on which it is solved."""
    weekdays: tuple[int, ...]


class TasksSet(Event):
    type = "tasks_set"
    tasks: tuple[Task, ...]
    cause: Cause
    unmatched: tuple[str, ...] = Field(default=(), exclude_if=lambda ids: not ids)
    """The tasks for which the teammate has yet to look for a tool."""


class PrioritiesChosen(Event):
    type = "priorities_chosen"
    order: tuple[Priority, ...]


class Assigned(Event):
    type = "assigned"
    schedule: Schedule
    first_day: date
    weekdays: tuple[int, ...] = MONDAY_TO_FRIDAY
    extra_days: tuple[date, ...] = ()
    changes: int
    """How many changes to the team and its tasks it takes into account."""
    listens: bool = False
    """Whether later messages are read as they come, until the work starts."""


class TaskAccepted(Event):
    type = "task_accepted"
    task: str
    member: str


class TaskDeclined(Event):
    type = "task_declined"
    task: str
    member: str
    reason: str = ""


class TaskPinned(Event):
    type = "task_pinned"
    task: str
    members: tuple[str, ...]
    """All who are now pinned to it."""


class SwapOffered(Event):
    type = "swap_offered"
    task: str
    member: str
    other_task: str
    other_member: str


class AssignmentObjected(Event):
    type = "assignment_objected"
    objections: tuple[Turn, ...]


class ObjectionsWeighed(Event):
    type = "objections_weighed"
    unmet: tuple[Turn, ...]
    """Those that named no change."""


class WorkStarted(Event):
    type = "work_started"
    first_day: date | None = Field(default=None, exclude_if=lambda day: day is None)
    """The day that the schedule moves to, if it was drafted for one that has passed."""


class WorkRated(Event):
    type = "work_rated"
    task: str
    score: int
    """From 1 to 5."""
