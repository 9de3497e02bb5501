"""Checking the arithmetic in a sentence."""

import math
import re
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from ropeteam.values.numbers import Number, find_numbers

_OPERATORS = {
    "+": r" ?\+ ?| plus ",
    "-": r" [-−] | minus ",
    "×": r" ?[x×*] ?| times | multiplied by ",
    "÷": r" / | ?÷ ?| divided by ",
}
_GIVES = (
    r"(?:=|\b(?:is|are|makes?|equals?|gives|comes? to|that's|thats|that is|will be|would be"
    r"|costs?|totals?|so))(?: (?:us|only|just|about|around|roughly|a total of|in total))*:? ?$"
)
_RATE = r"(?:each|apiece|a head|a person|a night|a day|per \w+)\b"
_EQUALS = r"(?: \w+)?,? (?:is|are|makes?|equals?|comes? to|that's) "
_HEDGE = r"\b(?:about|around|roughly|nearly|almost|approx\w*)\b"
_HEDGED_ERROR = Decimal("0.1")
_MOST_NUMBERS = 12


class Sum(NamedTuple):
    working: str
    value: Decimal
    claimed: Number | None
    """The result that the sentence gives, if it gives one."""
    is_wrong: bool = False


def spelt(value: Decimal) -> str:
    return f"{value:,.2f}".removesuffix(".00")


def is_money(number: Number, text: str) -> bool:
    around = text[number.start : number.end + 8]
    return bool(
        re.match(r"[$€£¥₹]|[\d.,k ]+(?:[$€£]|dollars?|euros?|pounds?|bucks|usd|eur|gbp)", around, re.I)
    )


def sum_in(sentence: str) -> Sum | None:
    """The calculation that a sentence states or asks for."""
    text = re.sub(r"(?<=\d)x(?=\d)", "×", sentence)
    numbers = list(find_numbers(text))
    if not 2 <= len(numbers) <= _MOST_NUMBERS or any(abs(each.value) > 10**12 for each in numbers):
        return None
    for start in range(len(numbers) - 2):
        *parts, claimed = numbers[start:]
        before, after = text[parts[-1].end : claimed.start], text[claimed.end :]
        is_total = bool(re.search(r"\btotal|altogether|in all\b", before + after, re.IGNORECASE))
        is_apart = re.match(
            r" ?(?:%|\w+ (?:too|more|less|over|under)\b|too|more|less|over|under|off|short|left)", after
        )
        is_claim = (is_total or re.search(_GIVES, before, re.IGNORECASE)) and not is_apart
        if is_claim and (worked := _worked(parts, text, claimed.start, is_total)):
            exponent = min(int(claimed.value.as_tuple().exponent), 0)
            slack = abs(worked[1]) * _HEDGED_ERROR if re.search(_HEDGE, text) else Decimal(10) ** exponent / 2
            return Sum(*worked, claimed, abs(worked[1] - claimed.value) > slack)
    worked = _worked(numbers, text, len(text), False)
    return Sum(*worked, None) if worked else None


def _worked(parts: list[Number], text: str, end: int, is_total: bool) -> tuple[str, Decimal] | None:
    gaps = [text[one.end : other.start].lower() for one, other in pairwise(parts)]
    tail, values = text[parts[-1].end : end].lower(), [each.value for each in parts]
    signs = [next((sign for sign, cue in _OPERATORS.items() if re.fullmatch(cue, gap)), "") for gap in gaps]
    if all(signs) and not any(each.percent for each in parts):
        return _chain(values, signs) if len(tail.split()) <= 4 else None
    if len(parts) == 2 and parts[0].percent and re.fullmatch(r" ?(?:%|per ?cent) of ", gaps[0]):
        return f"{spelt(values[0])}% of {spelt(values[1])}", math.prod(values, start=Decimal("0.01"))
    is_rate = re.match(rf"(?: \w+)? ?{_RATE}", tail)
    if len(parts) == 2 and is_rate and re.fullmatch(r"(?: [a-z]+){1,3},? (?:at|for|costing) ", gaps[0]):
        return _chain(values, ["×"])
    # "3 nights at $45 is $120" leaves out "each". "4 chairs at $200 is $50 each" divides.
    is_priced = re.fullmatch(r"(?: [a-z]+){1,2} (?:at|@) ", gaps[0]) and not re.search(_RATE, text[end:])
    is_product = "=" in tail or (is_money(parts[-1], text) and re.fullmatch(_EQUALS, tail))
    if len(parts) == 2 and is_priced and is_product:
        return _chain(values, ["×"])
    is_list = all(
        re.search(r"\band\b|\bplus\b|,", gap) and not re.search(r"\bor\b|each|per|budget", gap)
        for gap in gaps
    )
    if is_total and is_list and not is_rate and all(is_money(each, text) for each in parts):
        return _chain(values, ["+"] * len(gaps))
    return None


def _chain(values: list[Decimal], signs: list[str]) -> tuple[str, Decimal] | None:
    terms, working = [values[0]], spelt(values[0])
    for sign, value in zip(signs, values[1:], strict=True):
        working += f" {sign} {spelt(value)}"
        if sign == "÷" and not value:
            return None
        if sign in "+-":
            terms.append(value if sign == "+" else -value)
        else:
            terms[-1] = terms[-1] * value if sign == "×" else terms[-1] / value
    return working, sum(terms, Decimal(0))
