"""A schedule's times on the calendar: Monday to Friday, from 9 to 17."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Literal

from ropeteam.group.delegation.work import MAX_TIME
from ropeteam.values.errors import BadInput

Unit = Literal["hours", "days"]

HOURS_A_DAY = 8
_OPENING = time(9)


@dataclass(frozen=True)
class Workdays:
    first_day: date
    unit: Unit = "hours"

    def moments(self, start: float, end: float) -> tuple[datetime, datetime]:
        """Work that fills a day ends that evening, and not the next morning."""
        return self._moment(start, is_end=False), self._moment(end, is_end=end > start)

    def span(self, first: date, last: date) -> tuple[float, float]:
        """The working time from the morning of one day to the evening of another."""
        origin, per_day = _workdays_before(self.first_day.toordinal()), HOURS_A_DAY / self._hours
        start, end = (_workdays_before(day) - origin for day in (first.toordinal(), last.toordinal() + 1))
        return min(max(start, 0) * per_day, MAX_TIME), min(max(end, 0) * per_day, MAX_TIME)

    def in_words(self, start: float, end: float) -> str:
        first, last = self.moments(start, end)
        if first.date() != last.date():
            return f"{day_in_words(first)} {first:%H:%M} – {day_in_words(last)} {last:%H:%M}"
        return f"{day_in_words(first)} {first:%H:%M}" + (f"–{last:%H:%M}" if last > first else "")

    @property
    def _hours(self) -> int:
        return HOURS_A_DAY if self.unit == "days" else 1

    def _moment(self, at: float, *, is_end: bool) -> datetime:
        days, seconds = divmod(round(at * self._hours * 3600), HOURS_A_DAY * 3600)
        if is_end and days and not seconds:
            days, seconds = days - 1, HOURS_A_DAY * 3600
        weeks, weekday = divmod(_workdays_before(self.first_day.toordinal()) + days, 5)
        if (ordinal := 1 + 7 * weeks + weekday) > date.max.toordinal():
            raise BadInput("The schedule runs past the year 9999. Check the unit of its durations.")
        return datetime.combine(date.fromordinal(ordinal), _OPENING) + timedelta(seconds=seconds)


def day_in_words(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b}"


def _workdays_before(ordinal: int) -> int:
    weeks, weekday = divmod(ordinal - 1, 7)  # Day 1 was a Monday.
    return 5 * weeks + min(weekday, 5)
