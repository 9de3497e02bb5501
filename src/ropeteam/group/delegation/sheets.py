"""A team and its tasks from spreadsheets."""

import os
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeVar

from ropeteam.group.delegation.cells import USUAL_LEVEL, days_in, items_in, level_in, needs_in, skills_in
from ropeteam.group.delegation.profile import Profile
from ropeteam.group.delegation.work import ANYONE, MAX_MEMBERS, MAX_TASKS, Task
from ropeteam.tables import Table, Upload, label_key, read_table
from ropeteam.values.documents import validated
from ropeteam.values.errors import BadInput

Sheet = str | os.PathLike[str] | Upload
Value = TypeVar("Value")

_TEAM = ("name", "skills", "skill", "level", "wants", "avoids", "away", "hours")
_TASKS = ("duration", "task", "id", "text", "needs", "skills", "skill", "people", "after", "pinned")
_OTHER_NAMES = {"name": ("member", "person"), "duration": ("hours", "effort")}
_NAMES_FOR_AFTER = ("depends on", "depends_on", "dependencies", "predecessors", "waits for")


class Team(NamedTuple):
    profiles: list[Profile]
    notes: list[str]
    """What was skipped or assumed."""


class Tasks(NamedTuple):
    tasks: list[Task]
    notes: list[str]


def read_team(sheet: Sheet, columns: Mapping[str, str] | None = None) -> Team:
    """Skills stand in one cell, or in a row each, or in a column each."""
    table = _read(sheet, "team table", _TEAM, columns or {})
    _refuse_over(table, MAX_MEMBERS * 100)
    has_matrix = "skills" not in table and "skill" not in table
    matrix = [column for column in table.extra if has_matrix and any(map(_is_level, table.texts(column)))]
    out_of = "/5" if _is_out_of_five(table, [*matrix, "level"]) else ""
    levels = _each(table, "level", lambda text: level_in(text + out_of) if text else USUAL_LEVEL)
    skills = _each(table, "skills", skills_in)
    for listed, skill, level in zip(skills, table.labels("skill"), levels, strict=True):
        listed |= skills_in(skill, level)
    for column in matrix:
        cells = _each(table, column, lambda text: level_in(text + out_of) if text else None)
        for listed, given in zip(skills, cells, strict=True):
            listed |= {} if given is None else {column: given}
    lists = {column: _each(table, column, items_in) for column in ("wants", "avoids")}
    away, hours = _each(table, "away", days_in), table.numbers("hours")
    people: dict[str, Profile] = {}
    for row, name in enumerate(table.labels("name", required=True)):
        if name in people and "skill" not in table:
            raise table.error(row, "name", f"{name} is listed twice. Give each person one row.")
        old = people.get(name, Profile(name="-"))
        fields: dict[str, Any] = {c: (*getattr(old, c), *each[row]) for c, each in lists.items()}
        fields |= {"name": name, "declared": old.declared | skills[row], "away": (*old.away, *away[row])}
        fields["hours"] = old.hours if hours[row] is None else hours[row]
        people[name] = validated(Profile, fields, f"{table.source}, {table.row(row)}")
    if len(people) > MAX_MEMBERS:
        raise BadInput(f"{table.source} has {len(people):,} people, over the limit of {MAX_MEMBERS}.")
    notes = table.notes + _unread(table, [column for column in table.extra if column not in matrix])
    notes += [f"{table.source} has levels in whole numbers, which were read as out of 5."] if out_of else []
    return Team(list(people.values()), notes)


def read_tasks(sheet: Sheet, columns: Mapping[str, str] | None = None) -> Tasks:
    """A task that takes time and names no skill is for anyone."""
    table = _read(sheet, "tasks table", _TASKS, columns or {})
    _refuse_over(table, MAX_TASKS)
    if "id" not in table and "task" not in table:
        raise BadInput(f"{table.source} has no column 'task'. Name yours with --columns task=YOURS.")
    ids = table.labels("id" if "id" in table else "task", required=True)
    texts = table.texts("text" if "text" in table or "id" not in table else "task")
    known = {
        label_key(name): task_id for names in (texts, ids) for name, task_id in zip(names, ids, strict=True)
    }

    def awaited(text: str) -> list[str]:
        # A task's name may hold a comma, so commas part only what is no name as it stands.
        parts = (
            part.split(",") if label_key(part) not in known else [part] for part in re.split(r"[;|\n]", text)
        )
        names = [
            name if label_key(name) in known else name.strip("[]\"' -–") for part in parts for name in part
        ]
        for name in names:
            if label_key(name) not in known and label_key(name) not in ("", "none"):
                raise BadInput(f"there is no task '{name[:60]}'.")
        return [known[key] for name in names if (key := label_key(name)) and key in known]

    durations, people = table.numbers("duration", required=True), table.texts("people")
    order = next(
        (each for each in table.extra if label_key(each) in _NAMES_FOR_AFTER and "after" not in table),
        "after",
    )
    after, pinned = _each(table, order, awaited), _each(table, "pinned", items_in)
    column = next((each for each in ("needs", "skills", "skill") if each in table), "needs")
    tasks = []
    for row, skills in enumerate(table.texts(column)):
        if people[row] and not (people[row].isdecimal() and len(people[row]) <= 3):
            raise table.error(row, "people", f"'{people[row][:60]}' is not a number of people.")
        read = partial(needs_in, usual=int(people[row] or 1))
        needs = _cell(table, row, column, read, skills) or (read(ANYONE) if durations[row] else {})
        fields: dict[str, Any] = {
            "id": ids[row],
            "text": texts[row],
            "duration": durations[row],
            "needs": needs,
        }
        fields |= {"after": after[row], "pinned": pinned[row]}
        tasks.append(validated(Task, fields, f"{table.source}, {table.row(row)}"))
    return Tasks(tasks, table.notes + _unread(table, [each for each in table.extra if each != order]))


def _read(sheet: Sheet, what: str, names: tuple[str, ...], columns: Mapping[str, str]) -> Table:
    """`columns` may also hold pairs that are meant for the other table."""
    others = set(_TEAM + _TASKS) - set(names)
    given = {ours: theirs for ours, theirs in columns.items() if label_key(ours) not in others}
    read = partial(read_table, sheet, what, names[:1], names[1:], keep_extra=True)
    errors = []
    for renamed in [{}, *({names[0]: other} for other in _OTHER_NAMES[names[0]])]:
        try:
            return read(columns=renamed | given)
        except BadInput as error:
            errors.append(error)
    raise errors[0]


def _each(table: Table, column: str, read: Callable[[str], Value]) -> list[Value]:
    return [_cell(table, row, column, read, text) for row, text in enumerate(table.texts(column))]


def _cell(table: Table, row: int, column: str, read: Callable[[str], Value], text: str) -> Value:
    try:
        return read("" if text.casefold() in ("na", "n/a", "null", "nan") else text)
    except BadInput as error:
        raise table.error(row, column, str(error)) from None


def _unread(table: Table, columns: list[str]) -> list[str]:
    return [f"{table.source} has columns that were not read: {', '.join(columns)[:300]}."] if columns else []


def _is_level(text: str) -> bool:
    """Or a small number on another scale, which is then refused with its cell."""
    try:
        return level_in(text) >= 0
    except BadInput:
        return text.isdecimal() and len(text) <= 2


def _is_out_of_five(table: Table, columns: list[str]) -> bool:
    cells = {text for column in columns for text in table.texts(column) if text}
    return cells <= set("012345") and not cells <= set("01")


def _refuse_over(table: Table, most: int) -> None:
    if len(table) > most:
        raise BadInput(f"{table.source} has {len(table):,} rows, over the limit of {most:,}.")
