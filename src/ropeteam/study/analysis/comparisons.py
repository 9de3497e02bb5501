"""A measure, compared across the levels of some factors, by ANOVA or by ranks.

The tests of ranks are Kruskal-Wallis and Mann-Whitney between subjects, Friedman and Wilcoxon within them.
"""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

import numpy as np
from scipy import stats
from scipy.special import chdtrc

from ropeteam.reliance.measures.trial_columns import Floats
from ropeteam.study.analysis.anova import anova, mean_pairs
from ropeteam.study.analysis.dataset import rounded
from ropeteam.study.analysis.figures import UNTESTED, Effect, Outcome, Pair
from ropeteam.study.analysis.scores import MOST_LEVELS_PAIRED, NO_VARIATION, TOO_FEW, Scores, adjusted
from ropeteam.study.design import Correction

_BISERIAL = "rank-biserial r"
_MOST_FOR_EXACT = 50


def rank_effects(scores: Scores) -> list[Effect]:
    """One test of the between-subjects cells, and one of the within-subjects cells."""
    effects = [_kruskal(scores)] if scores.between else []
    return [*effects, _friedman(scores)] if scores.within else effects


def rank_pairs(scores: Scores, correction: Correction) -> list[Pair]:
    return [*adjusted(list(_between(scores)), correction), *adjusted(list(_within(scores)), correction)]


def _samples(scores: Scores) -> dict[str, Floats]:
    whole = scores.whole()
    values = rounded(whole.values.mean(1))
    samples = {cell: values[whole.cells.codes == code] for code, cell in enumerate(scores.cells.levels)}
    return {cell: sample for cell, sample in samples.items() if len(sample)}


def _within_name(scores: Scores) -> str:
    return " × ".join(factor.name for factor in scores.within)


def _kruskal(scores: Scores) -> Effect:
    samples = list(_samples(scores).values())
    named: dict[str, Any] = {"effect": scores.cells.name, "method": "Kruskal-Wallis"}
    if len(samples) < 2 or (n := sum(map(len, samples))) <= len(samples):
        return Effect(**named, reason=TOO_FEW)
    if not np.ptp(np.concatenate(samples)):
        return Effect(**named, reason=NO_VARIATION)
    # As a share of the ranks' spread, which corrects for ties. Power needs thousands, and scipy's is slow.
    ranks = stats.rankdata(np.concatenate(samples)) - (n + 1) / 2
    cells = np.split(ranks, np.cumsum([len(sample) for sample in samples[:-1]]))
    h = float((n - 1) * sum(cell.sum() ** 2 / len(cell) for cell in cells) / (ranks @ ranks))
    df = len(samples) - 1
    return Effect(
        **named, statistic=h, df=(df,), p=chdtrc(df, h), size_name="epsilon squared", size=h / (n - 1)
    )


def _friedman(scores: Scores) -> Effect:
    values, name = rounded(scores.whole().values), _within_name(scores)
    n, width = values.shape
    if width == 2:
        return Effect(effect=name, **_wilcoxon(values[:, 1], values[:, 0]))
    if n < 2 or not np.ptp(values, axis=1).any():
        return Effect(effect=name, method="Friedman", reason=TOO_FEW if n < 2 else NO_VARIATION)
    q, p = stats.friedmanchisquare(*values.T)
    size = q / (n * (width - 1))
    return Effect(
        effect=name, method="Friedman", statistic=q, df=(width - 1,), p=p, size_name="Kendall's W", size=size
    )


def _between(scores: Scores) -> Iterator[Pair]:
    samples = _samples(scores)
    for against, level in combinations(samples if len(samples) <= MOST_LEVELS_PAIRED else (), 2):
        here, there = samples[level], samples[against]
        found: dict[str, Any] = {"reason": NO_VARIATION}
        if np.ptp(np.concatenate([here, there])):
            u, p = stats.mannwhitneyu(here, there)
            found = {
                "statistic": u,
                "p": p,
                "size_name": _BISERIAL,
                "size": 2 * u / here.size / there.size - 1,
            }
        yield Pair(
            effect=scores.cells.name,
            method="Mann-Whitney",
            level=level,
            against=against,
            difference=np.median(here) - np.median(there),
            **found,
        )


def _within(scores: Scores) -> Iterator[Pair]:
    width = len(scores.columns)
    for first, second in combinations(range(width if width <= MOST_LEVELS_PAIRED else 0), 2):
        both = scores.values[scores.cells.codes >= 0][:, [second, first]]
        here, there = both[np.isfinite(both).all(1)].T
        yield Pair(
            effect=_within_name(scores),
            level=scores.columns[second],
            against=scores.columns[first],
            difference=np.median(here) - np.median(there) if len(here) else None,
            **_wilcoxon(here, there),
        )


def _wilcoxon(here: Floats, there: Floats) -> dict[str, Any]:
    changes = rounded(here - there, np.concatenate([here, there]))
    if len(changes) < 2 or not changes.any():
        return {"method": "Wilcoxon", "reason": TOO_FEW if len(changes) < 2 else NO_VARIATION}
    changes = changes[changes != 0]
    ranks = stats.rankdata(np.abs(changes))
    # Left to itself, scipy lists every permutation of a small sample with ties, which takes seconds.
    is_exact = len(changes) <= _MOST_FOR_EXACT and len(set(ranks)) == len(ranks)
    w, p = stats.wilcoxon(changes, method="exact" if is_exact else "approx")
    size = np.sign(changes) @ ranks / ranks.sum()
    return {"method": "Wilcoxon", "statistic": w, "p": p, "size_name": _BISERIAL, "size": size}


_METHODS: dict[str, tuple[Callable[[Scores], list[Effect]], Callable[[Scores, Correction], list[Pair]]]] = {
    "anova": (anova, mean_pairs),
    "kruskal": (rank_effects, rank_pairs),
}


def untested(reason: str) -> Effect:
    return Effect(effect=UNTESTED, method=UNTESTED, reason=reason)


def effects_of(test: str, scores: Scores) -> list[Effect]:
    return _METHODS[test][0](scores) or [untested("Fewer than two conditions or levels have a value.")]


def compared(test: str, scores: Scores, correction: Correction) -> Outcome:
    """Its pairs are adjusted. Its effects are not yet, as their family is wider."""
    return Outcome(
        test=test,
        by=tuple(factor.name for factor in (*scores.between, *scores.within)),
        n=len(scores.whole().values),
        effects=tuple(effects_of(test, scores)),
        pairs=tuple(_METHODS[test][1](scores, correction)),
    )
