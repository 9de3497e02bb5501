"""The days that someone's words mean. Models count days badly, so one writes formulas and code counts."""

from datetime import date, timedelta

from dateutil.relativedelta import relativedelta
from pydantic import BaseModel, Field

from ropeteam.asking.narrow import taught
from ropeteam.asking.question import Retry, ask_or, record
from ropeteam.group.delegation.workdays import WEEKDAYS, WITH_NO_END, Span, Weekday, weekly_spans
from ropeteam.text.dates import MONTHS
from ropeteam.values.model import Model
from ropeteam.values.shapes import Schema

_MOST_SPANS, _MOST_RUNS = 4, 60
_FURTHEST = timedelta(days=2 * 366)
_MAY_HAVE_BEGUN = timedelta(days=45)
_DAY = timedelta(days=1)


class _Span(BaseModel):
    every: list[Weekday] = []
    first: str | None = None
    last: str | None = None
    back: str | None = None
    days: int | None = Field(default=None, ge=1, le=_FURTHEST.days)

    def runs(self, today: date) -> list[Span]:
        """Raises ValueError."""
        if not (self.every or self.first or self.last or self.back):
            return []
        first, last = _days_of(self.first or "today", today, today)
        if first > today + _FURTHEST:
            raise Retry(f"{first} is years from today")
        if self.back:
            last = _days_of(self.back, today, first + _DAY)[0] - _DAY
        elif self.last:
            last = _days_of(self.last, today, first)[1]
        elif self.days:
            last = first + (self.days - 1) * _DAY
        if not today - _FURTHEST < first <= last < today + _FURTHEST:
            raise Retry(f"{first} to {last} ends before it starts, or is years from today")
        if not self.every:
            return [(first, last)]
        # A weekly absence that ends within its first week was meant to have no end.
        return weekly_spans(self.every, first, last if last - first >= 7 * _DAY else first + WITH_NO_END)


class _Days(BaseModel):
    days: list[_Span] = Field(max_length=_MOST_SPANS)

    def runs(self, today: date) -> list[Span]:
        return sorted({run for each in self.days for run in each.runs(today)})[:_MOST_RUNS]


async def days_meant(words: str, today: date, model: Model) -> tuple[Span, ...]:
    """The first and last day of each span. Empty with no usable answer. Raises ModelError."""
    text = f"Today is {today:%A} {today.day} {today:%B %Y}.\nWords: {' '.join(words.split())}"
    question = taught(
        "ropeteam.group", "days", _Days, text, schema=_schema(), guard=lambda each: each.runs(today), tries=2
    )
    return tuple((await ask_or(_Days(days=[]), question, model)).runs(today))


def _days_of(formula: str, today: date, earliest: date) -> Span:
    """The forms are those that the question teaches. One that recurs is its next from `earliest`."""
    monday = today - today.weekday() * _DAY
    match formula.title().split():
        case ["Today"]:
            day = today
        case ["Today", "+", count]:
            day = today + min(int(count), _FURTHEST.days) * _DAY
        case [weekday] | ["This", weekday] if weekday in WEEKDAYS:
            day = earliest + relativedelta(weekday=WEEKDAYS.index(weekday))
        case ["Next", weekday] if weekday in WEEKDAYS:
            day = monday + (7 + WEEKDAYS.index(weekday)) * _DAY
        case ["Week", number]:
            is_past = int(number) < today.isocalendar().week
            day = date.fromisocalendar(today.isocalendar().year + is_past, int(number), 1)
            return day, day + 6 * _DAY
        case [number] if number.isdecimal() and 1 <= int(number) <= 31:
            day = earliest + relativedelta(months=int(int(number) < earliest.day), day=int(number))
        case [number, month] if month[:3].lower() in MONTHS and 1 <= int(number) <= 31:
            within = relativedelta(month=MONTHS.index(month[:3].lower()) + 1, day=int(number))
            since = today - _MAY_HAVE_BEGUN if earliest == today else earliest
            day = since + relativedelta(years=int(since + within < since)) + within
        case [whole] if whole.count("-") == 2:
            day = date.fromisoformat(whole)
        case _:
            raise Retry(f'"{formula}" is none of the forms of a day')
    return day, day


def _schema() -> Schema:
    day = {"type": "string", "maxLength": 12}
    weekly = {"type": "array", "items": {"enum": [*WEEKDAYS]}, "minItems": 1, "maxItems": len(WEEKDAYS)}
    kinds = [
        record(first=day, last=day),
        record(first=day, back=day),
        record(first=day, days={"type": "integer"}),
        record(every=weekly),
    ]
    return record(days={"type": "array", "items": {"anyOf": kinds}, "maxItems": _MOST_SPANS})
