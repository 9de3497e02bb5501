"""Telling a study's folder from an export and from anyone's table, and reading such a table."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ropeteam.reliance.measures.trial_columns import (
    ANSWERS,
    CONFIDENCES,
    LAYOUT,
    SECONDS,
    TrialColumns,
    trials_in,
)
from ropeteam.study.analysis.dataset import CONDITION, FINISHED, Sheet, Source
from ropeteam.study.analysis.study_source import EXPORTED, is_export, of_export, of_study
from ropeteam.study.analysis.table_columns import (
    ROLES,
    Labels,
    People,
    in_order,
    levels_in,
    named,
    numbers_in,
    placed,
)
from ropeteam.study.design import ONLY_CONDITION
from ropeteam.study.design_file import DESIGN_FILE
from ropeteam.study.records import collected
from ropeteam.study.study import Study
from ropeteam.tables import Table, read_table
from ropeteam.values.errors import BadInput

_OF_ADVICE = (*ANSWERS, *CONFIDENCES, *SECONDS, "kind")
_LAYOUT = replace(LAYOUT, aliases={**LAYOUT.aliases, "excluded": ("exclude",)}, keeps_unfinished=True)
_MOST_ARMS = 8
"""In many tables "group" is the word for a condition."""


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
    is_redefined = bool(factors or columns)
    path = path.parent if path.name == DESIGN_FILE and path.is_file() else path
    if path.is_dir() and is_redefined:
        raise BadInput("--factor and --columns are for a table. A study's design names its own.")
    if (path / DESIGN_FILE).is_file():
        study = Study(path, simulated=simulated)
        return of_study(study, collected(study, time.time()))
    if is_export(path):
        source = of_export(path)
    elif path.is_dir():
        raise BadInput(f"{path} has no {DESIGN_FILE}, and is no export. Give a study's folder, or a table.")
    elif path.name in EXPORTED and is_export(path.parent) and not is_redefined:
        # The trials alone don't say who dropped out or was excluded.
        source = of_export(path.parent)
        source = replace(source, notes=[f"{path.name} was read with the rest of its export.", *source.notes])
    else:
        source = of_table(
            path, measures=measures, factors=factors, control=control, columns=columns, encoding=encoding
        )
    return replace(source, is_simulated=source.is_simulated or simulated)


def of_table(
    file: Path,
    *,
    measures: Sequence[str] = (),
    factors: Sequence[str] = (),
    control: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> Source:
    """With no `measures`, every column of numbers is one."""
    whole = read_table(
        file,
        "table",
        ["participant"],
        (*ROLES, "stage", *_OF_ADVICE),
        columns=columns,
        keep_extra=True,
        encoding=encoding,
        layout=_LAYOUT,
    )
    has_name = np.array(list(map(bool, whole.labels("participant"))))
    if not has_name.any():
        raise whole.error(0, "participant", "it has no value, and nor has any other row.")
    table, notes = whole.where(has_name.tolist()), list[str]()
    if not has_name.all():
        notes.append(f"Left out for having no participant: {np.sum(~has_name):,} of the rows.")
    people, has_advice = People(table), all(name in table for name in ANSWERS)
    others = [name for name in (*table.extra, "stage", *_OF_ADVICE) if name in table]
    chosen = [named(name, (*others, *filter(table.__contains__, ROLES)), "column") for name in factors]
    if not chosen and CONDITION not in table and 1 < len(in_order(table.labels("group"))) <= _MOST_ARMS:
        chosen = ["group"]
        notes.append("There is no column 'condition', so the groups are compared as if they were conditions.")
    asked = [named(name, others, "column") for name in measures]
    free = [name for name in asked or others if name not in chosen and not (has_advice and name in ANSWERS)]
    free = [name for name in free if asked or not table.is_bookkeeping(name)]
    read = {name: numbers_in(table, name, is_asked_for=bool(asked)) for name in free}
    numbers = {name: values for name, values in read.items() if values is not None}
    texts = [name for name in others if name not in (*numbers, *chosen) and not table.is_bookkeeping(name)]
    if not numbers and not has_advice:
        raise BadInput(f"{table.source} has no column of numbers to analyse.")
    levels = levels_in(table, chosen, texts)
    own, of_trials, declared = placed(table, people, levels, control)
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
        title=file.name,
        people=Sheet(own | {"participant": people.names}, of_people),
        trials=trials,
        conditions=in_order(own[CONDITION], control),
        factors=declared,
        advice=advice,
        notes=list(dict.fromkeys([*whole.notes, *table.notes, *notes])),
    )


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


def _advice(table: Table, notes: list[str]) -> TrialColumns:
    read = trials_in(table)
    notes += (note for note in read.notes if "--kind" not in note)
    if any("--kind" in note for note in read.notes):
        notes.append(
            "Answers were read as estimates. If they are options, add a column 'kind' that says choice."
        )
    return read
