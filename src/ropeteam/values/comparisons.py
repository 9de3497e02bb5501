"""Comparisons with a number, as people word them: "below 100", "not more than 3"."""

import re
from datetime import date
from typing import NamedTuple

from ropeteam.values.offers import quantities_in

_SAYINGS = {
    r"at least|no (?:less|fewer) than|or more": (">=", "<"),
    r"at most|no more than|or less": ("<=", ">"),
    r"more than|over|above|exceeds?|greater|higher": (">", "<="),
    r"less than|under|below|fewer|lower|cheaper": ("<", ">="),
}


class Comparison(NamedTuple):
    sign: str
    opposite: str
    limit: int | float


def comparison_in(words: str, today: date) -> Comparison | None:
    """The one comparison that the words make. None where they make none, or say more than that."""
    limits = quantities_in(words, today)
    if len(limits) != 1 or re.search(r"(?i)\b(?:and|or(?! more| less)|unless)\b", words):
        return None
    is_negated = len(re.findall(r"(?i)\bnot\b|n['’]t\b", words)) % 2
    for saying, (sign, opposite) in _SAYINGS.items():
        if re.search(rf"(?i)\b(?:{saying})\b", words):
            if is_negated:
                return Comparison(opposite, sign, limits[0])
            return Comparison(sign, opposite, limits[0])
    return None
