"""The default scorer: sentence embeddings and cues under fitted weights, with no language model.

Its signals are the numbers that it weighs: of each sentence, and of the turn among earlier turns.
"""

import asyncio
import functools
import json
import math
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from ropeteam.agency.cues import CUES, DATA, Sentence, sentences_of, topic_raised_in
from ropeteam.agency.disputes import ACTS, Act, Dispute, Reading
from ropeteam.agency.scores import OPENING, TurnScore
from ropeteam.models.embedder import DIMENSIONS, default_embedder
from ropeteam.text.documents import parse_json, read_text, validated
from ropeteam.text.files import write_files
from ropeteam.values.base import Frozen
from ropeteam.values.board import Turn
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Embedder

Numbers = NDArray[np.float64]

OF_SENTENCE = (*CUES, "length", "brief", "follows_wish", "plain_statement")
OF_CONTEXT = (
    "length", "brief", "first", "has_position", "rival_has_position", "challenged", "disputed", "has_held",
    "after_options", "after_question", "after_offer", "after_agreement", "after_compromise", "after_self",
    "takes_option", "like_own", "own_words", "rival_words", "both_words", "rival_wish", "like_topic",
    "new_words", "after_preference", "after_objection", "counter_offer", "statement_against",
    "joins_both", "goes_along", "back_to_own", "changes_own",
)  # fmt: skip
OF_TURN = (*CUES, *OF_CONTEXT)

_WISHES = frozenset({"wants", "needs", "urges", "should", "best"})
_GOING_ALONG = frozenset({"assents", "agrees", "gives_way"})
_RESISTING = frozenset({"but", "persists", "refuses", "instead", "grants"})
_NOT_PLAIN = _WISHES | _GOING_ALONG | {"asks", "chats", "floats", "defers", "grants", "bargains"}
_REMEMBERED_TURNS = 12

SHIPPED = DATA / "weights.json"
PER_SENTENCE = len(OF_SENTENCE) + DIMENSIONS

_Weight = Annotated[float, Field(ge=-1000, le=1000)]

_TURNS_AT_ONCE = 256


@dataclass(frozen=True)
class Said:
    """A turn's text, taken apart."""

    turn: Turn
    sentences: Sequence[Sentence]
    rows: Numbers
    """For each sentence, `OF_SENTENCE` and then its embedding."""
    meaning: Numbers
    cues: frozenset[str]
    stems: frozenset[str]


def taken_apart(turns: Sequence[Turn], embedder: Embedder) -> list[Said]:
    split = [sentences_of(turn.text) for turn in turns]
    gists = sorted({sentence.gist for sentences in split for sentence in sentences})
    vectors = dict(zip(gists, embedder.embed(gists), strict=True))
    found = []
    for turn, sentences in zip(turns, split, strict=True):
        rows, cues = np.zeros((len(sentences), len(OF_SENTENCE) + DIMENSIONS)), frozenset[str]()
        for row, sentence in zip(rows, sentences, strict=True):
            is_plain = sentence.length > 4 and not sentence.cues & _NOT_PLAIN
            shape = [*_size(sentence.length), is_plain and bool(cues & _WISHES), is_plain]
            row[: len(OF_SENTENCE)] = [*(cue in sentence.cues for cue in CUES), *shape]
            row[len(OF_SENTENCE) :] = vectors[sentence.gist]
            cues |= sentence.cues
        meaning = _unit(np.array([each.length for each in sentences]) @ rows[:, len(OF_SENTENCE) :])
        stems = frozenset[str]().union(*(sentence.stems for sentence in sentences))
        found.append(Said(turn, sentences, rows, meaning, cues, stems))
    return found


class Thread:
    """A topic's dispute, with its latest turns."""

    def __init__(self, topic: str) -> None:
        self.dispute = Dispute(topic)
        self.latest: deque[tuple[Said, Reading]] = deque(maxlen=_REMEMBERED_TURNS)

    def signals_of(self, said: Said) -> Numbers:
        """`OF_TURN`, if this were the topic's next turn."""
        length, brief = _size(sum(sentence.length for sentence in said.sentences))
        known = {"length": length, "brief": brief, "first": not self.latest}
        if self.latest:
            known |= self._of_last_turn(said) | self._of_positions(said)
        return np.array(
            [*(cue in said.cues for cue in CUES), *(known.get(name, 0) for name in OF_CONTEXT)], float
        )

    def _of_last_turn(self, said: Said) -> dict[str, float]:
        last, reading = self.latest[-1]
        after_options = reading.does("offers") and not reading.does("sides")
        is_after_self = last.turn.speaker == said.turn.speaker
        is_after_preference = reading.does("prefers") and not is_after_self
        heard = frozenset[str]().union(*(each.stems for each, _ in self.latest))
        return {
            "after_options": after_options,
            "after_question": "asks" in last.cues and not reading.does("offers"),
            "after_offer": reading.does("offers", "prefers"),
            "after_preference": is_after_preference,
            "after_objection": reading.stance == "objects" and not is_after_self,
            "statement_against": is_after_preference and not said.cues & _NOT_PLAIN,
            "after_agreement": reading.stance == "agrees",
            "after_compromise": reading.stance == "revises",
            "after_self": is_after_self,
            "takes_option": (after_options or "either" in last.cues) and bool(said.stems & last.stems),
            "like_topic": 2 * max(float(said.meaning @ each.meaning) for each, _ in self.latest),
            "new_words": bool(said.stems) and not said.stems & heard,
        }

    def _of_positions(self, said: Said) -> dict[str, float]:
        speaker, standings = said.turn.speaker, self.dispute.standings
        own, has_rival = standings.get(speaker), any(name != speaker for name in standings)
        argued = [each for each, reading in self.latest if reading.does("offers", "prefers", "reasons")]
        mine = [each for each in argued if each.turn.speaker == speaker]
        theirs = [each for each in argued if each.turn.speaker != speaker]
        is_opposed = any(
            reading.does("prefers") and each.turn.speaker != speaker for each, reading in self.latest
        )
        # A word belongs to whoever argued with it first.
        owners = {stem: each.turn.speaker for each in reversed(argued) for stem in each.stems & said.stems}
        own_words, rival_words = speaker in owners.values(), bool(set(owners.values()) - {speaker})
        joins_both = own_words and rival_words and "joins" in said.cues and not said.cues & _RESISTING
        likeness = [max((said.meaning @ each.meaning for each in side), default=0) for side in (mine, theirs)]
        return {
            "has_position": own is not None,
            "rival_has_position": has_rival,
            "challenged": bool(own and own.is_due),
            "disputed": bool(own and own.challenger is not None),
            "has_held": bool(own and own.holds),
            "like_own": 3 * float(likeness[0] - likeness[1]) if mine and theirs else 0,
            "own_words": own_words and not rival_words,
            "rival_words": rival_words and not own_words,
            "joins_both": joins_both,
            "goes_along": is_opposed and bool(said.cues & _GOING_ALONG) and not said.cues & _RESISTING,
            "back_to_own": bool(own and own.is_due)
            and own_words
            and not (joins_both or said.cues & _GOING_ALONG),
            "changes_own": own is not None
            and ("rethinks" in said.cues or ({"actually", "instead"} <= said.cues and not own.is_due)),
            "both_words": own_words and rival_words,
            "rival_wish": is_opposed and bool(said.cues & _WISHES) and not said.cues & _GOING_ALONG,
            "counter_offer": bool(
                own and own.is_due and said.cues & {"floats", "bargains", "blends", "hedges"}
            ),
        }


def _size(words: int) -> tuple[float, float]:
    return math.log1p(min(words, 60)) - 2, words <= 3


def _unit(vector: Numbers) -> Numbers:
    return vector / (float(np.linalg.norm(vector)) or 1.0)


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
