"""Factorial ANOVA between subjects, within them or mixed, from the cell means (type III)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
from scipy.linalg import helmert
from scipy.special import fdtrc

from ropeteam.reliance.measures.trial_columns import Codes, Floats
from ropeteam.study.analysis.dataset import Factor
from ropeteam.study.analysis.figures import Effect
from ropeteam.study.analysis.scores import NO_VARIATION, TOO_FEW, Scores

_ROUNDING = 1e-11
"""A spread under this share of the largest score is only rounding."""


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
