"""The days that someone's words mean, as a model reads them."""

from datetime import date, timedelta
from itertools import groupby

from pydantic import BaseModel, Field

from ropeteam.asking.narrow import is_so, taught
from ropeteam.asking.question import Retry, ask_or, record
from ropeteam.group.delegation.workdays import WEEKDAYS, WITH_NO_END, Weekday, weekly_spans
from ropeteam.values.model import Model, profile_of

_MOST_SPANS, _MOST_RUNS = 6, 60
_FURTHEST = timedelta(days=2 * 366)

Span = tuple[date, date]


class _Span(BaseModel):
    every: list[Weekday] = []
    first: date | None
    last: date | None

    def bounds(self, today: date) -> Span | None:
        if self.every:
            first = self.first or today
            # A weekly absence that ends within its first week was meant to have no end.
            has_end = self.last and self.last >= first + timedelta(weeks=1)
            return first, self.last if self.last and has_end else first + WITH_NO_END
        return (self.first, self.last) if self.first and self.last else None

    def runs(self, today: date) -> list[Span]:
        if not (bounds := self.bounds(today)) or not self.every:
            return [bounds] if bounds else []
        return weekly_spans(self.every, *bounds)


class _Days(BaseModel):
    days: list[_Span] = Field(max_length=_MOST_SPANS)


async def days_meant(words: str, today: date, model: Model) -> tuple[Span, ...]:
    """The first and last day of each span. Empty with no usable answer. Raises ModelError."""

    def require_sense(answer: _Days) -> None:
        if any(each.first and each.first > today + _FURTHEST for each in answer.days):
            raise Retry("that is years from today")
        for first, last in filter(None, (each.bounds(today) for each in answer.days)):
            if not today - _FURTHEST < first <= last < today + _FURTHEST:
                raise Retry(f"{first} to {last} ends before it starts, or is years from today")

    text = f"{_calendar(today)}\nWords: {' '.join(words.split())}"
    day = {"anyOf": [{"type": "string", "format": "date"}, {"type": "null"}]}
    weekly = {"type": "array", "items": {"enum": [*WEEKDAYS]}, "minItems": 1, "maxItems": len(WEEKDAYS)}
    once, recurring = record(first=day, last=day), record(every=weekly, first=day, last=day)
    spans = {"type": "array", "items": {"anyOf": [once, recurring]}, "minItems": 1, "maxItems": _MOST_SPANS}
    # Left the choice, a small model blocks next week instead.
    is_narrow = profile_of(model).wants_narrow_questions
    if is_narrow and await is_so("ropeteam.group", "is_weekly", words, model, in_doubt=False):
        spans |= {"items": recurring, "maxItems": 1}
        text = (
            f"Today is {today:%Y-%m-%d}.\nWords: {' '.join(words.split())}"  # It copies a calendar's weekday.
        )
    schema = record(days=spans)
    question = taught("ropeteam.group", "days", _Days, text, schema=schema, guard=require_sense, tries=2)
    answer = await ask_or(_Days(days=[]), question, model)
    return tuple(sorted(run for each in answer.days for run in each.runs(today))[:_MOST_RUNS])


def _calendar(today: date) -> str:
    """Models count weekdays badly."""
    ahead = [today + timedelta(days=count) for count in range(1, 14 - today.weekday())]
    lines = [f"Today is {today:%A %Y-%m-%d}."]
    for title, week in (("This week", ahead[:-7]), ("Next week", ahead[-7:])):
        months = groupby(week, lambda day: f"{day:%B}")
        named = [f"{', '.join(f'{day:%a} {day.day}' for day in days)} {month}" for month, days in months]
        lines += [f"{title}: {', '.join(named)}"] if named else []
    return "\n".join(lines)
