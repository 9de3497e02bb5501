import pytest

from ropeteam.execution.formulas import worked_out


@pytest.mark.parametrize(
    ("written", "value", "is_as_claimed"),
    [
        ("0.1 + 0.2 == 0.3 = true", True, True),
        ("82.5 < 100", True, True),
        ("340 < 200 = true", False, False),
        ("101 / 2 = 50", 50.5, False),
        ("100 / 3 = 33.33", 100 / 3, True),
        ("round(2.675, 2) = 2.68", 2.68, True),
        ("max(2.5, 14, 6) = 6", 14, False),
        ("date('2028-02-27') + days(3) = 2028-03-01", "2028-03-01", True),
        ("date('2027-01-02') - date('2026-12-20') = 13", "13 days", True),
        ("time('9:00') - minutes(30) = 8:30", "08:30", True),
        ("09:30 < 09:00 = true", False, False),
        ("2027-01-07 + weeks(1) = 2027-01-14", "2027-01-14", True),
        ("2027-01-07 23:00 + hours(2) = 2027-01-08T01:00", "2027-01-08 01:00", True),
        ("time('23:30') + hours(1) = '00:30'", "00:30", True),
    ],
)
def test_code_works_a_formula_out_and_checks_its_claim(written, value, is_as_claimed):
    formula = worked_out(written)
    assert (formula.value, formula.is_as_claimed) == (value, is_as_claimed)


@pytest.mark.parametrize(
    "written",
    [
        "",
        "the dearest one",
        "1 / 0 = 1",
        "9 ** 9 ** 9 = 1",
        "'a' * 9 = 1",
        "open('x') = 1",
        "days(1).days = 1",
    ],
)
def test_what_is_no_formula_is_never_run(written):
    assert worked_out(written) is None
