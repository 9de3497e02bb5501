"""What people say to leave alone: "keep b.txt", "everyone except Bo", "Ana, not Bo"."""

import re
from datetime import date
from typing import NamedTuple

from ropeteam.planning.checks.facts import IDENTIFYING, Fact, facts_in

_SPARING = re.compile(
    r"(?i)(?:,? ?\b(?:(?:and|but) )?(?:(?P<kept>keep|leave|spare)|except(?: for)?|apart from|other than)"
    r"|(?:,|,? and|,? but) not(?: to)?|(?:,|,? and|,? but)? ?\b(?:do not|don['’]t|never) touch) $"
)
_NEXT_IN_LIST = re.compile(r"(?:,|,? (?:and|or|nor)) ")
_ENDS = re.compile(r"(?i) (?:alone|untouched|as it is)\b|(?=[,.;!\n]| (?:and|or|nor|but)\b|$)")


class Spared(NamedTuple):
    fact: Fact
    only_kept: bool
    """What is to be kept may still be copied or changed."""
    start: int
    end: int


def spared_in(text: str, today: date) -> list[Spared]:
    found: list[Spared] = []
    for fact in facts_in(text, today):
        ends = _ENDS.match(fact.after)
        if fact.kind not in IDENTIFYING or not ends:
            continue
        end = fact.start + len(fact.text) + ends.end()
        if lead := _SPARING.search(fact.before):
            found.append(Spared(fact, bool(lead["kept"]), fact.start - len(lead[0]), end))
        elif found and _NEXT_IN_LIST.fullmatch(text, found[-1].end, fact.start):
            found.append(Spared(fact, found[-1].only_kept, found[-1].end, end))
    return found


def without_spared(text: str, today: date) -> str:
    for each in reversed(spared_in(text, today)):
        text = text[: each.start] + text[each.end :]
    return text
