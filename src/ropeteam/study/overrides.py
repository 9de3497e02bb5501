"""A researcher's own score in the place of the one that was worked out. What follows from it follows."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ropeteam.reliance.advice.question import as_number
from ropeteam.study.questionnaire import Answer
from ropeteam.study.records import Record, TrialRecord
from ropeteam.study.responses import respond, responses_of
from ropeteam.study.study import Study
from ropeteam.tables.cells import number_in
from ropeteam.values.errors import BadInput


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
                if (
                    isinstance(words := each.scored.get(measure, each.row[measure]), str)
                    and words not in known
                ):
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
