"""The numbers that the fast scorer weighs: of each sentence, and of the turn among earlier turns."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ropeteam.agency.cues import CUES, Sentence, sentences_of
from ropeteam.agency.disputes import Dispute, Reading
from ropeteam.models.embedder import DIMENSIONS
from ropeteam.values.board import Turn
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
