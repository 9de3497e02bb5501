"""A team from a spreadsheet, and what reading it shares with reading its tasks."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from ropeteam.group.delegation.cells import days_in, items_in, level_in, skills_in
from ropeteam.group.delegation.durations import durations_in
from ropeteam.group.delegation.profile import Profile
from ropeteam.group.delegation.work import MAX_MEMBERS, USUAL_LEVEL
from ropeteam.group.delegation.workdays import Unit
from ropeteam.tables import Table, Upload, read_table
from ropeteam.tables.header import Layout
from ropeteam.text.documents import validated
from ropeteam.text.words import label_key
from ropeteam.values.errors import BadInput

Sheet = str | os.PathLike[str] | Upload
Value = TypeVar("Value")

_TEAM = ("name", "skills", "skill", "level", "wants", "avoids", "away", "hours")
TASK_COLUMNS = (
    "duration", "task", "id", "text", "needs", "people", "after", "blocks", "pinned", "parent", "wbs",
    "outline level", "issue id", "issue type", "summary", "done", "active", "unit", "original estimate",
)  # fmt: skip
_LAYOUT = Layout(aliases={"name": ("member", "person", "resource name"), "hours": ("capacity",)})


class Team(NamedTuple):
    profiles: list[Profile]
    notes: list[str]
    """What was skipped or assumed."""


def read_team(
    sheet: Sheet,
    columns: Mapping[str, str] | None = None,
    *,
    unit: Unit = "hours",
    encoding: str | None = None,
) -> Team:
    """Skills stand in one cell, or in a row each, or in a column each. `hours` is given in `unit`."""
    table = read_sheet(sheet, "team table", _TEAM, _LAYOUT, columns, encoding, MAX_MEMBERS * 100)
    has_matrix = "skills" not in table and "skill" not in table
    matrix = [column for column in table.extra if has_matrix and any(map(_is_level, table.texts(column)))]
    out_of = "/5" if _is_out_of_five(table, [*matrix, "level"]) else ""
    levels = cells_as(table, "level", lambda text: level_in(text + out_of) if text else USUAL_LEVEL)
    skills = cells_as(table, "skills", skills_in)
    for listed, skill, level in zip(skills, table.labels("skill"), levels, strict=True):
        listed |= skills_in(skill, level)
    for column in matrix:
        cells = cells_as(table, column, lambda text: level_in(text + out_of) if text else None)
        for listed, given in zip(skills, cells, strict=True):
            listed |= {} if given is None else {column: given}
    lists = {column: cells_as(table, column, items_in) for column in ("wants", "avoids")}
    away, hours = cells_as(table, "away", days_in), durations_in(table, "hours", unit, is_stated=True).values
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
    notes = table.notes + unread_note(table, [column for column in table.extra if column not in matrix])
    notes += [f"{table.source} has levels in whole numbers, which were read as out of 5."] if out_of else []
    return Team(list(people.values()), notes)


def read_sheet(
    sheet: Sheet,
    what: str,
    names: tuple[str, ...],
    layout: Layout,
    columns: Mapping[str, str] | None,
    encoding: str | None,
    most_rows: int,
) -> Table:
    """`columns` may also hold pairs that are meant for the other table."""
    others = {*_TEAM, *TASK_COLUMNS} - set(names)
    given = {ours: theirs for ours, theirs in (columns or {}).items() if label_key(ours) not in others}
    first, rest, is_team = names[:1], names[1:], names is _TEAM
    table = read_table(
        sheet, what, first, rest, columns=given, keep_extra=is_team, encoding=encoding, layout=layout
    )
    if len(table) > most_rows:
        raise BadInput(f"{table.source} has {len(table):,} rows, over the limit of {most_rows:,}.")
    return table


def cells_as(table: Table, column: str, read: Callable[[str], Value]) -> list[Value]:
    return [cell_as(table, row, column, read, text) for row, text in enumerate(table.texts(column))]


def cell_as(table: Table, row: int, column: str, read: Callable[[str], Value], text: str) -> Value:
    try:
        return read("" if text.casefold() in ("na", "n/a", "null", "nan") else text)
    except BadInput as error:
        raise table.error(row, column, str(error)) from None


def unread_note(table: Table, columns: Sequence[str]) -> list[str]:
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
