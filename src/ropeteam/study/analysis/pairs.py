"""What follows an ANOVA: Tukey's tests between subjects, and paired t tests within them."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import stdtr
from scipy.stats import studentized_range

from ropeteam.reliance.measures.trial_columns import Floats
from ropeteam.study.analysis.anova import Fit
from ropeteam.study.analysis.corrections import adjusted
from ropeteam.study.analysis.dataset import Factor, rounded
from ropeteam.study.analysis.figures import ALPHA, Pair
from ropeteam.study.analysis.scores import MOST_LEVELS_PAIRED, Scores, around
from ropeteam.study.design import Correction

_NO_SPREAD = "There are too few scores, or they don't vary."


def mean_pairs(scores: Scores, correction: Correction) -> list[Pair]:
    """For each factor, and for the cells of the between-subjects crossing."""
    whole = scores.whole()
    averaged = Scores(whole.values.mean(1, keepdims=True), whole.cells, ("",), whole.between, ())
    fit, pairs = Fit.of(averaged), list[Pair]()
    squares = np.bincount(whole.cells.codes, fit.residuals[:, 0] ** 2, len(fit.counts)).astype(float)
    if fit.counts.all() and fit.df > 0 and squares.sum() / fit.df > fit.noise:
        groupings = list(_margins(list(scores.between)))
        if len(groupings) > 1:
            groupings.append((scores.cells, np.eye(len(fit.counts))))
        for factor, weights in groupings:
            pairs += _tukey(factor, weights, fit, squares) if len(weights) <= MOST_LEVELS_PAIRED else ()
    for factor, weights in _margins(list(scores.within)):
        if len(weights) <= MOST_LEVELS_PAIRED:
            pairs += adjusted(list(_paired(factor, weights, scores)), correction)
    return pairs


def _margins(factors: list[Factor]) -> Iterator[tuple[Factor, Floats]]:
    """For each of a factor's levels, the weights of the cells in its mean."""
    shape = [len(factor.levels) for factor in factors]
    for factor, levels in zip(factors, np.indices(shape), strict=True):
        belongs = levels.ravel() == np.arange(len(factor.levels))[:, None]
        yield factor, belongs / belongs.sum(1, keepdims=True)


def _named(factor: Factor, first: int, second: int) -> dict[str, Any]:
    return {"effect": factor.name, "level": factor.levels[second], "against": factor.levels[first]}


def _tukey(factor: Factor, weights: Floats, fit: Fit, squares: Floats) -> Iterator[Pair]:
    count = len(weights)
    for first, second in combinations(range(count), 2):
        contrast = weights[second] - weights[first]
        difference, share = float(contrast @ fit.means[:, 0]), float(np.sum(contrast**2 / fit.counts))
        error = (squares.sum() / fit.df * share) ** 0.5
        t, reach = difference / error, _critical_range(count, fit.df) * error / 2**0.5
        p = 2 * stdtr(fit.df, -abs(t))
        # The integral is good to about 1e-10, so the far tail is held between its exact bounds.
        ranged = p if count == 2 else studentized_range.sf(abs(t) * 2**0.5, count, fit.df)
        df = int(np.sum(fit.counts[contrast != 0] - 1))
        variance = squares[contrast != 0].sum() / max(df, 1)
        yield Pair(
            **_named(factor, first, second),
            **_hedges(difference, variance if variance > fit.noise else 0, share, df, "Hedges' g"),
            method="Tukey",
            difference=difference,
            interval=(difference - reach, difference + reach),
            statistic=t,
            df=(fit.df,),
            p=p,
            p_adjusted=np.clip(ranged, p, min(1, p * count * (count - 1) / 2)),
        )


@cache
def _critical_range(levels: int, df: int) -> float:
    if levels == 2:
        return float(around(0, 2**0.5, df)[1])
    return float(studentized_range.ppf(1 - ALPHA, levels, df))


def _paired(factor: Factor, weights: Floats, scores: Scores) -> Iterator[Pair]:
    for first, second in combinations(range(len(weights)), 2):
        contrast = weights[second] - weights[first]
        changes = scores.values[scores.cells.codes >= 0][:, contrast != 0] @ contrast[contrast != 0]
        changes = rounded(changes[np.isfinite(changes)], scores.values)
        named, n = _named(factor, first, second) | {"method": "paired t"}, len(changes)
        if n < 2 or not np.ptp(changes):
            yield Pair(**named, difference=changes[0] if n else None, reason=_NO_SPREAD)
            continue
        difference, variance = float(changes.mean()), float(changes.var(ddof=1))
        error = (variance / n) ** 0.5
        yield Pair(
            **named,
            **_hedges(difference, variance, 1 / n, n - 1, "Hedges' g of the differences"),
            difference=difference,
            interval=around(difference, error, n - 1),
            statistic=difference / error,
            df=(n - 1,),
            p=2 * stdtr(n - 1, -abs(difference / error)),
        )


def _hedges(difference: float, variance: float, share: float, df: int, name: str) -> dict[str, Any]:
    """`share` is the variance of the difference over that of one score."""
    if df < 2 or not variance:
        return {"reason": _NO_SPREAD}
    g = difference / variance**0.5 * (1 - 3 / (4 * df - 1))
    return {"size_name": name, "size": g, "size_interval": around(g, (share + g**2 / (2 * df)) ** 0.5, df)}
