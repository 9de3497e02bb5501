"""Power, against theory, and planned tests of reliance."""

from dataclasses import replace

import numpy as np
from pytest import approx
from statsmodels.stats.power import TTestIndPower

from ropeteam.study.analysis.analyse import figures_of
from ropeteam.study.analysis.dataset import assembled
from ropeteam.study.analysis.planned import power_of
from ropeteam.study.analysis.sources import source_at
from ropeteam.study.design import PlannedTest
from tests.study.analysis.made_up import trials


def planned(folder, text, **test):
    (folder / "table.csv").write_text(text)
    return replace(source_at(folder / "table.csv"), tests=[PlannedTest(**test)])


def test_power_is_that_of_a_t_test_of_people_s_means(tmp_path):
    table = trials({"a": 40, "b": 40}, each=4, effects={"b": 0.5})
    means = table.groupby(["condition", "participant"]).y.mean()
    size = (means["b"].mean() - means["a"].mean()) / np.sqrt(means.groupby("condition").var(ddof=0).mean())
    power = power_of(planned(tmp_path, table.to_csv(index=False), measure="y"))
    expected = [TTestIndPower().power(size, total / 2, 0.05) for total in power.sizes]
    assert power.tests[0].power == approx(expected, abs=0.1)
    assert np.ptp(expected) > 0.3


def test_a_change_in_reliance_is_found_and_has_power(tmp_path):
    rng = np.random.default_rng(0)
    lines = [
        f"{name}{number},{name},A,B,{'B' if rng.random() < trust else 'A'},{truth}\n"
        for name, trust in (("plain", 0.3), ("bold", 0.8))
        for number in range(15)
        for truth in "AB" * 4
    ]
    text = "participant,condition,initial,advice,final,truth\n" + "".join(lines)
    source = planned(tmp_path, text, measure="final", test="reliance", against="plain")
    rlr, rsr, arr = figures_of(source, assembled(source)).planned[0].effects
    assert rlr.effect == "RLR in all: bold against plain"
    assert rlr.size_interval[0] < 0.5 < rlr.size_interval[1]
    assert (rlr.is_significant, rsr.is_significant, arr.is_significant) == (True, True, False)
    assert [each.power[1] > 0.9 for each in power_of(source).tests] == [True, True, False]
