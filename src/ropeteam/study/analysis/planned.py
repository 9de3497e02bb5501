"""The tests that a design plans: on the data for the report, and on resampled units for power."""

from collections.abc import Callable

import numpy as np

from ropeteam.reliance.measures.report import RelianceReport
from ropeteam.reliance.measures.trial_columns import Codes
from ropeteam.study.analysis.advice import RelianceSums, measures_tested, reliance_effects, stages_tested
from ropeteam.study.analysis.comparisons import compared, effects_of, untested
from ropeteam.study.analysis.corrections import adjusted_together
from ropeteam.study.analysis.correlations import correlation, rank_sums
from ropeteam.study.analysis.dataset import Dataset
from ropeteam.study.analysis.figures import Correlation, Effect, Mean, Outcome, Planned
from ropeteam.study.analysis.scores import comparable, means_of
from ropeteam.study.analysis.sheets import Source
from ropeteam.study.design import PlannedTest

Reliance = Callable[[str, str | None], RelianceReport]
"""The measures of a stage, against a control."""


def planned_tests(source: Source, data: Dataset, reliance: Reliance) -> list[Planned]:
    """All their effects are one family."""
    planned = []
    for test in source.tests:
        outcome, means = _outcome(source, data, test, reliance)
        is_registered = test in source.registered
        planned.append(
            Planned(
                **dict(outcome),
                measure=test.measure,
                against=test.against,
                registered=is_registered,
                means=means,
            )
        )
    return adjusted_together(planned, source.correction)


def _outcome(
    source: Source, data: Dataset, test: PlannedTest, reliance: Reliance
) -> tuple[Outcome, dict[str, Mean]]:
    if reason := _obstacle(data, test):
        return Outcome(test=test.test, n=0, effects=(untested(reason),)), {}
    if test.test == "spearman":
        found = correlation(rank_sums(data, data.measures[test.measure], data.measures[str(test.against)]))
        return Outcome(test=test.test, n=found.units, effects=(_as_effect(found),)), {}
    if test.test == "reliance":
        reports = {stage: reliance(stage, test.against) for stage in stages_tested(data, test)}
        effects = [
            effect
            for stage, report in reports.items()
            for effect in reliance_effects(report, stage, measures_tested(test))
        ]
        n = max(report.overall.participants for report in reports.values())
        effects = effects or [untested("It has one condition.")]
        return Outcome(test=test.test, n=n, effects=tuple(effects)), {}
    scores = comparable(data, data.measures[test.measure], data.named(test.by))
    return compared(test.test, scores, source.correction), means_of(scores)


def resampler(data: Dataset, test: PlannedTest) -> Callable[[Codes], list[Effect]]:
    """The test's effects in a study made of these units, which may repeat."""
    if reason := _obstacle(data, test):
        return lambda units: [untested(reason)]
    if test.test == "spearman":
        ranked = rank_sums(data, data.measures[test.measure], data.measures[str(test.against)])
        return lambda units: [_as_effect(correlation(ranked.of(units)))]
    if test.test == "reliance":
        stages = [RelianceSums.of(data, stage, test.against) for stage in stages_tested(data, test)]
        return lambda units: [each for sums in stages for each in sums.effects(units, measures_tested(test))]
    scores = comparable(data, data.measures[test.measure], data.named(test.by))
    return lambda units: effects_of(test.test, scores.of(units))


def _obstacle(data: Dataset, test: PlannedTest) -> str | None:
    if not data.units:
        return "Nobody has finished without being excluded."
    if test.test == "reliance":
        return None if stages_tested(data, test) else "No trial has two answers, advice and a truth."
    for name in (test.measure, *([str(test.against)] if test.test == "spearman" else [])):
        if name not in data.measures or np.isnan(data.measures[name].values).all():
            return f"'{name}' holds no numbers."
    return None


def _as_effect(found: Correlation) -> Effect:
    return Effect(
        effect=f"over {found.level}s",
        method="Spearman",
        p=found.p,
        size_name="rho",
        size=found.rho,
        size_interval=found.interval,
        reason=found.reason,
    )
