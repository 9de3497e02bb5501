"""Factorial ANOVA between subjects, within them or mixed, from the cell means (type III).

Tukey's tests follow it between subjects, and paired t tests within them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
from scipy.linalg import helmert
from scipy.special import fdtrc, stdtr
from scipy.stats import studentized_range

from ropeteam.reliance.measures.trial_columns import Codes, Floats
from ropeteam.study.analysis.dataset import Factor, rounded
from ropeteam.study.analysis.figures import ALPHA, Effect, Pair
from ropeteam.study.analysis.scores import MOST_LEVELS_PAIRED, NO_VARIATION, TOO_FEW, Scores, adjusted, around
from ropeteam.study.design import Correction

_ROUNDING = 1e-11
"""A spread under this share of the largest score is only rounding."""

_NO_SPREAD = "There are too few scores, or they don't vary."


@dataclass(frozen=True)
class Fit:
    counts: Codes
    means: Floats
    """A row for each between-subjects cell, and a column for each within-subjects cell."""
    residuals: Floats
    df: int
    noise: float
    """A variance of this or less is none."""

    @classmethod
    def of(cls, whole: Scores) -> "Fit":
        cells, size = whole.cells.codes, len(whole.cells.levels)
        counts = np.bincount(cells, minlength=size)
        sums = np.column_stack([np.bincount(cells, column, size) for column in whole.values.T])
        means = sums / np.maximum(counts, 1)[:, None]
        noise = (_ROUNDING * np.abs(whole.values).max(initial=0)) ** 2
        return cls(counts, means, whole.values - means[cells], len(cells) - size, noise)


def anova(scores: Scores) -> list[Effect]:
    """Every main effect and interaction. Those within subjects have Greenhouse and Geisser's correction."""
    whole = scores.whole()
    fit, factors = Fit.of(whole), [*scores.between, *scores.within]
    reason = _obstacle(whole, fit)
    effects = []
    for size in range(1, len(factors) + 1):
        for term in combinations(factors, size):
            name = " × ".join(factor.name for factor in term)
            rows, columns = (_contrasts(_shape(each, term)) for each in (scores.between, scores.within))
            effects.append(
                Effect(effect=name, method="F", reason=reason) if reason else _f(name, fit, rows, columns)
            )
    return effects


def _obstacle(whole: Scores, fit: Fit) -> str | None:
    if whole.within and len(whole.values) < 2:
        return "Fewer than two have a score at every within-subjects level."
    if not fit.counts.all():
        return f"Nobody in {whole.cells.levels[fit.counts.argmin()]} has a value, so the crossing has a gap."
    if fit.df < 1:
        return TOO_FEW
    return NO_VARIATION if whole.values.var() <= fit.noise else None


def _shape(factors: Sequence[Factor], term: Sequence[Factor]) -> tuple[tuple[int, bool], ...]:
    return tuple((len(factor.levels), any(factor is each for each in term)) for factor in factors)


@cache
def _contrasts(shape: tuple[tuple[int, bool], ...]) -> Floats:
    """Orthonormal rows that set the levels of a term's factors apart, and average over the others'."""
    rows: Floats = np.ones((1, 1))
    for levels, is_in in shape:
        rows = np.asarray(np.kron(rows, helmert(levels) if is_in else helmert(levels, full=True)[:1]))
    return rows


def _f(name: str, fit: Fit, rows: Floats, columns: Floats) -> Effect:
    estimates, residuals = rows @ fit.means @ columns.T, fit.residuals @ columns.T
    explained = float(np.sum(estimates * np.linalg.solve((rows / fit.counts) @ rows.T, estimates)))
    products = residuals.T @ residuals
    error, width = float(np.trace(products)), len(columns)
    if error / (fit.df * width) <= fit.noise:
        return Effect(effect=name, method="F", reason="Nobody differs from the others in their condition.")
    sphericity = 1 / (width * float(np.sum((products / error) ** 2)))
    statistic = max(explained, 0) / len(rows) / (error / fit.df)
    df = (len(rows) * width * sphericity, fit.df * width * sphericity)
    return Effect(
        effect=name,
        method="F",
        statistic=statistic,
        df=df,
        p=fdtrc(*df, statistic),
        size_name="partial eta squared",
        size=explained / (explained + error),
    )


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
