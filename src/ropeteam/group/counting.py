"""The ballot methods, and counting by them. A tie or too few votes is an outcome, and is never broken.

To add a method, write its count and list it in `METHODS`. Menus, help, checks and the API follow.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal, NamedTuple

from ropeteam.group.ballot import WHOLE, Outcome, Result, Spread, Standing, Subject, Terms, Vote
from ropeteam.values.errors import BadInput

_DIGITS = 9
"""Means that differ only beyond this differ by rounding, and tie."""


class Count(NamedTuple):
    outcome: Outcome
    winners: tuple[str, ...] = ()
    standings: tuple[Standing, ...] = ()
    dissent: tuple[str, ...] = ()


@dataclass(frozen=True)
class BallotMethod:
    title: str
    hint: str
    takes: Literal["stance", "ranking", "scores"]
    """The part of a `Vote` that it counts. That settles what it can weigh, and how people vote."""
    count: Callable[[Subject, Terms, Sequence[Vote]], Count]
    """It gets at least one vote, and no abstention."""


def method_named(name: str) -> BallotMethod:
    if name not in METHODS:
        raise BadInput(f"There is no ballot method '{name[:60]}'. Use one of {', '.join(METHODS)}.")
    return METHODS[name]


def count_votes(subject: Subject, terms: Terms, votes: Sequence[Vote], voters: Iterable[str] = ()) -> Result:
    """`voters` are those who may vote. An abstention counts towards the quorum and nothing else."""
    voted = {vote.member for vote in votes}
    absent = tuple(name for name in voters if name not in voted)
    quorum = terms.quorum_among(len(votes) + len(absent))
    given = [vote for vote in votes if vote.stance != "abstain"]
    count = method_named(terms.method).count(subject, terms, given) if given else Count("too_few")
    if len(votes) < quorum and count.outcome != "vetoed":
        count = Count("too_few", standings=count.standings)
    return Result(**count._asdict(), votes=tuple(votes), absent=absent, quorum=quorum)


def spread_of(values: Sequence[float]) -> Spread:
    mean = fmean(values)
    deviation = math.sqrt(fmean([(value - mean) ** 2 for value in values]))
    return Spread(mean=mean, deviation=deviation, low=min(values), high=max(values), count=len(values))


def spreads_by_key(given: Iterable[Mapping[str, float]]) -> dict[str, Spread]:
    """Of all the numbers that members gave to each option, or each criterion."""
    received = defaultdict(list)
    for numbers in given:
        for key, number in numbers.items():
            received[key].append(number)
    return {key: spread_of(numbers) for key, numbers in received.items()}


def best_first(merits: Mapping[str, float]) -> list[list[str]]:
    """Highest first, with equals in one group."""
    groups = defaultdict(list)
    for name, merit in merits.items():
        groups[round(merit, _DIGITS)].append(name)
    return [groups[merit] for merit in sorted(groups, reverse=True)]


def places_in(order: Iterable[Sequence[str]]) -> dict[str, int]:
    """As in a race: after two firsts comes the third."""
    places: dict[str, int] = {}
    for group in order:
        places |= dict.fromkeys(group, len(places) + 1)
    return places


def _approved(subject: Subject, terms: Terms, votes: Sequence[Vote]) -> Count:
    against = tuple(vote.member for vote in votes if vote.stance == "object")
    in_favour = tuple(vote.member for vote in votes if vote.stance == "approve")
    if len(against) > (0 if terms.veto else len(in_favour)):
        return Count("vetoed" if terms.veto else "rejected", dissent=in_favour)
    return Count("tie") if len(against) == len(in_favour) else Count("approved", dissent=against)


def _ranked(subject: Subject, terms: Terms, votes: Sequence[Vote]) -> Count:
    from ropeteam.group.schulze import preferences, schulze  # It loads NumPy.

    options = [option.id for option in subject.options]
    rankings = {vote.member: places_in(vote.ranking) for vote in votes}
    counts = preferences(options, rankings.values())
    order = schulze(options, counts)
    above = {key: dict(zip(options, counts[row].tolist(), strict=True)) for row, key in enumerate(options)}
    standings = tuple(
        Standing(
            option=option,
            place=place,
            spread=spread_of([ranks.get(option, len(ranks) + 1) for ranks in rankings.values()]),
            preferred_to={other: count for other, count in above[option].items() if other != option},
        )
        for option, place in places_in(order).items()
    )
    return _chosen(order[0], standings, {vote.member: vote.ranking[0] for vote in votes if vote.ranking})


def _scored(subject: Subject, terms: Terms, votes: Sequence[Vote]) -> Count:
    means = {
        vote.member: {key: fmean(given.values()) for key, given in vote.scores.items()} for vote in votes
    }
    spreads = spreads_by_key(means.values())
    criteria = {key: spreads_by_key(vote.scores.get(key, {}) for vote in votes) for key in spreads}
    order = best_first({option: spread.mean for option, spread in spreads.items()})
    standings = tuple(
        Standing(option=option, place=place, spread=spreads[option], criteria=criteria[option])
        for option, place in places_in(order).items()
    )
    if list(spreads) != [WHOLE]:
        return _chosen(order[0], standings, {name: best_first(each)[0] for name, each in means.items()})
    far = tuple(name for name, each in means.items() if abs(each[WHOLE] - spreads[WHOLE].mean) > 1)
    return Count("scored", standings=standings, dissent=far)


def _chosen(
    first: Sequence[str], standings: tuple[Standing, ...], favourites: Mapping[str, Sequence[str]]
) -> Count:
    if len(first) > 1:
        return Count("tie", tuple(first), standings)
    dissent = tuple(name for name, liked in favourites.items() if first[0] not in liked)
    return Count("chosen", tuple(first), standings, dissent)


METHODS = {
    "approve": BallotMethod("Approve or object", "An objection gives its reason.", "stance", _approved),
    "rank": BallotMethod("Rank", "The Schulze method finds the group’s order.", "ranking", _ranked),
    "score": BallotMethod("Score", "From 1 to 5, against criteria.", "scores", _scored),
}
