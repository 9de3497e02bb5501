"""The reliance measures of each stage, and tests of them against a control."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from ropeteam.reliance.measures.formulas import measures_from
from ropeteam.reliance.measures.measures import measure_reliance
from ropeteam.reliance.measures.outcomes import DEFAULT_RULES
from ropeteam.reliance.measures.report import Difference, RelianceReport
from ropeteam.reliance.measures.terms import terms_of
from ropeteam.reliance.measures.trial_columns import NO_LABEL, Codes, Floats, TrialColumns
from ropeteam.study.analysis.dataset import Dataset
from ropeteam.study.analysis.figures import Effect
from ropeteam.study.design import RELIANCE_MEASURES, PlannedTest
from ropeteam.tables import label_key

_TESTED_BY_DEFAULT = ("rlr", "rsr", "arr")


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


def reliance_effects(report: RelianceReport, stage: str, measures: Sequence[str]) -> Iterator[Effect]:
    for name in measures:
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
