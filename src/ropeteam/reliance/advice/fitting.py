"""Fitting a calibration to graded answers, and judging confidences against what was right."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, special, stats

from ropeteam.reliance.advice.advice import Confidence
from ropeteam.reliance.advice.calibration import Curve, log_odds
from ropeteam.reliance.advice.question import Kind
from ropeteam.values.base import Frozen

BINS = 10
_FOLDS = 10


class Graded(NamedTuple):
    kind: Kind
    confidence: Confidence
    is_right: bool


class Bin(Frozen):
    confidence: float
    accuracy: float
    questions: int


def fit_curve(graded: Sequence[Graded]) -> Curve:
    """For answers of one kind and source. A weak pull towards no change stops a small set overfitting."""
    odds = np.array([log_odds(each.confidence) for each in graded])
    signs = np.array([1 if each.is_right else -1 for each in graded])

    def loss(line: Sequence[float]) -> float:
        slope, intercept = line
        pull = ((slope - 1) ** 2 + intercept**2) / 2
        return float(pull - special.log_expit(signs * (slope * odds + intercept)).sum())

    slope, intercept = optimize.minimize(loss, (1, 0), bounds=[(0, None), (None, None)]).x
    kind, source = graded[0].kind, graded[0].confidence.source
    return Curve(kind=kind, source=source, slope=slope, intercept=intercept, questions=len(graded))


def held_out(graded: Sequence[Graded]) -> list[float]:
    """Each answer's confidence under a curve that was fitted without it."""
    # Right and wrong answers are dealt out evenly, whatever pattern the table's order has.
    folds = np.argsort(np.argsort([each.is_right for each in graded], kind="stable")) % _FOLDS
    dealt = list(zip(graded, folds, strict=True))
    curves = {fold: fit_curve([each for each, own in dealt if own != fold]) for fold in set(folds)}
    return [curves[fold].at(each.confidence) for each, fold in dealt]


def bin_place(confidence: float) -> int:
    """From 0. A confidence on a border belongs to the bin above it, whatever its binary rounding."""
    return min(int(confidence * BINS + 1e-9), BINS - 1)


def bins_of(confidences: Sequence[float], are_right: Sequence[bool]) -> list[Bin]:
    """Ten bins of equal width, without the empty ones."""
    values, right = np.asarray(confidences), np.asarray(are_right)
    places = np.array([bin_place(value) for value in confidences])
    return [
        Bin(confidence=values[inside].mean(), accuracy=right[inside].mean(), questions=int(inside.sum()))
        for inside in (places == place for place in np.unique(places))
    ]


def calibration_error(bins: Sequence[Bin]) -> float:
    """The expected gap between confidence and accuracy."""
    gaps = sum(each.questions * abs(each.confidence - each.accuracy) for each in bins)
    return gaps / sum(each.questions for each in bins)


def auroc(confidences: Sequence[float], are_right: Sequence[bool]) -> float | None:
    """The chance that a right answer is more confident than a wrong one. None without both."""
    right = np.asarray(are_right, dtype=bool)
    hits, misses = int(right.sum()), int((~right).sum())
    if not hits or not misses:
        return None
    return float((stats.rankdata(confidences)[right].sum() - hits * (hits + 1) / 2) / (hits * misses))
