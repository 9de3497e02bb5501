import random
from pathlib import Path

import pytest

from ropeteam import BadInput
from ropeteam.group.tallying import tally

EXAMPLE = Path(__file__).parents[2] / "examples" / "answers.csv"


def ranked(item, counts):
    orders = [order for order, count in counts.items() for _ in range(count)]
    return [
        (item, who, option, rank) for who, order in enumerate(orders) for rank, option in enumerate(order)
    ]


def right(found, truths):
    return sum(found.results[item] == truth for item, truth in truths.items()) / len(truths)


def test_majority_reports_the_tie_that_reliability_settles():
    majority, reliability = tally(EXAMPLE), tally(EXAMPLE, "reliability")
    assert (majority.results["Invoice 6"], majority.ties) == (None, {"Invoice 6": ("fraud", "fine")})
    assert (reliability.results["Invoice 6"], reliability.dissent["Invoice 6"]) == ("fraud", ("Chen", "Dev"))
    assert set(list(reliability.members)[:2]) == {"Ana", "Ben"}


def test_spelling_is_ignored_and_a_members_last_answer_counts(tmp_path):
    rows = ["q,Ana,Oslo", "q,ana ,New  York", "q,Ben, new york.", "q,Chen,Oslo", "q,Chen,Oslo", "r,Ana,"]
    (tmp_path / "a.csv").write_text("\n".join(["Item,Member,Answer", *rows]))
    for found in (tally(tmp_path / "a.csv"), tally([row.split(",") for row in rows])):
        assert (found.results, found.too_few) == ({"q": "New  York", "r": None}, ("r",))
        assert [note[-2:] for note in found.notes] == ["1.", "2."]


@pytest.mark.parametrize("method", ["majority", "reliability", "approve"])
def test_an_even_split_is_a_tie_however_the_rows_are_ordered(method):
    rows = [(item, name, answer) for item in range(40) for name, answer in (("Ana", "yes"), ("Ben", "no"))]
    for each in (rows, rows[::-1], rows[:2]):
        assert set(tally(each, method).results.values()) == {None}


def test_reliability_learns_to_discount_spammers_and_to_invert_a_contrarian():
    chance = random.Random(1)
    truths = {str(item): chance.choice("ab") for item in range(200)}
    skills = {"good": 0.9, "fair": 0.85, "able": 0.85, "contrary": 0.1, "x": 0.5, "y": 0.5, "z": 0.5}
    rows = [
        (item, name, truth if chance.random() < skill else "ab"[truth == "a"])
        for item, truth in truths.items()
        for name, skill in skills.items()
    ]
    found = tally(rows, "reliability")
    assert right(found, truths) > 0.95 > 0.85 > right(tally(rows), truths)
    assert {name: each.accuracy for name, each in found.members.items()} == pytest.approx(skills, abs=0.08)


def test_reliability_works_where_items_share_no_answers():
    chance = random.Random(2)
    skills = {"expert": 0.95, "able": 0.8, "x": 0.35, "y": 0.35, "z": 0.35}
    rows = [
        (item, name, f"{item}-{0 if chance.random() < skill else chance.randint(1, 3)}")
        for item in range(200)
        for name, skill in skills.items()
    ]
    truths = {str(item): f"{item}-0" for item in range(200)}
    assert right(tally(rows, "reliability"), truths) > 0.9 > 0.8 > right(tally(rows), truths)


def test_answers_that_nobody_checked_earn_no_trust():
    rows = [
        *((item, "Ana", "x") for item in range(50)),
        ("q", "Ana", "a"),
        ("q", "Ben", "b"),
        ("r", "Chen", "c"),
    ]
    found = tally(rows, "reliability")
    assert (found.ties, found.members["Chen"].accuracy) == ({"q": ("a", "b")}, None)


def test_schulze_orders_a_cycle_by_its_strongest_paths():
    counts = {"ACBED": 5, "ADECB": 5, "BEDAC": 8, "CABED": 3, "CAEBD": 7, "CBADE": 2, "DCEBA": 7, "EBADC": 8}
    rows = ranked("uneven", counts) + ranked("even", {"ABC": 1, "BCA": 1, "CAB": 1})
    found = tally(rows, "rank")
    assert found.support["uneven"] == {"E": 1, "A": 2, "C": 3, "B": 4, "D": 5}
    assert (found.results, found.ties) == ({"uneven": "E", "even": None}, {"even": ("A", "B", "C")})


def test_approve_takes_stances_or_approved_options():
    stances = [("plan", "Ana", "Approve"), ("plan", "Ben", "yes"), ("plan", "Chen", "object")]
    stances += [("plan", name, "abstain") for name in "xyz"]
    assert tally(stances, "approve").results == {"plan": "Approve"}
    assert tally(stances, "approve", veto=True).results == {"plan": "object"}
    assert tally(stances, "approve", quorum=7).too_few == ("plan",)
    options = [("city", "Ana", "Oslo"), ("city", "Ana", "Rome"), ("city", "Ben", "Oslo")]
    assert tally(options, "approve").support == {"city": {"Oslo": 2, "Rome": 1}}


def test_score_weighs_each_member_once_and_sees_a_tie_through_rounding():
    scores = [
        ("Ana", "A", 5, "cost"),
        ("Ana", "A", 5, "fit"),
        ("Ben", "A", 1, "cost"),
        ("Ben", "B", 3.5, "cost"),
    ]
    rows = [("q", name, answer, None, score, criterion) for name, answer, score, criterion in scores]
    rows += [("r", "Ana", "A", None, 0.1), ("r", "Ben", "A", None, 0.2), ("r", "Ana", "B", None, 0.15)]
    found = tally(rows, "score")
    assert (found.results, found.dissent) == ({"q": "B", "r": None}, {"q": ("Ana",)})
    assert (found.spread["q"]["A"].mean, found.spread["q"]["A"].deviation) == (3, 2)


@pytest.mark.parametrize(
    ("answers", "options", "told"),
    [
        (EXAMPLE, {"method": "borda"}, "no method 'borda'"),
        (EXAMPLE, {"method": "schulze"}, "rank"),
        (EXAMPLE, {"veto": True}, "A veto needs"),
        ([], {}, "nothing to tally"),
        ([("q", "Ana")], {}, "Answer 1 must be"),
        ([("q", "Ana", "A", "first")], {"method": "rank"}, "'first'"),
        ([("q", who, who) for who in range(5000)], {"method": "reliability"}, "limit"),
    ],
)
def test_what_cannot_be_tallied_is_refused_with_its_cause(answers, options, told):
    with pytest.raises(BadInput, match=told):
        tally(answers, **options)


def test_majority_of_a_ranked_table_counts_first_choices(tmp_path):
    rows = [",".join(map(str, row)) for row in ranked("q", {"ABC": 2, "BAC": 1})]
    (tmp_path / "ranks.csv").write_text("\n".join(["item,member,answer,rank", *rows]))
    found = tally(tmp_path / "ranks.csv", "majority")
    assert (found.results, found.support) == ({"q": "A"}, {"q": {"A": 2, "B": 1}})
    assert "only first choices count" in found.notes[0]
