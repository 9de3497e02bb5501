"""The Schulze method. A link's strength is its margin, and unranked options come equal last."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Ranks = Mapping[str, float]
"""One voter's rank for each option that they ranked. Lower is better."""


def preferences(options: Sequence[str], rankings: Iterable[Ranks]) -> NDArray[np.int64]:
    """At [a, b], how many voters put option a above option b."""
    counts = np.zeros((len(options), len(options)), dtype=np.int64)
    for ranking in rankings:
        ranks = np.array([ranking.get(option, np.inf) for option in options])
        counts += ranks[:, None] < ranks
    return counts


def schulze(options: Sequence[str], counts: NDArray[np.int64]) -> list[list[str]]:
    """From their `preferences`: the options from best to worst, with those that tie in one group."""
    strongest = np.maximum(counts - counts.T, 0)
    for via in range(len(options)):
        strongest = np.maximum(strongest, np.minimum(strongest[:, via, None], strongest[via]))
    beats = strongest > strongest.T
    order, left = [], np.ones(len(options), dtype=bool)
    while left.any():
        unbeaten = left & ~beats[left].any(axis=0)
        order.append([options[index] for index in np.flatnonzero(unbeaten).tolist()])
        left &= ~unbeaten
    return order
