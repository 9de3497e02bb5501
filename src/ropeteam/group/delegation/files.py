"""Work from a delegation file or from spreadsheets, and a schedule as a spreadsheet or a calendar."""

import asyncio
import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from ropeteam.group.delegation.work import Gap, Schedule, Task, Work, check_work
from ropeteam.group.delegation.workdays import Workdays
from ropeteam.tables import csv_bytes
from ropeteam.text.documents import read_document, validated
from ropeteam.text.words import label_key, printable
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Embedder, Model

_TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".jsonl")

_CSV_COLUMNS = ("task", "text", "member", "skill", "start", "end", "starts_at", "ends_at", "reason")


def read_work(
    file: str | os.PathLike[str],
    tasks: str | os.PathLike[str] | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    workdays: Workdays | date | None = None,
    encoding: str | None = None,
    model: Model | None = None,
    embedder: Embedder | None = None,
    on_note: Callable[[str], None] = lambda note: None,
) -> Work:
    """From a delegation file, a workbook with both tables, or a team table and a tasks table.

    `workdays` places a table's days away, and gives the unit. With only the first day, by default today, the
    unit is the table's own. `model` reads the phrases in a table that mention a skill.
    """
    path = Path(file).expanduser()
    if tasks is None and path.suffix.lower() not in _TABLE_ENDINGS:
        return parse_work(read_document(path, "delegation file"), f"The delegation file {path}")
    if tasks is None and "xls" not in path.suffix.lower():
        raise BadInput(f"{path} is one table, and it takes two: give the team's and then the tasks'.")
    from ropeteam.group.delegation.claims import settle_mentions
    from ropeteam.group.delegation.sheets import read_team
    from ropeteam.group.delegation.task_sheets import read_tasks

    unit = workdays.unit if isinstance(workdays, Workdays) else None
    listed = read_tasks(tasks or path, columns, unit=unit, is_stated=bool(unit), encoding=encoding)
    if not isinstance(workdays, Workdays):
        workdays = Workdays(workdays or date.today(), listed.unit or "hours")
    team = read_team(path, columns, unit=workdays.unit, encoding=encoding)
    for note in (*team.notes, *listed.notes):
        on_note(note)
    members = tuple(profile.as_member(workdays) for profile in team.profiles)
    names = {label_key(member.name): member.name for member in members}
    pinned = (
        task.model_copy(update={"pinned": tuple(names.get(label_key(name), name) for name in task.pinned)})
        for task in listed.tasks
    )
    work = check_work(Work(members=members, tasks=tuple(pinned), unit=listed.unit))
    with ThreadPoolExecutor(1) as thread:  # The caller may be in a loop already, as in a notebook.
        return thread.submit(asyncio.run, settle_mentions(work, model, embedder, on_note)).result()


def parse_work(data: Any, source: str = "The work") -> Work:
    """Work from a delegation file's data."""
    if isinstance(data, dict):
        data = {key: [*map(_tidied, part)] if isinstance(part, list) else part for key, part in data.items()}
    work = validated(Work, data, source)
    if not work.tasks:
        raise BadInput(f"{source} has no tasks.")
    try:
        return check_work(work)
    except BadInput as error:
        raise BadInput(f"{source}: {error}") from None


def _tidied(entry: Any) -> Any:
    """Numbers serve as names, one name as a list of one, and a list of skills as one person for each."""
    if not isinstance(entry, dict):
        return entry
    tidy = {key: value for key, value in entry.items() if value is not None}
    for key in tidy.keys() & {"id", "name"}:
        tidy[key] = _name(tidy[key])
    for key in tidy.keys() & {"after", "pinned", "declined", "wants", "avoids"}:
        tidy[key] = [_name(each) for each in (tidy[key] if isinstance(tidy[key], list) else [tidy[key]])]
    if isinstance(needs := tidy.get("needs"), str | list):
        listed = [needs] if isinstance(needs, str) else needs
        tidy["needs"] = Counter(listed) if all(isinstance(each, str) for each in listed) else needs
    return tidy


def _name(written: Any) -> Any:
    return str(written) if type(written) in (int, float) else written


def as_csv(schedule: Schedule, tasks: Sequence[Task], workdays: Workdays) -> bytes:
    """A row for each person on each task. A task that nobody can do has a row with no member."""
    titles = {task.id: task.title for task in tasks}
    rows = []
    for each in schedule.entries:
        places = {"": ", ".join(each.missing)} if isinstance(each, Gap) else each.members or {"": ""}
        moments = [f"{moment:%Y-%m-%d %H:%M}" for moment in workdays.moments(each.start, each.end)]
        rest = (each.start, each.end, *moments, each.reason)
        rows += [(each.task, titles[each.task], member, skill, *rest) for member, skill in places.items()]
    return csv_bytes(_CSV_COLUMNS, rows)


def as_icalendar(
    schedule: Schedule, tasks: Sequence[Task], workdays: Workdays, *, name: str, member: str | None = None
) -> bytes:
    """An event for each task that someone does, in local time.

    Events keep their ids while `name` stays the same, so importing again updates them.
    """
    from icalendar import Calendar, Event

    titles = {task.id: task.title for task in tasks}
    calendar = Calendar()
    calendar.add("prodid", "-//Ropeteam//Delegation//EN")
    calendar.add("version", "2.0")
    for each in schedule.assignments:
        if member in each.members or (member is None and each.members):
            start, end = workdays.moments(each.start, each.end)
            event = Event()
            event.add("uid", str(uuid5(NAMESPACE_OID, f"{name}\n{each.task}")))
            event.add("dtstamp", datetime.now(UTC))
            event.add("summary", printable(f"{titles[each.task]} ({', '.join(each.members)})"))
            event.add("description", printable(each.reason))
            event.add("dtstart", start)
            if end > start:
                event.add("dtend", end)
            calendar.add_component(event)
    return bytes(calendar.to_ical())
