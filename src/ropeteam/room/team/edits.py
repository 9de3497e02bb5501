"""People's changes to the goal and its steps."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any

from ropeteam.group.delegation.work import ANYONE, Task, in_order
from ropeteam.group.delegation.workdays import Workdays
from ropeteam.room import events as e
from ropeteam.room.state import State
from ropeteam.room.team import events as t
from ropeteam.room.team.rules import open_task, refuse_if_stopped
from ropeteam.room.team.tasks import is_over
from ropeteam.text.documents import validated
from ropeteam.values.errors import BadInput
from ropeteam.values.plan import MAX_STEPS, MAX_TEXT_CHARS
from ropeteam.values.tool import find_tool

_FURTHEST_YEARS = 10


def give_goal(state: State, goal: str | None) -> list[e.Event]:
    refuse_if_stopped(state)
    subject = state.request if state.opened.purpose == "work" else state.opened.request
    text = (subject if goal is None else goal).strip()
    if not 0 < len(text) <= MAX_TEXT_CHARS:
        raise BadInput(f"Say what the goal is, in up to {MAX_TEXT_CHARS:,} characters.")
    if state.team.is_started and not all(is_over(state, task.id) for task in state.team.tasks):
        raise BadInput("The work on the last goal is under way. Finish it first, or add steps to it.")
    record = state.facilitation.record
    board = state.discussion.board
    chosen = (option for each in board.of_kind("decision") if (option := board.note(each.under)))
    decided = [
        f"{topic.text}: {each.text}"
        if (topic := board.topic_of(each)) and topic.text != subject
        else each.text
        for each in chosen
        if not record or each.text != record.choice
    ]
    decided = [record.choice, *decided] if record else decided
    context = record.statement if record else ""
    if text in (subject.strip(), record and record.work):
        if state.facilitation.is_facilitator and state.facilitation.phase in ("weighing", "deciding"):
            raise BadInput("The group is still voting, and the work depends on it. Share it out afterwards.")
        return [t.GoalGiven(goal=text, context=context, decided=tuple(decided))]
    # A goal in someone's own words may be another matter.
    return [t.GoalGiven(goal=text, context=context or "; ".join(decided))]


def choose_calendar(state: State, start: date | None, weekdays: Iterable[int]) -> list[e.Event]:
    refuse_if_stopped(state)
    team, days = state.team, tuple(sorted(set(weekdays)))
    if team.is_started:
        raise BadInput("The work has started, so its calendar stays. Give a step a day of its own instead.")
    Workdays(_near(start) or date.today(), weekdays=days)  # It refuses days that are none.
    return (
        [] if (start, days) == (team.start, team.weekdays) else [t.CalendarChosen(start=start, weekdays=days)]
    )


def add_tasks(
    state: State, tasks: Sequence[Task], cause: t.Cause, *, match_tools: bool = False
) -> list[e.Event]:
    """They get the room's own ids, and may wait for each other or for its steps."""
    refuse_if_stopped(state)
    ids = {task.id: f"t{number}" for number, task in enumerate(tasks, next_number(state))}
    if len(ids) < len(tasks):
        in_order(tasks)  # It raises, and names the id that is there twice.
    renamed = (
        {**dict(task), "id": ids[task.id], "text": task.title, "after": [ids.get(a, a) for a in task.after]}
        for task in tasks
    )
    added = [_checked(state, fields) for fields in renamed]
    return _set(state, [*state.team.tasks, *added], cause, ids.values() if match_tools else ())


def edit_task(state: State, task_id: str, changes: Mapping[str, Any]) -> list[e.Event]:
    old = open_task(state, task_id)
    new = _checked(state, {**dict(old), **changes, "pinned": ()})
    new = new.model_copy(update={"pinned": old.pinned[: new.places]})
    if new == old:
        return []
    return _set(state, [new if task is old else task for task in state.team.tasks], "edited")


def remove_task(state: State, task_id: str) -> list[e.Event]:
    """What waited for it now waits for what it waited for."""
    gone = open_task(state, task_id)
    if state.team.is_started and len(state.team.tasks) == 1:
        raise BadInput("That is the only step. To drop the work, stop the room.")

    def relinked(task: Task) -> Task:
        after = (each for old in task.after for each in (gone.after if old == gone.id else [old]))
        return task.model_copy(update={"after": tuple(dict.fromkeys(after))})

    return _set(state, [relinked(task) for task in state.team.tasks if task is not gone], "edited")


def next_number(state: State) -> int:
    planned = (int(step.id[1:]) for step in state.plan.steps if re.fullmatch(r"t[0-9]{1,9}", step.id))
    return max([state.team.numbered, *planned]) + 1


def _checked(state: State, fields: dict[str, Any]) -> Task:
    task = validated(Task, fields, "The step")
    if not task.text.strip():
        raise BadInput("A step needs a text.")
    _near(task.day)
    needs = {skill: count for skill, count in task.needs.items() if count} or {ANYONE: 1}
    if unknown := set(task.pinned) - set(state.team.people) - state.members.keys():
        raise BadInput(f"“{task.text}” is pinned to {min(unknown)}, who is not on the team.")
    if len(task.pinned) > sum(needs.values()):
        raise BadInput(f"“{task.text}” is pinned to more people than it needs.")
    tool = find_tool(task.tool, list(state.tools.values())).name if task.tool else None
    return task.model_copy(update={"text": task.text.strip(), "needs": needs, "tool": tool})


def _near(day: date | None) -> date | None:
    if day and abs(day.year - date.today().year) > _FURTHEST_YEARS:
        raise BadInput(f"{day} is more than {_FURTHEST_YEARS} years from today. Check its year.")
    return day


def _set(state: State, tasks: list[Task], cause: t.Cause, to_match: Iterable[str] = ()) -> list[e.Event]:
    if len({task.id for task in tasks} | {step.id for step in state.plan.steps}) > MAX_STEPS:
        raise BadInput(f"A room's plan holds up to {MAX_STEPS} steps. `ropeteam delegate` takes more.")
    owed = {*state.team.unmatched, *to_match}
    unmatched = tuple(task.id for task in tasks if task.id in owed and not task.tool)
    return [t.TasksSet(tasks=tuple(in_order(tasks)), cause=cause, unmatched=unmatched)]
