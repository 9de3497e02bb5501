"""Dates as people write them: 2026-10-01, October 1st, 1 Oct 2026, tomorrow, next Friday, in three days."""

import calendar
import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from ropeteam.values.numbers import ORDINALS, SMALL, numbers_in
from ropeteam.values.words import compiled_on_use

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NEAR_DAYS = {
    "day after tomorrow": 2,
    "day before yesterday": -2,
    "tomorrow": 1,
    "yesterday": -1,
    "today": 0,
    "tonight": 0,
    "this morning": 0,
    "this afternoon": 0,
    "this evening": 0,
}

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_DAY = (
    rf"(?:\d\d?(?:st|nd|rd|th)?\b(?![:.,]\d| ?[ap]\.?m\b)"
    rf"|(?:(?:twenty|thirty)[ -])?(?:{'|'.join(ORDINALS)}|thirtieth)\b)"
)
_UNTIL = r"(?: ?[-–] ?| (?:to|until|through|and) (?:the )?)"
_YEAR = r"(?:19|20|21)\d\d\b"
_WEEKDAY = "|".join(_WEEKDAYS)
_COUNT = rf"(?:\d{{1,4}}|an?|(?:{'|'.join(SMALL)})(?:[ -](?:{'|'.join(SMALL)}))?)"
_SPAN = r"(?:day|week|fortnight|month|year)"
_DATE = compiled_on_use(
    r"(?<![\w/.@])(?:(?:(?:next |this |last )?(?:" + _WEEKDAY + r"),? (?:the )?)?(?:"
    r"(?P<iso>\d{4}(?P<mark>[-/.])\d\d?(?P=mark)\d\d?)(?![\d]|-\d)"
    r"|(?P<short>\d\d?(?P<short_mark>[-/.])\d\d?(?P=short_mark)\d{4})\b"
    rf"|(?P<day>{_DAY})(?:{_UNTIL}(?P<end>{_DAY}))?(?: of |[ -]|\. )(?P<month>{_MONTH})"
    rf"(?:\.?,?[ -](?P<year>{_YEAR}))?"
    rf"|(?P<month2>{_MONTH})\.? (?:the )?(?P<day2>{_DAY})"
    rf"(?:{_UNTIL}(?P<end2>{_DAY})(?! (?:of )?{_MONTH})(?=\s?(?:[^\w\s]|$)|(?<=[stnrdh]{{2}})| {_YEAR}))?"
    rf"(?:,? ?(?P<year2>{_YEAR}))?)"
    rf"|(?P<near>{'|'.join(_NEAR_DAYS)})\b"
    rf"|in (?P<count>{_COUNT}) (?P<span>{_SPAN})s?\b"
    rf"|(?P<count2>{_COUNT}) (?P<span2>{_SPAN})s? (?P<way>ago|from now|from today)\b"
    rf"|(?:(?P<which>next|this|last|coming) )?(?P<weekday>{_WEEKDAY})\b(?P<week> (?:of )?next week)?)",
    re.IGNORECASE,
)


class Day(NamedTuple):
    value: date
    start: int
    end: int
    yearless: bool


def dates_in(text: str, today: date) -> list[date]:
    """The dates in a text, in order. One with no year is the next such day; 01/02/2026 is left unread."""
    return [day.value for day in find_dates(text, today)]


def find_dates(text: str, today: date) -> Iterator[Day]:
    for match in _DATE().finditer(text):
        yearless = bool((match["month"] or match["month2"]) and not (match["year"] or match["year2"]))
        try:
            values = _read(match, today)
        except (ValueError, OverflowError):
            continue
        yield from (Day(value, match.start(), match.end(), yearless) for value in values)


def _read(match: re.Match[str], today: date) -> list[date]:
    parts = {name.rstrip("2"): text.casefold() for name, text in match.groupdict().items() if text}
    if "iso" in parts:
        return [date(*map(int, parts["iso"].split(parts["mark"])))]
    if "short" in parts:
        first, second, year = map(int, parts["short"].split(parts["short_mark"]))
        if parts["short_mark"] == "." or first > 12 or first == second:
            return [date(year, second, first)]
        return [date(year, first, second)] if second > 12 else []
    if "month" in parts:
        month = _MONTHS.index(parts["month"][:3]) + 1
        days = [_day_number(parts[name]) for name in ("day", "end") if name in parts]
        year = int(parts.get("year") or today.year + ((month, days[-1]) < (today.month, today.day)))
        return [date(year, month, day) for day in days]
    if "near" in parts:
        return [today + timedelta(_NEAR_DAYS[parts["near"]])] if parts["near"] in _NEAR_DAYS else []
    if "span" in parts:
        count = int(sum(numbers_in(parts["count"]))) if parts["count"] not in ("a", "an") else 1
        return [_shifted(today, -count if parts.get("way") == "ago" else count, parts["span"])]
    ahead = _WEEKDAYS.index(parts["weekday"]) - today.weekday()
    if "week" in parts:
        return [today + timedelta(ahead + 7)]
    if parts.get("which") == "last":
        return [today - timedelta(-ahead % 7 or 7)]
    return [today + timedelta(ahead % 7 or (0 if parts.get("which") == "this" else 7))]


def _day_number(text: str) -> int:
    if text[0].isdigit():
        return int(text.rstrip("stndrh"))
    words = re.split("[ -]", text)
    return sum(30 if word == "thirtieth" else SMALL.get(word) or ORDINALS.index(word) + 1 for word in words)


def _shifted(today: date, count: int, span: str) -> date:
    if span not in ("month", "year"):
        return today + timedelta(count * {"day": 1, "week": 7}.get(span, 14))
    year, month = divmod(today.year * 12 + today.month - 1 + count * (12 if span == "year" else 1), 12)
    return date(year, month + 1, min(today.day, calendar.monthrange(year, month + 1)[1]))
