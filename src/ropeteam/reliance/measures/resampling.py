"""Intervals and tests against the control, from resampling participants, each with all their trials."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ropeteam.reliance.measures.formulas import Sums, measures_from
from ropeteam.reliance.measures.report import Design, Difference, Measures
from ropeteam.reliance.measures.trial_columns import Floats

MOST_UNITS = 2_000
"""More participants than this are pooled at random into blocks, so that the cost stops growing."""
UNSTABLE = "Too few participants bear on it: it is undefined in at least 2.5% of resamples."
_TAIL = 0.025
_RESAMPLES_AT_ONCE = 200

_ALWAYS = ("rlr", "rsr", "arr")
_WHERE_MEASURED = ("woa", "accuracy_after", "error_after", "confidence_gap", "relative_time")


def bootstrap_totals(rows: Floats, resamples: int, rng: np.random.Generator) -> Floats:
    """For each resample of the rows, their total."""
    totals = np.zeros((resamples, rows.shape[1]))
    if not len(rows):
        return totals
    blocks, rest = pooled(rows, block_size(len(rows)), rng)
    for start in range(0, resamples, _RESAMPLES_AT_ONCE):
        part = totals[start : start + _RESAMPLES_AT_ONCE]
        draws = rng.integers(len(blocks), size=(len(part), len(blocks)))
        part[:] = (
            np.array([np.bincount(draw, minlength=len(blocks)) for draw in draws], float) @ blocks + rest
        )
    return totals


def block_size(participants: int) -> int:
    return math.ceil(participants / MOST_UNITS)


def pooled(rows: Floats, size: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The totals of random blocks of exactly `size` rows, and the total of the few rows left over."""
    if size <= 1:
        return rows, np.zeros(rows.shape[1])
    count, block = len(rows) // size, rng.permutation(len(rows)) // size
    totals = np.column_stack([np.bincount(block, column, count + 1) for column in rows.T]).astype(float)
    return totals[:count], totals[count]


def percentile_interval(resampled: Floats) -> tuple[float, float] | None:
    """The middle 95%, or None where too many resamples leave the measure undefined for a tail to be known."""
    if np.mean(~np.isfinite(resampled)) >= _TAIL:
        return None
    low, high = np.quantile(resampled[~np.isnan(resampled)], [_TAIL, 1 - _TAIL], method="inverted_cdf")
    return float(low), float(high)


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


def against_control(
    names: Sequence[str], condition: Sums, control: Sums, resamples: int, rng: np.random.Generator
) -> dict[str, Any]:
    """The fields that a condition's measures gain. `names` are those of the sums."""

    def differences(here: Floats, there: Floats) -> dict[str, Floats]:
        ours, theirs = measures_from(names, here), measures_from(names, there)
        return {name: ours[name] - theirs[name] for name in ours}

    contrast = Contrast.of(condition, control)
    here, there = measures_from(names, condition.rows.sum(0)), measures_from(names, control.rows.sum(0))
    bootstrapped = differences(*contrast.bootstrapped(resamples, rng))
    permuted = differences(*contrast.permuted(resamples, rng))
    is_alone = min(len(condition.participants), len(control.participants)) < 2
    found = {}
    for name in (*_ALWAYS, *_WHERE_MEASURED):
        observed = float(here[name] - there[name])
        if np.isfinite(observed) and is_alone:
            reason = "A test needs two participants in each condition."
            found[name] = Difference(difference=observed, reason=reason)
        elif np.isfinite(observed):
            interval = percentile_interval(bootstrapped[name])
            found[name] = Difference(
                difference=observed,
                interval=interval,
                p=p_value(observed, permuted[name]),
                reason=None if interval else UNSTABLE,
            )
        elif name in _ALWAYS or np.isfinite([here[name], there[name]]).any():
            where = "the control" if np.isfinite(here[name]) else "this condition"
            found[name] = Difference(reason=f"It is undefined in {where}.")
    return {"design": contrast.design, "against_control": found}


def with_holm(conditions: dict[str, Measures]) -> dict[str, Measures]:
    """A family of tests is one measure in all conditions."""
    compared = {name: dict(each.against_control) for name, each in conditions.items() if each.against_control}
    for measure in (*_ALWAYS, *_WHERE_MEASURED):
        family = {name: p for name, found in compared.items() if measure in found and (p := found[measure].p)}
        for name, adjusted in zip(family, holm(list(family.values())), strict=True):
            compared[name][measure] = compared[name][measure].model_copy(update={"p_holm": adjusted})
    return {
        name: each.model_copy(update={"against_control": compared.get(name)})
        for name, each in conditions.items()
    }
