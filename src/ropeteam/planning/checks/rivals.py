"""The values that people gave, which a step's value might be standing in for."""

import difflib
import re
from datetime import date
from itertools import pairwise

from ropeteam.planning.checks.facts import Fact
from ropeteam.planning.checks.survey import Survey

WORKED_OUT = re.compile(
    r"(?i)\b(?:half|double|twice|percent|split|plus|minus|times|the rest|cents)\b|%"
    r"|\d (?:degrees? )?(?:more|less|higher|lower) than\b"
)
UNIT = re.compile(r"(?i)[ -]?(?:sec(?:ond)?|min(?:ute)?|hour|day|week|month|year|k[gm]|[kmg]b|mile|°?f)s?\b")
_TO = re.compile(r"(?i)\s*(?:to|through|thru|until|till|[-–])\s*")


def is_told(fact: Fact, survey: Survey) -> bool:
    """Whether people gave the value, or near enough that it contradicts nothing."""
    if survey.holds(survey.told, fact.value) or survey.holds(survey.told, fact.text):
        return True
    told = survey.facts(survey.told)
    if fact.kind == "date":
        # Either may leave out the year.
        loose = not re.search(r"\d{4}", fact.text)
        dates = [other for other in told if other.kind == "date" and other.value[4:] == fact.value[4:]]
        is_named = any(loose or not re.search(r"\d{4}", other.text) for other in dates)
        return is_named or any(_lies_between(fact, *ends, survey) for ends in pairwise(told))
    if fact.kind == "time":
        # "7:30" may mean the evening.
        bare = [other for other in told if other.kind == "time" and not re.search(r"[A-Za-z]", other.text)]
        return any(other.value == f"{int(fact.value[:2]) - 12:02}{fact.value[2:]}" for other in bare)
    if fact.kind == "path":
        return re.split(r"[/\\]", fact.value.rstrip("/"))[-1] in survey.told
    if fact.kind in ("number", "code"):
        # A card is named by its last digits.
        return any(
            len(o.value) >= 4 and len(fact.value) >= len(o.value) + 4 and fact.value.endswith(o.value)
            for o in told
        )
    return False


def _lies_between(day: Fact, first: Fact, last: Fact, survey: Survey) -> bool:
    """A range gives the days between its ends, unless one may stand in for an end that no step states."""
    between = survey.told[first.start + len(first.text) : last.start]
    is_range = first.kind == last.kind == "date" and (first.start == last.start or _TO.fullmatch(between))
    if not is_range or unused(first, survey) or unused(last, survey):
        return False
    start, middle, end = (date.fromisoformat(each.value) for each in (first, day, last))
    if all(each.text.isalpha() for each in (first, day, last)):  # Weekdays go round.
        return (middle - start).days % 7 < (end - start).days % 7
    return start < middle < end


def rivals_of(fact: Fact, survey: Survey) -> list[Fact]:
    """What people gave of the same kind, the latest words first."""
    return [other for other in reversed(survey.wanted_facts) if other.kind == fact.kind][:50]


def unused(rival: Fact, survey: Survey) -> bool:
    """Whether no step states the value."""
    return not survey.holds(survey.all_spelled, rival.value)


def near_miss(one: str, other: str) -> bool:
    """Whether two values differ as by a slip of the hand."""
    return min(len(one), len(other)) >= 3 and difflib.SequenceMatcher(None, one, other).ratio() >= 0.74


def is_worked_out(rival: Fact, survey: Survey) -> bool:
    """Whether a step may rightly hold another number: a share of this one, or it in another unit."""
    return bool(WORKED_OUT.search(survey.told) or UNIT.match(rival.after))
