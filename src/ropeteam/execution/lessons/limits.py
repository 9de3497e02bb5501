"""The limits that a lesson sets on a time of day or a number: "never before 9", "under 200"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ropeteam.execution.rows import PARTS_OF_DAY
from ropeteam.values.base import Json
from ropeteam.values.lesson_words import Clause
from ropeteam.values.numbers import numbers_in
from ropeteam.values.times import times_in

_BELOW = r"before|(?:earlier|less|fewer|lower|shorter|cheaper) than|under|below|at most|up to|within|max\w*"
_ABOVE = r"after|past|(?:later|more|higher|longer) than|over|above|at least|min(?:imum)?"
_VALUE = r"(?:[$€£¥] ?)?(?:\d[\d.,:]*\w*(?: [ap]\.?m\b\.?)?|[a-z]+)(?: in the (?:morning|afternoon|evening))?"
_LIMIT = re.compile(rf"(?i)\b(?:(?P<below>{_BELOW})|(?P<above>{_ABOVE}))(?: of)? (?P<value>{_VALUE})")
_BETWEEN = re.compile(rf"(?i)\bbetween ({_VALUE}) and ({_VALUE})")
_OF_THE_CLOCK = re.compile(r"(?i)before|earlier|after|past|later")
_DAY = 24 * 60


class Limit(NamedTuple):
    """Times count in minutes from midnight. The value itself is within the limit."""

    value: float
    is_upper: bool
    is_time: bool
    words: str
    """The clause that sets it, which may say what it limits."""

    def size_of(self, value: Json) -> float | None:
        if self.is_time:
            clocks = times_in(value) if isinstance(value, str) and len(value) < 40 else []
            return clocks[0].hour * 60 + clocks[0].minute if clocks else None
        if isinstance(value, str):
            numbers = numbers_in(value)
            return float(numbers[0]) if len(numbers) == 1 else None
        return value if isinstance(value, int | float) and not isinstance(value, bool) else None

    def allows(self, value: Json) -> bool:
        size = self.size_of(value)
        return size is None or (size <= self.value if self.is_upper else size >= self.value)


def limits_in(clause: Clause) -> list[Limit]:
    return list(_stated(clause)) or list(_by_part_of_day(clause))


def _stated(clause: Clause) -> Iterator[Limit]:
    text = clause.text
    if not clause.is_ban and (span := _BETWEEN.search(text)):
        is_time = bool(times_in(span[0])) or bool(
            re.fullmatch(r"(?i)between \d\d? and \d\d?", text[span.start() :])
        )
        for words, is_upper in ((span[1], False), (span[2], True)):
            if (value := _minutes(words, is_upper) if is_time else _number(words)) is not None:
                yield Limit(value, is_upper, is_time, text)
    for found in _LIMIT.finditer(text):
        is_upper = bool(found["below"]) != clause.is_ban
        is_time = bool(_OF_THE_CLOCK.match(found[0]))
        has_unit = re.match(r" (?:day|week|month|hour|minute)s?\b", text[found.end() :])
        is_late = is_upper and clause.is_ban
        value = _minutes(found["value"], is_late) if is_time else _number(found["value"])
        if value is not None and not (is_time and has_unit):
            yield Limit(value, is_upper, is_time, text)


def _by_part_of_day(clause: Clause) -> Iterator[Limit]:
    spans = [span for part, span in PARTS_OF_DAY.items() if part in clause.text.lower()]
    if len(spans) != 1 or times_in(clause.text):
        return
    start, end = (hour * 60 for hour in spans[0])
    if not clause.is_ban:
        yield from (Limit(start, False, True, clause.text), Limit(end - 1, True, True, clause.text))
    elif start == 0 or end == _DAY:
        yield Limit(start or end, end == _DAY, True, clause.text)


def _minutes(words: str, is_late: bool) -> float | None:
    """A bare hour is one of the waking day: "before 9" is 9:00, "before 5" and "never after 8" are late."""
    words = words.rstrip(".,")
    clocks = times_in(f"be at {words}")
    if not clocks:
        return None
    is_bare = re.fullmatch(r"[1-9]\d?(?::\d\d)?|[a-z]+", words) and 0 < clocks[0].hour < 12
    is_afternoon = is_bare and clocks[0].hour < (12 if is_late else 6)
    return (clocks[0].hour + (12 if is_afternoon else 0)) * 60 + clocks[0].minute


def _number(words: str) -> float | None:
    return next(map(float, numbers_in(words)), None)
