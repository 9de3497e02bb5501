import pytest

from ropeteam.execution.conditions import MAX_ITEMS, holds, is_formula, items_of
from ropeteam.text.results import BrokenReference

RESULTS = {
    "debt": {
        "amount": 120,
        "status": "Open",
        "due": "2025-03-01",
        "shown": "$90",
        "fee": "0.00",
        "late": "no",
    },
    "limit": "1000",
    "tags": '["rent", 7]',
    "none": [],
    "gauge": '{"level": NaN}',
}


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("debt.amount > 0", True),
        ("{{debt.amount}} >= {{limit}}", False),
        ("limit > 900", True),
        ("debt.status = open", True),
        ("debt.status != 'open'", False),
        ('debt.status == "this and that = 1"', False),
        ("debt.fee == 0", True),
        ("debt.due < 2025-10-01", True),
        ("tags contains 7", True),
        ("tags contains ren", False),
        ("debt.status contains pen", True),
        ("none is empty", True),
        ("tags is not empty", True),
        ("debt.amount", True),
        ("debt.late", False),
        ("debt.fee", False),
    ],
)
def test_a_formula_is_settled_in_code(condition, expected):
    assert is_formula(condition, RESULTS)
    assert holds(condition, RESULTS) == expected


@pytest.mark.parametrize(
    "condition",
    ["the debt is overdue", "debt.amount is large", "price > 5", "debt.status == open and debt.amount > 0"],
)
def test_anything_else_is_left_to_the_model(condition):
    assert not is_formula(condition, RESULTS)


@pytest.mark.parametrize(
    "condition",
    ["debt.shown > $100", "debt.shown != 90", "debt.status > 5", "debt.sum > 0", "gauge.level > 0"],
)
def test_a_comparison_that_could_be_misread_is_an_error(condition):
    with pytest.raises(BrokenReference):
        holds(condition, RESULTS)


@pytest.mark.parametrize("result", [["a", "b"], '["a", "b"]', {"count": 2, "rows": ["a", "b"]}, "a\n\n b\n"])
def test_a_loop_finds_its_list(result):
    assert items_of("{{found}}", {"found": result}) == ["a", "b"]


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ({"a": [1], "b": [2]}, "several lists"),
        (5, "not a list"),
        ([0] * (MAX_ITEMS + 1), "over a loop's limit"),
    ],
)
def test_a_loop_never_guesses_or_runs_away(result, message):
    with pytest.raises(BrokenReference, match=message):
        items_of("found", {"found": result})
