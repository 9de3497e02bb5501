"""One order with a list in it, as an order for each item."""

import re
from typing import NamedTuple

from ropeteam.planning.checks.facts import Fact

_AND = re.compile(r",? and (?:(?:in|to|for|at) )?[$€£]?$")
_COMMA = re.compile(r", [$€£]?$")
_MESSAGE = re.compile(r"(?i)\b(?:saying|says|that)\b")
_LONGEST_ITEM = 4

UNNAMED_ITEM = re.compile(r"(?i)(?:\band|,) (?:[$€£]?\d\S* )?(?:to )?(?:my|our|the|his|her|their)\b")
"""The end of "pay Ana and my landlord", for which a step may hold any name."""


class Item(NamedTuple):
    head: Fact
    """The value that it starts with."""
    own: str
    order: str
    """Of "pay Ana 50 and Bo 70", "pay Bo 70"."""


def lists_in(text: str, facts: list[Fact]) -> list[list[Item]]:
    """A list ends with "and", so "Paris, France" is none. One in a message's wording orders nothing."""
    found = []
    for last in facts:
        joint = _AND.search(last.before)
        if joint is None or _MESSAGE.search(text, 0, last.start) or last.kind in ("date", "time", "currency"):
            continue
        earlier = [fact for fact in facts if fact.kind == last.kind and fact.start < last.start]
        spans, end = [(last, len(text))], last.start - len(joint[0])
        for fact in reversed(earlier):
            spans.insert(0, (fact, end))
            comma = _COMMA.search(fact.before)
            if not comma or len(text[fact.start : end].split()) > _LONGEST_ITEM:
                break
            end = fact.start - len(comma[0])
        if earlier:
            lead = text[: spans[0][0].start]
            found.append([Item(f, text[f.start : stop], lead + text[f.start : stop]) for f, stop in spans])
    return found
