"""The measures, against trials that can be worked by hand."""

import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ropeteam.reliance.measures import resampling
from ropeteam.reliance.measures.measures import measure_reliance
from ropeteam.reliance.measures.trials import Rules, Trial, outcome_of
from ropeteam.values.errors import BadInput

ANSWERS = {"pl": "abbb", "nl": "abba", "ps": "abaa", "ns": "abab", "agreed": "aaab"}


def trials(participant="p", condition="", **counts):
    return [Trial(participant, *ANSWERS[each], condition) for each, n in counts.items() for _ in range(n)]


def overall(listed, **options):
    return measure_reliance(listed, **options).overall


def test_ratios_and_accuracy():
    found = overall(trials(pl=3, ns=1, nl=1, ps=3, agreed=2))
    assert (found.rlr, found.rsr, found.arr, found.trials, found.agreed) == (0.75, 0.75, 3, 10, 2)
    assert (found.accuracy_before, found.accuracy_after, found.accuracy_best) == (0.4, 0.6, 0.8)


@pytest.mark.parametrize(
    ("answers", "rules", "outcome"),
    [
        (("a", "B ", "b", "c"), {}, "nl"),
        (("a", "b", "c", "b"), {}, "ns"),
        (("1", "2.0", 2, "2"), {}, "pl"),
        ((1.1, 1, 1, 1), {}, "agreed"),
        ((-95, -100, -100, -100), {}, "agreed"),
        ((100, 90, 90, 90), {}, "pl"),
        ((160, 100, 100, 100), {"padding": 50}, "agreed"),
        ((108, 100, 100, 100), {"agree": 0.05}, "pl"),
        ((0, 0, 5, 5), {}, "agreed"),
        ((0.1, 0.7, 0.4, 0.7), {}, "ns"),
        ((100, 200, 102, 200), {"threshold": 0.01}, "pl"),
        ((0.1, 0.3, 0.3, 0.2), {}, "nl"),
        ((1, 2, 2, None), {}, None),
    ],
)
def test_outcomes_at_their_boundaries(answers, rules, outcome):
    assert outcome_of(Trial("p", *answers), Rules(**rules)) == outcome


@given(
    st.lists(st.tuples(*[st.integers(-3, 12)] * 4) | st.tuples(*[st.sampled_from("abB")] * 4), max_size=30)
)
def test_the_counts_are_those_of_each_trials_outcome(rows):
    listed = [Trial("p", *row) for row in rows]
    found = overall(listed, resamples=0)
    assert Counter({each: getattr(found, each) for each in ANSWERS}) == Counter(map(outcome_of, listed))
    assert all(
        name in found.reasons
        for name, value in found
        if value is None and name not in ("design", "against_control")
    )


def test_weights_over_five_leave_the_mean_but_keep_their_outcome():
    found = overall(
        [Trial("p", 100, 200, final, 250) for final in (100, 600, 700)] + [Trial("p", 1, 1, 1, 0)]
    )
    assert (found.woa, found.woa_outliers, found.pl, found.ns) == (2.5, 1, 2, 1)
    assert (found.error_before, found.error_after, found.error_best) == (451 / 4, 951 / 4, 151 / 4)
    assert found.relative_error_before == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("counts", "name", "reason"),
    [
        ({"pl": 1, "ps": 1}, "arr", "Nobody relied on unhelpful"),
        ({"nl": 1}, "rlr", "No advice was helpful"),
        ({"pl": 1}, "arr", "No advice was unhelpful"),
        ({"agreed": 1}, "rsr", "Every first answer agreed"),
        ({"pl": 1}, "woa", "are numbers"),
        ({}, "arr", "no trials"),
    ],
)
def test_an_undefined_measure_is_none_with_its_reason(counts, name, reason):
    found = overall(trials(**counts))
    assert getattr(found, name) is None
    assert reason in found.reasons[name]


def test_a_trial_without_a_truth_is_counted():
    report = measure_reliance([*trials(pl=1), Trial("p", "a", "b", "b", None), Trial("p", 1, 2, 2, None)])
    assert (report.overall.trials, report.skipped) == (1, {"trials without truth": 2})


def test_confidence_and_time():
    changes = {"pl": [2, 4], "ps": [3], "nl": [-1, 0], "ns": [1]}
    listed = [Trial("p", *ANSWERS[each], "", 1, 1 + by, 10, 5) for each in changes for by in changes[each]]
    found = overall([*listed, Trial("p", *ANSWERS["agreed"], "", 1, 5, 0, 9)])
    assert (found.confidence_change_pl, found.confidence_change_nl, found.confidence_gap) == (3, -0.5, 3)
    assert (found.confidence_test.u, found.confidence_test.p) == (9, pytest.approx(2 / 20))
    assert (found.relative_time, found.timed) == (0.5, 6)


def followers(people, each):
    """Half always follow and half never do."""
    return [t for n in range(people) for t in trials(f"p{n}", **{"pl" if n % 2 else "ns": each})]


@pytest.mark.parametrize("most_units", [2000, 150])
def test_an_intervals_width_comes_from_participants_and_not_trials(most_units, monkeypatch):
    monkeypatch.setattr(resampling, "MOST_UNITS", most_units)
    reach = 1.96 * 0.5 / 400**0.5
    assert overall(followers(400, 10)).intervals["rlr"] == pytest.approx((0.5 - reach, 0.5 + reach), abs=0.01)


def test_too_few_participants_give_no_interval():
    assert "two participants" in overall(trials(pl=2, ns=2)).reasons["rlr_interval"]
    found = overall(followers(10, 1) + trials("p1", nl=1, ps=1))
    assert found.intervals["rlr"] and found.intervals["arr"] is None and found.reasons["arr_interval"]


def test_the_seed_settles_the_result_and_the_order_of_rows_does_not():
    listed = [t for n in range(30) for t in trials(f"p{n}", pl=n % 7, ns=n % 4, nl=n % 3, ps=2)]
    shuffled = random.Random(0).sample(listed, len(listed))
    assert overall(listed) == overall(shuffled) != overall(listed, seed=1)


@pytest.mark.parametrize(
    ("here", "there", "design", "exact"),
    [
        ("abc", "xyz", "between", 2 / 20),
        ("ab", "wxyz", "between", 1 / 15),
        ("wxyz", "ab", "between", 1 / 15),
        ("abc", "abc", "within", 2 / 8),
        ("abc", "abz", "mixed", 2 / 8),
    ],
)
def test_permutations_move_whole_participants_as_the_design_did(here, there, design, exact):
    listed = [t for who in here for t in trials(who, "new", pl=20)]
    listed += [t for who in there for t in trials(who, "Control", ns=20)]
    found = measure_reliance(listed).conditions["new"]
    assert (found.design, found.against_control["rlr"].difference) == (design, 1)
    assert found.against_control["rlr"].p == pytest.approx(exact, abs=0.025)
    assert found.against_control["arr"].reason == "It is undefined in this condition."


def test_pooled_permutations_agree_with_plain_ones(monkeypatch):
    listed = [t for n in range(901) for t in trials(f"a{n}", "control", **{"pl" if n < 450 else "ns": 1})]
    listed += [t for n in range(700) for t in trials(f"b{n}", "new", **{"pl" if n < 375 else "ns": 1})]
    plain = measure_reliance(listed).conditions["new"].against_control["rlr"]
    monkeypatch.setattr(resampling, "MOST_UNITS", 400)
    pooled = measure_reliance(listed).conditions["new"].against_control["rlr"]
    assert (plain.p, pooled.p) == pytest.approx((0.15, 0.15), abs=0.04)
    assert plain.interval == pytest.approx((0.036 - 0.049, 0.036 + 0.049), abs=0.006)


def test_holm():
    assert np.allclose(resampling.holm([0.04, 0.01, 0.03]), [0.06, 0.03, 0.06])


def test_an_unknown_control_is_refused_with_the_conditions():
    with pytest.raises(BadInput, match="Choose one of: x"):
        measure_reliance(trials("p", "x", pl=1), control="y")
