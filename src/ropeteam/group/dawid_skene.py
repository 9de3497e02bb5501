"""Dawid and Skene's model: each item's true answer and each member's ways of erring, learnt together by EM.

Two changes make it safe on small tables and open questions. A member's confusions lean on their overall
accuracy. And an answer that few items share would vouch for itself, so there an item is judged only by how
its members did on the other items.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ropeteam.values.errors import BadInput

MAX_PAIRS = 10_000_000
_LEANING = 2.0
"""How many answers' worth of weight a member's overall accuracy has in each row of their confusions."""
_ITEMS_OF_A_CLASS = 30
_PRIOR_ACCURACY, _PRIOR_ANSWERS = 0.7, 3.0
_MOST_ROUNDS, _SETTLED = 200, 1e-4

Codes = NDArray[np.int64]
Shares = NDArray[np.float64]


class Estimate(NamedTuple):
    items: Codes
    answers: Codes
    beliefs: Shares
    """With the two above: each answer that an item was given, and the chance that it is the true one."""
    checked: Shares
    """For each member, how many of their items someone else answered too."""
    right: Shares
    """For each member, how many of those they are expected to have got right."""


def dawid_skene(items: Codes, members: Codes, answers: Codes) -> Estimate:
    """Three arrays of codes from 0 without gaps, one entry for each answer that a member gave an item."""
    labels = int(answers.max()) + 1
    keys, chosen, votes = np.unique(items * labels + answers, return_inverse=True, return_counts=True)
    item_of, label_of = np.divmod(keys, labels)
    rivals = np.bincount(item_of)
    starts = np.cumsum(rivals) - rivals

    # A pair sets one given answer against one candidate for its item's truth.
    given, candidate = _pairs(rivals[items], starts[items])
    is_right = candidate == chosen[given]
    row = _coded(members[given] * labels + label_of[candidate])
    cell = _coded(row * labels + answers[given])
    ways_to_err = max(int(rivals.max()) - 1, 1)

    # An answer that nobody could have contradicted says nothing about its member.
    is_checked = (np.bincount(items)[items] > 1).astype(np.float64)
    checked = _totals(members, is_checked)
    is_rare = np.bincount(label_of)[label_of] < _ITEMS_OF_A_CLASS
    member, left_out = members[given], is_checked[given] * is_rare[candidate]

    beliefs = votes / np.bincount(items)[item_of]
    for _ in range(_MOST_ROUNDS):
        right = _totals(members, beliefs[chosen] * is_checked)[member] - left_out * beliefs[chosen[given]]
        accuracy = (right + _PRIOR_ACCURACY * _PRIOR_ANSWERS) / (checked[member] - left_out + _PRIOR_ANSWERS)
        expected = np.where(is_right, accuracy, (1 - accuracy) / ways_to_err)
        weights, own = beliefs[candidate] * is_checked[given], beliefs[candidate] * left_out
        chances = (_sums(cell, weights) - own + _LEANING * expected) / (_sums(row, weights) - own + _LEANING)
        frequency = _sums(label_of, beliefs) - beliefs * is_rare + _LEANING
        evidence = np.bincount(candidate, np.log(chances)) + np.log(frequency)
        odds = np.exp(evidence - np.maximum.reduceat(evidence, starts)[item_of])
        step = odds / np.bincount(item_of, odds)[item_of] - beliefs
        beliefs += step / 2  # Whole steps can swing back and forth for ever.
        if np.abs(step).max() < _SETTLED:
            break
    return Estimate(item_of, label_of, beliefs, checked, _totals(members, beliefs[chosen] * is_checked))


def _pairs(counts: Codes, starts: Codes) -> tuple[Codes, Codes]:
    if counts.sum() > MAX_PAIRS:
        raise BadInput(
            "There are too many different answers to weigh by reliability: each item's answers times its "
            f"different answers add up to {counts.sum():,}, and the limit is {MAX_PAIRS:,}. Use majority."
        )
    given = np.repeat(np.arange(len(counts)), counts)
    return given, np.arange(len(given)) + (starts - np.cumsum(counts) + counts)[given]


def _coded(keys: Codes) -> Codes:
    return np.unique(keys, return_inverse=True)[1]


def _totals(groups: Codes, weights: Shares) -> Shares:
    return np.asarray(np.bincount(groups, weights), dtype=np.float64)


def _sums(groups: Codes, weights: Shares) -> Shares:
    """For each entry, the sum of the weights in its group."""
    return _totals(groups, weights)[groups]
