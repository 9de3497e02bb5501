"""The ways to weigh one item's answers. Each gets the rows that count, with repeats already dropped."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ropeteam.group.answers import Answer
from ropeteam.group.ballot import Spread, Stance
from ropeteam.group.counting import best_first, places_in, spread_of
from ropeteam.group.dawid_skene import Codes, dawid_skene
from ropeteam.group.schulze import schulze
from ropeteam.tables import label_key
from ropeteam.tables.cells import truth_of
from ropeteam.values.base import Frozen
from ropeteam.values.errors import BadInput

MAX_RANKED = 500
_TOO_CLOSE = 1e-3
"""Beliefs this close are within the fit's own error, and tie."""

_STANCE_WORDS: dict[Stance, str] = {
    "approve": "approve approves approved accept agree aye for",
    "object": "object objects objection reject rejected disapprove disagree nay against",
    "abstain": "abstain abstains abstained abstention",
}
_STANCES = {word: stance for stance, words in _STANCE_WORDS.items() for word in words.split()}


class Weighed(NamedTuple):
    best: Sequence[str]
    support: Mapping[str, float]
    favourites: Iterable[tuple[str, str]]
    """Each member with each answer that they put first."""
    spread: Mapping[str, Spread] | None = None


class Reliability(Frozen):
    accuracy: float | None
    """The estimated chance that an answer of theirs is true. None if they shared no item."""
    answers: int
    """How many answers that rests on."""


def stance_of(answer: str) -> Stance | None:
    if (truth := truth_of(answer)) is not None:
        return "approve" if truth else "object"
    return _STANCES.get(label_key(answer))


def by_count(rows: Sequence[Answer]) -> Weighed:
    counts = Counter(row.answer for row in rows)
    most = max(counts.values())
    best = [answer for answer, count in counts.items() if count == most]
    return Weighed(best, counts, ((row.member, row.answer) for row in rows))


def by_stance(rows: Sequence[Answer], veto: bool) -> Weighed:
    """Each side goes by the first word used for it, so "yes" and "approve" count together."""
    words: dict[Stance | None, str] = {}
    sided = [row._replace(answer=words.setdefault(stance_of(row.answer), row.answer)) for row in rows]
    if not (given := [row for row in sided if row.answer != words.get("abstain")]):
        return Weighed([], by_count(sided).support, ())
    weighed = by_count(given)._replace(support=by_count(sided).support)
    return weighed._replace(best=[words["object"]]) if veto and "object" in words else weighed


def by_rank(rows: Sequence[Answer]) -> Weighed:
    options = list(dict.fromkeys(row.answer for row in rows))
    if len(options) > MAX_RANKED:
        raise BadInput(
            f"Item '{rows[0].item}' has {len(options):,} answers to rank. The limit is {MAX_RANKED}."
        )
    rankings: dict[str, dict[str, float]] = defaultdict(dict)
    for row in rows:
        if row.rank is not None:
            rankings[row.member][row.answer] = row.rank
    order = schulze(options, rankings.values())
    firsts = {name: {key: -rank for key, rank in ranks.items()} for name, ranks in rankings.items()}
    return Weighed(order[0], places_in(order), _favourites(firsts))


def by_score(rows: Sequence[Answer]) -> Weighed:
    """A member's scores for an answer are averaged over criteria first, so each member weighs the same."""
    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if row.score is not None:
            scores[row.member][row.answer].append(row.score)
    means = {name: {key: fmean(each) for key, each in given.items()} for name, given in scores.items()}
    received = defaultdict(list)
    for given in means.values():
        for answer, mean in given.items():
            received[answer].append(mean)
    spread = {answer: spread_of(each) for answer, each in received.items()}
    support = {answer: each.mean for answer, each in spread.items()}
    return Weighed(best_first(support)[0], support, _favourites(means), spread)


def by_reliability(
    items: Mapping[str, Sequence[Answer]],
) -> tuple[dict[str, Weighed], dict[str, Reliability]]:
    """It needs all items at once. The members come most believed first."""
    rows = [row for given in items.values() for row in given]
    (item_names, item_codes), (members, member_codes), (answers, answer_codes) = (
        _coded([row[column] for row in rows]) for column in range(3)
    )
    estimate = dawid_skene(item_codes, member_codes, answer_codes)
    beliefs: dict[str, dict[str, float]] = defaultdict(dict)
    for item, answer, belief in zip(*(each.tolist() for each in estimate[:3]), strict=True):
        beliefs[item_names[item]][answers[answer]] = belief

    def weighed(item: str) -> Weighed:
        enough = max(beliefs[item].values()) - _TOO_CLOSE
        best = [answer for answer, belief in beliefs[item].items() if belief >= enough]
        support = {answer: round(belief, 4) for answer, belief in beliefs[item].items()}
        return Weighed(best, support, ((row.member, row.answer) for row in items[item]))

    # By Laplace's rule, so that a few lucky answers don't outrank a long record.
    accuracies = ((estimate.right + 1) / (estimate.checked + 2)).round(4)
    believed = {}
    for code in np.argsort(-accuracies, kind="stable"):
        checked = int(estimate.checked[code])
        believed[members[code]] = Reliability(accuracy=accuracies[code] if checked else None, answers=checked)
    return {item: weighed(item) for item in items}, believed


def _coded(names: Sequence[object]) -> tuple[list[str], Codes]:
    codes = {name: code for code, name in enumerate(dict.fromkeys(names))}
    return list(map(str, codes)), np.array([codes[name] for name in names], dtype=np.int64)


def _favourites(merits: Mapping[str, Mapping[str, float]]) -> list[tuple[str, str]]:
    return [(member, answer) for member, given in merits.items() for answer in best_first(given)[0]]
