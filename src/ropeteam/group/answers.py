"""What each member said about each item."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ropeteam.group.ballot import Stance
from ropeteam.tables.cells import are_yes_and_no, truth_of
from ropeteam.text.words import label_key
from ropeteam.values.errors import BadInput

NUMBER_FOR = {"schulze": "rank", "score": "score"}
"""The column that a method needs beside the answer."""

_STANCE_WORDS: dict[Stance, str] = {
    "approve": "approve approves approved accept agree aye for",
    "object": "object objects objection reject rejected disapprove disagree nay against",
    "abstain": "abstain abstains abstained abstention",
}
_STANCES = {word: stance for stance, words in _STANCE_WORDS.items() for word in words.split()}


class Answer(NamedTuple):
    item: str
    member: str
    answer: str
    """Empty where the member gave none."""
    rank: float | None = None
    score: float | None = None
    criterion: str = ""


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
    return spelt_alike(answers)


def spelt_alike(rows: list[Answer]) -> list[Answer]:
    """A closing full stop, or the zero in 4.0, makes no other answer. Nor does Y beside yes and no."""
    texts = dict.fromkeys(row.answer for row in rows)
    keys = {text: re.sub(r"(?<=\d)\.0+$|(?<=\w)\.$", "", label_key(text)) for text in texts}
    first: dict[object, str] = {}
    is_yes_or_no = are_yes_and_no(texts)
    spelt = {
        text: first.setdefault(truth_of(text) if is_yes_or_no else key, text) for text, key in keys.items()
    }
    if len(first) == len(texts):
        return rows
    return [
        row._replace(answer=spelt[row.answer]) if spelt[row.answer] != row.answer else row for row in rows
    ]


def _number(value: object, place: int) -> float | None:
    try:
        number = math.nan if value is None else float(str(value))
    except ValueError:
        raise BadInput(f"Answer {place} has '{value}' where a rank or score is a number.") from None
    return number if math.isfinite(number) else None


def stance_of(answer: str) -> Stance | None:
    if (truth := truth_of(answer)) is not None:
        return "approve" if truth else "object"
    return _STANCES.get(label_key(answer))
