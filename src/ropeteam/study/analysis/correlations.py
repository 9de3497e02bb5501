"""Spearman's correlation, with an interval and a p that count units and not their trials."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr

from ropeteam.reliance.measures.trial_columns import Codes, Floats
from ropeteam.study.analysis.dataset import Dataset, Measure
from ropeteam.study.analysis.figures import Correlation, Level
from ropeteam.study.analysis.scores import around

_FEWEST_UNITS = 5
_NEARLY_ONE = 1 - 1e-12


@dataclass(frozen=True)
class RankSums:
    measure: str
    against: str
    level: Level
    sums: Floats
    """For each unit: its count, and the sums of the centred ranks x, y, x², y² and xy."""

    def of(self, units: Codes) -> "RankSums":
        return replace(self, sums=self.sums[units])


def aligned(data: Dataset, first: Measure, second: Measure) -> tuple[Measure, Measure]:
    """A measure of trials meets one of participants as each person's mean."""
    if first.level == second.level:
        return first, second
    return data.per_person(first), data.per_person(second)


def rank_sums(data: Dataset, first: Measure, second: Measure) -> RankSums:
    first, second = aligned(data, first, second)
    known = np.isfinite(first.values) & np.isfinite(second.values)
    units = (data.unit[data.person] if first.level == "trial" else data.unit)[known]
    x, y = _centred_ranks(first.places[known]), _centred_ranks(second.places[known])
    sums = [np.bincount(units, terms, data.units) for terms in (None, x, y, x * x, y * y, x * y)]
    return RankSums(first.name, second.name, first.level, np.column_stack(sums).astype(float))


def correlation(ranked: RankSums) -> Correlation:
    """Where units have several rows, the error is a jackknife's that leaves out one unit at a time."""
    sums = ranked.sums[ranked.sums[:, 0] > 0]
    total, units = sums.sum(0), len(sums)
    n, rho = int(total[0]), float(_pearson(total))
    found = Correlation(measure=ranked.measure, against=ranked.against, level=ranked.level, n=n, units=units)
    if n < 3 or np.isnan(rho):
        reason = "Fewer than three have both values." if n < 3 else "One of the two never varies."
        return found.model_copy(update={"reason": reason})
    if units < _FEWEST_UNITS:
        reason = f"A test needs {_FEWEST_UNITS} participants or groups with both values."
        return found.model_copy(update={"rho": rho, "reason": reason})
    z = float(_fisher(rho))
    if n == units:
        # Bonett and Wright's error, and the usual t.
        error, df, t = ((1 + rho**2 / 2) / (n - 3)) ** 0.5, np.inf, np.sinh(z) * (n - 2) ** 0.5
        p = 2 * stdtr(n - 2, -abs(t))
    else:
        without = _fisher(_pearson((total - sums).T))
        if np.isnan(without).any():
            reason = "One of the two varies in only one participant or group."
            return found.model_copy(update={"rho": rho, "reason": reason})
        # Never less than for independent rows: two rare events that never meet would seem certain.
        error, df = max(without.var() * (units - 1), 1 / (n - 3)) ** 0.5, units - 1
        p = 2 * stdtr(df, -abs(z) / error)
    low, high = np.tanh(around(z, error, df)).tolist()
    return found.model_copy(update={"rho": rho, "interval": (min(low, rho), max(high, rho)), "p": float(p)})


def _centred_ranks(places: Codes) -> Floats:
    counts = np.bincount(places)
    return np.asarray((counts.cumsum() - counts / 2)[places] / max(len(places), 1) - 0.5)


def _pearson(sums: Floats) -> Floats:
    n, x, y, xx, yy, xy = sums
    across, up = n * xx - x * x, n * yy - y * y
    varies = (across > 1e-9 * n * xx + 1e-12) & (up > 1e-9 * n * yy + 1e-12)
    return np.asarray(np.clip((n * xy - x * y) / np.sqrt(np.where(varies, across * up, np.nan)), -1, 1))


def _fisher(rho: Floats | float) -> Floats:
    return np.asarray(np.arctanh(np.clip(rho, -_NEARLY_ONE, _NEARLY_ONE)))
