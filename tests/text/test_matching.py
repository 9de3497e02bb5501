import time as clock
from datetime import date, time
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ropeteam.text.dates import dates_in, times_in
from ropeteam.text.matching import appears_in, same_value
from ropeteam.text.numbers import numbers_in

TODAY = date(2026, 9, 23)  # a Wednesday


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("10,000 or 10.000,50 or 1 200", ["10000", "10000.50", "1200"]),
        ("ten thousand, 5k, $1.5 million, 5%", ["10000", "5000", "1500000", "5"]),
        ("two hundred and fifty-one", ["251"]),
        ("between two and three", ["2", "3"]),
        ("half a million or one point five billion", ["500000", "1500000000"]),
        ("12,50 € and €10.000 and 1.125", ["12.50", "10000", "1.125"]),
        ("rows 1,2,3 and 4-6", ["1", "2", "3", "4", "6"]),
        ("it is -5.5 out; pay 20.", ["-5.5", "20"]),
        ("100USD, EUR20, 5m, $5m, a 10-day trip", ["100", "20", "5", "5000000", "10"]),
        ("X800H INV-441 v1.2.3 10.0.0.1 42@x.com 7.txt 550e8400-e29b-41d4", []),
        ("2026-10-01T07:30:00 555-123-4567 4111 1111 1111 1111 someone", []),
    ],
)
def test_numbers(text, numbers):
    assert numbers_in(text) == [Decimal(number) for number in numbers]


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        ("2026-10-01, October 1st, 1 Oct 2026, the first of October", ["2026-10-01"] * 4),
        ("tomorrow, or the day after tomorrow", ["2026-09-24", "2026-09-25"]),
        ("next Friday, last Friday, Monday next week", ["2026-09-25", "2026-09-18", "2026-09-28"]),
        ("in three days, 2 weeks ago, in a month", ["2026-09-26", "2026-09-09", "2026-10-23"]),
        ("Friday, October 9", ["2026-10-09"]),
        ("October 1 to 5, 2027", ["2027-10-01", "2027-10-05"]),
        ("October 1 and 2 adults", ["2026-10-01"]),
        ("March 3", ["2027-03-03"]),
        ("25/12/2026 12/25/2026 1.2.2026", ["2026-12-25", "2026-12-25", "2026-02-01"]),
        ("01/02/2026, February 30, October 2026, I may go", []),
    ],
)
def test_dates(text, dates):
    assert dates_in(text, TODAY) == [date.fromisoformat(day) for day in dates]


@pytest.mark.parametrize(
    ("text", "times"),
    [
        ("6 PM, 18:00, 7:30, 6:15p.m.", ["18:00", "18:00", "07:30", "18:15"]),
        ("8 in the evening, half past seven, noon", ["20:00", "07:30", "12:00"]),
        ("quarter to six pm, 12 am, 11 at night", ["17:45", "00:00", "23:00"]),
        ("tomorrow evening at 8", ["20:00"]),
        ("from 2 to 4 pm", ["14:00", "16:00"]),
        ("wake me at 7", ["07:00"]),
        ("2026-10-01T09:05:00+02:00", ["09:05"]),
        ("7 apples at 3 dollars, 7.30 each, 25:00, ten to twelve people", []),
    ],
)
def test_times(text, times):
    assert times_in(text) == [time.fromisoformat(each) for each in times]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (10000, "buy ten thousand euros"),
        ("10000.00", "buy 10k"),
        (0.05, "at 5% a year"),
        ("$500", "500 dollars"),
        ("2026-10-01", "on October 1st"),
        ("2026-09-24T18:00:00", "tomorrow at 6 PM"),
        ("2026-09-01", "since September 1"),
        (18, "at 6:45 PM"),
        (45, "at 6:45 PM"),
        ("EUR", "send €5"),
        ("usd", "in US dollars"),
        ("EUR", "the USD/EUR rate"),
        ("Sao Paulo", "fly to SÃO PAULO."),
        ("Jean Luc Picard", "ask Jean-Luc Picard's office"),
        ("battery", "two batteries"),
        ("USA", "the U.S.A."),
        ("4111111111111111", "card 4111 1111 1111 1111"),
        (4111111111111111, "card 4111-1111-1111-1111"),
        ("GB29 NWBK 6016 1331 9268 19", "to GB29NWBK60161331926819."),
        ("DE89370400440532013000", "to DE89 3704 0044 0532 0130 00 today"),
        ("+15551234567", "call +1 (555) 123-4567"),
        ("bob@x.com", "Mail <Bob@X.com>, please"),
        ("https://www.x.com/", "open www.x.com."),
        ("./notes.txt", "read 'notes.txt'"),
        ("X800H", "model:x800h"),
        ({"to": ["Ana", "Bo"], "amount": 5}, "give Ana and Bo five each"),
    ],
)
def test_a_value_appears_in_other_spellings(value, text):
    assert appears_in(value, text, TODAY)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (441, "card 4411"),
        ("500", "pay 1,500 or 500.75"),
        (5, "pay 5k"),
        (-5, "pay 5"),
        (10, "on 2026-10-01"),
        (800, "model X800H"),
        ("0042", "room 42"),
        ("5kg", "5 boxes"),
        ("bob@x.com", "bob@x.com.evil.io jimbob@x.com jim.bob@x.com o'bob@x.com bob@x.com-evil.io"),
        ("bob@x.com", "bób@x.com bobs@x.com b.ob@x.com bob x com"),
        ("x.com", "bob@x.com or https://evil.io/?to=x.com"),
        ("x.com/AbC", "x.com/abc"),
        ("../notes.txt", "notes.txt"),
        ("/", "a or b"),
        (".", "Read it."),
        ("*.txt", "txt"),
        ("prod", "drop prod-backup"),
        ("Ann", "Anna and Joanne"),
        ("DE89 3704 0044", "DE89 3704 0044 0532 0130 00"),
        ("07:30", "7:30 PM"),
        ("7:30", "7:30 PM"),
        ("2025-10-01", "October 1"),
        ("2026-10-01T18:00:00+09:00", "October 1 at 6 PM"),
        ("USD", "Canadian dollars"),
        ("€500", "$500"),
        (True, "pay 1"),
        ("", "anything"),
        ([], "anything"),
        (["Ana", "Eve"], "Ana and Bo"),
    ],
)
def test_a_near_miss_does_not_appear(value, text):
    assert not appears_in(value, text, TODAY)


def test_same_value():
    for a, b in [(1200, "1,200.00"), ("$5", 5), ("tomorrow", "2026-09-24"), ("6 PM", "18:00"), ("€", "eur")]:
        assert same_value(a, b, TODAY)
    for a, b in [("$5", "€5"), (True, 1), ("New York", "York"), (18, "6 PM"), ([1, 2], [2, 1]), ("", "?")]:
        assert not same_value(a, b, TODAY)
    assert same_value({"to": ["Zoë"]}, {"to": ["zoe"]}, TODAY)


@given(st.text("0123456789 ,.:-/eTkmpa$%é@İſ٣", max_size=30) | st.text(max_size=30))
def test_any_text_is_read_and_equals_itself(text):
    assert same_value(text, text, TODAY)
    assert not appears_in("zebra crossing", text, TODAY)


@pytest.mark.parametrize("unit", ["1", "1,", "1 ", "1-", "a", "a.", "a ", "one ", " ", "'", "a-1"])
def test_repetitive_text_takes_linear_time(unit):
    text = unit * (60_000 // len(unit))
    started = clock.process_time()
    assert not any(appears_in(value, text, TODAY) for value in (59.5, "2026-10-01", "EUR", "a" * 999 + "b"))
    assert clock.process_time() - started < 3
