"""Fit the fast agency scorer to the model-labelled example dialogues, and write its weights."""

import numpy as np

from ropeteam.agency.cues import DATA
from ropeteam.agency.disputes import ACTS
from ropeteam.agency.fast import OF_SENTENCE, OF_TURN, PER_SENTENCE, SHIPPED, FastScorer, Weights
from ropeteam.agency.training import train
from ropeteam.agency.transcripts import read_conversations

DIALOGUES = DATA / "dialogues.csv"
# Where fitting starts, so that a plain cue counts even if the examples use it only a few times.
EXPECTED = {
    "offers": {4: "wants needs", 2: "urges should best floats", -1: "asks_open moves_on"},
    "prefers": {4: "wants needs", 3: "urges", 2: "should best persists", -1: "hedges goes_along"},
    "sides": {3: "wants needs agrees gives_way", 2: "urges should best refuses persists because"},
    "reasons": {4: "because", 2: "so purpose merit"},
    "objects": {3: "refuses persists", 1: "instead but back_to_own rival_wish", -2: "rethinks joins_both"},
    "agrees": {3: "agrees gives_way", 2: "assents", -1: "refuses persists"},
    "revises": {4: "changes_own", 3: "rethinks blends joins_both", 1: "bargains actually"},
    "shifts": {2: "moves_on"},
}


def untrained() -> FastScorer:
    rows = np.zeros((len(ACTS), PER_SENTENCE + len(OF_TURN) + 1))
    for row, act in zip(rows, ACTS, strict=True):
        for weight, cues in EXPECTED[act].items():
            row[[_place(cue) for cue in cues.split()]] = weight
    return FastScorer(weights=Weights(rows))


def _place(signal: str) -> int:
    return OF_SENTENCE.index(signal) if signal in OF_SENTENCE else PER_SENTENCE + OF_TURN.index(signal)


def build() -> Weights:
    conversations, _ = read_conversations(DIALOGUES, labelled=True)
    return train(conversations, untrained()).weights


if __name__ == "__main__":
    build().write(SHIPPED, overwrite=True)
    print(f"Wrote {SHIPPED}.")
