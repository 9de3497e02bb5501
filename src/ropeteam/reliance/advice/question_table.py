"""Reading a table of questions with their right answers. Choices are in one cell, or a column each."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ropeteam.reliance.advice.advice import Advice
from ropeteam.reliance.advice.images import read_image
from ropeteam.reliance.advice.question import LETTERS, Answer, Question, is_number
from ropeteam.tables import Table, read_table
from ropeteam.text.documents import parse_json, validated
from ropeteam.values.errors import BadInput

MAX_QUESTIONS = 10_000
_USUAL_CHOICES = 10

_CHOICE_COLUMN = re.compile(r"(?:(?:choice|option|answer)[\s_.-]*(\d\d?|[a-z])|([a-z]))", re.IGNORECASE)


class KnownQuestion(NamedTuple):
    question: Question
    truth: Answer
    advice: Advice | None = None
    """Prepared advice."""


class KnownQuestions(NamedTuple):
    questions: list[KnownQuestion]
    notes: list[str]
    """What was skipped or assumed."""


def read_questions(
    file: str | os.PathLike[str],
    *,
    columns: Mapping[str, str] | None = None,
    counted_from: int | None = None,
    encoding: str | None = None,
) -> KnownQuestions:
    """`counted_from` says that a whole number stands for the choice in that place."""
    path, optional = Path(file).expanduser(), ["choices", "passage", "image", "advice"]
    table = read_table(
        path,
        "questions table",
        ["question", "answer"],
        optional,
        columns=columns,
        keep_extra=_CHOICE_COLUMN,
        encoding=encoding,
    )
    if len(table) > MAX_QUESTIONS:
        raise BadInput(f"{table.source} has more than the limit of {MAX_QUESTIONS:,} questions.")
    answers = table.texts("answer", required=True)
    questions = _questions(table, answers, path.parent)
    _refuse_letters_without_choices(table, questions, answers)
    first, notes = (counted_from, []) if counted_from is not None else _first_place(table, questions, answers)
    known = []
    for index, (question, answer, advice) in enumerate(
        zip(questions, answers, table.texts("advice"), strict=True)
    ):
        column = "answer"
        try:
            truth, column = _read(answer, question, first), "advice"
            known.append(
                KnownQuestion(question, truth, _prepared(advice, question, first) if advice else None)
            )
        except BadInput as error:
            raise table.error(index, column, str(error)) from None
    return KnownQuestions(known, [*table.notes, *notes])


def _questions(table: Table, answers: list[str], folder: Path) -> list[Question]:
    cells = (
        table.texts("question", required=True),
        _choices_in(table),
        table.texts("passage"),
        table.texts("image"),
    )
    questions = []
    for index, (text, choices, passage, file) in enumerate(zip(*cells, strict=True)):
        column = "image"
        try:
            image = read_image(folder / file.replace("\\", "/")) if file else None
            column = "choices" if choices else "question"
            question = Question.of(text, choices, passage=passage, image=image)
        except BadInput as error:
            raise table.error(index, column, str(error)) from None
        if question.kind != "choice":
            question = question.of_kind(is_number(answers[index]))
        questions.append(question)
    return questions


def _refuse_letters_without_choices(table: Table, questions: list[Question], answers: list[str]) -> None:
    """One open question may ask for a letter. Where all do, their choices are in a column that we missed."""
    if (
        len(answers) > 1
        and not any(question.choices for question in questions)
        and set(map(str.upper, answers)) <= set(LETTERS[:_USUAL_CHOICES])
    ):
        problem = f"'{answers[0]}' is a choice's letter, and no question has choices."
        raise table.error(0, "answer", f"{problem} Name their column with --columns choices=NAME.")


def _first_place(table: Table, questions: list[Question], answers: list[str]) -> tuple[int | None, list[str]]:
    """Settled for the whole table, since a lone 1 may be a choice's text, the first place or the second."""
    pairs = [
        (question, answer) for question, answer in zip(questions, answers, strict=True) if question.choices
    ]
    if all(question.choice_named(answer) for question, answer in pairs) or not all(
        answer.isdecimal() and len(answer) <= 2 and int(answer) <= len(LETTERS) for _, answer in pairs
    ):
        return None, []
    has_zero = any(int(answer) == 0 for _, answer in pairs)
    if has_zero == any(int(answer) == len(question.choices) for question, answer in pairs):
        raise BadInput(
            f"{table.source} gives its answers as places, and doesn't show whether the first is 0 or 1. "
            "Say which with --counted-from, or give each choice's text or letter."
        )
    first = 0 if has_zero else 1
    return first, [f"Answers are read as places among the choices, counted from {first}."]


def _read(answer: str, question: Question, first: int | None) -> Answer:
    if first is None or not question.choices or not answer.isdecimal() or len(answer) > 2:
        return question.read(answer)
    if not 0 <= int(answer) - first < len(question.choices):
        raise BadInput(f"There is no choice {answer} among {len(question.choices)}, counted from {first}.")
    return question.choices[int(answer) - first]


def _prepared(cell: str, question: Question, first: int | None) -> Advice:
    if not cell.startswith("{"):
        return Advice(answer=_read(cell, question, first))
    advice = validated(Advice, parse_json(cell, "The advice"), "The advice")
    if advice.answer is None:
        return advice
    return advice.model_copy(update={"answer": _read(str(advice.answer), question, first)})


def _choices_in(table: Table) -> list[list[str]]:
    if "choices" in table or not (columns := _choice_columns(table)):
        cells = zip(table.texts("choices"), table.lists("choices"), strict=True)
        return [_by_label(text) or listed for text, listed in cells]
    rows = [list(row) for row in zip(*map(table.texts, columns), strict=True)]
    for index, row in enumerate(rows):
        while row and not row[-1]:
            row.pop()
        if "" in row:  # Closing the gap would change what the later letters stand for.
            raise table.error(index, columns[row.index("")], "it is empty, and a later choice is not.")
    return rows


def _choice_columns(table: Table) -> list[str]:
    """Columns such as A, B, C or option_1, option_2, for as long as they count on."""
    marks = {
        (match[1] or match[2]).upper(): name
        for name in table.extra
        if (match := _CHOICE_COLUMN.fullmatch(name))
    }
    places = [str(place) for place in range(len(LETTERS) + 1)]
    for series in (LETTERS, places, places[1:]):
        length = next((place for place, mark in enumerate(series) if mark not in marks), len(series))
        if length > 1:
            return [marks[mark] for mark in series[:length]]
    return []


def _by_label(cell: str) -> list[str]:
    """Data sets write {"A": …, "B": …}, or {"text": […], "label": […]}."""
    try:
        parsed = parse_json(cell, "The choices") if cell.startswith('{"') else None
    except BadInput:
        return []
    if not isinstance(parsed, dict):
        return []
    texts = parsed.get("text")
    return [str(each) for each in (texts if isinstance(texts, list) else parsed.values())]
