"""The compromise between two points on a scale, which a small model can't find."""

import re

from ropeteam.agency.partner.phrases import key_words
from ropeteam.agency.partner.sums import spelt
from ropeteam.values.numbers import find_numbers

_SCALES = (
    re.findall(
        r"\w+", "January February March April May June July August September October November December"
    ),
    re.findall(r"\w+", "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"),
)


def halfway(one: str, other: str) -> str:
    """Empty unless the two differ in just an amount, a month or a day, with room between them."""
    for scale in _SCALES:
        if one.title() in scale and other.title() in scale:
            first, last = sorted(scale.index(each.title()) for each in (one, other))
            return str(scale[(first + last) // 2]) if 1 < last - first <= len(scale) // 2 else ""
    amounts = [*find_numbers(one), *find_numbers(other)]
    units = [key_words(re.sub(r"[\d.,]+", " ", each)) for each in (one, other)]
    digits = re.findall(r"\d[\d.,]*\d|\d", one)
    if len(amounts) != 2 or len(digits) != 1 or units[0] != units[1] or digits[0] != spelt(amounts[0].value):
        return ""
    low, high = sorted(each.value for each in amounts)
    middle = (low + high) // 2 if high - low > 1 else None
    return "" if middle is None else one.replace(digits[0], spelt(middle))
