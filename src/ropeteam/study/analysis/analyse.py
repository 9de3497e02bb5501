"""All the figures of one source of data."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import combinations

import numpy as np

from ropeteam.study.analysis.comparisons import compared
from ropeteam.study.analysis.correlations import correlation, rank_sums
from ropeteam.study.analysis.dataset import Dataset, Measure, Source, choices_of, flow_of
from ropeteam.study.analysis.figures import Correlation, Explored, Figures, Outcome
from ropeteam.study.analysis.planned import planned_tests, reliance_of
from ropeteam.study.analysis.scores import (
    MOST_LEVELS_PAIRED,
    adjusted,
    adjusted_together,
    comparable,
    means_of,
    scores_of,
)
from ropeteam.study.analysis.sources import named
from ropeteam.study.design import Correction
from ropeteam.values.errors import BadInput

MAX_MEASURES = 200
MOST_CORRELATED = 40


def figures_of(
    source: Source, data: Dataset, *, measures: Sequence[str] = (), control: str | None = None
) -> Figures:
    """`measures` are those to explore, and `control` is what reliance is tested against."""
    chosen = _chosen(source, data, measures)
    if control is None:
        control = next((test.against for test in source.tests if test.test == "reliance"), None)
    else:
        levels = [level for factor in (data.conditions, *data.factors.values()) for level in factor.levels]
        control = named(control, dict.fromkeys(levels), "condition or level")
    reliance = cache(partial(reliance_of, data))
    varied = [each for each in chosen if np.nanmin(each.values) < np.nanmax(each.values)]
    return Figures(
        title=source.title,
        simulated=source.is_simulated,
        design=source.registration,
        unit="group" if data.units < len(data.unit) else "participant",
        factors=dict(source.factors),
        correction=source.correction,
        flow=flow_of(source),
        planned=tuple(planned_tests(source, data, reliance)),
        measures=_explored(data, chosen, source.correction),
        choices=choices_of(source),
        correlations=tuple(adjusted(list(_correlations(data, varied[:MOST_CORRELATED])), source.correction)),
        reliance={stage: reliance(stage, control) for stage in data.advice},
        notes=(*source.notes, *_notes(data, len(varied))),
    )


def _chosen(source: Source, data: Dataset, names: Sequence[str]) -> list[Measure]:
    """Those of the planned tests come first."""
    planned = [
        name for test in source.tests for name in (test.measure, test.against) if name in data.measures
    ]
    if names:
        names = [named(name, data.measures, "measure") for name in names]
    else:
        names = [*map(str, planned), *(name for name in data.measures if name not in source.minor)]
    measures = (data.measures[name] for name in dict.fromkeys(names))
    chosen = [each for each in measures if np.isfinite(each.values).any()]
    if len(chosen) > MAX_MEASURES:
        raise BadInput(
            f"There are {len(chosen):,} measures, over the limit of {MAX_MEASURES}. Name some with --measure."
        )
    return chosen


def _explored(data: Dataset, measures: Sequence[Measure], correction: Correction) -> dict[str, Explored]:
    """The ANOVAs of all measures are one family, and their tests of ranks another."""
    cells = [data.conditions, *data.within]
    # An ANOVA of the factors leaves the arms out, so another compares all conditions.
    compared_by = {"anova": [data.named(), cells] if data.has_arms else [data.named()], "kruskal": [cells]}
    tests: dict[str, list[Outcome]] = {measure.name: [] for measure in measures}
    for method, factor_sets in compared_by.items():
        found = [
            (measure.name, compared(method, scores, correction))
            for measure in measures
            for factors in factor_sets
            if (scores := comparable(data, measure, factors)).between or scores.within
        ]
        outcomes = adjusted_together([outcome for _, outcome in found], correction)
        for (name, _), outcome in zip(found, outcomes, strict=True):
            tests[name].append(outcome)
    return {
        each.name: Explored(
            level=each.level,
            meaning=each.meaning,
            means=means_of(scores_of(data, each, cells)),
            tests=tuple(tests[each.name]),
        )
        for each in measures
    }


def _correlations(data: Dataset, measures: Sequence[Measure]) -> Iterator[Correlation]:
    per_person = {each.name: data.per_person(each) for each in measures}
    for first, second in combinations(measures, 2):
        if first.level != second.level:
            first, second = per_person[first.name], per_person[second.name]
        yield correlation(rank_sums(data, first, second))


def _notes(data: Dataset, varied: int) -> Iterator[str]:
    if not data.units:
        yield "Nobody has finished without being excluded, so there is nothing to compare."
    elif data.units < len(data.unit) and data.units <= len(data.conditions.levels):
        yield "Each condition has at most one group, so a condition's effect can't be told from its group's."
    if varied > MOST_CORRELATED:
        yield f"Only the first {MOST_CORRELATED} measures are correlated. Name others with --measure."
    if any(len(factor.levels) > MOST_LEVELS_PAIRED for factor in (data.conditions, *data.within)):
        yield f"Levels are compared in pairs only where there are at most {MOST_LEVELS_PAIRED}."
