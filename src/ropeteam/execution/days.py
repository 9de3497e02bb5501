"""The day that a person names. The model says which it is from today, and code works out its date."""

from datetime import date
from typing import NamedTuple

from pydantic import BaseModel

from ropeteam.asking.briefing import Briefing
from ropeteam.asking.narrow import taught
from ropeteam.asking.question import ask_or, record
from ropeteam.execution.calls import text_of
from ropeteam.execution.formulas import Formula, value_of
from ropeteam.values.dates import dates_in

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_NEAR = ("the day before yesterday", "yesterday", "today", "tomorrow", "the day after tomorrow")


class Day(NamedTuple):
    is_named: bool
    formula: Formula | None = None
    """None where it isn't counted from today."""


class _Named(BaseModel):
    day: str


async def day_in(words: str, doing: str, briefing: Briefing) -> Day:
    today = briefing.evidence.today
    days = _days_from(today)
    text, schema = (
        text_of("narrow.which_day", words=words, doing=doing),
        record(day={"enum": [*days, "none", "other"]}),
    )
    question = taught("ropeteam.execution", "day", _Named, text, schema=schema, max_tokens=30, tries=1)
    named = (await ask_or(_Named(day="other"), question, briefing.model)).day
    if (ahead := days.get(named)) is None:
        return Day(is_named=named != "none")
    # "Friday the 12th of March" need not be the coming Friday.
    spelt = (day for day in dates_in(words, today) if f"{day:%A}" == named)
    if (day := next((each for each in spelt if (each - today).days > len(_WEEKDAYS)), None)) is not None:
        ahead = (day - today).days
    return Day(True, value_of(f"{today} {'-' if ahead < 0 else '+'} days({abs(ahead)})"))


def _days_from(today: date) -> dict[str, int]:
    """The answers that the model may give, each with its days from today."""
    days = {name: place - _NEAR.index("today") for place, name in enumerate(_NEAR)}
    for place, name in enumerate(_WEEKDAYS):
        ahead = (place - today.weekday()) % len(_WEEKDAYS)
        days |= {name: ahead or len(_WEEKDAYS), f"last {name}": ahead - len(_WEEKDAYS)}
    return days
