"""Cutting finer than clauses do: "find and delete the file" is one clause and two deeds."""

import re

from ropeteam.planning.checks.acts import act_of, topic_of
from ropeteam.planning.clauses import asks_in, split_request
from ropeteam.planning.verbs import ALSO_NOUNS, FAMILY

_SHARED_OBJECT = re.compile(r"(\w+) and (?:then )?(\w+)(.*)", re.DOTALL)
_LAST_VERB = re.compile(r"(\w+ .+?),? and (?:then )?(\w+)")
_JOINED = re.compile(r"([^\"“'‘(]+?),? (?:and then|and|then) ((\w+).*)", re.DOTALL)
_LETS_KNOW = re.compile(r"(.+?),? and (?:then )?(let \S+@\S+ know\b.*)")
_BULLET = re.compile(r"(?m)^ *[-*•] +([^:\s][^:\n]*)$")
_KEEPING = ("save", "store", "record", "note")
_WORDING = re.compile(r"(?i)\b(?:saying|says|that|(?:remind|tell|ask) \w+ to)\b|:")


def deeds_of_request(request: str, things: frozenset[str]) -> list[str]:
    """In a list of things to do, "- thermostat 19" needs no verb if it starts with one of the `things`."""
    asks = split_request(request)
    bullets = _BULLET.findall(request)
    if any(line in asks for line in bullets):
        for at, line in enumerate(bullets):
            if not asks_in(line) and topic_of(line.split()[0]) & things and re.search(r" \d+$", line):
                later = (asks.index(other) for other in bullets[at:] if other in asks)
                asks.insert(next(later, len(asks)), line)
    return [deed for ask in asks for deed in deeds_of(ask)]


def deeds_of(clause: str) -> list[str]:
    """Two verbs that share an object each get it, unless they say the same thing twice."""
    if (news := _LETS_KNOW.fullmatch(clause)) and not _WORDING.search(news[1]):
        return [*deeds_of(news[1]), news[2]]
    if shared := _SHARED_OBJECT.fullmatch(clause):
        first, second, rest = shared.groups()
        one, other = act_of(first), act_of(second)
        differ = one.family and other.family and one.family != other.family
        if differ and (one.changes or other.changes) and second not in _KEEPING:
            return [first + rest, second + rest]
    last = _LAST_VERB.fullmatch(clause)
    if last and last[2] not in (*ALSO_NOUNS, *_KEEPING) and not _WORDING.search(last[1]):
        return [last[1], last[2]] if last[2] in FAMILY and act_of(last[2]).changes else [clause]
    return [clause]


def deeds_of_step(text: str) -> list[str]:
    """A step is terser than a request: its verb may come last, or have no object."""
    deeds = [deed for clause in asks_in(text) for deed in deeds_of(clause)]
    joined = _JOINED.fullmatch(text)
    if len(deeds) > 1 or not joined or _WORDING.search(joined[1]) or joined[3] in _KEEPING:
        return deeds
    # In "get the phone and email", the last word is a thing.
    is_noun = joined[3] in ALSO_NOUNS and act_of(joined[1]).verb is not None
    return [joined[1], joined[2]] if act_of(joined[2]).changes and not is_noun else deeds
