"""Lengths of working time in a table, with their unit in the header or in each cell."""

import re
from typing import NamedTuple

from ropeteam.group.delegation.workdays import HOURS_A_DAY, Unit
from ropeteam.tables import NotANumber, Table
from ropeteam.tables.cells import number_in
from ropeteam.tables.header import quoted
from ropeteam.values.errors import BadInput

_SPELLINGS = {
    1 / 3600: "s sec secs second seconds",
    1 / 60: "m min mins minute minutes minuten minutos",
    1: "h hr hrs hour hours std stunde stunden heure heures hora horas",
    HOURS_A_DAY: "d dy dys day days workday workdays tag tage j jour jours día días dia dias",
    5 * HOURS_A_DAY: "w wk wks week weeks woche wochen semaine semaines semana semanas",
    20 * HOURS_A_DAY: "mo mon mons month months",
}
HOURS_IN = {word: hours for hours, words in _SPELLINGS.items() for word in words.split()}
_PART = re.compile(r"(\d[\d.,]*+|[.,]\d++)\s*([^\W\d]++)[.,]?\s*")
_CLOCK = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d))?")
_IN_SECONDS = re.compile(r"(?:original|remaining)[ _]?estimate", re.IGNORECASE)


class Durations(NamedTuple):
    values: list[float | None]
    unit: Unit | None
    """None where nothing gives one."""


def durations_in(table: Table, column: str, unit: Unit | None, *, is_stated: bool) -> Durations:
    """In `unit`, or else in the table's own. If the user has stated it, it also holds for bare numbers."""
    texts = table.labels(column, keeps_na=False)
    units = [each if each.casefold() in HOURS_IN else "" for each in table.texts("unit")]
    texts = [
        f"{text} {its}" if its and text[-1:].isdigit() else text
        for text, its in zip(texts, units, strict=True)
    ]
    worded = [_hours_in(table, row, column, text) for row, text in enumerate(texts)]
    plain = table.where([each is None for each in worded])
    try:
        bare = plain.numbers(column)
    except NotANumber as error:
        raise BadInput(f"{error} Write such as 2.5, 90 min, 4h or 3 days.") from None
    size = _size_in_header(table, column, bare, is_stated)
    if size is None and any(worded) and any(bare) and not is_stated:
        row = next(row for row, number in enumerate(bare) if number)
        raise plain.error(row, column, "it has no unit, and other cells have one. Write its unit too.")
    sizes = [each[1] for each in worded if each] + ([size] if size and any(bare) else [])
    if unit is None and sizes:
        unit = "days" if min(sizes) >= HOURS_A_DAY else "hours"
    one, numbers = HOURS_A_DAY if unit == "days" else 1, iter(bare)
    values: list[float | None] = []
    for each in worded:
        if each:
            values.append(round(each[0] / one, 6))
        else:
            number = next(numbers)
            values.append(round(number * size / one, 6) if number and size else number)
    return Durations(values, unit)


def _hours_in(table: Table, row: int, column: str, text: str) -> tuple[float, float] | None:
    try:
        return hours_in(text)
    except ValueError:
        problem = "has a number that can be read two ways. Write it with no thousands separator."
        raise table.error(row, column, f"{quoted(text)} {problem}") from None


def hours_in(text: str) -> tuple[float, float] | None:
    """`1d 4h`, `3 days?`, `PT8H0M` or `1:30` as hours, with the size of its largest unit."""
    text = text[:100].casefold().rstrip("? ")
    if clock := _CLOCK.fullmatch(text):
        return int(clock[1]) + int(clock[2]) / 60 + int(clock[3] or 0) / 3600, 1
    text = re.sub(r"^pt(?=\d)|\b(?:working|work|business) ", "", text)
    parts = _PART.findall(text)
    if not parts or _PART.sub("", text) or any(word not in HOURS_IN for _, word in parts):
        return None
    hours = sum((number_in(digits, _only_a_point) or 0) * HOURS_IN[word] for digits, word in parts)
    return hours, max(HOURS_IN[word] for _, word in parts)


def _only_a_point(mark: str) -> str:
    if mark != ".":
        raise ValueError(mark)
    return mark


def _size_in_header(table: Table, column: str, bare: list[float | None], is_stated: bool) -> float | None:
    """How many hours a bare number stands for."""
    heading = table.heading(column)
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|['’]s\b", " ", heading).casefold())
    if size := next((HOURS_IN[word] for word in words if word in HOURS_IN), None):
        return size
    # Jira writes its estimates in seconds, and has none finer than a minute.
    if _IN_SECONDS.search(heading) and not any((number or 0) % 60 for number in bare):
        return HOURS_IN["s"]
    if re.search(r"[(\[]", heading) and any(bare) and not is_stated:
        raise BadInput(
            f"{table.source} has the column {quoted(heading)}, whose unit is none of minutes, hours, days "
            "and weeks. Put one of those in its name, or say with --unit what its numbers count as."
        )
    return None
