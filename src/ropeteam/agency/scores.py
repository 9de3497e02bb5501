"""The four features of agency (Sharma et al., EACL 2024), and what a scorer says of a turn."""

from collections.abc import Iterable, Sequence
from typing import Literal, Protocol, get_args

from ropeteam.values.base import Frozen
from ropeteam.values.board import Turn

Feature = Literal["intentionality", "motivation", "self_efficacy", "self_regulation"]
Level = Literal["none", "moderate", "strong"]
Overall = Literal["low", "medium", "high"]

FEATURES: tuple[Feature, ...] = get_args(Feature)
LEVELS: tuple[Level, ...] = get_args(Level)
NEED_AN_OCCASION: tuple[Feature, ...] = ("self_efficacy", "self_regulation")
FEATURE_NAMES: dict[Feature, str] = {feature: feature.replace("_", "-").capitalize() for feature in FEATURES}
OPENING = "opening"
"""The topic of the turns before anyone raises a subject."""

_CLEAR_LEAD = 0.1


class FeatureScore(Frozen):
    score: float
    """From 0 to 1: none is below a third, and strong is from two thirds."""
    words: str = ""
    """The words that show it, quoted from the turn. Empty where the level is none."""

    @property
    def level(self) -> Level:
        return LEVELS[_third(self.score)]


class Scores(Frozen):
    intentionality: FeatureScore
    motivation: FeatureScore
    self_efficacy: FeatureScore | None = None
    """None unless the speaker's position had been challenged."""
    self_regulation: FeatureScore | None = None
    """None unless the speaker had a position and a cause to change it."""

    def of(self, feature: Feature) -> FeatureScore | None:
        found: FeatureScore | None = getattr(self, feature)
        return found

    @property
    def agency(self) -> float:
        """From 0 to 1. Holding and revising exclude each other, so only the higher of the two counts."""
        answer = max((each.score for each in (self.self_efficacy, self.self_regulation) if each), default=0.0)
        return round(0.45 * self.intentionality.score + 0.35 * self.motivation.score + 0.2 * answer, 3)

    @property
    def overall(self) -> Overall:
        overalls: tuple[Overall, ...] = get_args(Overall)
        return overalls[_third(self.agency)]


class TurnScore(Scores):
    speaker: str
    topic: str


class SpeakerScore(Scores):
    """How a speaker did in one topic, or in a whole conversation."""

    speaker: str
    topic: str | None
    """None for the whole conversation."""
    turns: int


class Scorer(Protocol):
    async def score(self, turns: Sequence[Turn], topics: Sequence[str] | None = None) -> list[TurnScore]:
        """Score one conversation, each turn from itself and earlier ones. Topics are found unless given."""


def by_topic(scored: Iterable[TurnScore]) -> list[SpeakerScore]:
    """For each speaker in each topic, the mean of their strongest third: nobody leads in every turn."""
    groups: dict[tuple[str, str], list[TurnScore]] = {}
    for turn in scored:
        groups.setdefault((turn.speaker, turn.topic), []).append(turn)
    found = []
    for (speaker, topic), turns in groups.items():
        means = {feature: _mean(_strongest_third(turns, feature)) for feature in FEATURES}
        found.append(
            SpeakerScore.model_validate({"speaker": speaker, "topic": topic, "turns": len(turns), **means})
        )
    return found


def by_speaker(scored: Iterable[TurnScore]) -> list[SpeakerScore]:
    """For each speaker, the mean of their topics, weighted by their turns in each."""
    groups: dict[str, list[SpeakerScore]] = {}
    for part in by_topic(scored):
        groups.setdefault(part.speaker, []).append(part)
    found = []
    for speaker, parts in groups.items():
        # Greetings say nothing of a speaker who went on to discuss something.
        counted = [part for part in parts if part.topic != OPENING] or parts
        each_turn = [part for part in counted for _ in range(part.turns)]
        means = {feature: _mean(_shown(each_turn, feature)) for feature in FEATURES}
        turns = sum(part.turns for part in parts)
        found.append(
            SpeakerScore.model_validate({"speaker": speaker, "topic": None, "turns": turns, **means})
        )
    return found


def leader(speakers: Iterable[SpeakerScore]) -> str | None:
    """Who showed clearly the most agency. None if it was close, or if everyone's was low."""
    ranked = sorted(speakers, key=lambda each: -each.agency)
    if not ranked or ranked[0].overall == "low":
        return None
    is_clear = len(ranked) == 1 or ranked[0].agency - ranked[1].agency >= _CLEAR_LEAD
    return ranked[0].speaker if is_clear else None


def _shown(parts: Sequence[Scores], feature: Feature) -> list[FeatureScore]:
    return [each for part in parts if (each := part.of(feature))]


def _strongest_third(turns: Sequence[Scores], feature: Feature) -> list[FeatureScore]:
    ranked = sorted(_shown(turns, feature), key=lambda each: -each.score)
    return ranked[: max(1, len(ranked) // 3)]


def _mean(shown: Sequence[FeatureScore]) -> FeatureScore | None:
    if not shown:
        return None
    return showing(
        sum(each.score for each in shown) / len(shown), max(shown, key=lambda each: each.score).words
    )


def showing(score: float, words: str) -> FeatureScore:
    """A rounded score, with its words only if it reaches a level."""
    score = round(min(max(score, 0.0), 1.0), 3)
    return FeatureScore(score=score, words=words if _third(score) else "")


def _third(score: float) -> int:
    return min(int(score * 3), 2)
