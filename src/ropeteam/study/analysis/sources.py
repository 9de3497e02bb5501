"""Telling a study's folder from an export and from anyone's table, and what such a table's columns are."""

import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from math import prod
from pathlib import Path
from typing import get_args

import numpy as np

from ropeteam.reliance.measures.trial_columns import (
    ANSWERS,
    CONFIDENCES,
    LAYOUT,
    SECONDS,
    Floats,
    TrialColumns,
    trials_in,
)
from ropeteam.study.analysis.dataset import CONDITION, FINISHED, Sheet, Source, floats
from ropeteam.study.analysis.figures import Levels
from ropeteam.study.analysis.study_source import EXPORTED, is_export, of_export, of_study
from ropeteam.study.design import ONLY_CONDITION, Outcome
from ropeteam.study.design_checks import MAX_CONDITIONS
from ropeteam.study.design_file import DESIGN_FILE
from ropeteam.study.records import collected
from ropeteam.study.study import Study
from ropeteam.tables import NotANumber, Table, read_table
from ropeteam.tables.cells import exclusion_in, truth_of
from ropeteam.tables.header import name_key, quoted
from ropeteam.text.words import label_key
from ropeteam.values.errors import BadInput

_OF_ADVICE = (*ANSWERS, *CONFIDENCES, *SECONDS, "kind")
_LAYOUT = replace(LAYOUT, aliases={**LAYOUT.aliases, "excluded": ("exclude",)}, keeps_unfinished=True)
_MOST_ARMS = 8
"""In many tables "group" is the word for a condition."""

ROLES = (CONDITION, "group", "status", "excluded")
MOST_FACTORS = 4

Labels = dict[str, list[str]]
Crossing = dict[str, dict[str, str]]
"""For each factor, its level in each condition. An arm has none."""

_MOSTLY = 0.8
_LARGEST = 1e60
_FEWEST_CROSSED = 4
_MOST_COLUMNS_TRIED = 12
_FINISHED = frozenset({FINISHED, "complete", "completed", "done", "approved"})
_OURS = frozenset({*get_args(Outcome), "active", "dropped"})
_SEPARATORS = (r"\s*[-–/×+:|,.&]\s*|\s+x\s+", r"_+", r"\s+", r"[\W_]+")


def source_at(
    path: Path,
    *,
    simulated: bool = False,
    measures: Sequence[str] = (),
    factors: Sequence[str] = (),
    control: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> Source:
    """For data in files, `simulated` only makes the report say so."""
    if source := _of_a_study(path, simulated, is_redefined=bool(factors or columns)):
        return replace(source, is_simulated=source.is_simulated or simulated)
    known = (*ROLES, "stage", *_OF_ADVICE)
    table = read_table(
        path,
        "table",
        ["participant"],
        known,
        columns=columns,
        keep_extra=True,
        encoding=encoding,
        layout=_LAYOUT,
    )
    return replace(_of_table(table, path.name, measures, factors, control), is_simulated=simulated)


def _of_a_study(path: Path, simulated: bool, *, is_redefined: bool) -> Source | None:
    """From its folder or its export. None for a table that stands alone."""
    path = path.parent if path.name == DESIGN_FILE and path.is_file() else path
    if path.is_dir() and is_redefined:
        raise BadInput("--factor and --columns are for a table. A study's design names its own.")
    if (path / DESIGN_FILE).is_file():
        study = Study(path, simulated=simulated)
        return of_study(study, collected(study, time.time()))
    if is_export(path):
        return of_export(path)
    if path.is_dir():
        raise BadInput(f"{path} has no {DESIGN_FILE}, and is no export. Give a study's folder, or a table.")
    if path.name in EXPORTED and is_export(path.parent) and not is_redefined:
        # The trials alone don't say who dropped out or was excluded.
        source = of_export(path.parent)
        return replace(source, notes=[f"{path.name} was read with the rest of its export.", *source.notes])
    return None


def _of_table(
    whole: Table, title: str, measures: Sequence[str], factors: Sequence[str], control: str | None
) -> Source:
    """With no `measures`, every column of numbers is one."""
    has_name = np.array(list(map(bool, whole.labels("participant"))))
    if not has_name.any():
        raise whole.error(0, "participant", "it has no value, and nor has any other row.")
    table, notes = whole.where(has_name.tolist()), list[str]()
    if not has_name.all():
        notes.append(f"Left out for having no participant: {np.sum(~has_name):,} of the rows.")
    people, has_advice = People(table), all(name in table for name in ANSWERS)
    others = [name for name in (*table.extra, "stage", *_OF_ADVICE) if name in table]
    chosen = [named(name, (*others, *filter(table.__contains__, ROLES)), "column") for name in factors]
    if not chosen and CONDITION not in table and 1 < len(_in_order(table.labels("group"))) <= _MOST_ARMS:
        chosen = ["group"]
        notes.append("There is no column 'condition', so the groups are compared as if they were conditions.")
    asked = [named(name, others, "column") for name in measures]
    free = [name for name in asked or others if name not in chosen and not (has_advice and name in ANSWERS)]
    free = [name for name in free if asked or not table.is_bookkeeping(name)]
    read = {name: _numbers_in(table, name, is_asked_for=bool(asked)) for name in free}
    numbers = {name: values for name, values in read.items() if values is not None}
    texts = [name for name in others if name not in (*numbers, *chosen) and not table.is_bookkeeping(name)]
    if not numbers and not has_advice:
        raise BadInput(f"{table.source} has no column of numbers to analyse.")
    levels = _levels_in(table, chosen, texts)
    own, of_trials, declared = _placed(table, people, levels, control)
    own |= _standing(table, people, own[CONDITION], "group" in chosen, notes)
    used = (*levels, *_OF_ADVICE) if has_advice else tuple(levels)
    if unused := [name for name in read if name in texts and name not in used]:
        notes.append(f"Not numbers, so not analysed: {', '.join(unused)}. --factor adds one as a factor.")
    of_people = {
        name: each for name, values in numbers.items() if (each := people.numbers(values)) is not None
    }
    of_trials |= {name: table.labels(name) for name in ("participant", "stage") if name in table}
    trials = Sheet({"participant": []}, {})
    if people.have_trials or has_advice:
        trials = Sheet(of_trials, {name: values for name, values in numbers.items() if name not in of_people})
    advice = _advice(table, notes) if has_advice else None
    return Source(
        title=title,
        people=Sheet(own | {"participant": people.names}, of_people),
        trials=trials,
        conditions=_in_order(own[CONDITION], control),
        factors=declared,
        advice=advice,
        notes=list(dict.fromkeys([*whole.notes, *table.notes, *notes])),
    )


def _advice(table: Table, notes: list[str]) -> TrialColumns:
    read = trials_in(table)
    notes += (note for note in read.notes if "--kind" not in note)
    if any("--kind" in note for note in read.notes):
        notes.append(
            "Answers were read as estimates. If they are options, add a column 'kind' that says choice."
        )
    return read


def named(name: str, known: Iterable[str], what: str) -> str:
    """The one of these that a user means, in any case and spacing."""
    names = list(known)
    if name in names:
        return name
    if found := next((each for each in names if name_key(each) == name_key(name)), None):
        return found
    raise BadInput(f"There is no {what} {quoted(name)}. There are: {', '.join(names[:40]) or 'none'}.")


def _numbers_in(table: Table, column: str, *, is_asked_for: bool) -> Floats | None:
    """None for a column of text. Yes and no are 1 and 0."""
    if not is_asked_for and table.share_of_numbers([column]) < _MOSTLY:
        return _truths(table, column)
    try:
        values = floats(table.numbers(column))
    except NotANumber as error:
        if (truths := _truths(table, column)) is None:
            raise BadInput(f"{error} Correct it, or name the columns to analyse with --measure.") from None
        return truths
    if (huge := np.flatnonzero(np.abs(values) > _LARGEST)).size:
        raise table.error(huge[0], column, f"it is over the limit of {_LARGEST:g}.")
    return values


def _in_order(levels: Iterable[str], first: str | None = None) -> list[str]:
    """The control first, then by name, with 2 before 10. So the order of rows changes nothing."""

    def key(level: str) -> tuple[bool, Sequence[str]]:
        is_control = label_key(level) == label_key(first or "control")
        parts = re.split(r"(\d+)", label_key(level))
        return not is_control, [part.zfill(20) if part.isdigit() else part for part in parts]

    return sorted(set(levels) - {""}, key=key)


def _truths(table: Table, column: str) -> Floats | None:
    labels = table.labels(column, keeps_na=False)
    truths = {label: truth_of(label) for label in set(labels) - {""}}
    if not truths or None in truths.values():
        return None
    return floats([truths.get(label) for label in labels])


class People:
    def __init__(self, table: Table) -> None:
        self._table, self._labels = table, table.labels("participant")
        self.names = sorted(set(self._labels))
        places = {name: place for place, name in enumerate(self.names)}
        self._person = np.array([places[label] for label in self._labels], np.intp)
        self.have_trials = len(self.names) < len(table)

    def labels(self, labels: Sequence[str]) -> list[str]:
        """Each person's first that isn't empty."""
        first = dict(pair for pair in zip(self._labels[::-1], labels[::-1], strict=True) if pair[1])
        return [first.get(name, "") for name in self.names]

    def numbers(self, values: Floats) -> Floats | None:
        """Each person's, if it is the same in all their rows."""
        own = np.empty(len(self.names))
        own[self._person] = values
        return own if np.array_equal(own[self._person], values, equal_nan=True) else None

    def is_within(self, labels: Sequence[str], column: str) -> bool:
        """Whether people meet several of its levels. If only a few do, that is a slip."""
        changed = self.changes(labels)
        if changed and len({self._labels[row] for row in changed}) < len(self.names) / 3:
            self._refuse(changed[0], labels, column, "most participants have only one. Correct it.")
        return bool(changed)

    def groups(self) -> list[str]:
        labels = self._table.labels("group")
        if changed := self.changes(labels):
            way_out = "each must stay in one group. Rename the column if it is not what was randomised."
            self._refuse(changed[0], labels, "group", way_out)
        return self.labels(labels)

    def statuses(self) -> list[str] | None:
        """None where the table has no such column, or means something else by it."""
        labels = [label_key(label).rstrip(".") for label in self._table.labels("status", keeps_na=False)]
        if not set(labels) & (_FINISHED | _OURS) or self.changes(labels):
            if not self._table.is_survey:
                return None
            labels = ["unfinished" if each else FINISHED for each in self._table.unfinished()]
        return [FINISHED if status in _FINISHED else status or "no_status" for status in self.labels(labels)]

    def exclusions(self) -> list[str]:
        """Each one's cause, or nothing."""
        labels = self._table.labels("excluded", keeps_na=False)
        causes = {each: exclusion_in(each) for each in set(labels)}
        return self.labels([causes[each] for each in labels])

    def changes(self, labels: Sequence[str]) -> list[int]:
        """The rows in which someone has another label than their first."""
        own = self.labels(labels)
        pairs = zip(self._person.tolist(), labels, strict=True)
        return [row for row, (person, label) in enumerate(pairs) if label and label != own[person]]

    def _refuse(self, row: int, labels: Sequence[str], column: str, why: str) -> None:
        name, earlier = quoted(self._labels[row]), quoted(self.labels(labels)[self._person[row]])
        raise self._table.error(row, column, f"{name} has {quoted(labels[row])} after {earlier}, but {why}")


def _standing(
    table: Table, people: People, conditions: list[str], is_group_a_factor: bool, notes: list[str]
) -> Labels:
    statuses = people.statuses()
    if statuses is None and "status" in table:
        notes.append("The column 'status' doesn't say of each participant whether they finished: all count.")
    groups = [""] * len(conditions) if is_group_a_factor else people.groups()
    units = {pair for pair in zip(groups, conditions, strict=True) if all(pair)}
    if len(units) > len(dict(units)):
        notes.append("Some group names come in several conditions. In each they count as another group.")
    if set(conditions) == {ONLY_CONDITION} and not any(table.labels(CONDITION)):
        other = "group" if any(groups) else "NAME"
        notes.append(
            f"There is no column 'condition'. If it has another name, give --columns condition={other}."
        )
    pairs = zip(people.exclusions(), conditions, strict=True)
    excluded = [cause or ("" if condition else "no_condition") for cause, condition in pairs]
    return {"status": statuses or [FINISHED] * len(conditions), "excluded": excluded, "group": groups}


def _levels_in(table: Table, chosen: Sequence[str], texts: Sequence[str]) -> Labels:
    """Each factor's level in each row. Chosen columns join the condition's factors, unless they are some."""
    labels, given = table.labels(CONDITION), {name: table.labels(name) for name in chosen}
    conditions = _in_order(labels)
    if not conditions or any(_decided(labels, each) is not None for each in given.values()):
        return given
    _refuse_past_limit(table, len(conditions))
    tried = texts if len(conditions) >= _FEWEST_CROSSED else ()
    columns = {name: levels for name in tried if (levels := _decided(labels, table.labels(name)))}
    crossing = crossing_of(conditions, columns)
    found = {name: [levels.get(label, "") for label in labels] for name, levels in crossing.items()}
    return (found or {CONDITION: labels}) | given


def _placed(
    table: Table, people: People, levels: Labels, control: str | None
) -> tuple[Labels, Labels, dict[str, Levels]]:
    """People's levels with their condition, trials' levels, and the factors."""
    if len(levels) > MOST_FACTORS:
        raise BadInput(f"The factors are {', '.join(levels)}, which is over the limit of {MOST_FACTORS}.")
    given, key = table.labels(CONDITION), label_key(control or "")
    row = next((row for row, label in enumerate(given) if control and label_key(label) == key), None)
    factors = {}
    for name, labels in levels.items():
        is_within = people.is_within(labels, name if name in table else CONDITION)
        first = control if row is None or (is_within and name in table.extra) else labels[row]
        if not (found := _in_order(labels, first)):
            raise table.error(0, name, "it has no value, and nor has any other row.")
        factors[name] = Levels(levels=tuple(found), within=is_within)
    _refuse_past_limit(table, prod(len(factor.levels) for factor in factors.values()))
    within = {name: labels for name, labels in levels.items() if factors[name].within}
    own = {name: people.labels(labels) for name, labels in levels.items() if name not in within}
    if not own:
        return {CONDITION: [ONLY_CONDITION] * len(people.names)}, within, factors
    conditions = people.labels(given)
    is_decided = all(name not in ROLES[1:] and _decided(conditions, each) for name, each in own.items())
    if is_decided and not people.changes(given):
        return own | {CONDITION: conditions}, within, factors
    cells = ["-".join(cell) if all(cell) else "" for cell in zip(*own.values(), strict=True)]
    # A factor makes way for a column of ours with its name.
    names = {name: name.capitalize() if name in ROLES and name in own else name for name in factors}
    own = {names[name]: labels for name, labels in own.items()}
    return own | {CONDITION: cells}, within, {names[name]: each for name, each in factors.items()}


def _decided(conditions: Sequence[str], labels: Sequence[str]) -> dict[str, str] | None:
    """The label in each condition that has one, if the condition decides it."""
    pairs = {pair for pair in zip(conditions, labels, strict=True) if pair[0]}
    return {name: label for name, label in pairs if label} if len(pairs) == len(dict(pairs)) else None


def _refuse_past_limit(table: Table, conditions: int) -> None:
    if conditions > MAX_CONDITIONS:
        raise BadInput(
            f"{table.source} has {conditions:,} conditions, over the limit of {MAX_CONDITIONS}. "
            "Check which columns are read as the condition or as factors."
        )


def crossing_of(conditions: Sequence[str], columns: Mapping[str, Mapping[str, str]]) -> Crossing:
    """From other columns that the condition decides, or else from the conditions' names. It may be empty."""
    tried = [name for name, levels in columns.items() if len(set(levels.values())) > 1][:_MOST_COLUMNS_TRIED]
    for size in range(MOST_FACTORS, 1, -1):
        for names in combinations(tried, size):
            if _is_full(found := {name: dict(columns[name]) for name in names}, conditions):
                return found
    for separator in _SEPARATORS:
        parts = {name: re.split(separator, name) for name in conditions}
        for width in sorted({len(each) for each in parts.values()}, reverse=True):
            cells = {name: each for name, each in parts.items() if len(each) == width and all(each)}
            if _is_full(found := _named(cells, width), conditions):
                return found
    return {}


def _named(cells: Mapping[str, Sequence[str]], width: int) -> Crossing:
    """A factor with no name goes by its levels: AP/UP. Where two have the same levels, by its place too."""
    places = [{name: parts[place] for name, parts in cells.items()} for place in range(width)]
    varied = [levels for levels in places if len(set(levels.values())) > 1]
    names = ["/".join(dict.fromkeys(levels.values())) for levels in varied]
    if len(set(names)) < len(names):
        names = [f"{name} ({place})" for place, name in enumerate(names, 1)]
    return dict(zip(names, varied, strict=True))


def _is_full(crossing: Crossing, conditions: Sequence[str]) -> bool:
    cells = [tuple(levels.get(name) for levels in crossing.values()) for name in conditions]
    inside = [cell for cell in cells if any(cell)]
    return (
        2 <= len(crossing) <= MOST_FACTORS
        and all(map(all, inside))
        and len(set(inside)) == len(inside) == prod(len(set(each.values())) for each in crossing.values())
    )
