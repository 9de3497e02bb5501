"""A study's own data, from its database or an export, with its design's versions analysed together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ropeteam.reliance.measures.trial_columns import ANSWERS, CONFIDENCES, SECONDS, TrialColumns, columns_of
from ropeteam.reliance.measures.trials import Trial
from ropeteam.study.amendments import registration, versions_of
from ropeteam.study.analysis.dataset import CONDITION, FINISHED, Sheet, Source, floats
from ropeteam.study.analysis.figures import Levels, Registration, Version
from ropeteam.study.columns import by_version, column_name, participant_columns, trial_columns
from ropeteam.study.design import ONLY_CONDITION, Design, conditions_of
from ropeteam.study.questionnaire import Questionnaire
from ropeteam.study.records import Record
from ropeteam.study.study import Study
from ropeteam.study.tasks.kind import Row
from ropeteam.tables import NotANumber, Table, read_table
from ropeteam.text.documents import read_document
from ropeteam.text.words import listed
from ropeteam.values.errors import BadInput

EXPORTED = ("participants.csv", "trials.csv", "design.json")

_LABELS = (
    *("participant", CONDITION, "group", "status", "excluded", "stage", "kind", "task", "room"),
    *("design", "design_version", "prolific_status", "overridden"),
)
_BOOKKEEPING = ("position", "failed_attention", "live_calls", "bonus", *ANSWERS)

_Scales = dict[str, frozenset[tuple[int, ...]]]
"""By column, the scales of the items that it is made of."""


def of_study(study: Study, records: Sequence[Record]) -> Source:
    """The tests are those of the design as it is now. Any change since the last arrival is an amendment."""
    trials = [trial.row for each in records for trial in each.trials]
    return _source(versions_of(study), registration(study), [each.row for each in records], trials)


def is_export(folder: Path) -> bool:
    return all((folder / name).is_file() for name in EXPORTED)


def of_export(folder: Path) -> Source:
    people, trials, file = (folder / name for name in EXPORTED)
    registered: Any = read_document(file, "design")
    try:
        stored = {registered["hash"]: registered["design"], **registered.get("later_designs", {})}
        designs = {digest: Design.model_validate(each) for digest, each in stored.items()}
        _registration(registered, designs, [])
    except (ValidationError, KeyError, TypeError):
        raise BadInput(f"{file} is not as `study export` wrote it. Export again.") from None
    texts = set(_LABELS).union(*([*each.factors, *_answers_in_words(each)] for each in designs.values()))
    return _source(
        designs, registered, _rows(people, texts), _rows(trials, texts) if _has_rows(trials) else []
    )


def _has_rows(file: Path) -> bool:
    with file.open("rb") as lines:
        return bool(lines.readline() and lines.readline().strip())


def _rows(file: Path, texts: set[str]) -> list[Row]:
    table = read_table(file, "export", ["participant"], keep_extra=True)
    names = ("participant", *table.extra)
    columns = [_cells(table, name, is_text=name in texts or name in ANSWERS) for name in names]
    return [dict(zip(names, cells, strict=True)) for cells in zip(*columns, strict=True)]


def _cells(table: Table, name: str, *, is_text: bool) -> Sequence[str | float | None]:
    try:
        if not is_text:
            return table.numbers(name)
    except NotANumber:
        if table.share_of_numbers([name]) > 0.9:
            raise
    return [text or None for text in table.texts(name)]


def _source(
    designs: Mapping[str, Design], registered: Mapping[str, Any], people: list[Row], trials: list[Row]
) -> Source:
    """`designs` has each version by its hash. The factors and tests are those of the last amendment."""
    versions = list(designs.values())
    latest = [registered["hash"], *(each["hash"] for each in registered["amendments"])][-1]
    design = designs.get(latest, versions[0])
    meanings = by_version(versions, participant_columns), by_version(versions, trial_columns)
    of_people, of_trials = ({name: _meaning(texts) for name, texts in each.items()} for each in meanings)
    words = {name: is_counted for each in versions for name, is_counted in _answers_in_words(each).items()}
    conditions = list(conditions_of(design))
    # Nobody is assigned where no stage depends on the condition.
    unassigned = ONLY_CONDITION if conditions == [ONLY_CONDITION] else ""
    people = [row | {CONDITION: row.get(CONDITION) or unassigned} for row in people]
    notes: dict[str, str] = {}
    people = on_one_scale(with_renamed_factors(people, versions, design), versions, participant_scales, notes)
    trials = on_one_scale(with_renamed_factors(trials, versions, design), versions, trial_scales, notes)
    labels = [*_LABELS, *design.factors, *words]
    return Source(
        title=design.title,
        people=_sheet(people, of_people, labels),
        trials=_sheet(trials, of_trials, labels),
        conditions=_with_others(conditions, people, CONDITION),
        factors={
            name: Levels(
                levels=_with_others(list(factor.levels), trials if factor.within else people, name),
                within=factor.within,
            )
            for name, factor in design.factors.items()
        },
        advice=_advice(trials),
        meanings=of_people | of_trials,
        minor={name for each in versions for name in _minor(each)},
        choices=[name for name, is_counted in words.items() if is_counted],
        tests=design.tests,
        registered=versions[0].tests,
        correction=design.correction,
        registration=_registration(registered, designs, people),
        is_simulated=bool(registered.get("simulated")),
        notes=[*_on_trials(trials), *_on_rewording(meanings, people, notes), *notes.values()],
    )


def _registration(
    registered: Mapping[str, Any], designs: Mapping[str, Design], people: list[Row]
) -> Registration:
    versions = []
    # An export of an earlier release names its later versions, and doesn't hold them.
    for digest in dict.fromkeys([*designs, *(each["hash"] for each in registered["amendments"])]):
        theirs = [row for row in people if row.get("design") == digest[:12]]
        finished = [row for row in theirs if row["status"] == FINISHED]
        analysed = sum(not row.get("excluded") for row in finished)
        versions.append(Version(hash=digest, arrived=len(theirs), finished=len(finished), analysed=analysed))
    given = {name: registered[name] for name in ("hash", "hashed_at", "amendments")}
    return Registration(**given, versions=tuple(versions))


def _meaning(texts: Mapping[str, list[int]]) -> str:
    if len(texts) == 1:
        return next(iter(texts))
    return " ".join(
        f"In version {listed(list(map(str, numbers)))}: {text}" for text, numbers in texts.items()
    )


def _on_rewording(
    meanings: Sequence[Mapping[str, Mapping[str, list[int]]]], people: list[Row], rescaled: Container[str]
) -> list[str]:
    used = {int(str(row["design_version"])) for row in people if row.get("design_version")}
    names = {
        name: None
        for columns in meanings
        for name, texts in columns.items()
        if name not in rescaled and sum(not used.isdisjoint(numbers) for numbers in texts.values()) > 1
    }
    note = f"An amendment changed {listed(list(names))}, whose versions are analysed together."
    return [f"{note} To tell them apart, see design_version."] if names else []


def _on_trials(trials: list[Row]) -> Iterator[str]:
    notes = {
        "was_cut_short": "A fault or the cap on live calls stopped the teammate in {}. They are not left out",
        "overridden": "The researcher has set a measure in {}",
    }
    for column, note in notes.items():
        if count := sum(bool(row.get(column)) for row in trials):
            yield f"{note.format(f'{count:,} of {len(trials):,} trials')}: see {column}."


def _with_others(levels: list[str], rows: list[Row], column: str) -> tuple[str, ...]:
    """An amendment may have dropped a level that people had."""
    return tuple(dict.fromkeys([*levels, *(str(row[column]) for row in rows if row.get(column))]))


def _sheet(rows: list[Row], columns: Mapping[str, str], labels: Sequence[str]) -> Sheet:
    numbers = {}
    for name in dict.fromkeys([*columns, *(name for row in rows for name in row)]):
        cells = [row.get(name) for row in rows]
        if name not in labels and not any(isinstance(cell, str) for cell in cells):
            numbers[name] = floats(cells)
    return Sheet({name: [str(row.get(name) or "") for row in rows] for name in labels}, numbers)


def _advice(rows: list[Row]) -> TrialColumns | None:
    if not any(row.get("advice") is not None and "initial" in row for row in rows):
        return None

    def trial(row: Row) -> Trial:
        read = float if row.get("kind") == "number" else str
        given: dict[str, Any] = {name: row.get(name) for name in (*CONFIDENCES, *SECONDS, *ANSWERS)}
        try:
            given |= {name: read(given[name]) for name in ANSWERS if given[name] is not None}
        except ValueError:
            raise BadInput(f"A trial of {row['participant']} has an estimate that is no number.") from None
        return Trial(str(row["participant"]), **given)

    return columns_of(map(trial, rows))


def _answers_in_words(design: Design) -> dict[str, bool]:
    """Each such column of the participants, and whether its answers are worth counting."""
    columns = {}
    for stage in design.question_stages:
        for item in (item for item in stage.asked if item.type in ("choice", "task", "text")):
            is_counted = stage.kind == "questionnaire" and item.type != "text" and item not in stage.pairs
            columns[column_name(stage.name, item.id)] = is_counted
    return columns


def _minor(design: Design) -> set[str]:
    minor = set(_BOOKKEEPING)
    for stage in design.question_stages:
        is_check = stage.kind != "questionnaire"
        names = (item.id for item in stage.items if item.subscale or is_check)
        minor |= {column_name(stage.name, name) for name in (*names, "tries")}
    return minor


def with_renamed_factors(rows: list[Row], versions: Sequence[Design], design: Design) -> list[Row]:
    """A factor that has gone, while one with its levels has come, is the same under a new name."""
    names = {
        old: new
        for version in versions
        for old, factor in version.factors.items()
        for new, other in design.factors.items()
        if old not in design.factors and new not in version.factors and {*factor.levels} == {*other.levels}
    }
    return [row | {new: row[old] for old, new in names.items() if row.get(old)} for row in rows]


def on_one_scale(
    rows: list[Row], versions: Sequence[Design], scales_of: Callable[[Design], _Scales], notes: dict[str, str]
) -> list[Row]:
    """A 4 out of 5 is no 4 out of 10, so a column keeps only the answers on the scale that most were on."""
    scales = dict(enumerate(map(scales_of, versions), 1))
    theirs = [scales.get(int(float(row.get("design_version") or 0)), {}) for row in rows]
    for name in dict.fromkeys(name for each in scales.values() for name in each):
        given = [(at, own[name]) for at, own in enumerate(theirs) if name in own]
        counts = Counter(scale for at, scale in given if rows[at].get(name) is not None)
        if len(counts) > 1:
            usual, rows = counts.most_common(1)[0][0], list(rows)
            for at in (at for at, scale in given if scale != usual):
                rows[at] = rows[at] | {name: None}
            numbers = listed([str(number) for number, each in scales.items() if each.get(name) == usual])
            notes[name] = (
                f"An amendment changed the scale of {name}, or its direction. "
                f"Only the answers to version {numbers} are analysed."
            )
    return rows


def participant_scales(design: Design) -> _Scales:
    return _scales((stage, stage.name) for stage in design.question_stages)


def trial_scales(design: Design) -> _Scales:
    return _scales((each, "") for stage in design.task_stages for each in stage.after.values())


def _scales(questionnaires: Iterator[tuple[Questionnaire, str]]) -> _Scales:
    found = defaultdict(set)
    for questionnaire, prefix in questionnaires:
        whole = ("raw", "weighted") if questionnaire.scoring != "subscales" else ()
        for item in questionnaire.asked:
            for name in filter(None, (item.id, item.subscale, *whole)):
                if item.type == "scale" and item.scale:
                    is_turned = item.reversed and name == item.id
                    found[column_name(prefix, name)].add(tuple(item.scale[:: -1 if is_turned else 1]))
    return {name: frozenset(each) for name, each in found.items()}
