"""A schedule as a spreadsheet and as a calendar."""

from collections.abc import Sequence
from datetime import UTC, datetime
from uuid import NAMESPACE_OID, uuid5

from ropeteam.group.delegation.work import Gap, Schedule, Task
from ropeteam.group.delegation.workdays import Workdays
from ropeteam.tables import csv_bytes
from ropeteam.text.words import printable

_COLUMNS = ("task", "text", "member", "skill", "start", "end", "starts_at", "ends_at", "reason")


def as_csv(schedule: Schedule, tasks: Sequence[Task], workdays: Workdays) -> bytes:
    """A row for each person on each task. A task that nobody can do has a row with no member."""
    titles = {task.id: task.title for task in tasks}
    rows = []
    for each in schedule.entries:
        places = {"": ", ".join(each.missing)} if isinstance(each, Gap) else each.members or {"": ""}
        moments = [f"{moment:%Y-%m-%d %H:%M}" for moment in workdays.moments(each.start, each.end)]
        rest = (each.start, each.end, *moments, each.reason)
        rows += [(each.task, titles[each.task], member, skill, *rest) for member, skill in places.items()]
    return csv_bytes(_COLUMNS, rows)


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
