"""Facts whose option and side are known beforehand, as a study's are. They reach the board with no model."""

from collections.abc import Sequence
from typing import Literal

from ropeteam.board.reading import Point
from ropeteam.group.facilitation.wording import sentences
from ropeteam.text.words import stems
from ropeteam.values.base import Frozen


class KnownFact(Frozen):
    text: str
    option: str
    side: Literal["good", "bad"]
    key_words: tuple[str, ...] = ()
    """Any of these shows that it was told. With none, it must be told word for word."""


def has_key_words(text: str, key_words: Sequence[str]) -> bool:
    said = set(stems(text))
    return any((words := set(stems(each))) and words <= said for each in key_words)


def points_told(text: str, facts: Sequence[KnownFact]) -> tuple[Point, ...]:
    """Each in the words of the message, so the board tells no more of a fact than its holder did."""
    points = []
    for fact in facts:
        telling = (
            each for each in sentences(text) if not each.endswith("?") and has_key_words(each, fact.key_words)
        )
        if words := fact.text if fact.text in text else next(telling, ""):
            points.append(Point(words=words, option=fact.option, side=fact.side))
    return tuple(points)
