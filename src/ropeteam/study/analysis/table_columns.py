"""Telling what an outside table's columns are: its people, its measures, and its factors."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from math import prod
from typing import get_args

import numpy as np

from ropeteam.reliance.measures.trial_columns import Floats
from ropeteam.study.analysis.dataset import CONDITION, FINISHED, floats
from ropeteam.study.analysis.figures import Levels
from ropeteam.study.design import ONLY_CONDITION, Outcome
from ropeteam.study.design_checks import MAX_CONDITIONS
from ropeteam.tables import NotANumber, Table, label_key
from ropeteam.tables.cells import exclusion_in, truth_of
from ropeteam.tables.header import name_key, quoted
from ropeteam.values.errors import BadInput

_MOSTLY = 0.8
_LARGEST = 1e60

_FINISHED = frozenset({FINISHED, "complete", "completed", "done", "approved"})
_OURS = frozenset({*get_args(Outcome), "active", "dropped"})

Labels = dict[str, list[str]]

ROLES = (CONDITION, "group", "status", "excluded")
_FEWEST_CROSSED = 4

MOST_FACTORS = 4

Crossing = dict[str, dict[str, str]]
"""For each factor, its level in each condition. An arm has none."""

_SEPARATORS = (r"\s*[-–/×+:|,.&]\s*|\s+x\s+", r"_+", r"\s+", r"[\W_]+")
_MOST_COLUMNS_TRIED = 12


def named(name: str, known: Iterable[str], what: str) -> str:
    """The one of these that a user means, in any case and spacing."""
    names = list(known)
    if name in names:
        return name
    if found := next((each for each in names if name_key(each) == name_key(name)), None):
        return found
    raise BadInput(f"There is no {what} {quoted(name)}. There are: {', '.join(names[:40]) or 'none'}.")


def numbers_in(table: Table, column: str, *, is_asked_for: bool) -> Floats | None:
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


def in_order(levels: Iterable[str], first: str | None = None) -> list[str]:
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

    def varies(self, labels: Sequence[str]) -> bool:
        return bool(self._changes(labels))

    def is_within(self, labels: Sequence[str], column: str) -> bool:
        """Whether people meet several of its levels. If only a few do, that is a slip."""
        changed = self._changes(labels)
        if changed and len({self._labels[row] for row in changed}) < len(self.names) / 3:
            self._refuse(changed[0], labels, column, "most participants have only one. Correct it.")
        return bool(changed)

    def groups(self) -> list[str]:
        labels = self._table.labels("group")
        if changed := self._changes(labels):
            way_out = "each must stay in one group. Rename the column if it is not what was randomised."
            self._refuse(changed[0], labels, "group", way_out)
        return self.labels(labels)

    def statuses(self) -> list[str] | None:
        """None where the table has no such column, or means something else by it."""
        labels = [label_key(label).rstrip(".") for label in self._table.labels("status", keeps_na=False)]
        if not set(labels) & (_FINISHED | _OURS) or self._changes(labels):
            if not self._table.is_survey:
                return None
            labels = ["unfinished" if each else FINISHED for each in self._table.unfinished()]
        return [FINISHED if status in _FINISHED else status or "no_status" for status in self.labels(labels)]

    def exclusions(self) -> list[str]:
        """Each one's cause, or nothing."""
        labels = self._table.labels("excluded", keeps_na=False)
        causes = {each: exclusion_in(each) for each in set(labels)}
        return self.labels([causes[each] for each in labels])

    def _changes(self, labels: Sequence[str]) -> list[int]:
        own = self.labels(labels)
        pairs = zip(self._person.tolist(), labels, strict=True)
        return [row for row, (person, label) in enumerate(pairs) if label and label != own[person]]

    def _refuse(self, row: int, labels: Sequence[str], column: str, why: str) -> None:
        name, earlier = quoted(self._labels[row]), quoted(self.labels(labels)[self._person[row]])
        raise self._table.error(row, column, f"{name} has {quoted(labels[row])} after {earlier}, but {why}")


def levels_in(table: Table, chosen: Sequence[str], texts: Sequence[str]) -> Labels:
    """Each factor's level in each row. Chosen columns join the condition's factors, unless they are some."""
    labels, named = table.labels(CONDITION), {name: table.labels(name) for name in chosen}
    conditions = in_order(labels)
    if not conditions or any(_decided(labels, each) is not None for each in named.values()):
        return named
    _refuse_past_limit(table, len(conditions))
    tried = texts if len(conditions) >= _FEWEST_CROSSED else ()
    columns = {name: levels for name in tried if (levels := _decided(labels, table.labels(name)))}
    crossing = crossing_of(conditions, columns)
    found = {name: [levels.get(label, "") for label in labels] for name, levels in crossing.items()}
    return (found or {CONDITION: labels}) | named


def placed(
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
        if not (found := in_order(labels, first)):
            raise table.error(0, name, "it has no value, and nor has any other row.")
        factors[name] = Levels(levels=tuple(found), within=is_within)
    _refuse_past_limit(table, prod(len(factor.levels) for factor in factors.values()))
    within = {name: labels for name, labels in levels.items() if factors[name].within}
    own = {name: people.labels(labels) for name, labels in levels.items() if name not in within}
    if not own:
        return {CONDITION: [ONLY_CONDITION] * len(people.names)}, within, factors
    conditions = people.labels(given)
    is_decided = all(name not in ROLES[1:] and _decided(conditions, each) for name, each in own.items())
    if is_decided and not people.varies(given):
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
