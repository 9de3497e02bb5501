"""The teammate's next move, as a pure function of its dials and where it stands."""

from typing import Literal, NamedTuple

from ropeteam.agency.partner.dials import Dials, Setting
from ropeteam.agency.partner.mind import Move, Position

Act = Literal["invite", "why", "propose", "object", "agree"]

_HOLDS: dict[Setting, int] = {"low": 0, "medium": 1, "high": 3}
_GIVING_WAY: dict[Setting, Move] = {"low": "ask", "medium": "concede", "high": "compromise"}
_MESSAGES_BETWEEN: dict[Setting, int | None] = {"low": None, "medium": 6, "high": 3}


class Situation(NamedTuple):
    act: Act
    position: Position | None = None
    option: str | None = None
    """The id of the option that the partner has named."""
    decided: str | None = None
    """The id of the option that the topic is decided for."""
    has_reason: bool = False
    was_offered: bool = False
    """Whether the partner's option is one that the teammate has just offered."""
    was_asked: bool = False
    """Whether the teammate's last move on this topic was to ask the partner."""


def choose_move(dials: Dials, now: Situation) -> Move:
    position = now.position
    if now.decided:
        # A person's decision is final at every setting: the teammate only points out what goes against it.
        is_rival = now.act == "propose" and now.option != now.decided
        return "correct" if is_rival or (now.act == "object" and now.option == now.decided) else "answer"
    if now.act == "why":
        return "justify" if position else "answer"
    if now.act == "agree":
        return "agree"
    if now.act == "invite":
        return "ask" if dials.intentionality == "low" and not (now.was_asked or position) else "propose"
    if position is None:
        return _without_position(dials, now)
    if now.act == "object":
        return _when_challenged(dials, position) if now.option == position.option else "answer"
    was_left_to_them = now.was_asked and (position.challenged or not holds(dials))
    if now.option == position.option or now.was_offered or was_left_to_them:
        return "agree"
    return _when_challenged(dials, position)


def opening_move(dials: Dials) -> Move:
    """How it takes up a topic on which it has no position."""
    return "ask" if dials.intentionality == "low" else "propose"


def holds(dials: Dials) -> int:
    """How many challenges it withstands."""
    return _HOLDS[dials.self_efficacy]


def speaks_unasked(dials: Dials, messages_since: int) -> bool:
    """In a group, whether it is the teammate's turn again."""
    between = _MESSAGES_BETWEEN[dials.intentionality]
    return between is not None and messages_since >= between


def _without_position(dials: Dials, now: Situation) -> Move:
    if now.act == "object":
        return opening_move(dials)
    is_convinced = now.has_reason and dials.self_efficacy != "high"
    return "agree" if dials.intentionality == "low" or now.was_asked or is_convinced else "propose"


def _when_challenged(dials: Dials, position: Position) -> Move:
    if position.challenged < holds(dials):
        return "hold"
    move = _GIVING_WAY[dials.self_regulation]
    return "concede" if move == "compromise" and position.is_compromise else move
