"""What all data is turned into: sheets of people and trials, and then arrays of those who are analysed.

Trials nest in people, and people in the randomised units.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, product

import numpy as np

from ropeteam.reliance.measures.trial_columns import NO_LABEL, Codes, Flags, Floats, TrialColumns
from ropeteam.study.analysis.figures import Counts, Flow, Level, Levels, Registration
from ropeteam.study.design import Correction, PlannedTest

FINISHED = "finished"
CONDITION = "condition"
ALL_TRIALS = "all"


@dataclass(frozen=True)
class Sheet:
    labels: Mapping[str, Sequence[str]]
    """Always with `participant`. What is missing is empty."""
    numbers: Mapping[str, Floats]
    """What is missing is NaN."""

    def __len__(self) -> int:
        return len(self.labels["participant"])

    def column(self, name: str) -> Sequence[str]:
        return self.labels.get(name) or [""] * len(self)

    def where(self, kept: Sequence[bool]) -> "Sheet":
        labels, rows = (
            {name: list(compress(each, kept)) for name, each in self.labels.items()},
            np.flatnonzero(kept),
        )
        return Sheet(labels, {name: values[rows] for name, values in self.numbers.items()})


@dataclass(frozen=True)
class Source:
    title: str
    people: Sheet
    """With `status`, `excluded`, `condition`, `group` and each between-subjects factor."""
    trials: Sheet
    """With `stage` and each within-subjects factor."""
    conditions: Sequence[str]
    factors: Mapping[str, Levels]
    advice: TrialColumns | None = None
    """Row for row with the trials."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    minor: Collection[str] = ()
    """Numbers that are analysed only when named, such as a subscale's items."""
    choices: Sequence[str] = ()
    """The questions put to people whose answers are counted."""
    tests: Sequence[PlannedTest] = ()
    registered: Sequence[PlannedTest] = ()
    correction: Correction = "holm"
    registration: Registration | None = None
    is_simulated: bool = False
    notes: Sequence[str] = ()


def floats(values: Sequence[object]) -> Floats:
    return np.array(values, float)


@dataclass(frozen=True)
class Factor:
    name: str
    levels: tuple[str, ...]
    codes: Codes
    """A level for each unit, or if within subjects for each trial. An arm has NO_LABEL."""
    within: bool = False

    @classmethod
    def of(cls, name: str, levels: Sequence[str], labels: Sequence[str], within: bool = False) -> "Factor":
        places = {level: place for place, level in enumerate(levels)}
        codes = np.array([places.get(label, NO_LABEL) for label in labels], np.intp)
        return cls(name, tuple(levels), codes, within)

    def among(self, kept: Flags) -> "Factor":
        """With only the levels that these units or trials have."""
        used = np.setdiff1d(self.codes[kept], [NO_LABEL])
        renumbered = np.full(len(self.levels) + 1, NO_LABEL)
        renumbered[used] = np.arange(len(used))
        return replace(self, levels=tuple(self.levels[each] for each in used), codes=renumbered[self.codes])


@dataclass(frozen=True)
class Measure:
    name: str
    level: Level
    values: Floats
    """One for each trial or person. What is missing is NaN."""
    meaning: str = ""

    @cached_property
    def places(self) -> Codes:
        """Each value's place among the distinct values, from which any subset is ranked without a sort."""
        return np.unique(self.values, return_inverse=True)[1]


@dataclass(frozen=True)
class Dataset:
    unit: Codes
    """Of each person."""
    person: Codes
    """Of each trial."""
    conditions: Factor
    """Between subjects, with the arms."""
    factors: Mapping[str, Factor]
    measures: Mapping[str, Measure]
    advice: Mapping[str, TrialColumns] = field(default_factory=dict)
    """Each stage's trials with advice. Those of other stages have no participant."""

    @property
    def units(self) -> int:
        return len(self.conditions.codes)

    @property
    def within(self) -> list[Factor]:
        return [factor for factor in self.factors.values() if factor.within]

    @property
    def has_arms(self) -> bool:
        return any(NO_LABEL in factor.codes for factor in self.factors.values() if not factor.within)

    def named(self, names: Sequence[str] = ()) -> list[Factor]:
        """With no names, every factor. The condition stands for all those between subjects."""
        between = [factor for factor in self.factors.values() if not factor.within]
        if not names:
            return [*(between or [self.conditions]), *self.within]
        chosen = [self.factors[name] for name in dict.fromkeys(names) if name in self.factors]
        if CONDITION not in names or CONDITION in self.factors:
            return chosen
        if len(self.conditions.levels) < 2:
            return self.within
        return [self.conditions, *(factor for factor in chosen if factor.within)]

    def crossed(self, factors: Sequence[Factor], *, within: bool) -> Factor:
        """The cells of those factors that are within subjects, or of those that are not."""
        chosen = [factor for factor in factors if factor.within == within]
        codes = np.zeros(len(self.person) if within else self.units, np.intp)
        for factor in chosen:
            is_outside = (codes == NO_LABEL) | (factor.codes == NO_LABEL)
            codes = np.where(is_outside, NO_LABEL, codes * len(factor.levels) + factor.codes)
        levels = tuple("-".join(cell) for cell in product(*(factor.levels for factor in chosen)))
        return Factor(" × ".join(factor.name for factor in chosen), levels, codes, within)

    def per_person(self, measure: Measure) -> Measure:
        if measure.level == "participant":
            return measure
        means = means_by(self.person, measure.values, len(self.unit))
        return replace(measure, level="participant", values=rounded(means))


def means_by(codes: Codes, values: Floats, count: int) -> Floats:
    """NaN for a code with no value."""
    known = np.isfinite(values) & (codes != NO_LABEL)
    counts = np.bincount(codes[known], minlength=count)
    return np.bincount(codes[known], values[known], count) / np.where(counts, counts, np.nan)


def rounded(values: Floats, scale: Floats | None = None) -> Floats:
    """To twelve digits, so that means which differ only by the order of their sums tie."""
    largest = np.nanmax(np.abs(values if scale is None else scale), initial=0)
    return values.round(min(12 - int(np.ceil(np.log10(largest))), 300)) if largest else values


def _finished(people: Sheet) -> Sheet:
    return people.where([status == FINISHED for status in people.column("status")])


def _analysed(finished: Sheet) -> Sheet:
    return finished.where([not cause for cause in finished.column("excluded")])


def assembled(source: Source) -> Dataset:
    people = _analysed(_finished(source.people))
    places = {name: place for place, name in enumerate(people.column("participant"))}
    is_kept = [name in places for name in source.trials.column("participant")]
    trials, unit = source.trials.where(is_kept), _units(people)
    person = np.array([places[name] for name in trials.column("participant")], np.intp)
    one_of_each = np.unique(unit, return_index=True)[1]

    def factor(name: str, levels: Sequence[str], within: bool) -> Factor:
        found = Factor.of(name, levels, (trials if within else people).column(name), within)
        return found if within else replace(found, codes=found.codes[one_of_each])

    measures: dict[str, Measure] = {}
    sheets: dict[Level, Sheet] = {"trial": trials, "participant": people}
    for level, sheet in sheets.items():
        for name, values in sheet.numbers.items():
            measures.setdefault(name, Measure(name, level, values, source.meanings.get(name, "")))
    return Dataset(
        unit,
        person,
        factor(CONDITION, source.conditions, within=False),
        {name: factor(name, each.levels, each.within) for name, each in source.factors.items()},
        measures,
        _by_stage(source.advice, trials, np.flatnonzero(is_kept), unit[person]) if source.advice else {},
    )


def flow_of(source: Source) -> Flow:
    everyone, trials = Sheet(source.people.labels, {}), Counter(source.trials.column("participant"))

    def counts(people: Sheet) -> Counts:
        statuses, finished = Counter(people.column("status")), _finished(people)
        analysed = _analysed(finished)
        return Counts(
            arrived=len(people),
            finished=statuses.pop(FINISHED, 0),
            unfinished=dict(statuses.most_common()),
            excluded=dict(Counter(filter(None, finished.column("excluded"))).most_common()),
            analysed=len(analysed),
            units=len(np.unique(_units(analysed))),
            trials=sum(trials[name] for name in analysed.column("participant")),
        )

    theirs = everyone.column(CONDITION)
    conditions = {
        name: counts(everyone.where([each == name for each in theirs])) for name in source.conditions
    }
    return Flow(**dict(counts(everyone)), conditions=conditions)


def choices_of(source: Source) -> dict[str, dict[str, dict[str, int]]]:
    people, found = _analysed(_finished(source.people)), {}
    levels = (level for factor in source.factors.values() for level in factor.levels)
    order = {level: place for place, level in enumerate(levels)}
    for question in source.choices:
        counts = Counter(zip(people.column(CONDITION), people.column(question), strict=True))
        if given := set(people.column(question)) - {""}:
            picked = sorted(given, key=lambda answer: (order.get(answer, len(order)), answer))
            found[question] = {
                condition: {answer: counts[condition, answer] for answer in picked}
                for condition in source.conditions
            }
    return found


def _units(people: Sheet) -> Codes:
    """A group's name counts only within its condition, and a person with no group is their own unit."""
    rows = zip(people.column("participant"), people.column("group"), people.column(CONDITION), strict=True)
    keys = [(group, condition) if group else (name,) for name, group, condition in rows]
    units: dict[tuple[str, ...], int] = {}
    return np.array([units.setdefault(key, len(units)) for key in keys], np.intp)


def _by_stage(advice: TrialColumns, trials: Sheet, rows: Codes, units: Codes) -> dict[str, TrialColumns]:
    """Units take the place of participants, so that groups are resampled whole."""
    values = {name: column[rows] for name, column in advice.values.items()}
    is_number, has_advice = advice.is_number[rows], np.isfinite(values["advice"])
    stages = np.array([stage or ALL_TRIALS for stage in trials.column("stage")], object)
    if "stage" not in trials.labels and len(set(is_number[has_advice])) > 1:
        stages = np.where(is_number, "number", "choice").astype(object)
    whole = TrialColumns(units, np.zeros(len(rows), np.intp), (), is_number, values)
    return {
        stage: replace(whole, participant=np.where(stages == stage, units, NO_LABEL))
        for stage in dict.fromkeys(stages[has_advice])
    }
