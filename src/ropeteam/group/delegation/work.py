"""Work to share out, and a schedule for it. Times are in the unit of the tasks' durations."""

import difflib
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from typing import Annotated, Literal, get_args

from pydantic import Field, StringConstraints

from ropeteam.text.speakers import TEAMMATE
from ropeteam.values.base import Frozen
from ropeteam.values.errors import BadInput
from ropeteam.values.plan import MAX_TEXT_CHARS

MAX_MEMBERS = 200
MAX_TASKS = 2_000
MAX_TIME = 1_000_000
MAX_WAIT_DAYS = 1_000
MIN_SKILL = 0.3
USUAL_LEVEL = 0.7
"""For a skill that is named with no level."""
ANYONE = "anyone"
"""The skill that every person has."""

Priority = Literal["finish", "fit", "load"]
PRIORITIES: tuple[Priority, ...] = get_args(Priority)

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Level = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]
Time = Annotated[float, Field(ge=0, le=MAX_TIME, allow_inf_nan=False)]


class Member(Frozen):
    name: Name
    skills: dict[Name, Level] = Field(default_factory=dict)
    wants: tuple[Name, ...] = ()
    """Skills or tasks that they would like to work on."""
    avoids: tuple[Name, ...] = ()
    away: tuple[tuple[Time, Time], ...] = ()
    """From when until when they can't work."""
    capacity: Time | None = None
    """The most work that they take on in all."""


class Task(Frozen):
    id: Name
    text: str = Field(default="", max_length=MAX_TEXT_CHARS)
    duration: Time
    needs: dict[Name, Annotated[int, Field(ge=0, le=MAX_MEMBERS)]] = Field(default_factory=dict)
    """How many people it takes of each skill, all at once."""
    after: tuple[Name, ...] = ()
    pinned: tuple[Name, ...] = ()
    """Who must be on it, whatever their skills."""
    declined: tuple[Name, ...] = ()
    """Who must not."""
    tool: str | None = None
    """The tool with which the teammate could do it alone."""
    wait_days: int = Field(default=0, ge=0, le=MAX_WAIT_DAYS)
    """Calendar days that must pass between its end and the tasks that come after it."""
    day: date | None = None
    """It starts on that day, or as soon after it as it can."""

    @property
    def title(self) -> str:
        return self.text or self.id

    @property
    def places(self) -> int:
        return sum(self.needs.values())


class Work(Frozen):
    members: tuple[Member, ...]
    tasks: tuple[Task, ...]
    tools: dict[str, Level] = Field(default_factory=dict)
    """How well the teammate does with each of its tools."""
    unit: Literal["hours", "days"] | None = None
    """What its times are in, where its file says so."""


class Assignment(Frozen):
    task: str
    start: int | float
    end: int | float
    members: dict[str, str]
    """Each member with the skill that they are there for. For the teammate, its tool."""
    reason: str = ""


class Gap(Frozen):
    """A task that nobody can do. Its time is kept free, so that what follows it stays in order."""

    task: str
    start: int | float
    end: int | float
    missing: dict[str, int]
    """How many more people it takes of each skill."""
    reason: str
    nearest: tuple[str, ...] = ()
    """Whom to ask whether they could do it after all."""


class Schedule(Frozen):
    makespan: int | float
    assignments: tuple[Assignment, ...]
    gaps: tuple[Gap, ...] = ()
    optimal: bool = False
    """Whether it is proven best on the first priority, given what had to stay."""

    @property
    def entries(self) -> list[Assignment | Gap]:
        """All tasks, in the order in which they start."""
        entries: list[Assignment | Gap] = [*self.assignments, *self.gaps]
        return sorted(entries, key=lambda each: each.start)

    def of(self, task: str) -> Assignment | None:
        return next((each for each in self.assignments if each.task == task), None)


def check_work(work: Work) -> Work:
    """Raises BadInput for work that no schedule could fit."""
    for what, given, most in (("members", work.members, MAX_MEMBERS), ("tasks", work.tasks, MAX_TASKS)):
        if len(given) > most:
            raise BadInput(f"There are {len(given):,} {what}, over the limit of {most:,}.")
    names = [member.name for member in work.members]
    _refuse_repeats(names, "members have the name")
    for member in work.members:
        if any(end < start for start, end in member.away):
            raise BadInput(f"A time that {member.name} is away ends before it starts.")
    for task in in_order(work.tasks):
        for name in task.pinned:
            if name not in names and not (name == TEAMMATE and task.tool in work.tools and task.places == 1):
                raise BadInput(
                    f"Task '{task.id}' is pinned to {name}, who is not a member.{_hint(name, names)}"
                )
            if name in task.declined:
                raise BadInput(f"Task '{task.id}' is pinned to {name}, who declined it.")
        if len(set(task.pinned)) > task.places:
            raise BadInput(f"Task '{task.id}' is pinned to more people than the {task.places} that it needs.")
    return work


def in_order(tasks: Sequence[Task]) -> list[Task]:
    """The tasks as listed, except that each comes after those it waits for."""
    _refuse_repeats((task.id for task in tasks), "tasks have the id")
    place = {task.id: number for number, task in enumerate(tasks)}
    for task in tasks:
        if unknown := next((each for each in task.after if each not in place), None):
            raise BadInput(
                f"Task '{task.id}' comes after '{unknown}', but there is no such task.{_hint(unknown, place)}"
            )
    sorter = TopologicalSorter({task.id: task.after for task in tasks})
    try:
        sorter.prepare()
    except CycleError as error:
        circle = error.args[1] if len(error.args[1]) <= 12 else [*error.args[1][:10], "…", error.args[1][-1]]
        raise BadInput(f"These tasks wait for each other in a cycle: {' → '.join(circle)}.") from None
    ready: list[int] = []
    ordered = []
    while sorter.is_active():
        for task_id in sorter.get_ready():
            heappush(ready, place[task_id])
        ordered.append(tasks[heappop(ready)])
        sorter.done(ordered[-1].id)
    return ordered


def as_priorities(order: str | Iterable[str]) -> tuple[Priority, ...]:
    """All three priorities. Those that `order` leaves out follow in their usual order."""
    named = order.replace(",", " ").lower().split() if isinstance(order, str) else list(order)
    if len(set(named)) < len(named) or not set(named) <= set(PRIORITIES):
        raise BadInput("The priorities are finish, fit and load, each at most once, such as: fit,finish.")
    return tuple(sorted(PRIORITIES, key=lambda each: named.index(each) if each in named else len(named)))


def _refuse_repeats(names: Iterable[str], sharing: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise BadInput(f"{count} {sharing} '{name}'. Give each its own.")


def _hint(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, list(known), n=1)
    return f" Did you mean '{close[0]}'?" if close else ""
