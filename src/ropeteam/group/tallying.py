"""Finding each item's answer in a table of members' answers."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ropeteam.group.answer_files import Answers, read_answers
from ropeteam.group.answers import NUMBER_FOR, Answer, as_answers, stance_of
from ropeteam.group.ballot import Spread, Stance
from ropeteam.group.counting import best_first, places_in, spreads_by_key
from ropeteam.group.dawid_skene import Codes, dawid_skene
from ropeteam.group.schulze import preferences, schulze
from ropeteam.values.base import Frozen
from ropeteam.values.errors import BadInput

METHODS = ("majority", "reliability", "approve", "schulze", "score")
_WITH_ONE_ANSWER = ("majority", "reliability")
"""The methods under which a member has one answer for an item."""
_OTHER_NAMES = {"rank": "schulze", "approval": "approve", "dawid-skene": "reliability"}

MAX_RANKED = 500
_TOO_CLOSE = 1e-3
"""Beliefs this close are within the fit's own error, and tie."""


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


class Tally(Frozen):
    method: str
    results: dict[str, str | None]
    """Each item's answer. None where it is in `ties` or `too_few`."""
    ties: dict[str, tuple[str, ...]]
    too_few: tuple[str, ...]
    support: dict[str, dict[str, int | float]]
    """By item and answer: its votes, its chance of being true, its place or its mean score."""
    spread: dict[str, dict[str, Spread]]
    """By item and answer, for `score`."""
    dissent: dict[str, tuple[str, ...]]
    """By item, the members who put another answer first."""
    members: dict[str, Reliability]
    """For `reliability`: whom it believes, most believed first."""
    notes: tuple[str, ...]


def tally(
    answers: str | os.PathLike[str] | Iterable[Sequence[object]],
    method: str = "majority",
    *,
    quorum: int = 1,
    veto: bool = False,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> Tally:
    """Tally a file of answers, or rows of (item, member, answer, rank, score, criterion)."""
    method = _method_named(method)
    if quorum < 1:
        raise BadInput(f"A quorum is 1 or more, not {quorum}.")
    if isinstance(answers, str | os.PathLike):
        rows, notes, ticked = read_answers(answers, method, veto, columns, encoding)
    else:
        rows, notes, ticked = Answers(as_answers(answers), [])
    has_stances = method == "approve" and not ticked and _are_stances(rows)
    if veto and not has_stances:
        raise BadInput("A veto needs the method approve, and only the answers approve, object or abstain.")
    items = _counted(rows, method, has_stances, ticked, notes)
    weighed, members = _weighed(items, method, has_stances, veto)

    best = {item: list[str]() for item in dict.fromkeys(row.item for row in rows)}
    for item, each in weighed.items():
        is_vetoed = veto and [stance_of(answer) for answer in each.best] == ["object"]
        if quorum == 1 or is_vetoed or len({row.member for row in items[item]}) >= quorum:
            best[item] = list(each.best)
    results = {item: first[0] if len(first) == 1 else None for item, first in best.items()}
    dissent = {item: _dissent(weighed[item], answer) for item, answer in results.items() if answer}
    return Tally(
        method=method,
        results=results,
        ties={item: tuple(first) for item, first in best.items() if len(first) > 1},
        too_few=tuple(item for item, first in best.items() if not first),
        support={item: dict(each.support) for item, each in weighed.items()},
        spread={item: dict(each.spread) for item, each in weighed.items() if each.spread},
        dissent={item: names for item, names in dissent.items() if names},
        members=members,
        notes=tuple(notes),
    )


def _weighed(
    items: Mapping[str, Sequence[Answer]], method: str, has_stances: bool, veto: bool
) -> tuple[dict[str, Weighed], dict[str, Reliability]]:
    if method == "reliability":
        return _by_reliability(items)
    if has_stances:
        return {item: _by_stance(rows, veto) for item, rows in items.items()}, {}
    weigh = {"schulze": _by_rank, "score": _by_score}.get(method, _by_count)
    return {item: weigh(rows) for item, rows in items.items()}, {}


def _method_named(name: str) -> str:
    word = name.strip().lower()
    if (method := _OTHER_NAMES.get(word, word)) not in METHODS:
        raise BadInput(f"There is no method '{name}'. The methods: {', '.join(METHODS)}.")
    return method


def _are_stances(rows: Sequence[Answer]) -> bool:
    """Otherwise each row approves of the option that it names, and a member may approve of several."""
    return all(map(stance_of, {row.answer for row in rows} - {""}))


def _counted(
    rows: Sequence[Answer], method: str, has_stances: bool, ticked: frozenset[str], notes: list[str]
) -> dict[str, list[Answer]]:
    """The rows that count, by item. What is left out is told in `notes`."""
    number = NUMBER_FOR.get(method)
    given = [row for row in rows if row.answer and (number != "score" or row.score is not None)]
    if number == "rank":
        ranked = {row.item for row in given if row.rank is not None}
        given = [row for row in given if row.item in ranked]
    lacking = f"answer or {number}" if number else "answer"
    if not given:
        raise BadInput(f"There is nothing to tally: every row lacks its {lacking}.")
    is_single = has_stances or method in _WITH_ONE_ANSWER
    if empty := len(rows) - len(given):
        notes.append(f"Rows left out for having no {lacking}: {empty:,}.")

    def key(row: Answer) -> tuple[str, ...]:
        """Of rows with one key, the last counts."""
        if is_single and row.rank is None and row.item not in ticked:
            return row[:2]
        return (*row[:3], row.criterion if number == "score" else "")

    latest = list({key(row): row for row in given}.values())
    if repeats := len(given) - len(latest):
        notes.append(f"Rows replaced by the same member's later row for the item: {repeats:,}.")
    if is_single and len(firsts := _first_choices(latest)) < len(latest):
        notes.append("The table has ranks, so only first choices count. The method schulze uses them all.")
        latest = firsts
    items = defaultdict(list)
    for row in latest:
        items[row.item].append(row)
    return items


def _first_choices(rows: Sequence[Answer]) -> list[Answer]:
    """Options that share a member's first place each count."""
    best: dict[tuple[str, str], float] = {}
    for row in rows:
        if row.rank is not None:
            best[row.item, row.member] = min(row.rank, best.get((row.item, row.member), row.rank))
    return [row for row in rows if row.rank == best.get((row.item, row.member))]


def _dissent(weighed: Weighed, result: str) -> tuple[str, ...]:
    favourites = list(weighed.favourites)
    content = {member for member, answer in favourites if answer == result}
    return tuple(dict.fromkeys(member for member, _ in favourites if member not in content))


def _by_count(rows: Sequence[Answer]) -> Weighed:
    counts = Counter(row.answer for row in rows)
    most = max(counts.values())
    best = [answer for answer, count in counts.items() if count == most]
    return Weighed(best, counts, ((row.member, row.answer) for row in rows))


def _by_stance(rows: Sequence[Answer], veto: bool) -> Weighed:
    """Each side goes by the first word used for it, so "yes" and "approve" count together."""
    words: dict[Stance | None, str] = {}
    sided = [row._replace(answer=words.setdefault(stance_of(row.answer), row.answer)) for row in rows]
    if not (given := [row for row in sided if row.answer != words.get("abstain")]):
        return Weighed([], _by_count(sided).support, ())
    weighed = _by_count(given)._replace(support=_by_count(sided).support)
    return weighed._replace(best=[words["object"]]) if veto and "object" in words else weighed


def _by_rank(rows: Sequence[Answer]) -> Weighed:
    options = list(dict.fromkeys(row.answer for row in rows))
    if len(options) > MAX_RANKED:
        raise BadInput(
            f"Item '{rows[0].item}' has {len(options):,} answers to rank. The limit is {MAX_RANKED}."
        )
    rankings: dict[str, dict[str, float]] = defaultdict(dict)
    for row in rows:
        if row.rank is not None:
            rankings[row.member][row.answer] = row.rank
    order = schulze(options, preferences(options, rankings.values()))
    firsts = {name: {key: -rank for key, rank in ranks.items()} for name, ranks in rankings.items()}
    return Weighed(order[0], places_in(order), _favourites(firsts))


def _by_score(rows: Sequence[Answer]) -> Weighed:
    """A member's scores for an answer are averaged over criteria first, so each member weighs the same."""
    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if row.score is not None:
            scores[row.member][row.answer].append(row.score)
    means = {name: {key: fmean(each) for key, each in given.items()} for name, given in scores.items()}
    spread = spreads_by_key(means.values())
    support = {answer: each.mean for answer, each in spread.items()}
    return Weighed(best_first(support)[0], support, _favourites(means), spread)


def _by_reliability(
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
