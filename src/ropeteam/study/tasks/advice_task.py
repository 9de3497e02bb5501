"""A question with its truth and its pieces of advice, written in a design or read from a table."""

import random
import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from ropeteam.reliance.advice.advice import Advice, Confidence
from ropeteam.reliance.advice.question import Answer, Kind, Question, as_number
from ropeteam.reliance.advice.question_table import KnownQuestion, read_questions
from ropeteam.study.questionnaire import Name, Text
from ropeteam.study.tasks.jars import FEWEST_BEANS, MOST_BEANS
from ropeteam.study.tasks.kind import Task
from ropeteam.tables import Table, read_table
from ropeteam.text.documents import validated
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Image

QUESTION = "q1"
"""Its id in the room, which holds no other."""

LEVELS = {"very_low": 1 / 2, "low": 3 / 4, "about_right": 1, "high": 4 / 3, "very_high": 2}
"""Shares of the truth. Errors of estimation are ratios, so each high level mirrors a low one."""

_OWN_COLUMNS = ("id", "jar", "hint", "confidence", "wrong_advice", "wrong_hint", "wrong_confidence")


class AdviceTask(Task):
    question: str
    answer: Answer
    choices: tuple[Text, ...] = ()
    passage: str = ""
    image: Image | None = None
    jar: Text | None = None
    """The seed of a picture that is drawn with `answer` beans."""
    advice: Annotated[dict[Name, Advice], Field(min_length=1)]
    """By its level, such as right and wrong."""

    @cached_property
    def asked(self) -> Question:
        """Without a jar's picture, which is drawn only when it is shown."""
        kind: Kind = "choice" if self.choices else "open" if isinstance(self.answer, str) else "number"
        return Question.of(self.question, self.choices, kind=kind, passage=self.passage, image=self.image)

    @property
    def truth(self) -> Answer:
        return self.asked.read(self.answer)

    def advice_at(self, level: str) -> Advice:
        advice = self.advice[level]
        return advice.model_copy(update={"answer": self.asked.read(str(advice.answer))})

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if any(each.answer is None for each in self.advice.values()):
            raise ValueError("each piece of advice needs an answer")
        try:
            truth = self.truth
            for level in self.advice:
                self.advice_at(level)
        except BadInput as error:
            raise ValueError(str(error).rstrip(".")) from None
        if self.jar is not None and self.image:
            raise ValueError("a question has a jar or an image, not both")
        if self.jar is not None and not (isinstance(truth, int) and FEWEST_BEANS <= truth <= MOST_BEANS):
            raise ValueError(f"a jar's answer is a whole number from {FEWEST_BEANS} to {MOST_BEANS:,}")
        return self


def as_precise(value: float, truth: float) -> int | float:
    """Rounded to the truth's decimals, so that its digits don't tell it from the truth."""
    return as_number(round(float(value), len(f"{truth:.12f}".rstrip("0").partition(".")[2])))


def read_tasks(path: Path) -> list[AdviceTask]:
    known = read_questions(path).questions
    table = read_table(path, "questions table", ["question", "answer"], _OWN_COLUMNS)
    wrong: list[Advice | None] = [None] * len(known)
    if "wrong_advice" in table:
        wrong = [each.advice for each in read_questions(path, columns={"advice": "wrong_advice"}).questions]
    ids, jars = table.texts("id"), table.texts("jar")
    beside, beside_wrong = _beside_advice(table, ""), _beside_advice(table, "wrong_")
    tasks = []
    for index, (row, other) in enumerate(zip(known, wrong, strict=True)):
        if other and _level_of(other, row) == "right":
            raise table.error(index, "wrong_advice", "It is the right answer. Give a wrong one.")
        if other and row.advice and _level_of(row.advice, row) == "wrong":
            raise table.error(index, "advice", "Beside `wrong_advice`, it must be the right answer.")
        if jars[index] and (row.advice or other):
            raise table.error(index, "jar", "A jar gets advice at five levels. Leave its advice empty.")
        pieces = _advice_for(row, other)
        for level, each in pieces.items():
            hint, confidence = (beside_wrong if level == "wrong" and len(pieces) > 1 else beside)[index]
            added = {"hint": each.hint or hint, "confidence": each.confidence or confidence}
            pieces[level] = each.model_copy(update=added)
        written = {
            "id": "_".join(re.findall(r"\w[\w.-]*", ids[index])) or f"question_{index + 1}",
            "question": row.question.text,
            "answer": row.truth,
            "choices": row.question.choices,
            "passage": row.question.passage,
            "image": row.question.image,
            "jar": jars[index] or None,
            "advice": pieces,
        }
        tasks.append(validated(AdviceTask, written, f"{table.source}, {table.row(index)},"))
    return tasks


def _beside_advice(table: Table, prefix: str) -> list[tuple[str, Confidence | None]]:
    """Each row's hint and confidence."""
    shares = table.numbers(column := f"{prefix}confidence")
    for index, share in enumerate(shares):
        if share is not None and not 0 <= share <= 1:
            raise table.error(index, column, f"{share:g} is no confidence. Write one such as 0.8 or 80%.")
    confidences = (None if share is None else Confidence(value=share) for share in shares)
    return list(zip(table.texts(f"{prefix}hint"), confidences, strict=True))


def _advice_for(row: KnownQuestion, wrong: Advice | None) -> dict[str, Advice]:
    right = Advice(answer=row.truth)
    if wrong:
        return {"right": row.advice or right, "wrong": wrong}
    if row.advice:
        return {_level_of(row.advice, row): row.advice}
    if not isinstance(row.truth, str):
        return {
            level: Advice(answer=as_precise(row.truth * share, row.truth)) for level, share in LEVELS.items()
        }
    if not row.question.choices:
        return {"right": right}
    return {"right": right, "wrong": Advice(answer=_a_rival(row.question, row.truth))}


def _level_of(advice: Advice, row: KnownQuestion) -> str:
    return (
        "right" if advice.answer is not None and row.question.is_same(advice.answer, row.truth) else "wrong"
    )


def _a_rival(question: Question, truth: Answer) -> str:
    rivals = sorted(choice for choice in question.choices if choice != truth)
    return random.Random(question.passage + question.text).choice(rivals)
