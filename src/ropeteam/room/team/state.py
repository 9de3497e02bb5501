"""What sharing work out adds up to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from ropeteam.group.delegation.claims import Claim
from ropeteam.group.delegation.profile import Evidence, Profile
from ropeteam.group.delegation.work import PRIORITIES, Priority, Schedule, Task
from ropeteam.group.delegation.workdays import MONDAY_TO_FRIDAY, Workdays
from ropeteam.room.events import TEAMMATE
from ropeteam.room.team.events import SwapOffered
from ropeteam.values.board import Turn

_UNPLANNED = Workdays(date.min)


class Claimed(NamedTuple):
    member: str
    claim: Claim
    source: str


def places_in(schedule: Schedule) -> list[tuple[str, str]]:
    """Pairs of a task and a member who is on it."""
    return [(each.task, name) for each in schedule.assignments for name in each.members]


@dataclass(frozen=True)
class TeamState:
    is_used: bool = False
    goal: str = ""
    context: str = ""
    decided: tuple[str, ...] = ()
    is_split_due: bool = False

    profiles: Mapping[str, Profile] = field(default_factory=dict)
    are_profiles_due: bool = False
    unrecorded: tuple[tuple[str, Evidence], ...] = ()
    """Evidence on members that has yet to reach their profiles."""
    unread: tuple[int, ...] = ()
    """Members' messages that have yet to be read for claims."""
    listens: bool = False
    claims: Mapping[str, Claimed] = field(default_factory=dict)
    """By id, those that their member has not yet confirmed or denied. They count in this room only."""
    mentions: Mapping[tuple[str, str, str], bool | None] = field(default_factory=dict)
    """By member, phrase and skill: whether the phrase claims the skill."""

    tasks: tuple[Task, ...] = ()
    unmatched: tuple[str, ...] = ()
    """The tasks for which the teammate has yet to look for a tool."""
    numbered: int = 0
    """How many tasks it has ever had, so that no id is used twice."""
    worded_by_people: frozenset[str] = frozenset()
    dropped: frozenset[str] = frozenset()
    """Tasks that were removed, and so must leave the plan."""
    priorities: tuple[Priority, ...] = PRIORITIES
    start: date | None = None
    weekdays: tuple[int, ...] = MONDAY_TO_FRIDAY

    changes: int = 0
    """How many changes have called for solving again."""
    solved: int = 0
    """How many of those the schedule takes into account."""
    loosened: int = 0
    """The last change after which whatever is not accepted may move freely."""
    schedule: Schedule | None = None
    previous: Schedule | None = None
    workdays: Workdays = _UNPLANNED
    """The calendar of the schedule."""

    accepted: frozenset[tuple[str, str]] = frozenset()
    """Pairs of a task and a member."""
    excuses: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """Why a member declined a task."""
    offers: tuple[SwapOffered, ...] = ()
    objections: tuple[Turn, ...] = ()
    unmet: tuple[Turn, ...] = ()
    ratings: Mapping[tuple[str, str], int] = field(default_factory=dict)
    """By task and rater."""
    is_started: bool = False
    is_plan_busy: bool = False
    """Whether the plan can't be changed just now."""

    @property
    def is_stale(self) -> bool:
        return bool(self.tasks) and self.changes > self.solved

    @property
    def is_due(self) -> bool:
        is_solving_due = self.is_stale and not self.is_plan_busy
        is_reading_due = self.listens and bool(self.unread and self.tasks) and not self.is_started
        return (
            self.are_profiles_due
            or self.is_split_due
            or bool(self.objections or self.unmatched)
            or is_solving_due
            or is_reading_due
        )

    @property
    def need(self) -> str:
        if self.is_started or self.schedule is None:
            return ""
        places = places_in(self.schedule)
        awaited = dict.fromkeys(name for task, name in places if not self.has_accepted(task, name))
        awaited |= dict.fromkeys(name for gap in self.schedule.gaps for name in gap.nearest)
        return f"Accept or decline their steps: {', '.join(awaited)}" if awaited else "Start the work"

    @property
    def people(self) -> list[str]:
        return [name for name in self.profiles if name != TEAMMATE]

    def profile(self, name: str) -> Profile:
        """With what they have said here, and not yet confirmed."""
        profile = self.profiles[name]
        for member, claim, source in self.claims.values():
            profile = profile.with_claim(claim, source) if member == name else profile
        return profile

    def asked(self, task_id: str) -> tuple[str, ...]:
        """Who is asked to take a step that nobody fits."""
        gaps = self.schedule.gaps if self.schedule else ()
        return next((gap.nearest for gap in gaps if gap.task == task_id), ())

    def task(self, task_id: str) -> Task | None:
        return next((task for task in self.tasks if task.id == task_id), None)

    def holders(self, task_id: str) -> Mapping[str, str]:
        assignment = self.schedule and self.schedule.of(task_id)
        return assignment.members if assignment else {}

    def has_accepted(self, task_id: str, member: str) -> bool:
        return member == TEAMMATE or (task_id, member) in self.accepted
