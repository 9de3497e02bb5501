"""A questions table as tasks, with the advice that its cells ask for."""

import random
import re
from pathlib import Path

from ropeteam.reliance.advice.advice import Advice, Confidence
from ropeteam.reliance.advice.question import Answer, Question
from ropeteam.reliance.advice.question_table import KnownQuestion, read_questions
from ropeteam.study.tasks.advice_task import AdviceTask, as_precise
from ropeteam.tables import Table, read_table
from ropeteam.values.documents import validated

LEVELS = {"very_low": 1 / 2, "low": 3 / 4, "about_right": 1, "high": 4 / 3, "very_high": 2}
"""Shares of the truth. Errors of estimation are ratios, so each high level mirrors a low one."""

_OWN_COLUMNS = ("id", "jar", "hint", "confidence", "wrong_advice", "wrong_hint", "wrong_confidence")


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
