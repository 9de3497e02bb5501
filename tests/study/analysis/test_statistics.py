"""The statistics, against statsmodels' and SciPy's own."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import AnovaRM, anova_lm
from statsmodels.stats.multitest import multipletests

from ropeteam.study.analysis.figures import Effect
from ropeteam.study.analysis.scores import adjusted
from tests.study.analysis.made_up import figures, trials

UNBALANCED = {"a-x": 9, "a-y": 14, "b-x": 6, "b-y": 11}


def person_means(table):
    return table.groupby(["condition", "participant"], as_index=False).y.mean()


def test_an_unbalanced_crossing_gets_type_three_sums_over_participants(tmp_path):
    table = trials(UNBALANCED, each=3, effects={"b-y": 2}).sample(frac=0.9, random_state=0)
    found = figures(tmp_path, table, measures=["y"]).measures["y"]
    means = person_means(table)
    means[["first", "second"]] = means.condition.str.split("-", expand=True)
    theirs = anova_lm(ols("y ~ C(first, Sum) * C(second, Sum)", means).fit(), typ=3)
    anova, ranks = found.tests
    assert [each.effect for each in anova.effects] == ["a/b", "x/y", "a/b × x/y"]
    assert [each.statistic for each in anova.effects] == approx(list(theirs.F[1:4]))
    assert [each.p for each in anova.effects] == approx(list(theirs["PR(>F)"][1:4]))
    assert anova.effects[0].size == approx(theirs.sum_sq.iloc[1] / theirs.sum_sq.iloc[[1, 4]].sum())

    samples = [each.y.to_numpy() for _, each in means.groupby("condition")]
    tukey, pair = stats.tukey_hsd(*samples), anova.pairs[-1]
    bounds = tukey.confidence_interval()
    assert (pair.level, pair.against) == ("b-y", "b-x")
    assert (pair.p_adjusted, *pair.interval) == approx(
        (tukey.pvalue[3, 2], bounds.low[3, 2], bounds.high[3, 2])
    )
    d = stats.ttest_ind(samples[3], samples[2]).statistic * (1 / 11 + 1 / 6) ** 0.5
    assert pair.size == approx(d * (1 - 3 / (4 * 15 - 1)))
    assert found.means["a-x"].interval == approx(
        tuple(stats.ttest_1samp(samples[0], 0).confidence_interval())
    )
    assert ranks.effects[0].p == approx(stats.kruskal(*samples).pvalue)
    assert ranks.pairs[-1].p == approx(stats.mannwhitneyu(samples[3], samples[2]).pvalue)


def test_a_within_factor_is_tested_within_people(tmp_path):
    table = trials({"all": 12}, within=("t1", "t2", "t3"), effects={"t3": 2})
    anova, ranks = figures(tmp_path, table, factors=["time"], measures=["y"]).measures["y"].tests
    wide = table.pivot(index="participant", columns="time", values="y")
    centring = np.eye(3) - 1 / 3
    spread = np.linalg.eigvalsh(centring @ wide.cov().to_numpy() @ centring)
    sphericity = spread.sum() ** 2 / (2 * np.sum(spread**2))
    assert anova.effects[0].statistic == approx(
        AnovaRM(table, "y", "participant", ["time"]).fit().anova_table.iloc[0, 0]
    )
    assert anova.effects[0].df == approx((2 * sphericity, 22 * sphericity))
    assert anova.pairs[-1].p == approx(stats.ttest_rel(wide.t3, wide.t2).pvalue)
    assert ranks.effects[0].p == approx(stats.friedmanchisquare(wide.t1, wide.t2, wide.t3).pvalue)
    assert ranks.pairs[-1].p == approx(stats.wilcoxon(wide.t3, wide.t2).pvalue)


def test_a_mixed_design_has_an_error_for_each_stratum(tmp_path):
    table = trials({"a": 8, "b": 13}, within=("t1", "t2"))
    found = figures(tmp_path, table.iloc[1:], factors=["time"], measures=["y"]).measures["y"]
    wide = table.iloc[2:].pivot(index=["condition", "participant"], columns="time", values="y")
    level, change = wide.mean(axis=1), wide.t2 - wide.t1
    between, _, interaction = found.tests[0].effects
    assert between.p == approx(stats.ttest_ind(level["a"], level["b"]).pvalue)
    assert interaction.p == approx(stats.ttest_ind(change["a"], change["b"]).pvalue)
    assert (found.tests[0].n, found.means["a-t1"].n, found.means["a-t2"].n) == (20, 7, 8)


def test_groups_are_the_unit_where_there_are_groups(tmp_path):
    table = trials({"a": 12, "b": 12}, each=2)
    table["group"] = np.arange(len(table)) // 6 % 4
    found = figures(tmp_path, table)
    means = table.groupby(["condition", "group"]).y.mean()
    assert (found.unit, found.flow.units, found.correlations[0].units) == ("group", 8, 8)
    assert found.measures["y"].tests[0].effects[0].p == approx(stats.ttest_ind(means["a"], means["b"]).pvalue)


def test_copies_of_a_trial_make_a_correlation_no_surer(tmp_path):
    table = trials({"a": 40}, each=2)
    once, often = (figures(tmp_path, each).correlations[0] for each in (table, pd.concat([table] * 20)))
    assert once.rho == approx(stats.spearmanr(table.x, table.y).statistic) == often.rho
    assert np.ptp(often.interval) > 0.8 * np.ptp(once.interval)


def test_a_correlation_of_people_with_ties_and_gaps_is_the_usual_one(tmp_path):
    table = trials({"a": 30}).round()
    table.loc[3, "x"] = None
    found = figures(tmp_path, table).correlations[0]
    assert (found.rho, found.p) == approx(tuple(stats.spearmanr(table.x, table.y, nan_policy="omit")))
    assert (found.level, found.n) == ("participant", 29)


@pytest.mark.parametrize(("ours", "theirs"), [("holm", "holm"), ("bonferroni", "b"), ("fdr", "fdr_bh")])
def test_corrections_skip_the_tests_that_could_not_run(ours, theirs):
    p_values = [0.04, 0.001, 0.3, 0.02]
    family = adjusted([Effect(effect="", method="", p=p) for p in (None, *p_values)], ours)
    assert [each.p_adjusted for each in family[1:]] == approx(list(multipletests(p_values, method=theirs)[1]))
    assert family[0].p_adjusted is None
