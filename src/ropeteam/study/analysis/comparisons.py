"""A measure, compared across the levels of some factors, by ANOVA or by ranks.

The ANOVA is factorial, from the cell means (type III). Tukey's tests follow it between subjects, and paired t
tests within them. The tests of ranks are Kruskal-Wallis and Mann-Whitney, or within subjects Friedman and
Wilcoxon.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
from scipy import stats
from scipy.linalg import helmert
from scipy.special import chdtrc, fdtrc, stdtr

from ropeteam.reliance.measures.trial_columns import Codes, Floats
from ropeteam.study.analysis.dataset import Factor, rounded
from ropeteam.study.analysis.figures import ALPHA, UNTESTED, Effect, Outcome, Pair
from ropeteam.study.analysis.scores import MOST_LEVELS_PAIRED, NO_VARIATION, TOO_FEW, Scores, adjusted, around
from ropeteam.study.design import Correction

_ROUNDING = 1e-11
"""A spread under this share of the largest score is only rounding."""
_NO_SPREAD = "There are too few scores, or they don't vary."
_BISERIAL = "rank-biserial r"
_MOST_FOR_EXACT = 50


def compared(test: str, scores: Scores, correction: Correction) -> Outcome:
    """Its pairs are adjusted. Its effects are not yet, as their family is wider."""
    return Outcome(
        test=test,
        by=tuple(factor.name for factor in (*scores.between, *scores.within)),
        n=len(scores.whole().values),
        effects=tuple(effects_of(test, scores)),
        pairs=tuple(_mean_pairs(scores, correction) if test == "anova" else _rank_pairs(scores, correction)),
    )


def effects_of(test: str, scores: Scores) -> list[Effect]:
    effects = _anova(scores) if test == "anova" else _rank_effects(scores)
    return effects or [untested("Fewer than two conditions or levels have a value.")]


def untested(reason: str) -> Effect:
    return Effect(effect=UNTESTED, method=UNTESTED, reason=reason)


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


def _anova(scores: Scores) -> list[Effect]:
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


def _mean_pairs(scores: Scores, correction: Correction) -> list[Pair]:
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
        ranged = p if count == 2 else stats.studentized_range.sf(abs(t) * 2**0.5, count, fit.df)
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
    return float(stats.studentized_range.ppf(1 - ALPHA, levels, df))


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


def _rank_effects(scores: Scores) -> list[Effect]:
    """One test of the between-subjects cells, and one of the within-subjects cells."""
    effects = [_kruskal(scores)] if scores.between else []
    return [*effects, _friedman(scores)] if scores.within else effects


def _rank_pairs(scores: Scores, correction: Correction) -> list[Pair]:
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
            size = 2 * u / here.size / there.size - 1
            found = {"statistic": u, "p": p, "size_name": _BISERIAL, "size": size}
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
