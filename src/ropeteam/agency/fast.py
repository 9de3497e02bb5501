"""The default scorer: sentence embeddings and cues under fitted weights, with no language model."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ropeteam.agency.cues import topic_raised_in
from ropeteam.agency.disputes import ACTS, Act, Reading
from ropeteam.agency.scores import OPENING, TurnScore
from ropeteam.agency.signals import Numbers, Said, Thread, taken_apart
from ropeteam.agency.weights import PER_SENTENCE, Weights, shipped_weights
from ropeteam.models.embedder import default_embedder
from ropeteam.values.board import Turn
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Embedder

_TURNS_AT_ONCE = 256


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
