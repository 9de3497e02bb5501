"""Numbers and currencies as people write them: 10,000, 10.000,50, ten thousand, 5k, $1.5 million, euros."""

# ruff: noqa: SIM905

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from ropeteam.text.words import compiled_on_use

_BELOW_TWENTY = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
SMALL = dict(zip(_BELOW_TWENTY + _TENS, [*range(20), *range(20, 100, 10)], strict=True))
ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()
SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}

_EASTERN_SCALES = {
    sign: 10**power for signs, power in [("千천", 3), ("万萬만", 4), ("億亿억", 8)] for sign in signs
}

GROUPED_CODE = (
    r"[A-Za-z]{2}\d\d(?: (?=[A-Z]{0,3}\d|[A-Z]{4} \d)[A-Z\d]{4}){2,8}(?: \d[A-Z\d]{0,2})?\b"
    r"|\d{4}(?: \d{4}){2,4}\b"
)
"""An IBAN or a card number written in groups of four."""

_LETTER = "A-Za-zÀ-ɏ_"
_CODE_TAIL = rf"[{_LETTER}\d]*+(?:[-./@+][{_LETTER}\d]++)*+"
_WORD = "|".join(sorted([*SMALL, *SCALES], key=len, reverse=True))
_MONEY_CODE = "usd|eur|gbp|jpy|cny|rmb|chf|cad|aud|inr"
_UNITS = (
    rf"{_MONEY_CODE}|st|nd|rd|th|[ap]m|[kmc]?m|[km]?g|lbs?|oz|ft|mi|m?l|[kmgt]b|m?s|secs?|mins?|h|hrs?|d|x|px|"
    r"mph|kwh?|[kmg]?hz|days?|hours?|years?|euros?|dollars?|yuan"
)
_IN_WORDS = (
    rf"(?:half a |an? (?=dozen|hundred|thousand|[mb]illion))?(?:{_WORD})\b"
    rf"(?:(?: and | point |[ -])(?:{_WORD}|a half)\b){{0,24}}(?![@_]|\.\w)"
)
_DATE_OR_CLOCK = r"\d{1,4}+(?:[-/]\d{1,4}+){2,}+(?:T[\d:.]++Z?)?|\d\d?(?::\d\d)++"
_DIGITS = (
    r"\d{1,3}(?:[ \u00a0\u202f'’]\d{3}(?!\d)){1,8}+(?:[.,]\d++)?+(?! \d)"
    r"|\d++(?:[.,]\d++)*+(?:e[-+]?\d{1,3}\b)?|(?<![\w.])\.\d++"
)
# Codes, dates and words are matched too, so that the scan steps over the digits inside them.
_TOKEN = compiled_on_use(
    rf"(?-i:{GROUPED_CODE})|(?P<words>{_IN_WORDS})|{_DATE_OR_CLOCK}"
    rf"|(?P<sign>(?<![^\s(\[:=,\"])[-−])?(?P<money>[$€£¥₹] ?|{_MONEY_CODE})?(?P<digits>{_DIGITS})"
    rf"(?:(?P<eastern>[{''.join(_EASTERN_SCALES)}])|(?P<short>k|mn?|bn)\b|"
    rf" ?(?P<scale>{'|'.join(SCALES)})s?\b|(?:{_UNITS})\b)?"
    rf"(?P<tail>(?:[{_LETTER}@]|\.(?-i:[a-z])|-(?=[a-z]*+\d++[a-z])){_CODE_TAIL})?"
    rf"|[{_LETTER}]{_CODE_TAIL}",
    re.IGNORECASE | re.ASCII,
)
_PERCENT = re.compile(r" ?(?:%|per ?cent\b)", re.IGNORECASE)
_EURO = re.compile(r"€|eur", re.IGNORECASE)
_LONGEST_NUMBER = 60

# A bare dollar, pound or yen sign means the most traded currency of that name.
_SPELLINGS = {
    "CAD": r"canadian dollars?|ca?\$",
    "AUD": r"australian dollars?|au?\$",
    "NZD": r"new zealand dollars?|nz\$",
    "HKD": r"hong kong dollars?|hk\$",
    "SGD": r"singapore(?:an)? dollars?|s\$",
    "TWD": r"(?:new )?taiwan(?:ese)? dollars?|nt\$",
    "BRL": r"brazilian reals?|reais|r\$",
    "USD": r"(?:(?:u\.?s\.?|american|united states) )?dollars?|bucks|(?:us)?\$",
    "EUR": r"euros?|€",
    "EGP": r"egyptian pounds?",
    "GBP": r"(?:british )?pounds?(?: sterling)?(?! of\b)|sterling|quid|£",
    "CNY": r"(?:chinese )?(?:yuan|renminbi)|rmb|cn¥",
    "JPY": r"(?:japanese )?yen|¥",
    "CHF": r"(?:swiss )?francs?",
    "PKR": r"pakistani rupees?",
    "INR": r"(?:indian )?rupees?|₹",
    "KRW": r"(?:south )?korean won|₩",
    "MXN": r"mexican pesos?",
    "SEK": r"swedish kron(?:a|or)",
    "NOK": r"norwegian kroner?",
    "DKK": r"danish kroner?",
    "PLN": r"(?:polish )?z[lł]otys?",
    "RUB": r"(?:russian )?ro?ubles?|₽",
    "TRY": r"turkish liras?|₺",
    "THB": r"(?:thai )?baht|฿",
    "ZAR": r"south african rands?",
    "AED": r"(?:uae|emirati) dirhams?",
    "BTC": r"bitcoins?|₿",
}
CURRENCY = compiled_on_use(
    r"(?<![^\W\d])(?<![@/.])(?:"
    + "|".join(f"(?P<{code}>{names}|(?-i:{code}))" for code, names in _SPELLINGS.items())
    + r")(?:(?<!\w)|(?![^\W\d]|@|\.\w))|(?<=[A-Z]{3}/)(?-i:(?P<quoted>[A-Z]{3}))\b",
    re.IGNORECASE,
)


class Number(NamedTuple):
    value: Decimal
    start: int
    end: int
    percent: bool


def numbers_in(text: str) -> list[Decimal]:
    """The numbers in a text, in order, but not the digits of a code, an address, 2026-10-01 or 7:30."""
    return [number.value for number in find_numbers(text)]


def find_numbers(text: str) -> Iterator[Number]:
    for match in _TOKEN().finditer(text):
        if match["words"]:
            values = _from_words(match["words"].lower())
        elif match["digits"] and not match["tail"] and len(match["digits"]) <= _LONGEST_NUMBER:
            values = _from_digits(match)
        else:
            continue
        percent = bool(_PERCENT.match(text, match.end()))
        yield from (Number(value, match.start(), match.end(), percent) for value in values)


def _from_digits(match: re.Match[str]) -> list[Decimal]:
    nearby = match.string[max(match.start() - 4, 0) : match.end() + 4]
    in_a_row = match.string[max(match.start() - 1, 0) : match.start()] == ","
    spellings = _plain(re.sub(r"[\s'’]", "", match["digits"]), bool(_EURO.search(nearby)), in_a_row)
    factor = SCALES.get((match["scale"] or "").lower()) or _EASTERN_SCALES.get(match["eastern"], 1)
    short = (match["short"] or "").lower()
    # A bare "5m" is as likely metres or minutes.
    if short and (short != "m" or match["money"]):
        factor = {"k": 10**3, "m": 10**6, "b": 10**9}[short[0]]
    values = [Decimal(spelling) if factor == 1 else Decimal(spelling) * factor for spelling in spellings]
    return [
        value.copy_negate() if match["sign"] and not place else value for place, value in enumerate(values)
    ]


def _plain(digits: str, euros: bool, in_a_row: bool) -> list[str]:
    """Digits without their grouping marks: one number, a list such as 1,2,3, or none for 1.2.3."""
    if re.fullmatch(r"[1-9]\d{0,2}(,\d\d)*(,\d{3})+(\.\d+)?", digits):
        return [digits.replace(",", "")]
    if re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+(,\d+)?", digits) and (
        euros or len(re.findall(r"\D", digits)) > 1
    ):
        return [digits.replace(".", "").replace(",", ".")]
    if re.fullmatch(r"\d+,\d\d?|0,\d+", digits) and not in_a_row:
        return [digits.replace(",", ".")]
    return [part for part in digits.split(",") if part.count(".") <= 1]


def _from_words(words: str) -> list[Decimal]:
    """Usually one number, but "two and three" is two."""
    found: list[Decimal] = []
    total = part = Decimal(0)
    joins_below = 1000  # "Twenty" takes in a next word below ten. A larger one starts a new number.
    place, last = Decimal(0), ""
    for word in re.findall(r"half a|a half|\w+", words):
        if word in SCALES:
            part = (part or Decimal(1)) * SCALES[word]
            joins_below, place = SCALES[word], Decimal(0)
            if SCALES[word] > 100:
                total, part = total + part, Decimal(0)
        elif "half" in word:
            part += Decimal("0.5")
        elif word == "point":
            place = Decimal(1)
        elif word in SMALL and place:
            place /= 10
            part += SMALL[word] * place
        elif word in SMALL:
            if SMALL[word] >= joins_below or (last == "and" and joins_below < 100):
                found.append(total + part)
                total = part = Decimal(0)
            part += SMALL[word]
            joins_below = 10 if SMALL[word] >= 20 else 0
        last = word
    return [*found, total + part]


def currencies_in(text: str) -> list[str]:
    """The ISO codes of the currencies that a text names, in order."""
    codes = (match["quoted"] or match.lastgroup for match in CURRENCY().finditer(text))
    return [code for code in codes if code in _SPELLINGS]


def currency_named(text: str) -> str | None:
    """The code of the currency, where the whole text names one."""
    match = CURRENCY().fullmatch(text.strip().upper())
    return match.lastgroup if match else None
