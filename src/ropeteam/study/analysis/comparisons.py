"""A measure, compared across the levels of some factors."""

from collections.abc import Callable

from ropeteam.study.analysis.anova import anova
from ropeteam.study.analysis.figures import UNTESTED, Effect, Outcome, Pair
from ropeteam.study.analysis.pairs import mean_pairs
from ropeteam.study.analysis.ranks import rank_effects, rank_pairs
from ropeteam.study.analysis.scores import Scores
from ropeteam.study.design import Correction

_METHODS: dict[str, tuple[Callable[[Scores], list[Effect]], Callable[[Scores, Correction], list[Pair]]]] = {
    "anova": (anova, mean_pairs),
    "kruskal": (rank_effects, rank_pairs),
}


def untested(reason: str) -> Effect:
    return Effect(effect=UNTESTED, method=UNTESTED, reason=reason)


def effects_of(test: str, scores: Scores) -> list[Effect]:
    return _METHODS[test][0](scores) or [untested("Fewer than two conditions or levels have a value.")]


def compared(test: str, scores: Scores, correction: Correction) -> Outcome:
    """Its pairs are adjusted. Its effects are not yet, as their family is wider."""
    return Outcome(
        test=test,
        by=tuple(factor.name for factor in (*scores.between, *scores.within)),
        n=len(scores.whole().values),
        effects=tuple(effects_of(test, scores)),
        pairs=tuple(_METHODS[test][1](scores, correction)),
    )
