"""Reading what a member gave as their vote. Options go by id or by text, in any letter case."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from ropeteam.group.ballot import SCALE, WHOLE, Stance, Subject, Vote
from ropeteam.group.counting import method_named
from ropeteam.room.ballots.state import Ballot
from ropeteam.text.documents import validated
from ropeteam.text.words import label_key
from ropeteam.values.errors import BadInput

Ranking = str | Sequence[str | Sequence[str]] | Mapping[str, float]
"""`"A > B = C"`, `["A", ["B", "C"]]` or `{"A": 1, "B": 2, "C": 2}`."""
Scores = Mapping[str, float | Mapping[str, float]]
"""By criterion, or by option and then criterion. `"OPTION:CRITERION"` names both at once."""

_TAKES = {"stance": "approve, object", "ranking": "a ranking,", "scores": "scores,"}


def vote_on(
    ballot: Ballot, member: str, stance: Stance | None, ranking: Ranking, scores: Scores, reason: str
) -> Vote:
    takes = method_named(ballot.terms.method).takes
    parts = {"stance": stance, "ranking": ranking, "scores": scores}
    given = [name for name, part in parts.items() if part]
    if given != ["stance" if stance == "abstain" else takes]:
        raise BadInput(f"Ballot {ballot.id} takes {_TAKES[takes]} or abstain.")
    if stance == "object" and not reason.strip():
        raise BadInput("An objection needs a reason, so that a revision can meet it.")
    fields = {
        "member": member,
        "stance": stance,
        "ranking": _ranking(ballot.subject, ranking) if ranking else (),
        "scores": _scores(ballot, scores) if scores else {},
        "reason": reason.strip(),
    }
    return validated(Vote, fields, "The vote")


def _ranking(subject: Subject, ranking: Ranking) -> list[list[str]]:
    ids = _ids(subject)
    if isinstance(ranking, Mapping):
        places = sorted(set(ranking.values()))
        ranking = [[name for name in ranking if ranking[name] == place] for place in places]
    elif isinstance(ranking, str):
        is_one = label_key(ranking) in ids
        ranking = [ranking] if is_one else [group.split("=") for group in ranking.split(">")]
    groups = [[group] if isinstance(group, str) else group for group in ranking if group]
    for name in (name for group in groups for name in group):
        if label_key(name) not in ids:
            known = ", ".join(f"{option.id} ({option.text})" for option in subject.options)
            raise BadInput(f"'{name.strip()}' is not on this ballot. Its options: {known}.")
    order = [[ids[label_key(name)] for name in group] for group in groups]
    ranked = [option for group in order for option in group]
    if twice := next((option for option in ranked if ranked.count(option) > 1), None):
        raise BadInput(f"'{subject.named(twice)}' is ranked twice. Give it one place.")
    if not ranked:
        raise BadInput("Rank at least one option, or abstain.")
    return order


def _scores(ballot: Ballot, scores: Scores) -> dict[str, dict[str, float]]:
    ids, criteria = _ids(ballot.subject) or {WHOLE: WHOLE}, ballot.terms.criteria
    # Every way to name an option and a criterion. One that goes without saying may be left out.
    cells = {_key(name, criterion): (ids[name], criterion) for name, criterion in product(ids, criteria)}
    if not ballot.subject.options:
        cells |= {_key(criterion): (WHOLE, criterion) for criterion in criteria}
    elif len(criteria) == 1:
        cells |= {_key(name): (option, criteria[0]) for name, option in ids.items()}
    given = {}
    for name, score in _flat(scores):
        if _key(name) not in cells:
            form = "OPTION:CRITERION" if ballot.subject.options else "a criterion"
            raise BadInput(f"'{name}' is not {form} of this ballot. Its criteria: {', '.join(criteria)}.")
        if score not in SCALE:
            raise BadInput(
                f"A score is a whole number from {SCALE[0]} to {SCALE[-1]}, and '{name}' has {score}."
            )
        given[cells[_key(name)]] = score
    options = [option.id for option in ballot.subject.options] or [WHOLE]
    for option, criterion in product(options, criteria):
        if (option, criterion) not in given:
            raise BadInput(f"Score {ballot.subject.named(option)} for {criterion} too.")
    return {option: {criterion: given[option, criterion] for criterion in criteria} for option in options}


def _flat(scores: Scores) -> Iterator[tuple[str, float]]:
    for name, part in scores.items():
        if isinstance(part, Mapping):
            yield from ((f"{name}:{criterion}", score) for criterion, score in part.items())
        else:
            yield name, part


def _key(*names: str) -> str:
    """The same however it was split, since a name may hold a colon itself."""
    return ":".join(map(label_key, ":".join(names).split(":")))


def _ids(subject: Subject) -> dict[str, str]:
    by_text = {label_key(option.text): option.id for option in subject.options}
    return by_text | {label_key(option.id): option.id for option in subject.options}
