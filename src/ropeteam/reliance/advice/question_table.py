"""Reading a table of questions with their right answers."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ropeteam.reliance.advice.advice import Advice
from ropeteam.reliance.advice.choice_columns import CHOICE_COLUMN, choices_in
from ropeteam.reliance.advice.images import read_image
from ropeteam.reliance.advice.question import LETTERS, Answer, Question, is_number
from ropeteam.tables import Table, read_table
from ropeteam.text.documents import parse_json, validated
from ropeteam.values.errors import BadInput

MAX_QUESTIONS = 10_000
_USUAL_CHOICES = 10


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
        keep_extra=CHOICE_COLUMN,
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
        choices_in(table),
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
