"""Days away are shown in a form that their field reads back, and work starts on a morning still to come."""

import random
from datetime import date, datetime, timedelta

import pytest

from ropeteam import BadInput
from ropeteam.group.delegation.cells import days_as_text, days_in
from ropeteam.group.delegation.workdays import WEEKDAYS, next_morning, weekly_spans


def every_day(spans):
    return {first + timedelta(days=n) for first, last in spans for n in range((last - first).days + 1)}


@pytest.mark.parametrize(
    "text",
    [
        "2099-01-05, 2099-02-01 to 2099-02-20",
        "2099-01-02, 2099-01-09, 2099-01-16",
        "Fri from 2099-01-02 until 2099-06-26",
        "2099-03-02 to 2099-03-15, Tue and Thu from 2099-01-06 until 2099-06-25",
        "Mon and Sun from 2099-01-04 until 2099-03-02",
        "Mon from 2020-01-06 until 2020-03-02",
    ],
)
def test_days_are_shown_as_they_were_written(text):
    assert days_as_text(days_in(text)) == text


def test_a_weekday_with_no_end_is_shown_by_name_with_its_last_day():
    spans = days_in("thu, Tue")
    assert days_as_text(spans) == f"Tue and Thu until {spans[-1][1]}"


def test_what_is_shown_reads_back_as_the_same_days():
    chance, today = random.Random(0), date.today()
    for _ in range(200):
        spans = []
        for _ in range(chance.randint(1, 3)):
            first = today + timedelta(days=chance.choice([0, 3, 9, 40]))
            last = first + timedelta(days=chance.randint(0, 90))
            spans += weekly_spans(chance.sample(WEEKDAYS, chance.randint(1, 7)), first, last)
        assert every_day(days_in(days_as_text(spans))) == every_day(spans)


@pytest.mark.parametrize(
    "text", ["Fri until 2099-02-30", "Fri until 9999-12-31", "Fri until 2020-01-01", "Fri from 9999-12-30"]
)
def test_a_weekly_absence_with_an_impossible_end_is_refused(text):
    with pytest.raises(BadInput, match=r"can't be read as days|must end within five years"):
        days_in(text)


@pytest.mark.parametrize(("now", "day"), [("08:30", 4), ("09:00", 4), ("09:01", 5), ("23:59", 5)])
def test_a_morning_that_has_begun_is_not_planned_for(now, day):
    assert next_morning(datetime.fromisoformat(f"2027-01-04T{now}")) == date(2027, 1, day)
