"""Where all comparisons start and end: a score for each unit and cell, and correcting a family of tests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from scipy.special import stdtrit
from scipy.stats import false_discovery_control

from ropeteam.reliance.measures.resampling import holm
from ropeteam.reliance.measures.trial_columns import NO_LABEL, Codes, Flags, Floats
from ropeteam.study.analysis.dataset import Dataset, Factor, Measure, means_by, rounded
from ropeteam.study.analysis.figures import ALPHA, Correlation, Effect, Mean, Outcome
from ropeteam.study.design import Correction

TOO_FEW = "There are too few participants or groups with a value."
NO_VARIATION = "Every score is the same."
MOST_LEVELS_PAIRED = 12

Tested = TypeVar("Tested", bound=Effect | Correlation)
OutcomeT = TypeVar("OutcomeT", bound=Outcome)


@dataclass(frozen=True)
class Scores:
    values: Floats
    """A row for each unit, and a column for each within-subjects cell."""
    cells: Factor
    """The between-subjects cell of each row."""
    columns: tuple[str, ...]
    between: Sequence[Factor]
    within: Sequence[Factor]

    def of(self, units: Codes | Flags) -> "Scores":
        cells = replace(self.cells, codes=self.cells.codes[units])
        return replace(self, values=self.values[units], cells=cells)

    def whole(self) -> "Scores":
        """The units that have every score, and are in the crossing."""
        return self.of(np.isfinite(self.values).all(1) & (self.cells.codes != NO_LABEL))


def scores_of(data: Dataset, measure: Measure, factors: Sequence[Factor]) -> Scores:
    """Trials are averaged for each person, then people for each unit."""
    factors = [factor for factor in factors if measure.level == "trial" or not factor.within]
    columns, people = data.crossed(factors, within=True), len(data.unit)
    width, values = len(columns.levels), measure.values
    if measure.level == "trial":
        slots = np.where(columns.codes == NO_LABEL, NO_LABEL, data.person * width + columns.codes)
        values = means_by(slots, values, people * width)
    slots = (data.unit[:, None] * width + np.arange(width)).ravel()
    return Scores(
        means_by(slots, values, data.units * width).reshape(data.units, width),
        data.crossed(factors, within=False),
        columns.levels,
        [factor for factor in factors if not factor.within],
        [factor for factor in factors if factor.within],
    )


def comparable(data: Dataset, measure: Measure, factors: Sequence[Factor]) -> Scores:
    """Without the levels at which it was not measured, and the factors which that leaves with one level."""
    has_value = np.isfinite(measure.values)
    units = data.unit[data.person] if measure.level == "trial" else data.unit
    is_measured = np.bincount(units[has_value], minlength=data.units) > 0
    present = [
        factor.among(has_value if factor.within else is_measured)
        for factor in factors
        if measure.level == "trial" or not factor.within
    ]
    return scores_of(data, measure, [factor for factor in present if len(factor.levels) > 1])


def means_of(scores: Scores) -> dict[str, Mean]:
    is_only_within = len(scores.cells.levels) == 1 and bool(scores.within)
    means = {}
    for code, cell in enumerate(scores.cells.levels):
        for place, column in enumerate(scores.columns):
            name = column if is_only_within else "-".join(filter(None, (cell, column)))
            means[name] = _mean(scores.values[scores.cells.codes == code, place])
    return means


def around(centre: float, error: float, df: float) -> tuple[float, float]:
    """Student's interval."""
    reach = stdtrit(df, 1 - ALPHA / 2) * error
    return float(centre - reach), float(centre + reach)


def _mean(values: Floats) -> Mean:
    scores = rounded(values[np.isfinite(values)])
    if not (n := len(scores)):
        return Mean(n=0, reason="Nobody here has a value.")
    mean = float(rounded(scores.mean(keepdims=True), scores)[0])
    found = Mean(mean=mean, median=float(np.median(scores)), n=n, scores=tuple(scores))
    if n == 1:
        return found.model_copy(update={"reason": "A spread needs two scores."})
    if not np.ptp(scores):
        return found.model_copy(update={"sd": 0.0, "reason": NO_VARIATION})
    sd = float(scores.std(ddof=1))
    return found.model_copy(update={"sd": sd, "interval": around(mean, sd / n**0.5, n - 1)})


def adjusted(family: Sequence[Tested], correction: Correction) -> list[Tested]:
    """A test that could not be run doesn't count."""
    p_values = iter(_corrected([each.p for each in family if each.p is not None], correction))
    return [
        each if each.p is None else each.model_copy(update={"p_adjusted": float(next(p_values))})  # type: ignore[misc]
        for each in family
    ]


def adjusted_together(outcomes: Sequence[OutcomeT], correction: Correction) -> list[OutcomeT]:
    """All the effects of these tests are one family."""
    effects = iter(adjusted([effect for each in outcomes for effect in each.effects], correction))
    return [
        each.model_copy(update={"effects": tuple(next(effects) for _ in each.effects)}) for each in outcomes
    ]


def _corrected(p_values: list[float], correction: Correction) -> list[float]:
    if correction == "none" or not p_values:
        return p_values
    if correction == "fdr":
        return list(false_discovery_control(p_values).reshape(-1))
    return holm(p_values) if correction == "holm" else [min(1.0, p * len(p_values)) for p in p_values]
