"""Scored conversations as one JSON document."""

from collections.abc import Sequence
from typing import Any

from ropeteam.agency.scores import FEATURES, Scores, TurnScore, by_speaker, by_topic, leader
from ropeteam.agency.transcripts import Conversation


def as_document(
    conversations: Sequence[Conversation], scored: Sequence[Sequence[TurnScore]]
) -> dict[str, Any]:
    """Turns are in the table's order. Speakers are summed up within each conversation."""
    turns, speakers, topics, leaders = {}, [], [], []
    for conversation, scores in zip(conversations, scored, strict=True):
        within = {"conversation": conversation.name}
        for row, turn, score in zip(conversation.rows, conversation.turns, scores, strict=True):
            turns[row] = {**within, **turn.model_dump(), "topic": score.topic, **_flat(score)}
        speakers += [
            {**within, "speaker": each.speaker, "turns": each.turns, **_flat(each)}
            for each in by_speaker(scores)
        ]
        topics += [
            {**within, "topic": each.topic, "speaker": each.speaker, "turns": each.turns, **_flat(each)}
            for each in by_topic(scores)
        ]
        leaders.append({**within, "leader": leader(by_speaker(scores))})
    return {
        "turns": [turns[row] for row in sorted(turns)],
        "speakers": speakers,
        "topics": topics,
        "conversations": leaders,
    }


def _flat(scores: Scores) -> dict[str, Any]:
    each = {feature: scores.of(feature) for feature in FEATURES}
    return {
        **{feature: shown and shown.score for feature, shown in each.items()},
        "levels": {feature: shown and shown.level for feature, shown in each.items()},
        "words": {feature: shown and shown.words for feature, shown in each.items()},
        "agency": scores.agency,
        "overall": scores.overall,
    }
