"""What an objection to an assignment asks for, as a model reads it."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from ropeteam.asking.narrow import chance_or, taught
from ropeteam.asking.question import Retry, ask_or, record
from ropeteam.group.delegation.days import days_meant
from ropeteam.group.delegation.work import MAX_TIME, MAX_WAIT_DAYS, Priority, Task
from ropeteam.group.delegation.workdays import WEEKDAYS, Span
from ropeteam.values.board import Turn
from ropeteam.values.model import Model, profile_of
from ropeteam.values.shapes import Schema

Kind = Literal["wait", "weekday", "date", "hours", "away", "off", "on", "sooner", "fairer", "abler"]

PRIORITY_OF: dict[Kind, Priority] = {"sooner": "finish", "fairer": "load", "abler": "fit"}
_MOST_CHANGES, _MOST_CAUSES = 4, 12
_KEYS: dict[Kind, tuple[str, ...]] = {
    "wait": ("after", "step", "days"),
    "weekday": ("step", "weekday"),
    "date": ("step",),
    "hours": ("step", "hours"),
    "away": (),
    "off": ("step", "member"),
    "on": ("step", "member"),
    **dict.fromkeys(PRIORITY_OF, ()),
}


class Change(NamedTuple):
    kind: Kind
    task: str
    member: str
    fields: Mapping[str, object]
    """The task's new values."""
    days: tuple[Span, ...]


class _Asked(BaseModel):
    kind: Kind
    step: int | None = None
    after: int | None = None
    member: str | None = None
    weekday: str | None = Field(default=None, pattern=f"^(?:{'|'.join(WEEKDAYS)})$")
    days: int | None = Field(default=None, ge=0, le=MAX_WAIT_DAYS)
    hours: float | None = Field(default=None, gt=0, le=MAX_TIME)


class _Answer(BaseModel):
    changes: list[_Asked]


async def asked_for(
    objection: Turn,
    tasks: Sequence[Task],
    held: Mapping[str, Sequence[str]],
    planned: Mapping[str, date],
    members: Sequence[str],
    model: Model,
) -> list[Change]:
    """Empty if it asks for nothing that can be done to these tasks. Raises ModelError.

    `held` and `planned` give each task's people and its day, as the assignment stands.
    """
    if not tasks:
        return []
    holders = [held.get(task.id, ()) for task in tasks]

    def check(answer: _Answer) -> None:
        for each in answer.changes:
            keys = _KEYS[each.kind]
            if lacking := [key for key in keys if key != "after" and getattr(each, key) is None]:
                raise Retry(f'"{each.kind}" needs "{lacking[0]}"')
            if not keys:
                continue
            if (place := (each.step or 0) - 1) not in range(len(tasks)):
                raise Retry(f"there is no step {each.step}")
            if each.kind == "on" and each.member not in members:
                raise Retry(f"the members are {', '.join(members)}")
            if each.kind == "off" and each.member not in holders[place]:
                raise Retry(f"{each.member} is not on step {each.step}")

    words = " ".join(objection.text[:2_000].split())
    lines = [
        f"{number}. {' '.join(task.title[:150].split())} ({', '.join(names) or 'nobody'})"
        for number, (task, names) in enumerate(zip(tasks, holders, strict=True), 1)
    ]
    text = "\n".join([*lines, f"{objection.speaker} objects: {words}"])
    most = 1 if profile_of(model).wants_narrow_questions else _MOST_CHANGES  # A small one makes a second up.
    names = dict.fromkeys([*members, *(name for each in holders for name in each)])
    schema = _schema(len(tasks), [*names], most)
    question = taught("ropeteam.group", "objection", _Answer, text, schema=schema, guard=check, tries=2)
    asked = (await ask_or(_Answer(changes=[]), question, model)).changes[:most]
    is_dated = any(each.kind in ("date", "away") for each in asked)
    days = await days_meant(words, date.today(), model) if is_dated else ()
    changes = []
    for each in asked:
        task = tasks[each.step - 1].id if each.step and _KEYS[each.kind] else ""
        fields: dict[str, object] = {}
        match each.kind:
            case "wait":
                cause = next((e.id for number, e in enumerate(tasks, 1) if number == each.after), "")
                if profile_of(model).wants_narrow_questions:
                    cause = await _cause_of_wait(words, tasks, model) or cause
                task, fields = _delayed(task, cause, each.days or 0, tasks, planned)
            case "hours":
                fields = {"duration": each.hours}
            case "weekday":
                first = planned.get(task, date.today())
                ahead = (WEEKDAYS.index(each.weekday or "") - first.weekday()) % 7
                fields = {"day": first + timedelta(days=ahead)}
            case "date" if days:
                fields = {"day": days[0][0]}
            case "away" if not days:
                continue
        changes.append(Change(each.kind, task, each.member or "", fields, days))
    return changes


async def _cause_of_wait(words: str, tasks: Sequence[Task], model: Model) -> str:
    """A small model names any step near the wait, so it is asked about each that another follows."""
    awaited = [task for task in tasks if any(task.id in each.after for each in tasks)][:_MOST_CAUSES]
    chances = {}
    for task in awaited:
        text = f"They say: {words}\nStep: {task.title[:150]}\nDoes the wait begin with this step?"
        chances[task.id] = await chance_or(0, "ropeteam.group", "starts_wait", text, model)
    return max(chances, key=chances.__getitem__) if any(chances.values()) else ""


def _delayed(
    task: str, cause: str, days: int, tasks: Sequence[Task], planned: Mapping[str, date]
) -> tuple[str, dict[str, object]]:
    """The wait follows its cause, the latest step before it, or itself. A lone step is put off."""
    awaited = next(each.after for each in tasks if each.id == task)
    if cause and any(cause in each.after for each in tasks):
        return cause, {"wait_days": days}
    if before := [each.id for each in reversed(tasks) if each.id in awaited]:
        return max(before, key=lambda each: planned.get(each, date.min)), {"wait_days": days}
    if any(task in each.after for each in tasks):
        return task, {"wait_days": days}
    return task, {"day": planned.get(task, date.today()) + timedelta(days=days)}


def _schema(steps: int, members: Sequence[str], most: int) -> Schema:
    values: dict[str, Schema] = {
        "step": {"enum": [*range(1, steps + 1)]},
        "after": {"enum": [*range(1, steps + 1)]},
        "member": {"enum": [*members]},
        "weekday": {"enum": [*WEEKDAYS]},
        "days": {"type": "integer"},
        "hours": {"type": "number"},
    }
    kinds = [
        record(kind={"const": kind}, **{key: values[key] for key in keys}) for kind, keys in _KEYS.items()
    ]
    return record(changes={"type": "array", "items": {"anyOf": kinds}, "maxItems": most})
