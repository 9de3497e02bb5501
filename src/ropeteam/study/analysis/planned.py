"""The tests that a design plans: on the data for the report, and on resampled units for power."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import stdtr

from ropeteam.reliance.measures.formulas import measures_from, terms_of
from ropeteam.reliance.measures.measures import measure_reliance
from ropeteam.reliance.measures.report import Difference, RelianceReport
from ropeteam.reliance.measures.trial_columns import NO_LABEL, Codes, Floats, TrialColumns
from ropeteam.reliance.measures.trials import DEFAULT_RULES
from ropeteam.study.analysis.comparisons import compared, effects_of, untested
from ropeteam.study.analysis.correlations import correlation, rank_sums
from ropeteam.study.analysis.dataset import Dataset, Source, assembled
from ropeteam.study.analysis.figures import ALPHA, Correlation, Effect, Outcome, Planned
from ropeteam.study.analysis.scores import adjusted, adjusted_together, comparable, means_of
from ropeteam.study.design import RELIANCE_MEASURES, PlannedTest
from ropeteam.text.words import label_key
from ropeteam.values.base import Frozen

Reliance = Callable[[str, str | None], RelianceReport]
"""The measures of a stage, against a control."""

_TESTED_BY_DEFAULT = ("rlr", "rsr", "arr")

RESAMPLES = 200
_MULTIPLES = (0.5, 1, 2, 4)
_FEWEST_UNITS = 2


def planned_tests(source: Source, data: Dataset, reliance: Reliance) -> list[Planned]:
    """All their effects are one family."""
    return adjusted_together(
        [_planned(source, data, test, reliance) for test in source.tests], source.correction
    )


def _planned(source: Source, data: Dataset, test: PlannedTest, reliance: Reliance) -> Planned:
    means = {}
    if reason := _obstacle(data, test):
        outcome = Outcome(test=test.test, n=0, effects=(untested(reason),))
    elif test.test == "spearman":
        found = correlation(rank_sums(data, data.measures[test.measure], data.measures[str(test.against)]))
        outcome = Outcome(test=test.test, n=found.units, effects=(_as_effect(found),))
    elif test.test == "reliance":
        reports = {stage: reliance(stage, test.against) for stage in stages_tested(data, test)}
        effects = tuple(reliance_effects(reports, measures_tested(test)))
        n = max(report.overall.participants for report in reports.values())
        outcome = Outcome(test=test.test, n=n, effects=effects or (untested("It has one condition."),))
    else:
        scores = comparable(data, data.measures[test.measure], data.named(test.by))
        outcome, means = compared(test.test, scores, source.correction), means_of(scores)
    is_registered = test in source.registered
    return Planned(
        **dict(outcome), measure=test.measure, against=test.against, registered=is_registered, means=means
    )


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


def trials_of(data: Dataset, stage: str, control: str | None) -> TrialColumns:
    """By condition, or by within-subjects cell where the control is one or there is only one condition."""
    trials, cells = data.advice[stage], data.crossed(data.within, within=True)
    is_within = data.within and (len(data.conditions.levels) < 2 or control in cells.levels)
    factor = cells if is_within else data.conditions
    codes = cells.codes if is_within else factor.codes[data.unit[data.person]]
    rows = trials.participant != NO_LABEL
    values = {name: column[rows] for name, column in trials.values.items()}
    return TrialColumns(trials.participant[rows], codes[rows], factor.levels, trials.is_number[rows], values)


def reliance_of(data: Dataset, stage: str, control: str | None) -> RelianceReport:
    trials = trials_of(data, stage, control)
    return measure_reliance(trials, _control_among(trials.conditions, control))


def _control_among(conditions: Sequence[str], control: str | None) -> str:
    """The first, unless one is named."""
    key = label_key(control or "control")
    return next((name for name in conditions if label_key(name) == key), conditions[0])


def stages_tested(data: Dataset, test: PlannedTest) -> list[str]:
    """Those in which the test's measure has values."""
    measure = data.measures.get(test.measure)
    if test.measure == "woa":
        return [name for name, each in data.advice.items() if each.is_number[each.participant >= 0].any()]
    if measure is None or measure.level != "trial":
        return list(data.advice)
    has_value = np.isfinite(measure.values)
    return [name for name, each in data.advice.items() if has_value[each.participant >= 0].any()]


def measures_tested(test: PlannedTest) -> Sequence[str]:
    return [test.measure] if test.measure in RELIANCE_MEASURES else _TESTED_BY_DEFAULT


def reliance_effects(reports: dict[str, RelianceReport], measures: Sequence[str]) -> Iterator[Effect]:
    for (stage, report), name in product(reports.items(), measures):
        for condition, found in report.conditions.items():
            if condition != report.control:
                compared = (found.against_control or {}).get(name, Difference(reason="It is undefined."))
                yield Effect(
                    effect=_effect_name(stage, name, condition, str(report.control)),
                    method="permutation",
                    p=compared.p,
                    size_name="difference",
                    size=compared.difference,
                    size_interval=compared.interval,
                    reason=compared.reason,
                )


def _effect_name(stage: str, measure: str, condition: str, control: str) -> str:
    return f"{measure.upper()} in {stage}: {condition} against {control}"


@dataclass(frozen=True)
class RelianceSums:
    """For power, where a permutation test of every resampled study would take minutes."""

    stage: str
    terms: Sequence[str]
    sums: dict[str, Floats]
    """For each condition, a row for each unit."""
    control: str

    @classmethod
    def of(cls, data: Dataset, stage: str, control: str | None) -> "RelianceSums":
        trials = trials_of(data, stage, control)
        with np.errstate(all="ignore"):
            terms = terms_of(trials, DEFAULT_RULES)
        is_whole, sums = ~np.any(list(trials.gaps().values()), axis=0), {}
        for code, name in enumerate(trials.conditions):
            rows = is_whole & (trials.condition == code)
            columns = [
                np.bincount(trials.participant[rows], each[rows], data.units) for each in terms.values()
            ]
            sums[name] = np.column_stack(columns).astype(float)
        return cls(stage, list(terms), sums, _control_among(trials.conditions, control))

    def effects(self, units: Codes, measures: Sequence[str]) -> Iterator[Effect]:
        """Each difference over its jackknife error."""
        with np.errstate(all="ignore"):
            picked = {name: each[units] for name, each in self.sums.items()}
            # The first row has every unit, and each of the others leaves one out.
            found = {
                name: measures_from(self.terms, rows.sum(0) - np.vstack([0 * rows[:1], rows]))
                for name, rows in picked.items()
            }
            for measure in measures:
                for name in (name for name in found if name != self.control):
                    differences = found[name][measure] - found[self.control][measure]
                    t = differences[0] / (differences[1:].var() * (len(units) - 1)) ** 0.5
                    yield Effect(
                        effect=_effect_name(self.stage, measure, name, self.control),
                        method="jackknife",
                        p=2 * stdtr(len(units) - 1, -abs(t)) if np.isfinite(t) else None,
                    )


class EffectPower(Frozen):
    measure: str
    test: str
    against: str | None
    effect: str
    power: tuple[float, ...] | None
    """At each size."""
    significant: bool
    """In the simulation itself. If not, the power may be that of a chance difference."""
    reason: str | None


class Power(Frozen):
    sizes: tuple[int, ...]
    """Participants who arrive."""
    resamples: int
    tests: tuple[EffectPower, ...]
    assumes: str


def power_of(source: Source, seed: int = 0) -> Power:
    """Whole units are drawn again in each condition, and each such study gets all the planned tests."""
    data, rng = assembled(source), np.random.default_rng(abs(seed))
    resamplers = [resampler(data, test) for test in source.tests]

    def effects(units: Codes) -> list[Effect]:
        return adjusted([effect for each in resamplers for effect in each(units)], source.correction)

    everyone, codes = np.arange(data.units), data.conditions.codes
    conditions = [everyone[codes == code] for code in np.unique(codes)]
    fewest = min(map(len, conditions), default=0)
    multiples = [each for each in _MULTIPLES if each >= 1 or fewest * each >= _FEWEST_UNITS]
    tests = [test for test, each in zip(source.tests, resamplers, strict=True) for _ in each(everyone)]
    observed, found = effects(everyone), np.zeros((len(multiples), len(tests)))
    for hits, multiple in zip(found, multiples, strict=True):
        for _ in range(RESAMPLES if any(effect.p is not None for effect in observed) else 0):
            drawn = [rng.choice(units, round(len(units) * multiple)) for units in conditions]
            hits += [effect.is_significant for effect in effects(np.concatenate(drawn))]
    return Power(
        sizes=tuple(round(len(source.people) * each) for each in multiples),
        resamples=RESAMPLES,
        tests=tuple(
            EffectPower(
                measure=test.measure,
                test=test.test,
                against=test.against,
                effect=effect.effect,
                power=None if effect.p is None else tuple(hits / RESAMPLES),
                significant=effect.is_significant,
                reason=(effect.reason or "Too few trials bear on it.") if effect.p is None else None,
            )
            for test, effect, hits in zip(tests, observed, found.T, strict=True)
        ),
        assumes=(
            f"Power is the share of {RESAMPLES} resampled studies with p < {ALPHA} after the design's "
            "correction. It assumes that real people differ, drop out and are excluded as these simulated "
            "ones did, and takes their chance differences for real: set an effect with --set, and simulate "
            "at least as many people as you mean to recruit."
        ),
    )
