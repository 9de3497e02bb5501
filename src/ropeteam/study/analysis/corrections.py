"""Correcting a family of tests for their number."""

from collections.abc import Sequence
from typing import TypeVar

from scipy.stats import false_discovery_control

from ropeteam.reliance.measures.permutations import holm
from ropeteam.study.analysis.figures import Correlation, Effect, Outcome
from ropeteam.study.design import Correction

Tested = TypeVar("Tested", bound=Effect | Correlation)
OutcomeT = TypeVar("OutcomeT", bound=Outcome)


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
