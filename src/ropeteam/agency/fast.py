"""The default scorer: sentence embeddings and cues under fitted weights, with no language model."""

import asyncio
import functools
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ropeteam.agency.cues import DATA, topic_raised_in
from ropeteam.agency.disputes import ACTS, Act, Reading
from ropeteam.agency.scores import OPENING, TurnScore
from ropeteam.agency.signals import OF_SENTENCE, OF_TURN, Numbers, Said, Thread, taken_apart
from ropeteam.models.embedder import DIMENSIONS, default_embedder
from ropeteam.text.documents import parse_json, read_text, validated
from ropeteam.text.files import write_files
from ropeteam.values.base import Frozen
from ropeteam.values.board import Turn
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Embedder

SHIPPED = DATA / "weights.json"
PER_SENTENCE = len(OF_SENTENCE) + DIMENSIONS
WIDTH = PER_SENTENCE + len(OF_TURN) + 1

_Weight = Annotated[float, Field(ge=-1000, le=1000)]

_TURNS_AT_ONCE = 256


class _StoredAct(Frozen):
    bias: _Weight
    sentence: dict[str, _Weight]
    turn: dict[str, _Weight]
    embedding: Annotated[tuple[_Weight, ...], Field(min_length=DIMENSIONS, max_length=DIMENSIONS)]


class _Stored(Frozen):
    format: Literal[1]
    trained_on: tuple[str, ...]
    acts: dict[Act, _StoredAct]


@dataclass(frozen=True)
class Weights:
    rows: Numbers
    """For each act: the weights of a sentence's signals and embedding, of the turn's signals, and a bias."""
    trained_on: frozenset[str] = frozenset()
    """Digests of the conversations that they were fitted to."""

    @classmethod
    def read(cls, path: Path) -> "Weights":
        source = f"The scorer file {path}"
        stored = validated(_Stored, parse_json(read_text(path, "scorer file"), source), source)
        shapes = {(frozenset(each.sentence), frozenset(each.turn)) for each in stored.acts.values()}
        if len(stored.acts) < len(ACTS) or shapes != {(frozenset(OF_SENTENCE), frozenset(OF_TURN))}:
            raise BadInput(
                f"{source} doesn't fit this release's cues. Make it again with `ropeteam agency train`."
            )
        rows = [
            [*map(each.sentence.get, OF_SENTENCE), *each.embedding, *map(each.turn.get, OF_TURN), each.bias]
            for each in (stored.acts[act] for act in ACTS)
        ]
        return cls(np.array(rows), frozenset(stored.trained_on))

    def write(self, path: Path, *, overwrite: bool = False) -> None:
        acts = ",\n".join(
            f'  "{act}": {{\n{_lines(_named(row.round(3).tolist()))}\n  }}'
            for act, row in zip(ACTS, self.rows, strict=True)
        )
        seen = json.dumps(sorted(self.trained_on))
        text = f'{{"format": 1,\n "trained_on": {seen},\n "acts": {{\n{acts}\n}}}}\n'
        write_files({path: text}, overwrite=overwrite)


@functools.cache
def shipped_weights() -> Weights:
    return Weights.read(SHIPPED)


def _named(row: list[float]) -> dict[str, object]:
    return {
        "bias": row[-1],
        "sentence": dict(zip(OF_SENTENCE, row, strict=False)),
        "turn": dict(zip(OF_TURN, row[PER_SENTENCE:-1], strict=True)),
        "embedding": row[len(OF_SENTENCE) : PER_SENTENCE],
    }


def _lines(parts: Mapping[str, object]) -> str:
    return ",\n".join(f'    "{name}": {json.dumps(part)}' for name, part in parts.items())


@dataclass(frozen=True)
class Heard:
    """All that the scorer made of one turn."""

    said: Said
    arrival: Numbers
    """Its signals in the topic of the turn before, which tell whether it shifts the topic."""
    signals: Numbers
    reading: Reading
    score: TurnScore


class FastScorer:
    def __init__(self, embedder: Embedder | None = None, weights: Weights | None = None) -> None:
        self.embedder, self.weights = embedder or default_embedder(), weights or shipped_weights()

    async def score(self, turns: Sequence[Turn], topics: Sequence[str] | None = None) -> list[TurnScore]:
        scores, scored = (heard.score for heard in self.hear(turns, topics)), []
        # A batch at a time, so that a long conversation can be cancelled.
        while batch := await asyncio.to_thread(lambda: list(islice(scores, _TURNS_AT_ONCE))):
            scored += batch
        return scored

    def score_now(self, turns: Sequence[Turn], topics: Sequence[str] | None = None) -> list[TurnScore]:
        """`score`, blocking."""
        return [heard.score for heard in self.hear(turns, topics)]

    def hear(
        self, turns: Sequence[Turn], topics: Sequence[str] | None, known: Sequence[Mapping[Act, float]] = ()
    ) -> Iterator[Heard]:
        """Go through a conversation. Training passes what is `known` of each turn, in place of guesses."""
        if topics is not None and len(topics) != len(turns):
            raise BadInput(
                f"There are {len(turns)} turns and {len(topics)} topics. Give one topic for each turn."
            )
        thread = Thread(OPENING)
        threads = {OPENING: thread}
        for place, said in enumerate(self._taken_apart(turns)):
            arrival = signals = thread.signals_of(said)
            reading = self._read(said, signals)
            topic = topics[place] if topics else _topic_after(thread, said, reading)
            if topic != thread.dispute.topic:
                thread = threads.setdefault(topic, Thread(topic))
                signals = thread.signals_of(said)
                reading = self._read(said, signals)
            if known:
                reading = Reading({**reading.odds, **known[place]}, reading.words)
            thread.latest.append((said, reading))
            yield Heard(said, arrival, signals, reading, thread.dispute.hear(said.turn, reading))

    def _taken_apart(self, turns: Sequence[Turn]) -> Iterator[Said]:
        for start in range(0, len(turns), _TURNS_AT_ONCE):
            yield from taken_apart(turns[start : start + _TURNS_AT_ONCE], self.embedder)

    def _read(self, said: Said, signals: Numbers) -> Reading:
        """A turn does what any of its sentences does, and the sentence that does so most is quoted."""
        if not said.sentences:
            return Reading(dict.fromkeys(ACTS, 0.0), dict.fromkeys(ACTS, ""))
        weights = self.weights.rows
        by_sentence = said.rows @ weights[:, :PER_SENTENCE].T
        logits = np.logaddexp.reduce(by_sentence) + weights[:, PER_SENTENCE:-1] @ signals + weights[:, -1]
        odds = (1 + np.tanh(logits / 2)) / 2
        words = [said.sentences[best].text for best in by_sentence.argmax(axis=0)]
        return Reading(dict(zip(ACTS, odds.tolist(), strict=True)), dict(zip(ACTS, words, strict=True)))


def _topic_after(thread: Thread, said: Said, reading: Reading) -> str:
    topic = thread.dispute.topic
    if topic == OPENING:
        is_raised = reading.does("offers", "prefers", "reasons") or bool(said.cues & {"asks", "moves_on"})
        is_new = is_raised and not thread.dispute.standings
    else:
        is_new = reading.does("shifts")
    if not is_new:
        return topic
    return topic_raised_in(said.turn.text) or topic
