"""How well scores match labels. No conversation is ever on both sides of a split."""

from collections import Counter
from collections.abc import Sequence

from ropeteam.agency.fast import FastScorer
from ropeteam.agency.scores import FEATURES, LEVELS, NEED_AN_OCCASION, Feature, Level, TurnScore
from ropeteam.agency.training import train
from ropeteam.agency.transcripts import Conversation
from ropeteam.values.base import Frozen
from ropeteam.values.errors import BadInput

FOLDS = 5


class Agreement(Frozen):
    turns: int
    accuracy: float
    macro_f1: float
    """The mean F1 of the levels that were labelled or given."""
    majority_accuracy: float
    majority_macro_f1: float
    """What always giving the commonest label would get."""
    confusion: dict[Level, dict[Level, int]]
    """Turns by their label, then by the level that they were given."""


def evaluate(
    conversations: Sequence[Conversation], scored: Sequence[Sequence[TurnScore]]
) -> dict[Feature, Agreement]:
    """For each labelled feature. "No occasion" counts as none, so an occasion that is made up is an error."""
    turns = [
        (labels.levels, score)
        for conversation, scores in zip(conversations, scored, strict=True)
        for labels, score in zip(conversation.labels, scores, strict=True)
        if labels.levels
    ]
    found = {}
    for feature in FEATURES:
        if any(feature in levels for levels, _ in turns):
            pairs: Counter[tuple[Level, Level]] = Counter(
                (levels.get(feature, "none"), given.level if (given := score.of(feature)) else "none")
                for levels, score in turns
                if feature in levels or feature in NEED_AN_OCCASION
            )
            found[feature] = _agreement(pairs)
    return found


def cross_validated(conversations: Sequence[Conversation], start: FastScorer) -> list[list[TurnScore]]:
    """Each conversation's scores from a scorer that was trained on others. Copies stay together."""
    digests = [conversation.digest for conversation in conversations]
    labelled = sorted({each.digest for each in conversations if each.is_labelled})
    if len(labelled) < 2:
        raise BadInput(
            "Training needs labels in at least two different conversations, so that it can be tested on one "
            "that it has not seen."
        )
    folds = {digest: place % FOLDS for place, digest in enumerate(labelled)}
    homes = [folds.get(digest, 0) for digest in digests]
    scorers = {
        fold: train([each for each, home in zip(conversations, homes, strict=True) if home != fold], start)
        for fold in set(homes)
    }
    return [
        scorers[home].score_now(each.turns, each.topics)
        for each, home in zip(conversations, homes, strict=True)
    ]


def _agreement(pairs: Counter[tuple[Level, Level]]) -> Agreement:
    confusion = {label: {given: pairs[label, given] for given in LEVELS} for label in LEVELS}
    labelled = {label: sum(confusion[label].values()) for label in LEVELS}
    commonest = max(LEVELS, key=lambda label: labelled[label])
    accuracy, macro_f1 = _accuracy_and_f1(pairs)
    baseline = _accuracy_and_f1(Counter({(label, commonest): count for label, count in labelled.items()}))
    return Agreement(
        turns=pairs.total(),
        accuracy=accuracy,
        macro_f1=macro_f1,
        majority_accuracy=baseline[0],
        majority_macro_f1=baseline[1],
        confusion=confusion,
    )


def _accuracy_and_f1(pairs: Counter[tuple[Level, Level]]) -> tuple[float, float]:
    mentions = {level: sum(count * pair.count(level) for pair, count in pairs.items()) for level in LEVELS}
    f1s = [2 * pairs[level, level] / count for level, count in mentions.items() if count]
    right = sum(pairs[level, level] for level in LEVELS)
    return round(right / pairs.total(), 3), round(sum(f1s) / len(f1s), 3)
