"""Choosing another row of a result, where a lesson rules out the one that a call is about."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ropeteam.execution.blank import Blank
from ropeteam.execution.lessons.limits import Limit, limits_in
from ropeteam.execution.lessons.wishes import DURATION, MONEY
from ropeteam.execution.rows import MOST_ROWS, best_rows, rows_in
from ropeteam.values.base import Arguments, Json
from ropeteam.values.lesson import Lesson
from ropeteam.values.lesson_words import Clause, read
from ropeteam.values.matching import appears_in
from ropeteam.values.offers import offered
from ropeteam.values.references import structured
from ropeteam.values.shapes import field_for
from ropeteam.values.words import stems

_MEASURES = (
    frozenset(stems("rating rated stars score")),
    frozenset(stems("distance km miles away")),
    DURATION,
    MONEY,
)


class Choice(NamedTuple):
    """An argument that picks one of the rows of an earlier result."""

    name: str
    step: str
    key: str
    row: Arguments
    rows: list[Arguments]


def choices_in(arguments: Arguments, blank: Blank) -> Iterator[Choice]:
    """At most one for each earlier result, newest first."""
    names = [name for name, value in arguments.items() if type(value) in (str, int)]
    names.sort(key=lambda name: blank.kind_of(name) != "identifier")
    for result in reversed(blank.evidence.results):
        found = (
            _among(listed[:MOST_ROWS], name, arguments[name], result.step)
            for name in names
            if result.tool != blank.tool.name and name not in result.arguments
            for listed in _lists(name, result.value, blank)
        )
        if choice := next(filter(None, found), None):
            names.remove(choice.name)
            yield choice


def _lists(name: str, value: Json, blank: Blank) -> Iterator[list[Arguments]]:
    """A result's rows, and then its plain lists and the times in its text as rows of one field."""
    yield list(rows_in(value))
    data = structured(value)
    for part in data.values() if isinstance(data, dict) else [data]:
        if isinstance(part, list):
            yield [{name: each} for each in part if isinstance(each, str)]
        elif isinstance(part, str) and blank.kind_of(name) == "time":
            yield [{name: each} for each in offered(blank.parameters[name], part, blank.evidence.today)]


def _among(listed: list[Arguments], name: str, value: Json, step: str) -> Choice | None:
    for row in listed:
        # A number may be there by chance, so only its field's name makes it the same thing.
        keys = list(row) if isinstance(value, str) else [field_for(name, list(row))]
        if key := next((key for key in keys if key and row[key] == value), None):
            rows = [each for each in listed if key in each]
            return (
                Choice(name, step, key, row, rows) if sum(each[key] == value for each in rows) == 1 else None
            )
    return None


def allows(lesson: Lesson, row: Arguments, blank: Blank) -> bool:
    for clause in read(lesson.text).clauses:
        limits = limits_in(clause)
        if not all(limit.allows(row[key]) for limit in limits if (key := _limited(limit, row))):
            return False
        if clause.is_ban and not limits and _names(clause, row, blank):
            return False
    return True


def fitting_rows(rows: list[Arguments], blank: Blank, lesson: Lesson | None = None) -> list[Arguments]:
    """The best by people's words in this room, and among equals by what the lesson prefers."""
    taught = [each.text for each in blank.evidence.lessons]
    texts = (*blank.own_texts, *blank.other_texts)
    said = [text for text in texts if not any(each in text for each in taught)]
    clauses = read(lesson.text).clauses if lesson else ()
    preferred = [each.text for each in clauses if not each.is_ban and not limits_in(each)]
    return best_rows(rows, [*said, *preferred], blank.evidence.today)


def _limited(limit: Limit, row: Arguments) -> str | None:
    """The field that a limit is on. A bare number is a price."""
    sized = [key for key, value in row.items() if limit.size_of(value) is not None]
    if limit.is_time:
        is_end = re.search(r"(?i)arriv|land|\bend|clos", limit.words)
        ends = [key for key in sized if re.search(r"(?i)arriv|land|end|clos", key)]
        return next((key for key in sized if (key in ends) == bool(is_end)), None)
    said = set(stems(limit.words))
    measure = next((each for each in _MEASURES if each & said), None)
    counted = set(stems(" ".join(re.findall(r"(?i)(?:\d|\bone|\btwo) ([a-z]+)", limit.words))))
    for words in (measure or counted, MONEY if not measure else set()):
        if key := next((key for key in sized if words & set(stems(key))), None):
            return key
    return None


def _names(clause: Clause, row: Arguments, blank: Blank) -> bool:
    texts = (value for value in row.values() if isinstance(value, str))
    flags = (key for key, value in row.items() if value is True)
    return any(appears_in(each, clause.text, blank.evidence.today) for each in (*texts, *flags))
