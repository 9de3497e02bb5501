"""Who led, and when: as one HTML page with no script and nothing to fetch, or as one JSON document."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ropeteam.agency.cues import DATA
from ropeteam.agency.scores import (
    FEATURE_NAMES,
    FEATURES,
    OPENING,
    Scores,
    SpeakerScore,
    TurnScore,
    by_speaker,
    by_topic,
    leader,
)
from ropeteam.agency.transcripts import Conversation
from ropeteam.text.files import write_files
from ropeteam.text.report_page import report_page

_LANES = 8
_MAX_BARS = 240
_WIDTH = 760


@dataclass(frozen=True)
class _Stretch:
    """Turns in a row on one topic."""

    topic: str
    first: int
    turns: int
    leader: str | None


@dataclass(frozen=True)
class _Bar:
    first: int
    turns: int
    agency: float


def write_report(
    conversations: Sequence[Conversation],
    scored: Sequence[Sequence[TurnScore]],
    path: Path,
    *,
    overwrite: bool = False,
) -> None:
    parts = [_part(conversation, scores) for conversation, scores in zip(conversations, scored, strict=True)]
    page = report_page(DATA / "report.html", parts=parts, features=FEATURE_NAMES, width=_WIDTH)
    write_files({path: page}, overwrite=overwrite)


def _part(conversation: Conversation, scores: Sequence[TurnScore]) -> dict[str, object]:
    speakers = by_speaker(scores)
    busiest = {each.speaker for each in sorted(speakers, key=lambda each: -each.turns)[:_LANES]}
    topics: dict[str | None, list[SpeakerScore]] = {}
    for each in by_topic(scores):
        topics.setdefault(each.topic, []).append(each)
    return {
        "name": conversation.name,
        "turns": list(zip(conversation.turns, scores, strict=True)),
        "speakers": speakers,
        "leader": leader(speakers),
        "topics": {topic: each for topic, each in topics.items() if topic != OPENING},
        "stretches": _stretches(scores),
        "lanes": {each.speaker: _bars(scores, each.speaker) for each in speakers if each.speaker in busiest},
    }


def _stretches(scores: Sequence[TurnScore]) -> list[_Stretch]:
    found, first = [], 0
    for topic, group in itertools.groupby(scores, key=lambda score: score.topic):
        turns = list(group)
        found.append(_Stretch(topic, first, len(turns), leader(by_topic(turns))))
        first += len(turns)
    return found


def _bars(scores: Sequence[TurnScore], speaker: str) -> list[_Bar]:
    """One for each of the speaker's turns. In a long conversation, one for their mean in each span."""
    span = math.ceil(len(scores) / _MAX_BARS)
    found = []
    for first in range(0, len(scores), span):
        turns = scores[first : first + span]
        if own := [score.agency for score in turns if score.speaker == speaker]:
            found.append(_Bar(first, len(turns), sum(own) / len(own)))
    return found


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
