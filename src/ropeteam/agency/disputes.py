"""From what each turn does to its scores: who has a position, who was challenged, and how they answered."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from ropeteam.agency.scores import FeatureScore, TurnScore, showing
from ropeteam.values.board import Turn

Act = Literal["offers", "prefers", "sides", "reasons", "objects", "agrees", "revises", "shifts"]
ACTS: tuple[Act, ...] = get_args(Act)
STANCES: tuple[Act, ...] = ("objects", "agrees", "revises")

_REMEMBERED_SPEAKERS = 12
_MAX_QUOTE = 240


@dataclass(frozen=True)
class Reading:
    """What a scorer makes of one turn."""

    odds: Mapping[Act, float]
    """How likely it is that the turn does each thing. `offers` includes `prefers`, and `sides` `reasons`."""
    words: Mapping[Act, str]

    def does(self, *acts: Act) -> bool:
        return any(self.odds[act] >= 0.5 for act in acts)

    @property
    def stance(self) -> Act | None:
        """The likeliest way in which it meets the others' view, if it likely does at all."""
        likeliest = max(STANCES, key=lambda act: self.odds[act])
        return likeliest if sum(self.odds[act] for act in STANCES) >= 0.5 else None


@dataclass
class Standing:
    """Where a speaker who has taken a position stands."""

    holds: int = 0
    challenger: str | None = None
    is_due: bool = False
    """Whether their next turn answers a challenge, whatever it says."""


class Dispute:
    """One topic of a conversation, heard a turn at a time."""

    def __init__(self, topic: str) -> None:
        self.topic = topic
        self.standings: dict[str, Standing] = {}
        """By speaker. The last to have argued is last."""

    def hear(self, turn: Turn, reading: Reading) -> TurnScore:
        own, stance = self.standings.get(turn.speaker), reading.stance
        is_answer = bool(own and (own.is_due or (own.challenger is not None and stance)))
        efficacy = _efficacy(reading, own.holds) if own and is_answer else None
        regulation = _regulation(reading) if is_answer or (own and stance == "revises") else None
        self._move_on(turn, reading, is_answer)
        return TurnScore(
            speaker=turn.speaker,
            topic=self.topic,
            intentionality=_graded(reading, "offers", "prefers"),
            motivation=_graded(reading, "sides", "reasons"),
            self_efficacy=efficacy,
            self_regulation=regulation,
        )

    def _move_on(self, turn: Turn, reading: Reading, is_answer: bool) -> None:
        own, stance = self.standings.get(turn.speaker, Standing()), reading.stance
        own.is_due = False
        if stance == "agrees":
            own.holds, own.challenger = 0, None
            for other in self.standings.values():
                if other.challenger == turn.speaker:
                    other.challenger, other.is_due = None, False
        elif stance == "objects" or (stance == "revises" and is_answer):
            own.holds += is_answer and stance == "objects"
            self._challenge(turn, own.challenger)
        if stance in ("objects", "revises") or reading.does("offers", "prefers", "reasons"):
            self.standings.pop(turn.speaker, None)
            self.standings[turn.speaker] = own
            if len(self.standings) > _REMEMBERED_SPEAKERS:
                del self.standings[next(iter(self.standings))]

    def _challenge(self, turn: Turn, challenger: str | None) -> None:
        """Anyone with a position may answer. The speaker's challenger must, or else the last to argue."""
        others = [speaker for speaker in self.standings if speaker != turn.speaker]
        for speaker in others:
            self.standings[speaker].challenger = turn.speaker
        if others:
            self.standings[challenger if challenger in others else others[-1]].is_due = True


def _graded(reading: Reading, moderate: Act, strong: Act) -> FeatureScore:
    """The likeliest level picks the third of the scale, and the odds the place within it."""
    some, much = max(reading.odds[moderate], reading.odds[strong]), reading.odds[strong]
    if much >= 0.5:
        return _placed(2, 2 * much - 1, reading.words[strong])
    if some >= 0.5:
        return _placed(1, (some - 0.5) / 2 + 1.5 * much, reading.words[moderate])
    return _placed(0, some + much, "")


def _efficacy(reading: Reading, earlier_holds: int) -> FeatureScore:
    odds, words = reading.odds["objects"], reading.words["objects"]
    if reading.stance != "objects":
        return _placed(0, odds, "")
    if not earlier_holds:
        return _placed(1, 0.2 + 0.4 * odds, words)
    return _placed(2, 0.4 * odds + 1 - 1 / earlier_holds**0.5, words)


def _regulation(reading: Reading) -> FeatureScore:
    odds = reading.odds
    if reading.stance == "revises":
        return _placed(2, odds["revises"], reading.words["revises"])
    if reading.stance == "agrees":
        return _placed(1, 0.5 * odds["agrees"] + 0.5 * odds["revises"], reading.words["agrees"])
    return _placed(0, odds["agrees"] + odds["revises"], "")


def _placed(third: int, place: float, words: str) -> FeatureScore:
    if len(words) > _MAX_QUOTE:
        words = re.sub(r"\s+\S*$", "", words[:_MAX_QUOTE])
    # Kept off the borders, so that rounding never changes the level.
    return showing((third + 0.01 + 0.98 * min(place, 1.0)) / 3, words)
