"""Tasks from a spreadsheet, or from an export of Jira or Microsoft Project.

A heading is a row that sums up the rows under it, and is no work itself.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from math import isclose
from typing import Any, NamedTuple

from ropeteam.group.delegation.cells import items_in, needs_in
from ropeteam.group.delegation.durations import HOURS_IN, durations_in, hours_in
from ropeteam.group.delegation.sheets import TASK_COLUMNS, Sheet, cell_as, cells_as, read_sheet, unread_note
from ropeteam.group.delegation.work import ANYONE, MAX_TASKS, Task
from ropeteam.group.delegation.workdays import HOURS_A_DAY, Unit
from ropeteam.tables import Table
from ropeteam.tables.cells import are_yes_and_no, truth_of
from ropeteam.tables.header import Layout, quoted
from ropeteam.text.documents import validated
from ropeteam.text.words import label_key
from ropeteam.values.errors import BadInput

_TIMES = ("duration", "effort", "estimate", "estimated", "est", "time")
_LAYOUT = Layout(
    aliases={
        "duration": (
            *(f"{time} {lead} {unit}" for time in _TIMES for lead in ("", "in") for unit in HOURS_IN),
            *("scheduled duration", "hours", "effort", "days", "minutes", "weeks", "estimate"),
            *("remaining estimate", "original estimate", "work"),
        ),
        "task": ("task name", "name", "title", "summary"),
        "id": ("issue key", "key", "task id", "wbs", "outline number"),
        "after": (
            *("depends on", "dependencies", "predecessors", "waits for", "blocked by"),
            "inward issue link (blocks)",
        ),
        "blocks": ("outward issue link (blocks)",),
        "pinned": ("assignee", "assigned to", "resource names"),
        "parent": ("parent key", "parent id"),
        "unit": ("units", "duration unit"),
        "wbs": ("outline number",),
        "done": ("% complete", "percent complete", "status category", "status"),
    },
    joined=("needs", "after", "blocks"),
    keeps_indents=True,
)
_DONE = frozenset(
    {"done", "closed", "resolved", "complete", "completed", "cancelled", "canceled", "100%", "100"}
)
_LINK = re.compile(r"(?P<task>.+?)\s*(?P<kind>FS|SS|FF|SF)\s*(?:(?P<sign>[-+])\s*(?P<lag>.+))?")

_Link = tuple[int, float]
"""The row that is waited for, and for how many hours after it."""

Parents = list[int | None]
"""For each row, the row of its heading."""

_TOTAL = re.compile(r"(?:total|summe):?$|^(?:(?:sub-?)?total|summe)\b", re.IGNORECASE)
_NUMBERED = re.compile(r"([A-Z]?\d++(?:\.\d++)*+|[A-Z](?:\.\d++)*+$)[.)]?(?:\s|$)")


class Tasks(NamedTuple):
    tasks: list[Task]
    notes: list[str]
    unit: Unit | None = None
    """Of the durations, where it was asked for or the table gives one."""


def read_tasks(
    sheet: Sheet,
    columns: Mapping[str, str] | None = None,
    *,
    unit: Unit | None = "hours",
    is_stated: bool = False,
    encoding: str | None = None,
) -> Tasks:
    """A task that takes time and names no skill is for anyone. With no `unit`, the table's own is kept."""
    # The team's name for its skills may be this table's too.
    named_skills = [theirs for ours, theirs in (columns or {}).items() if ours in ("skills", "skill")]
    layout = replace(_LAYOUT, aliases={**_LAYOUT.aliases, "needs": (*named_skills, "skills", "skill")})
    table = read_sheet(sheet, "tasks table", TASK_COLUMNS, layout, columns, encoding, MAX_TASKS)
    if "id" not in table:
        table.require("task")
    ids = table.labels("id" if "id" in table else "task", required=True)
    named = "text" if "text" in table or "id" not in table else "task"
    texts = table.texts(named)
    spellings = (texts, table.labels("issue id"), [name.removesuffix(".0") for name in ids], ids)
    rows = {label_key(name): row for names in spellings for row, name in enumerate(names) if name}
    durations, unit = durations_in(table, "duration", unit, is_stated=is_stated)
    if None in durations and "original estimate" in table:
        at_first, unit = durations_in(table, "original estimate", unit, is_stated=is_stated)
        durations = [first if left is None else left for left, first in zip(durations, at_first, strict=True)]
    notes: list[str] = []
    work, links = _work_and_links(table, rows, durations, notes)
    people, pinned, skills = table.texts("people"), cells_as(table, "pinned", _assigned), table.texts("needs")
    tasks = []
    for row in work:
        if durations[row] is None:
            raise table.error(row, "duration", "it has no value. Fill it in, or remove the row.")
        if people[row] and not (people[row].isdecimal() and len(people[row]) <= 3):
            raise table.error(row, "people", f"{quoted(people[row])} is not a number of people.")
        needs = cell_as(table, row, "needs", partial(needs_in, usual=int(people[row] or 1)), skills[row])
        if not needs and (durations[row] or pinned[row]):
            needs = {ANYONE: int(people[row] or len(pinned[row]) or 1)}
        after = [ids[other] for other, lag in links[row] if not lag]
        fields: dict[str, Any] = {"id": ids[row], "text": texts[row], "duration": durations[row]}
        place = f"{table.source}, {table.row(row)}"
        for other, lag in (link for link in links[row] if link[1]):
            after.append(f"wait from {ids[other][:80]} to {ids[row][:80]}")
            wait = {"id": after[-1], "duration": lag / (HOURS_A_DAY if unit == "days" else 1)}
            tasks.append(validated(Task, wait | {"after": [ids[other]]}, place))
        tasks.append(validated(Task, fields | {"needs": needs, "after": after, "pinned": pinned[row]}, place))
    if not tasks:
        raise BadInput(f"{table.source} has only headings and tasks that are done.")
    return Tasks(tasks, [*table.notes, *notes, *unread_note(table, table.unread)], unit)


def _work_and_links(
    table: Table, rows: dict[str, int], durations: list[float | None], notes: list[str]
) -> tuple[list[int], dict[int, list[_Link]]]:
    """The rows that are work, and what each waits for. A link to or from a heading holds for all under it."""
    title = "task" if "task" in table else "id"
    parents, every = _parents_in(table, title, rows), range(len(table))
    over = [_headings_over(row, parents) for row in every]
    headings = {row for each in over for row in each}
    if "issue type" in table or "issue id" in table:  # In Jira, a parent's estimate is for its own work.
        headings |= {row for row, kind in enumerate(table.labels("issue type")) if label_key(kind) == "epic"}
        headings = {row for row in headings if not durations[row]}
    headings |= _subtotals_in(table, title, durations)
    states = zip(table.labels("done"), table.labels("active"), strict=True)
    # A workbook holds 100% as 1.
    is_in_percent = table.share_of_numbers(["done"]) == 1 and any((n or 0) > 1 for n in table.numbers("done"))
    done = {
        row
        for row, (state, active) in enumerate(states)
        if state.replace(" ", "").casefold() in _DONE
        or (truth_of(state) and not is_in_percent)
        or truth_of(active) is False
    }
    for cause, left_out in (("headings", headings), ("done or inactive", done - headings)):
        if names := [name for row, name in enumerate(table.texts(title)) if row in left_out]:
            notes.append(f"Left out as {cause} ({len(names):,}): {', '.join(names)[:300]}.")
    work = [row for row in every if row not in headings and row not in done]
    under: dict[int, list[int]] = {row: [] for row in every}
    for row in work:
        for each in (row, *over[row]):
            under[each].append(row)
    own = _links(table, "after", rows, notes)
    for row, blocked in enumerate(_links(table, "blocks", rows, notes)):
        for other, lag in blocked:
            own[other].append((row, lag))
    links = {}
    for row in work:
        given = (link for each in (row, *over[row]) for link in own[each] if link[0] not in over[row])
        links[row] = list(dict(sorted((each, lag) for other, lag in given for each in under[other])).items())
    return work, links


def _links(table: Table, column: str, rows: dict[str, int], notes: list[str]) -> list[list[_Link]]:
    outside: list[str] = []

    def link(name: str) -> _Link | None:
        if (key := label_key(name)) in rows or key in ("", "none"):
            return (rows[key], 0) if key in rows else None
        if (typed := _LINK.fullmatch(name)) and (key := label_key(typed["task"])) in rows:
            lag = hours_in(typed["lag"] or "0h")
            if typed["kind"] != "FS" or typed["sign"] == "-" or lag is None:
                raise BadInput(
                    f"{quoted(name)} can't be kept, as a task can only start once another has ended, or "
                    f"some working time later. Write {typed['task']} or such as {typed['task']}FS+2 days, "
                    "or remove it."
                )
            return rows[key], lag[0]
        if "issue link" not in table.heading(column):
            raise BadInput(f"there is no task {quoted(name)}.")
        outside.append(name)  # Jira exports only the issues that a search found.
        return None

    def awaited(text: str) -> list[_Link]:
        # A task's name may hold a comma, so commas part only what is no name as it stands.
        parts = ([part] if label_key(part) in rows else part.split(",") for part in re.split(r"[;|\n]", text))
        names = (
            name if label_key(name) in rows else name.strip("[]\"' -–") for part in parts for name in part
        )
        return [each for name in names if (each := link(name))]

    links = cells_as(table, column, awaited)
    if outside:
        notes.append(f"Links to issues that aren't in the table were dropped: {', '.join(outside)[:300]}.")
    return links


def _assigned(text: str) -> list[str]:
    """Microsoft Project writes a share of someone's time as Ana[50%]."""
    return [name for name in items_in(re.sub(r"\[[\d.,% ]+\]", "", text)) if label_key(name) != "unassigned"]


def _parents_in(table: Table, names: str, rows_named: dict[str, int]) -> Parents:
    """By a parent column, else outline levels, else numbers such as 1.2, else indents, else a flag."""
    given = [rows_named.get(label_key(name)) for name in table.labels("parent")]
    summaries = table.labels("summary")
    ways = (
        [None if parent == row else parent for row, parent in enumerate(given)],
        _by_depth(table.numbers("outline level", required="outline level" in table), 1),
        *(_by_number(table.texts(column)) for column in ("wbs", "id", names)),
        _by_depth(table.indents(names), 2),
        _by_depth([0 if truth_of(cell) else 1 for cell in summaries] if are_yes_and_no(summaries) else [], 1),
    )
    parents = next((way for way in ways if any(each is not None for each in way)), ways[0])
    for row in range(len(parents)):
        if row in _headings_over(row, parents):
            raise table.error(row, "parent", "this task is under itself. Correct its parent.")
    return parents


def _subtotals_in(table: Table, names: str, durations: Sequence[float | None]) -> set[int]:
    """Rows such as "Phase 1 total", which need nobody and add up the work just above them."""
    found: set[int] = set()
    for row, (name, needs) in enumerate(zip(table.texts(names), table.texts("needs"), strict=True)):
        if _TOTAL.search(name) and not needs and (total := durations[row]):
            sums = accumulate(durations[above] or 0 for above in reversed(range(row)) if above not in found)
            found |= {row} if any(isclose(each, total, rel_tol=1e-4) for each in sums) else set()
    return found


def _headings_over(row: int, parents: Parents) -> list[int]:
    found: dict[int, None] = {}
    while (parent := parents[row]) is not None and parent not in found:
        found[row := parent] = None
    return list(found)


def _by_depth(depths: Sequence[float | None], step: int) -> Parents:
    parents: Parents = []
    above: list[tuple[int, float]] = []
    for row, depth in enumerate(depths):
        while above and (depth is None or above[-1][1] > depth - step):
            above.pop()
        parents.append(above[-1][0] if above else None)
        above += [] if depth is None else [(row, depth)]
    return parents


def _by_number(texts: Sequence[str]) -> Parents:
    """A heading may also be numbered 1.0."""
    texts = [text.replace(",", ".") for text in texts]  # A spreadsheet takes 1.2 for a decimal.
    numbers = [re.sub(r"(\.0)+$", "", found[1]) if (found := _NUMBERED.match(text)) else "" for text in texts]
    rows = {number: row for row, number in enumerate(numbers) if number}
    return [rows.get(number.rpartition(".")[0]) for number in numbers]
