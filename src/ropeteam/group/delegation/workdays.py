"""A schedule's times on the calendar: on working days, from 9 to 17."""

from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import groupby
from typing import Literal, get_args

from ropeteam.group.delegation.work import MAX_TIME
from ropeteam.values.errors import BadInput

Unit = Literal["hours", "days"]
Weekday = Literal["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
Span = tuple[date, date]
"""The first day and the last."""

HOURS_A_DAY = 8
WEEKDAYS: tuple[str, ...] = get_args(Weekday)
MONDAY_TO_FRIDAY = (0, 1, 2, 3, 4)
WITH_NO_END = timedelta(weeks=26)
"""How far ahead a weekly absence is entered."""
_OPENING = time(9)


@dataclass(frozen=True)
class Workdays:
    first_day: date
    unit: Unit = "hours"
    weekdays: tuple[int, ...] = MONDAY_TO_FRIDAY
    """Monday is 0."""
    extra_days: tuple[date, ...] = ()
    """Days outside the `weekdays`, which are open only to the tasks that are set for them."""

    def __post_init__(self) -> None:
        if not self.weekdays or not set(self.weekdays) <= set(range(7)):
            raise BadInput("Give at least one working day, from 0 for Monday to 6 for Sunday.")

    def moments(self, start: float, end: float) -> tuple[datetime, datetime]:
        """Work that fills a day ends that evening, and not the next morning."""
        return self._moment(start, is_end=False), self._moment(end, is_end=end > start)

    def day_of(self, start: float) -> date:
        return self._moment(start, is_end=False).date()

    def span(self, first: date, last: date) -> tuple[float, float]:
        """The working time from the morning of one day to the evening of another."""
        origin = self._days_before(self.first_day.toordinal())
        start, end = (self._days_before(day) - origin for day in (first.toordinal(), last.toordinal() + 1))
        return self._time_of(start), self._time_of(end)

    def time_for(self, calendar_days: int) -> float:
        """The working time in which at least so many days pass, wherever it starts."""
        weeks, rest = divmod(calendar_days, 7)
        most = max(sum((day + n) % 7 in self.weekdays for n in range(rest)) for day in range(7))
        extra = min(len(self.extra_days), calendar_days)
        return self._time_of(weeks * len(set(self.weekdays)) + most + extra)

    def in_words(self, start: float, end: float) -> str:
        first, last = self.moments(start, end)
        if first.date() != last.date():
            return f"{day_in_words(first)} {first:%H:%M} – {day_in_words(last)} {last:%H:%M}"
        return f"{day_in_words(first)} {first:%H:%M}" + (f"–{last:%H:%M}" if last > first else "")

    @property
    def _hours(self) -> int:
        return HOURS_A_DAY if self.unit == "days" else 1

    def _time_of(self, days: int) -> float:
        return min(max(days, 0) * HOURS_A_DAY / self._hours, MAX_TIME)

    def _moment(self, at: float, *, is_end: bool) -> datetime:
        days, seconds = divmod(round(at * self._hours * 3600), HOURS_A_DAY * 3600)
        if is_end and days and not seconds:
            days, seconds = days - 1, HOURS_A_DAY * 3600
        earlier = self._days_before(self.first_day.toordinal()) + days
        ordinal = bisect_right(range(1, date.max.toordinal() + 2), earlier, key=self._days_before)
        if ordinal > date.max.toordinal():
            raise BadInput("The schedule runs past the year 9999. Check the unit of its durations.")
        return datetime.combine(date.fromordinal(ordinal), _OPENING) + timedelta(seconds=seconds)

    def _days_before(self, ordinal: int) -> int:
        weeks, weekday = divmod(ordinal - 1, 7)  # Day 1 was a Monday.
        usual = sum(weeks + (day < weekday) for day in set(self.weekdays))
        return usual + sum(day.toordinal() < ordinal for day in self.extra_days)


def next_morning(now: datetime) -> date:
    """The first day on which work can still begin on time."""
    return now.date() + timedelta(days=now.time() > _OPENING)


def day_in_words(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b}"


def weekly_spans(weekdays: Collection[str], first: date, last: date) -> list[Span]:
    groups = groupby(days_of((first, last)), lambda day: WEEKDAYS[day.weekday()] in weekdays)
    return [(run[0], run[-1]) for run in (list(group) for is_meant, group in groups if is_meant)]


def days_of(span: Span) -> list[date]:
    return [span[0] + timedelta(days=count) for count in range((span[1] - span[0]).days + 1)]
