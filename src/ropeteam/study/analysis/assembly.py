"""Who is analysed and who is left out, and the data set of those who are."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ropeteam.reliance.measures.trial_columns import NO_LABEL, Codes, Flags, TrialColumns
from ropeteam.study.analysis.dataset import CONDITION, Dataset, Factor, Measure
from ropeteam.study.analysis.figures import Counts, Flow
from ropeteam.study.analysis.sheets import FINISHED, Sheet, Source

ALL_TRIALS = "all"


def is_analysed(people: Sheet) -> Flags:
    pairs = zip(people.column("status"), people.column("excluded"), strict=True)
    return np.array([status == FINISHED and not excluded for status, excluded in pairs], bool)


def assembled(source: Source) -> Dataset:
    people, trials = source.people, source.trials
    kept = np.flatnonzero(is_analysed(people))
    places = {name: place for place, name in enumerate(_picked(people, "participant", kept))}
    person = np.array([places.get(name, NO_LABEL) for name in trials.column("participant")], np.intp)
    rows = np.flatnonzero(person != NO_LABEL)
    unit = _units(people, kept)
    one_of_each = kept[np.unique(unit, return_index=True)[1]]
    factors = {
        name: Factor.of(
            name,
            factor.levels,
            _picked(trials, name, rows) if factor.within else _picked(people, name, one_of_each),
            factor.within,
        )
        for name, factor in source.factors.items()
    }
    measures = [Measure(name, "trial", values[rows]) for name, values in trials.numbers.items()]
    measures += [
        Measure(name, "participant", values[kept])
        for name, values in people.numbers.items()
        if name not in trials.numbers
    ]
    return Dataset(
        unit,
        person[rows],
        Factor.of(CONDITION, source.conditions, _picked(people, CONDITION, one_of_each)),
        factors,
        {each.name: replace(each, meaning=source.meanings.get(each.name, "")) for each in measures},
        _by_stage(source.advice, trials, rows, unit[person[rows]]) if source.advice else {},
    )


def flow_of(source: Source) -> Flow:
    people, trials = source.people, Counter(source.trials.column("participant"))
    conditions, analysed = np.array(people.column(CONDITION), object), is_analysed(people)

    def counts(among: Flags) -> Counts:
        statuses = Counter(_picked(people, "status", np.flatnonzero(among)))
        finished = np.flatnonzero(among & (np.array(people.column("status"), object) == FINISHED))
        kept = np.flatnonzero(among & analysed)
        return Counts(
            arrived=statuses.total(),
            finished=statuses.pop(FINISHED, 0),
            unfinished=dict(statuses.most_common()),
            excluded=dict(Counter(filter(None, _picked(people, "excluded", finished))).most_common()),
            analysed=len(kept),
            units=len(np.unique(_units(people, kept))),
            trials=sum(trials[name] for name in _picked(people, "participant", kept)),
        )

    by_condition = {name: counts(conditions == name) for name in source.conditions}
    return Flow(**dict(counts(np.ones(len(people), bool))), conditions=by_condition)


def choices_of(source: Source) -> dict[str, dict[str, dict[str, int]]]:
    kept = np.flatnonzero(is_analysed(source.people))
    conditions, found = _picked(source.people, CONDITION, kept), {}
    levels = (level for factor in source.factors.values() for level in factor.levels)
    order = {level: place for place, level in enumerate(levels)}
    for question in source.choices:
        answers = _picked(source.people, question, kept)
        counts = Counter(zip(conditions, answers, strict=True))
        if given := set(answers) - {""}:
            picked = sorted(given, key=lambda answer: (order.get(answer, len(order)), answer))
            found[question] = {
                condition: {answer: counts[condition, answer] for answer in picked}
                for condition in source.conditions
            }
    return found


def _picked(sheet: Sheet, column: str, rows: Codes) -> list[str]:
    labels = sheet.column(column)
    return [labels[row] for row in rows.tolist()]


def _units(people: Sheet, kept: Codes) -> Codes:
    """A group's name counts only within its condition, and a person with no group is their own unit."""
    columns: list[Sequence[str]] = [
        _picked(people, name, kept) for name in ("participant", "group", CONDITION)
    ]
    units: dict[tuple[str, ...], int] = {}
    keys = [(group, condition) if group else (name,) for name, group, condition in zip(*columns, strict=True)]
    return np.array([units.setdefault(key, len(units)) for key in keys], np.intp)


def _by_stage(advice: TrialColumns, trials: Sheet, rows: Codes, units: Codes) -> dict[str, TrialColumns]:
    """Units take the place of participants, so that groups are resampled whole."""
    values = {name: column[rows] for name, column in advice.values.items()}
    is_number, has_advice = advice.is_number[rows], np.isfinite(values["advice"])
    stages = np.array([stage or ALL_TRIALS for stage in _picked(trials, "stage", rows)], object)
    if "stage" not in trials.labels and len(set(is_number[has_advice])) > 1:
        stages = np.where(is_number, "number", "choice").astype(object)
    whole = TrialColumns(units, np.zeros(len(rows), np.intp), (), is_number, values)
    return {
        stage: replace(whole, participant=np.where(stages == stage, units, NO_LABEL))
        for stage in dict.fromkeys(stages[has_advice])
    }
