"""Dates and times as people write them: 2026-10-01, October 1st, next Friday, 6 PM, half past seven."""

import calendar
import re
from collections.abc import Iterator
from datetime import date, time, timedelta
from typing import NamedTuple

from ropeteam.text.numbers import ORDINALS, SMALL, numbers_in
from ropeteam.text.words import compiled_on_use

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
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

_HOUR = r"\d\d?|" + "|".join(word for word, number in SMALL.items() if 1 <= number <= 12)
_MINUTES = r"(?:twenty|thirty|forty|fifty)(?:[ -]five)?|fifteen|ten"
_HALF_DAY = (
    r"[ap]\.?m\b\.?|(?:in the|this|tomorrow|every) (?:morning|afternoon|evening|night)|at night|tonight"
)
_TIME = compiled_on_use(
    r"(?:(?<![\w:.,$€£/+@])|(?<=\dT))(?<!:\d\d:\d\d-)(?:(?P<named>noon|midday|midnight)\b|"
    rf"(?:(?P<offset>half|quarter|\d\d?(?= past)|{_MINUTES}|five)(?: minutes)? (?P<way>past|to) )?"
    rf"(?P<hour>{_HOUR})(?:(?P<mark>[:.h])(?P<minute>\d\d)(?::(?P<second>\d\d))?|[ -](?P<spoken>{_MINUTES}))?"
    rf"(?P<clock> o['’]?clock)?(?: ?(?P<half>{_HALF_DAY})|(?![^\W_Z])))",
    re.IGNORECASE,
)
_RANGE_END = re.compile(r" ?(?:[-–]|to|until|and) ?(\d\d?)(?::\d\d)? ?([ap])\.?m\b", re.IGNORECASE)
_HALF_DAY_BEFORE = re.compile(r"(morning|afternoon|evening|night),? (?:at|by|around|from) $", re.IGNORECASE)
_AFTER_BARE_HOUR = re.compile(
    r"[.,;!?]?(?:\s*$|\s(?:on|and|then|tomorrow|today|next|every|sharp)\b)|[.,;!?]\s", re.IGNORECASE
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
        month = MONTHS.index(parts["month"][:3]) + 1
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


class Clock(NamedTuple):
    value: time
    start: int
    end: int


def times_in(text: str) -> list[time]:
    """The times in a text, in order. With nothing to say otherwise, 7:30 is in the morning."""
    return [clock.value for clock in find_times(text)]


def find_times(text: str) -> Iterator[Clock]:
    for match in _TIME().finditer(text):
        if (value := _clock_in(match)) is not None:
            yield Clock(value, match.start(), match.end())


def _clock_in(match: re.Match[str]) -> time | None:
    if match["named"]:
        return time(0 if match["named"].lower() == "midnight" else 12)
    text, before = match.string, match.string[max(match.start() - 24, 0) : match.start()]
    hour, half = _number(match["hour"]), (match["half"] or "").lower()
    if not half and (said := _HALF_DAY_BEFORE.search(before)):
        half = said[1].lower()
    elif not half and (end := _RANGE_END.match(text, match.end())):
        # In "2 to 4 pm" both are after noon; in "11 to 1 pm" only the second is.
        ends_early, crosses_twelve = end[2] in "aA", hour % 12 > int(end[1]) % 12
        half = "am" if ends_early != crosses_twelve else "pm"
    offset = (match["offset"] or "").lower()
    sure = (
        half or match["clock"] or match["mark"] in (":", "h") or offset == "quarter" or match["way"] == "past"
    )
    if not sure and not (before.lower().endswith(" at ") and _AFTER_BARE_HOUR.match(text, match.end())):
        return None
    minute = int(match["minute"] or 0) + _number(match["spoken"] or "0")
    if hour > 23 or minute > 59 or int(match["second"] or 0) > 59:
        return None
    if half and hour <= 12:
        early = half.replace(".", "") == "am" or "morning" in half
        small_hours = "night" in half and hour % 12 < 5
        hour = hour % 12 + (0 if early or small_hours else 12)
    shift = {"": 0, "half": 30, "quarter": 15}.get(offset)
    shift = _number(offset) if shift is None else shift
    minutes = hour * 60 + minute + (-shift if (match["way"] or "").lower() == "to" else shift)
    return time(minutes // 60 % 24, minutes % 60, int(match["second"] or 0))


def _number(text: str) -> int:
    return int(text) if text.isdigit() else int(sum(numbers_in(text)))
