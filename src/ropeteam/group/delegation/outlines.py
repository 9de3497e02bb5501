"""Headings in a table of tasks: rows that sum up the rows under them, and are no work themselves."""

import re
from collections.abc import Sequence
from itertools import accumulate
from math import isclose

from ropeteam.tables import Table, label_key
from ropeteam.tables.cells import are_yes_and_no, truth_of

Parents = list[int | None]
"""For each row, the row of its heading."""

_TOTAL = re.compile(r"(?:total|summe):?$|^(?:(?:sub-?)?total|summe)\b", re.IGNORECASE)
_NUMBERED = re.compile(r"([A-Z]?\d++(?:\.\d++)*+|[A-Z](?:\.\d++)*+$)[.)]?(?:\s|$)")


def parents_in(table: Table, names: str, rows_named: dict[str, int]) -> Parents:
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
        if row in headings_over(row, parents):
            raise table.error(row, "parent", "this task is under itself. Correct its parent.")
    return parents


def subtotals_in(table: Table, names: str, durations: Sequence[float | None]) -> set[int]:
    """Rows such as "Phase 1 total", which need nobody and add up the work just above them."""
    found: set[int] = set()
    for row, (name, needs) in enumerate(zip(table.texts(names), table.texts("needs"), strict=True)):
        if _TOTAL.search(name) and not needs and (total := durations[row]):
            sums = accumulate(durations[above] or 0 for above in reversed(range(row)) if above not in found)
            found |= {row} if any(isclose(each, total, rel_tol=1e-4) for each in sums) else set()
    return found


def headings_over(row: int, parents: Parents) -> list[int]:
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
