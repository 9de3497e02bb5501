"""Fit the fast agency scorer to the model-labelled example dialogues, and write its weights."""

import numpy as np

from ropeteam.agency.cues import DATA
from ropeteam.agency.disputes import ACTS
from ropeteam.agency.fast import FastScorer
from ropeteam.agency.training import train
from ropeteam.agency.transcripts import read_conversations
from ropeteam.agency.weights import SHIPPED, WIDTH, Weights
from ropeteam.models.embedder import default_embedder

DIALOGUES = DATA / "dialogues.csv"


def untrained() -> FastScorer:
    return FastScorer(default_embedder(), Weights(np.zeros((len(ACTS), WIDTH))))


def build() -> Weights:
    conversations, _ = read_conversations(DIALOGUES, labelled=True)
    return train(conversations, untrained()).weights


if __name__ == "__main__":
    build().write(SHIPPED)
    print(f"Wrote {SHIPPED}.")
