"""Participants' data as tidy rows, with any score that the researcher has set in the place of ours.

The dashboard, the export and the bonus files all read these.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ropeteam.reliance.advice.question import as_number
from ropeteam.room.log import Log
from ropeteam.store import participants
from ropeteam.store.participants import Participant
from ropeteam.study.columns import column_name, in_utc
from ropeteam.study.design import Design, Questions, conditions_of
from ropeteam.study.itinerary import Screen, Trial
from ropeteam.study.questionnaire import Answer, Questionnaire, is_right
from ropeteam.study.study import (
    Bookkeeping,
    Response,
    Study,
    bookkeeping_in,
    respond,
    responses_in,
    responses_of,
)
from ropeteam.study.tasks.kind import Row
from ropeteam.study.trial_rooms import room_id
from ropeteam.tables.cells import number_in
from ropeteam.values.errors import BadInput


@dataclass(frozen=True)
class TrialRecord:
    trial: Trial
    position: int
    """Of the response to its last phase, which holds its overrides."""
    row: Row
    scored: Row
    """What the overridden measures were."""

    @property
    def settable(self) -> dict[str, tuple[Answer, ...]]:
        return self.trial.kind.overridable(self.trial.task, self.row)


@dataclass(frozen=True)
class Record:
    participant: Participant
    row: Row
    trials: Sequence[TrialRecord]
    """Those that they got to the end of, without tutorials."""
    screens: Sequence[Screen]
    responses: Mapping[int, Response]
    bookkeeping: Bookkeeping


class Records:
    """For a reader who keeps coming back: only the records of those who have changed are worked out again."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._kept: dict[str, tuple[object, Record]] = {}

    def latest(self, now: float, **equal_to: str) -> list[Record]:
        study, earlier = self._study, self._kept
        with study.database.snapshot() as connection:
            listed = participants.listed(connection, study=study.id, is_preview=False, **equal_to)
            stored = participants.responses_by(connection, study=study.id, **equal_to)
        self._kept = {}
        for each in listed:
            source = (each, study.status_of(each, now), stored[each.id])
            if (kept := earlier.get(each.id)) is None or kept[0] != source:
                kept = (source, _record(study, each, stored[each.id], now))
            self._kept[each.id] = kept
        return [record for _, record in self._kept.values()]


def records_of(study: Study, now: float, **equal_to: str) -> list[Record]:
    return Records(study).latest(now, **equal_to)


def collected(study: Study, now: float) -> list[Record]:
    """All records, for an export or an analysis, which make no sense of none."""
    if records := records_of(study, now):
        return records
    if study.is_simulated:
        raise BadInput("Nothing has been simulated yet. Run `ropeteam study simulate` first.")
    raise BadInput(
        f"No real participant has come yet, as far as {study.database.name} knows. "
        "For simulated data, add --simulated."
    )


def why_cut_short(study: Study, records: Sequence[Record]) -> str | None:
    """What stopped the teammate in the first trial in which something did."""
    rooms = (trial.row["room"] for each in records for trial in each.trials if trial.row.get("was_cut_short"))
    return next(filter(None, (Log(study.database, str(room)).catch_up().paused for room in rooms)), None)


def _record(study: Study, participant: Participant, stored: Mapping[int, str], now: float) -> Record:
    design, kept = study.design_of(participant), bookkeeping_in(stored)
    levels = conditions_of(design)[participant.condition].levels if participant.condition else {}
    shared: Row = {
        "participant": participant.id,
        "condition": participant.condition,
        "design_version": study.version_number(participant.design),
        **levels,
    }
    row = shared | {"status": study.status_of(participant, now), "design": participant.design[:12]}
    if participant.status == "withdrawn":
        return Record(participant, row, (), (), {}, kept)
    screens, responses = study.screens_of(participant), responses_in(stored)
    shared["group"] = participant.group_id
    trials = list(_trials(participant, shared, screens, responses))
    failed = 0
    for position, response in responses.items():
        if isinstance(stage := screens[position].stage, Questions):
            row |= _answered(stage, response, stage.name)
            if stage.kind == "comprehension":
                row[column_name(stage.name, "tries")] = response.tries
            if stage.kind == "attention":
                failed += sum(not is_right(item, response.answers.get(item.id)) for item in stage.asked)
    last_sign = participant.seen_at if participant.status == "active" else participant.moved_at
    minutes = round((max(last_sign, participant.moved_at) - participant.arrived_at) / 60, 2)
    is_finished = participant.status == "finished"
    row |= shared | {
        "excluded": _exclusion(study.design, failed, minutes, trials) if is_finished else None,
        "prolific_status": kept.prolific_status,
        "arrived_at": in_utc(participant.arrived_at),
        "minutes": minutes,
        "last_stage": screens[min(participant.position, len(screens) - 1)].stage.name,
        "failed_attention": failed,
        "live_calls": participant.live_calls,
        "bonus": _bonus(design, participant.status, trials),
    }
    for each in trials:
        each.row["excluded"] = row["excluded"] if is_finished else row["status"]
    return Record(participant, row, trials, screens, responses, kept)


def _trials(
    participant: Participant, shared: Row, screens: Sequence[Screen], responses: Mapping[int, Response]
) -> Iterator[TrialRecord]:
    for position, last in sorted(responses.items()):
        trial = screens[position].trial
        if trial is None or last.measures is None or trial.stage.kind == "tutorial":
            continue
        if screens[position].phase != trial.kind.phases[-1]:
            continue
        passed = [(screens[at], each) for at, each in responses.items() if screens[at].trial is trial]
        row = shared | dict(trial.within.levels)
        row |= {
            "stage": trial.stage.name,
            "task": str(trial.task["id"]),
            "position": trial.place + 1,
            "room": room_id(participant, trial),
            "seconds": round(sum(each.seconds for _, each in passed), 2),
        }
        for screen, each in passed:
            row |= _answered(screen.questionnaire, each, "") if screen.questionnaire else each.measures or {}
        scored = {name: row.get(name) for name in last.overrides}
        marks = (f"{name}: {scored[name]} → {value}" for name, value in last.overrides.items())
        row |= {**last.overrides, "overridden": "; ".join(marks) or None}
        yield TrialRecord(trial, position, row | trial.kind.derived(row), scored)


def _answered(questionnaire: Questionnaire, response: Response, prefix: str) -> Row:
    values = {**response.answers, **questionnaire.scores(response.answers)}
    return {column_name(prefix, name): value for name, value in values.items()}


def _exclusion(
    design: Design, failed_attention: int, minutes: float, trials: Sequence[TrialRecord]
) -> str | None:
    rules = design.exclusions
    missed = [each.row.get("missed_decision") for each in trials if each.trial.kind.is_for_groups]
    if missed and all(missed):
        return "missed_decision"
    if rules.failed_attention is not None and failed_attention >= rules.failed_attention:
        return "failed_attention"
    if rules.faster_than_minutes is not None and minutes < rules.faster_than_minutes:
        return "too_fast"
    if rules.slower_than_minutes is not None and minutes > rules.slower_than_minutes:
        return "too_slow"
    return None


def _bonus(design: Design, status: str, trials: Sequence[TrialRecord]) -> float:
    if status != "finished":
        return design.lobby.pay if status == "no_group" and design.lobby else 0.0
    earned = sum(
        amount * units
        for each in trials
        for measure, amount in design.bonus.per.items()
        if isinstance(units := each.row.get(measure), int | float)
    )
    return round(max(0.0, earned if design.bonus.most is None else min(earned, design.bonus.most)), 2)


class Cell(NamedTuple):
    record: Record
    trial: TrialRecord
    measure: str


class OpenAnswer(NamedTuple):
    """Words that are neither the truth nor the advice as they stand."""

    question: str
    truth: str
    words: str


def cell_in(record: Record, room: str, measure: str) -> Cell:
    for each in record.trials:
        if each.row["room"] == room and measure in each.settable:
            return Cell(record, each, measure)
    raise BadInput(f"{record.participant.id} has no finished trial with a '{measure}' that can be set.")


def open_answers(records: Sequence[Record]) -> dict[OpenAnswer, list[Cell]]:
    """Each with everywhere that it was given, so that all who wrote the same are scored the same."""
    found = defaultdict(list)
    for record in records:
        for each in (each for each in record.trials if "truth" in each.row):
            for measure, known in each.settable.items():
                words = each.scored.get(measure, each.row[measure])
                if isinstance(words, str) and words not in known:
                    question = str(each.trial.task["question"])
                    answer = OpenAnswer(question, str(each.row["truth"]), words.casefold())
                    found[answer].append(Cell(record, each, measure))
    return dict(sorted(found.items()))


def override(study: Study, cells: Iterable[Cell], given: Answer) -> None:
    """None takes an override back."""
    with study.database.writing() as connection:
        for record, trial, measure in cells:
            value = None if given is None else _read(given, measure, trial.settable[measure])
            if response := responses_of(connection, record.participant.id).get(trial.position):
                changed = response.overrides | {measure: value}
                kept = {name: each for name, each in changed.items() if each is not None}
                response = response.model_copy(update={"overrides": kept})
                respond(connection, record.participant.id, trial.position, response)


def _read(given: str | float, measure: str, values: Sequence[Answer]) -> Answer:
    if values:
        if (value := next((each for each in values if str(each) == str(given)), None)) is None:
            raise BadInput(f"{measure} can be set to: {', '.join(map(str, values))}.")
        return value
    try:
        number = number_in(given, _two_readings) if isinstance(given, str) else given
        if number is not None and math.isfinite(number):
            return as_number(number)
    except (ValueError, OverflowError):
        pass
    raise BadInput(f"{measure} takes a plain number, such as 1200 or 1.2.")


def _two_readings(mark: str) -> str:
    raise ValueError(mark)
