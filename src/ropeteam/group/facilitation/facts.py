"""What only one member knows, and whether they have told the group. It takes no model."""

import re
from collections.abc import Sequence
from typing import Literal

from ropeteam.board.reading import Point
from ropeteam.group.facilitation.wording import SAID, sentences, share_said
from ropeteam.text.words import stems
from ropeteam.values.base import Frozen
from ropeteam.values.board import Turn


# Its option and side are known beforehand, as a study's are.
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
    points, statements = [], [each for each in sentences(text) if not each.endswith("?")]
    for fact in facts:
        telling = (each for each in statements if has_key_words(each, fact.key_words))
        if words := fact.text if fact.text in text else next(telling, ""):
            points.append(Point(words=words, option=fact.option, side=fact.side))
    return tuple(points)


def points_in(text: str) -> list[str]:
    """One for each line, or for each sentence where there is only one line."""
    lines = [re.sub(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+", "", line).strip() for line in text.splitlines()]
    lines = [line for line in lines if line]
    return lines if len(lines) > 1 else sentences("".join(lines))


def unsaid(points: Sequence[str], messages: Sequence[Turn]) -> list[str]:
    """The points that no message has made, the least touched on first. For their holder's eyes only."""
    shares = {point: share_said(point, messages) for point in points}
    return sorted((point for point, share in shares.items() if share < SAID), key=shares.__getitem__)
