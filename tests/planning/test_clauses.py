import pytest
from hypothesis import given
from hypothesis import strategies as st

from ropeteam.planning.clauses import split_request


@pytest.mark.parametrize(
    ("request_", "asks"),
    [
        (
            "read notes.txt, write a summary to summary.md and commit it",
            ["read notes.txt", "write a summary to summary.md", "commit it"],
        ),
        ("Find flights from London and Paris", ["Find flights from London and Paris"]),
        ("Send 'eat, and then pay the bill' to Ana", ["Send 'eat, and then pay the bill' to Ana"]),
        ("Get Bo's name, email and order number", ["Get Bo's name, email and order number"]),
        ("Invite Ana, Mark Lee and Bo", ["Invite Ana, Mark Lee and Bo"]),
        ("Hi! My account is 123. Could you please check my balance? Thanks!", ["check my balance"]),
        ("I have a meeting, so set an alarm for 7 a.m. tomorrow.", ["set an alarm for 7 a.m. tomorrow"]),
        (
            "Check the rate. If it is below 1.1, buy 500 euros",
            ["Check the rate", "If it is below 1.1, buy 500 euros"],
        ),
        ("What is my debt and how much do I have?", ["What is my debt", "how much do I have"]),
        ("Water the plants, then email Dr. Wu", ["Water the plants", "email Dr. Wu"]),
        ("I need a hotel in Rome. Don't book a flight.", ["I need a hotel in Rome"]),
        ("Remind me to call Bo and buy milk", ["Remind me to call Bo and buy milk"]),
        ("1. List the files\n2. Delete old.txt", ["List the files", "Delete old.txt"]),
        ("Do the following in order: 1. List the files. 2. Commit it.", ["List the files", "Commit it"]),
        ("weather in Oslo", ["weather in Oslo"]),
        ("  ", []),
    ],
)
def test_split_request(request_, asks):
    assert split_request(request_) == asks


@given(st.text(min_size=1).filter(str.strip))
def test_a_request_always_asks_for_something(text):
    asks = split_request(text)
    assert asks
    assert all(ask.strip() for ask in asks)
