"""Percentile intervals from resampling participants, each with all their trials."""

import math

import numpy as np

from ropeteam.reliance.measures.trial_columns import Floats

MOST_UNITS = 2_000
"""More participants than this are pooled at random into blocks, so that the cost stops growing."""
UNSTABLE = "Too few participants bear on it: it is undefined in at least 2.5% of resamples."
_TAIL = 0.025
_RESAMPLES_AT_ONCE = 200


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
