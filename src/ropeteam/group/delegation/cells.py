"""Skills, needs and absences as people type them in one cell or field. Each reader raises BadInput."""

import re
from collections.abc import Collection, Iterator
from datetime import date, timedelta
from itertools import groupby

from ropeteam.group.delegation.skills import is_a_phrase
from ropeteam.group.delegation.work import USUAL_LEVEL
from ropeteam.group.delegation.workdays import WEEKDAYS, WITH_NO_END, Span, days_of, weekly_spans
from ropeteam.tables.cells import truth_of
from ropeteam.text.documents import parse_json
from ropeteam.values.errors import BadInput

_LEVEL_WORDS = {
    **dict.fromkeys(("none", "never", "no experience", "-"), 0.0),
    **dict.fromkeys(("beginner", "novice", "low"), 0.3),
    **dict.fromkeys(("basic", "some", "medium", "intermediate"), 0.5),
    **dict.fromkeys(("good", "x"), USUAL_LEVEL),
    **dict.fromkeys(("advanced", "high", "expert"), 0.9),
}
_WITH_VALUE = re.compile(r"(.+?)\s*(?:[:=]\s*(.*)|\(([^()]*)\)|\s(\d*[.,]\d+|\d+\s?%))")
_WITH_COUNT = re.compile(
    r"(?P<count>\d+)\s*[x×]?\s+(?P<skill>.+)|(?P<what>.+?)(?:\s+x|\s*[×*])\s*(?P<times>\d+)"
)
_DAYS = re.compile(r"(\d{4}-\d\d-\d\d)(?:\s*(?:to|\.\.|[-–/])\s*(\d{4}-\d\d-\d\d))?")
_WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
_WEEKLY = re.compile(
    rf"({_WEEKDAY}(?: and {_WEEKDAY})*)(?: from ([\d-]{{10}}))?(?: until ([\d-]{{10}}))?", re.IGNORECASE
)
_WEEK = timedelta(weeks=1)
_LONGEST_WEEKLY = timedelta(days=5 * 366)
_WEEKS_OF_A_HABIT = 4


def items_in(text: str) -> list[str]:
    items = (item.strip() for item in re.split(r"[\n|;]|,(?!\d)|(?<!\d),", text))
    return [item for item in items if item.casefold() not in ("", "-", "–", "none", "n/a")]


def level_in(text: str) -> float:
    word = text.strip().casefold()
    if word in _LEVEL_WORDS:
        return _LEVEL_WORDS[word]
    if number := re.fullmatch(r"(\d{0,3}[.,]?\d{1,20})\s?(?:(%)|/\s?([1-9]\d{0,2}))?", word):
        level = float(number[1].replace(",", ".")) / (100 if number[2] else int(number[3] or 1))
        if level <= 1:
            return level
    if not number and (truth := truth_of(word)) is not None:
        return USUAL_LEVEL if truth else 0.0
    raise BadInput(
        f"'{text[:60]}' is not a level. Give 0 to 1, 80%, 4/5, or beginner, basic, good or expert."
    )


def skills_in(text: str, usual: float = USUAL_LEVEL) -> dict[str, float]:
    """`design: 0.9, React (expert), writing`"""
    pairs = list(_pairs(text))
    if not any(level for _, level in pairs) and set(text).isdisjoint(";|\n"):
        # A sentence may go on over its commas: "never worked with java, python or go".
        names = [skill for skill, _ in pairs]
        if starts := [at for at, name in enumerate(names) if len(name.split()) > 2 and is_a_phrase(name)]:
            pairs[starts[0] :] = [(", ".join(names[starts[0] :]), "")]
    return {skill: level_in(level) if level else usual for skill, level in pairs}


def needs_in(text: str, usual: int = 1) -> dict[str, int]:
    """`design, python: 2`, `2 x python`"""
    needs: dict[str, int] = {}
    for written, value in _pairs(text):
        skill, count = written, value
        if not value and (counted := _WITH_COUNT.fullmatch(written)):
            skill, count = counted["skill"] or counted["what"], counted["count"] or counted["times"]
        if count and not re.fullmatch(r"[0-9]{1,3}", count):
            raise BadInput(f"'{count[:60]}' is not a number of people. Write such as: design, python: 2.")
        needs[skill] = needs.get(skill, 0) + (int(count) if count else usual)
    return needs


def days_in(text: str) -> list[Span]:
    """`2027-01-04, 2027-02-01 to 2027-02-05, Fri, Tue and Thu from 2027-03-01 until 2027-06-30`"""
    items = [" ".join(item.split()) for item in items_in(text.replace(",", ";"))]
    weekly: dict[Span, list[str]] = {}
    days = []
    try:
        for item in items:
            if span := _DAYS.fullmatch(item):
                days.append((date.fromisoformat(span[1]), date.fromisoformat(span[2] or span[1])))
            elif each := _WEEKLY.fullmatch(item):
                first = date.fromisoformat(each[2]) if each[2] else date.today()
                last = date.fromisoformat(each[3]) if each[3] else first + WITH_NO_END
                weekly.setdefault((first, last), []).extend(each[1].title().split(" And "))
            else:
                raise ValueError(item)
    except (ValueError, OverflowError):
        such_as = "2027-01-04, 2027-02-01 to 2027-02-05, Fri, Tue until 2027-06-30"
        raise BadInput(f"'{text[:60]}' can't be read as days. Write such as: {such_as}.") from None
    for (first, last), weekdays in weekly.items():
        if not timedelta() <= last - first <= _LONGEST_WEEKLY:
            raise BadInput(f"A weekly absence from {first} must end within five years, and not on {last}.")
        days += weekly_spans(weekdays, first, last)
    return days


def days_as_text(spans: Collection[Span]) -> str:
    """As `days_in` reads them, with days that recur named by their weekday. Those may lose their past."""
    short = {span: days_of(span) for span in spans if span[1] - span[0] < _WEEK - timedelta(days=1)}
    habits = _habits({day for days in short.values() for day in days})
    weekly, today = {day for habit in habits for day in habit}, date.today()
    items = [
        str(first) if first == last else f"{first} to {last}"
        for first, last in spans
        if not weekly.issuperset(short.get((first, last), [date.min]))
    ]
    for habit in habits:
        first, last = min(habit), max(habit)
        is_under_way = first < today + _WEEK and today <= last and _is_whole(habit, min(first, today))
        names = " and ".join(WEEKDAYS[day] for day in sorted({day.weekday() for day in habit}))
        items.append(f"{names}{'' if is_under_way else f' from {first}'} until {last}")
    return ", ".join(items)


def _habits(days: Collection[date]) -> list[set[date]]:
    """Sets of days, each of which has all of some weekdays between its first day and its last."""
    habits: list[set[date]] = []
    for weekday in range(len(WEEKDAYS)):
        alike = sorted(day for day in days if day.weekday() == weekday)
        for _, run in groupby(enumerate(alike), lambda each: each[1].toordinal() - 7 * each[0]):
            if len(weeks := {day for _, day in run}) < _WEEKS_OF_A_HABIT:
                continue
            if fitting := [each for each in habits if _is_whole(each | weeks, min(each | weeks))]:
                fitting[0] |= weeks
            else:
                habits.append(weeks)
    return habits


def _is_whole(habit: set[date], first: date) -> bool:
    weekdays = {day.weekday() for day in habit}
    return all(day in habit for day in days_of((first, max(habit))) if day.weekday() in weekdays)


def _pairs(text: str) -> Iterator[tuple[str, str]]:
    if text.startswith("{") and isinstance(data := parse_json(text, "It"), dict):
        yield from ((skill, str(value)) for skill, value in data.items())
        return
    for item in items_in(text.strip("[]").replace('"', "")):
        parts = _WITH_VALUE.fullmatch(item[:300])
        yield (parts[1], next(filter(None, parts.groups()[1:]), "").strip()) if parts else (item, "")
