"""Fitting the fast scorer to labelled conversations, and testing it on others."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from ropeteam.agency.cues import CUES
from ropeteam.agency.disputes import ACTS, STANCES, Act
from ropeteam.agency.fast import OF_CONTEXT, OF_SENTENCE, PER_SENTENCE, FastScorer, Numbers, Weights
from ropeteam.agency.scores import FEATURES, LEVELS, NEED_AN_OCCASION, Feature, Level, TurnScore
from ropeteam.agency.transcripts import Conversation, Labels
from ropeteam.models.embedder import DIMENSIONS
from ropeteam.values.base import Frozen
from ropeteam.values.errors import BadInput

# A wish or a reason is in a sentence, and a greeting or a question beside it takes nothing away.
_IN_ONE_SENTENCE: tuple[Act, ...] = ("offers", "prefers", "sides", "reasons")

FOLDS = 5


@dataclass(frozen=True)
class _Example:
    rows: Numbers
    signals: Numbers
    truth: float


def train(conversations: Sequence[Conversation], start: FastScorer) -> FastScorer:
    """A scorer fitted to the labels. It stays near `start` where they say little."""
    examples: dict[Act, list[_Example]] = {act: [] for act in ACTS}
    for conversation in conversations:
        topics, known = conversation.topics, [_acts_in(labels) for labels in conversation.labels]
        for place, heard in enumerate(start.hear(conversation.turns, topics, known)):
            if not heard.said.sentences:
                continue
            for act, truth in known[place].items():
                examples[act].append(_Example(heard.said.rows, heard.signals, truth))
            if topics and place:
                examples["shifts"].append(
                    _Example(heard.said.rows, heard.arrival, topics[place] != topics[place - 1])
                )
    # Weights that were fitted before are surer than a first guess.
    freedom = 0.5 if start.weights.trained_on else 1.0
    rows = [
        _fitted(examples[act], row, freedom * _spread(act))
        for act, row in zip(ACTS, start.weights.rows, strict=True)
    ]
    seen = start.weights.trained_on | {conversation.digest for conversation in conversations}
    return FastScorer(start.embedder, Weights(np.array(rows), seen))


def _acts_in(labels: Labels) -> dict[Act, float]:
    """What a turn's labels say that it does, and doesn't do."""
    levels = labels.levels
    acts: dict[Act, float] = {}
    if level := levels.get("intentionality"):
        acts |= {"offers": level != "none", "prefers": level == "strong"}
    if level := levels.get("motivation"):
        acts |= {"sides": level != "none", "reasons": level == "strong"}
    if labels.stance:
        acts |= {act: act == labels.stance for act in STANCES}
    if level := levels.get("self_efficacy"):
        acts["objects"] = level != "none"
    if level := levels.get("self_regulation"):
        acts |= {"agrees": level == "moderate", "revises": level == "strong"}
    return acts


def _spread(act: Act) -> Numbers:
    """How far each weight is expected to move: the deviation of its normal prior."""
    turn_cues = 0.0 if act in _IN_ONE_SENTENCE else 0.6
    return np.repeat(
        [0.9, 1.2, turn_cues, 0.9, 3.0], [len(OF_SENTENCE), DIMENSIONS, len(CUES), len(OF_CONTEXT), 1]
    )


def _fitted(examples: Sequence[_Example], start: Numbers, spread: Numbers) -> Numbers:
    """Logistic regression in which a turn's sentences are pooled by a soft maximum."""
    if not examples:
        return start
    rows = np.concatenate([example.rows for example in examples])
    signals = np.array([[*example.signals, 1.0] for example in examples])
    truths = np.array([example.truth for example in examples], float)
    sizes = np.array([len(example.rows) for example in examples])
    firsts = np.cumsum(sizes) - sizes

    def loss(steps: Numbers) -> tuple[float, Numbers]:
        weights = start + steps * spread
        by_sentence = rows @ weights[:PER_SENTENCE]
        pooled = np.logaddexp.reduceat(by_sentence, firsts)
        logits = pooled + signals @ weights[PER_SENTENCE:]
        errors = expit(logits) - truths
        blame = np.repeat(errors, sizes) * np.exp(by_sentence - np.repeat(pooled, sizes))
        slope = np.concatenate([blame @ rows, errors @ signals]) * spread + steps
        return float((np.logaddexp(0, logits) - truths * logits).sum() + steps @ steps / 2), slope

    steps: Numbers = minimize(loss, np.zeros_like(start), jac=True, method="L-BFGS-B", tol=1e-7).x
    return start + steps * spread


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
