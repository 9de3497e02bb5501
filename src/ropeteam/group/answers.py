"""The answers table: what each member said about each item."""

import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ropeteam.tables import label_key, read_table
from ropeteam.values.errors import BadInput


class Answer(NamedTuple):
    item: str
    member: str
    answer: str
    """Empty where the member gave none."""
    rank: float | None = None
    score: float | None = None
    criterion: str = ""


def read_answers(
    path: str | os.PathLike[str], number: str | None = None, columns: Mapping[str, str] | None = None
) -> tuple[list[Answer], list[str]]:
    """The rows, and notes on the file. `number` is the column that the method needs: rank or score."""
    required = ["item", "member", "answer", *([number] if number else [])]
    optional = [name for name in ("rank", "score", "criterion") if name != number]
    table = read_table(Path(path), "answers table", required, optional, columns=columns or {})
    names = (
        table.labels("item", required=True),
        table.labels("member", required=True),
        _alike(table.labels("answer")),
    )
    has_repeats = "rank" in table and len(set(zip(*names[:2], strict=True))) < len(table)
    read = number or ("rank" if has_repeats else None)
    ranks, scores = (
        table.numbers(name) if name == read else [None] * len(table) for name in ("rank", "score")
    )
    return list(map(Answer, *names, ranks, scores, table.labels("criterion"))), list(table.notes)


def as_answers(rows: Iterable[Sequence[object]]) -> list[Answer]:
    """Rows from a program, with each name and answer in its first spelling."""
    spellings: dict[tuple[str, str], str] = {}

    def spelt(column: str, value: object) -> str:
        text = "" if value is None or value != value else str(value).strip()  # NaN differs from itself.
        return spellings.setdefault((column, label_key(text)), text)

    answers = []
    for place, row in enumerate(rows, 1):
        if isinstance(row, str | Mapping) or not 3 <= len(row) <= len(Answer._fields):
            raise BadInput(
                f"Answer {place} must be (item, member, answer), then any of rank, score, criterion."
            )
        item, member, answer, rank, score, criterion = (*row, None, None, None)[:6]
        names = spelt("item", item), spelt("member", member), spelt("answer", answer)
        answers.append(
            Answer(*names, _number(rank, place), _number(score, place), spelt("criterion", criterion))
        )
    alike = _alike([row.answer for row in answers])
    return [row._replace(answer=answer) for row, answer in zip(answers, alike, strict=True)]


def _alike(answers: Sequence[str]) -> list[str]:
    """A closing full stop, or the zero in 4.0, makes no other answer."""
    first: dict[str, str] = {}
    keys = {text: re.sub(r"(?<=\d)\.0+$|(?<=\w)\.$", "", label_key(text)) for text in dict.fromkeys(answers)}
    return [first.setdefault(keys[text], text) for text in answers]


def _number(value: object, place: int) -> float | None:
    try:
        number = math.nan if value is None else float(str(value))
    except ValueError:
        raise BadInput(f"Answer {place} has '{value}' where a rank or score is a number.") from None
    return number if math.isfinite(number) else None
