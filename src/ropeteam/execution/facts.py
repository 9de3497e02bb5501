"""Telling a fact that someone must give from a value that a model may compose, choose or work out."""

import re

from ropeteam.execution.blank import Blank
from ropeteam.values.base import Json
from ropeteam.values.dates import dates_in
from ropeteam.values.numbers import numbers_in
from ropeteam.values.parameters import Parameter
from ropeteam.values.references import as_text, leaves
from ropeteam.values.times import times_in
from ropeteam.values.words import stems

_PERSONAL = frozenset(
    stems(
        "account card email phone mobile address password passwd passcode pin token secret username user "
        "login passport recipient payee url passenger guest customer"
    )
)
_AMOUNTS = frozenset(stems("amount price cost sum fee total quantity budget"))
_ARITHMETIC = re.compile(r"(?i)%|\b(?:half|third|quarter|double|twice|percent|total|sum|average|split)\b")
_VAGUE_TIME = re.compile(
    r"(?i)\b(?:now|current\w*|latest|(?:19|20)\d\d"
    r"|(?:this|next|last|past|in) (?:\w+ )?(?:minute|hour|day|night|week|weekend|month|year)s?)\b"
)
_MOST_NUMBERS = 200
_GUESSING = 0.25
"""A model that is less sure than this of a value that nobody gave has picked one of many."""


def is_made_up_fact(parameter: Parameter, value: Json, confidence: float | None, blank: Blank) -> bool:
    """For a value that no source holds: whether using it would be a guess."""
    last_word = set(stems(parameter.name)[-1:])
    if parameter.kind in ("choice", "flag", "prose") or value in ([], {}, parameter.shape.get("default")):
        return False
    if parameter.kind == "identifier" or last_word & _PERSONAL or parameter.name in blank.tool.secrets:
        return True
    if parameter.kind == "file" and blank.tool.effect == "irreversible":
        return True
    if value == "" or any(re.fullmatch(r"\S+@\S+\.\w+", as_text(leaf)) for leaf in leaves(value)):
        return True
    known = " ".join([blank.persons_words, *(as_text(result.value) for result in blank.evidence.results)])
    if last_word & _AMOUNTS and isinstance(value, int | float):
        numbers = list(dict.fromkeys(map(float, numbers_in(known))))[:_MOST_NUMBERS]
        return not (numbers and _ARITHMETIC.search(blank.persons_words)) and not _follows(value, numbers)
    if parameter.kind in ("date", "time", "moment"):
        days = parameter.kind != "time" and dates_in(known, blank.evidence.today)
        return not (days or (parameter.kind != "date" and times_in(known)) or _VAGUE_TIME.search(known))
    return parameter.kind != "nested" and confidence is not None and confidence < _GUESSING


def _follows(value: float, numbers: list[float]) -> bool:
    """Whether it is one sum, difference, product or quotient of known numbers, to the cent."""
    outcomes = (x for a in numbers for b in numbers if a != b for x in (a + b, a - b, a * b, a / (b or 1)))
    return any(abs(outcome - value) < 0.006 for outcome in outcomes if outcome)
