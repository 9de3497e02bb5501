"""Comparing a condition with the control, by reassigning whole participants as the design could have."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ropeteam.reliance.measures.intervals import block_size, bootstrap_totals, pooled
from ropeteam.reliance.measures.report import Design
from ropeteam.reliance.measures.terms import Sums
from ropeteam.reliance.measures.trial_columns import Floats


@dataclass(frozen=True)
class Contrast:
    """Participants' sums in two conditions. Its methods give totals for the condition, then the control."""

    paired: Floats
    """Those who met both: their sums in the condition, then in the control, side by side."""
    only_condition: Floats
    only_control: Floats

    @classmethod
    def of(cls, condition: Sums, control: Sums) -> "Contrast":
        here = np.isin(condition.participants, control.participants)
        if not here.any():
            return cls(np.empty((0, 2 * control.rows.shape[1])), condition.rows, control.rows)
        there = np.isin(control.participants, condition.participants)
        paired = np.hstack([condition.rows[here], control.rows[there]])
        return cls(paired, condition.rows[~here], control.rows[~there])

    @property
    def design(self) -> Design:
        if not len(self.paired):
            return "between"
        return "mixed" if len(self.only_condition) or len(self.only_control) else "within"

    def bootstrapped(self, resamples: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        condition, control = np.hsplit(bootstrap_totals(self.paired, resamples, rng), 2)
        return (
            condition + bootstrap_totals(self.only_condition, resamples, rng),
            control + bootstrap_totals(self.only_control, resamples, rng),
        )

    def permuted(self, resamples: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """One who met both conditions has the two swapped or not. The others are dealt out afresh."""
        here, there = np.hsplit(self.paired, 2)
        moved = _swapped(there - here, resamples, rng) + self._dealt(resamples, rng)
        return (
            here.sum(0) + self.only_condition.sum(0) + moved,
            there.sum(0) + self.only_control.sum(0) - moved,
        )

    def _dealt(self, resamples: int, rng: np.random.Generator) -> Floats:
        """What the condition gains in each deal. Blocks of one size are as exchangeable as their members."""
        fewest = min(len(self.only_condition), len(self.only_control))
        gains = np.zeros((resamples, self.only_control.shape[1]))
        if not fewest:
            return gains
        size = block_size(2 * fewest)
        condition, _ = pooled(self.only_condition, size, rng)
        control, _ = pooled(self.only_control, size, rng)
        smaller, sign = (condition, 1) if len(condition) <= len(control) else (control, -1)
        everyone = np.concatenate(
            [condition, control], out=np.empty((len(condition) + len(control), gains.shape[1]))
        )
        for gain in gains:
            gain[:] = everyone[rng.choice(len(everyone), len(smaller), replace=False, shuffle=False)].sum(0)
        return np.asarray(sign * (gains - smaller.sum(0)))


def _swapped(gains: Floats, resamples: int, rng: np.random.Generator) -> Floats:
    blocks, _ = pooled(gains, block_size(len(gains)), rng)
    return np.array([rng.integers(2, size=len(blocks)) @ blocks for _ in range(resamples)])


def p_value(observed: float, permuted: Floats) -> float:
    """Two-sided. The observed assignment counts as extreme, and so does any with an undefined measure."""
    nearer = np.abs(permuted) < abs(observed) * (1 - 1e-9) - 1e-12
    return float((1 + np.sum(~nearer)) / (1 + len(permuted)))


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, highest = [0.0] * len(p_values), 0.0
    for rank, place in enumerate(np.argsort(p_values)):
        highest = max(highest, min(1.0, p_values[place] * (len(p_values) - rank)))
        adjusted[place] = highest
    return adjusted
