"""Telling a fact that someone must give from a value that a model may compose, choose or work out."""

import re

from ropeteam.execution.blank import Blank
from ropeteam.values.base import Json
from ropeteam.values.matching import dates_in, numbers_in, times_in
from ropeteam.values.references import as_text, leaves
from ropeteam.values.shapes import Schema
from ropeteam.values.words import spaced, stems

_IDENTIFYING = frozenset(
    stems(
        "id ids uuid identifier account card iban email phone mobile address password passwd passcode pin "
        "token secret username user login passport reference recipient payee url passenger guest customer"
    )
)
_COMPOSED = frozenset(
    stems(
        "content text body message summary subject description note comment reason query question prompt "
        "label caption problem issue memo expression sql code script"
    )
)
_AMOUNTS = frozenset(stems("amount price cost sum fee total quantity budget"))
_SURE = 0.3


def is_identifier(name: str, shape: Schema) -> bool:
    """Whether the parameter picks out one particular thing, so that a near miss is worthless."""
    words = stems(name)
    if not words or shape.get("enum") or shape.get("type") in ("boolean", "object"):
        return False
    if words[-1] in ("number", "no", "ref") and len(words) > 1:
        return shape.get("type") == "string" or words[-2] in _IDENTIFYING
    return words[-1] in _IDENTIFYING or shape.get("format") in ("email", "uuid", "uri")


def is_composed(name: str, shape: Schema) -> bool:
    """Whether the parameter takes text that is written for the occasion."""
    words = stems(name)
    if shape.get("type", "string") != "string" or shape.get("enum") or not words:
        return False
    return words[-1] in _COMPOSED and (words[-1] != "cod" or len(words) == 1)


def is_made_up_fact(name: str, value: Json, confidence: float | None, blank: Blank) -> bool:
    """For a value that no source holds: whether using it would be a guess."""
    shape = blank.shape(name)
    if shape.get("enum") or "const" in shape or isinstance(value, bool) or value == shape.get("default"):
        return False
    if is_composed(name, shape) or value in ([], {}):
        return False
    if is_identifier(name, shape) or name in blank.tool.secrets or value == "":
        return True
    if any(re.fullmatch(r"\S+@\S+\.\w+", as_text(leaf)) for leaf in leaves(value)):
        return True
    if _AMOUNTS & set(stems(name)[-1:]):
        return not _can_be_worked_out(value, blank)
    if re.search(r"\b(?:date|time|day)\b", spaced(name)) and isinstance(value, str):
        return not _speaks_of_time(blank)
    return confidence is not None and confidence < _SURE


def _can_be_worked_out(value: Json, blank: Blank) -> bool:
    """Whether the person asked for arithmetic, or one sum, difference or product of known numbers gives it."""
    words = blank.persons_words
    results = " ".join(as_text(result.value) for result in blank.evidence.results)
    known = list(dict.fromkeys(float(number) for number in numbers_in(f"{words} {results}")))[:200]
    if not known or not isinstance(value, int | float):
        return False
    if re.search(
        r"(?i)%|\b(?:half|third|quarter|double|twice|percent|total|sum|average|split|rest)\b", words
    ):
        return True
    outcomes = (x for a in known for b in known for x in (a + b, a - b, a * b, a / b if b else a))
    return any(abs(outcome - value) < 0.006 for outcome in outcomes if outcome)


def _speaks_of_time(blank: Blank) -> bool:
    text = " ".join([blank.persons_words, *(as_text(result.value) for result in blank.evidence.results)])
    vague = (
        r"(?i)\b(?:now|current\w*|latest|(?:19|20)\d\d|(?:minute|hour|day|night|week|weekend|month|year)s?)\b"
    )
    return bool(dates_in(text, blank.evidence.today) or times_in(text) or re.search(vague, text))
