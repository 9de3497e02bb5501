"""Matching a value across spellings.

A false match lets a wrong or injected value pass as the person's own, while a missed one only costs a
question. So whatever is ambiguous doesn't match.
"""

import re
import unicodedata
from datetime import date, time
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import accumulate

from ropeteam.text.dates import Day, find_dates, find_times, times_in
from ropeteam.text.numbers import CURRENCY, GROUPED_CODE, currencies_in, currency_named, find_numbers
from ropeteam.text.results import as_text, leaves
from ropeteam.text.words import compiled_on_use
from ropeteam.values.base import Json

_BREAKS = r"\s\"“”«»()\[\]{}<>|*`;，。、：；！？"
_CHUNK = compiled_on_use(
    rf"(?:https?://|www\.)[^\s\"“”<>()\[\]`]++|(?:{GROUPED_CODE})"
    rf"|(?:[^{_BREAKS},:=]|(?<=\d),(?=\d)|:(?=[/\\])|(?<=\d):(?=\d)|(?<=[a-z]):(?=\d++/))++|[<>|*=]"
)
_ADDRESS = re.compile(r"[@/\\~]|\.[\w.]|^\.$")
_INITIALS = re.compile(r"(?:[^\W\d]\.)+[^\W\d]?")
_URL = re.compile(r"(?:https?://)?((?:[\w-]++\.)++[a-z]{2,}+(?::\d+)?)([/?#].*)?", re.IGNORECASE)
_UNSPLIT_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i", "&": "and"})

Meaning = Decimal | date | time | str
"""A number, a date, a time of day or a currency's code."""

_LONGEST_SPELLING = 120
_DIGITS_OF_A_CODE = 7
_BETWEEN_DATE_AND_TIME = re.compile(r"[\s,]*(?:T|at|on)?[\s,]*(?:\.0+)?(?:Z|UTC|\+00:?00)?", re.IGNORECASE)


class Tokens:
    """A text with case, accents, punctuation, spacing and plurals taken out, and its token edges kept."""

    def __init__(self, text: str) -> None:
        self.keys = [key for chunk in _CHUNK().findall(text) if (key := _key(chunk))]
        self.joined = "".join(self.keys)
        self._single = set(self.keys)
        self._edges = set(accumulate(map(len, self.keys), initial=0))

    def hold(self, wanted: "Tokens") -> bool:
        needle = wanted.joined
        if not needle or needle in self._single:
            return bool(needle)
        start = -1
        # A text built to nearly match everywhere would take quadratic time; giving up is the safe answer.
        for _ in range(100 + 4 * len(self.joined) // len(needle)):
            start = self.joined.find(needle, start + 1)
            if start < 0:
                break
            if start in self._edges and start + len(needle) in self._edges:
                return True
        return False


def singular(word: str) -> str:
    """A lower-case word without its plural ending. Both forms give the same result, not always a word."""
    if len(word) <= 3 or not word.isalpha():
        return word
    return re.sub(r"(?<=ss|sh|ch)es$|(?<=[xz])es$|(?<![sui])s$", "", re.sub(r"(?<=..)ies?$", "y", word))


@lru_cache(maxsize=4096)
def _key(chunk: str) -> str:
    bare = chunk.lstrip("'‘’").rstrip(".,:!?'‘’").removesuffix("'s").removesuffix("’s")
    if not bare.strip("/") and chunk.strip("./") == "":
        bare = chunk
    if _ADDRESS.search(bare) and not _INITIALS.fullmatch(bare):
        # One changed mark or accent makes another address, so these are compared almost as written.
        url = _URL.fullmatch(bare)
        if url:
            exact = url[1].lower() + (url[2] or "")
        elif "@" in bare:
            exact = bare.lower()
        else:
            exact = bare
        return f"\0{exact.removeprefix('./').rstrip('/') or exact}\0"
    letters = unicodedata.normalize("NFKD", bare.casefold()).translate(_UNSPLIT_LETTERS)
    plain = re.sub(r"[\u0300-\u036f'’\0]|^[+#]", "", letters)
    sign = "-" if re.match(r"-+\w", plain) else ""
    return sign + "".join(map(singular, re.split(r"[-‐–—_ .!?]", plain)))


class _Reading:
    """What a text holds. Each kind is read once, and only when it is asked for."""

    def __init__(self, text: str, today: date) -> None:
        self.text, self.today = text, today

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens(self.text)

    @cached_property
    def numbers(self) -> set[Decimal]:
        found = list(find_numbers(self.text))
        return {number.value for number in found} | {number.value / 100 for number in found if number.percent}

    @cached_property
    def dates(self) -> set[date]:
        return {value for day in find_dates(self.text, self.today) for value in _readings(day, self.today)}

    @cached_property
    def times(self) -> set[time]:
        return set(times_in(self.text))

    @cached_property
    def clock_numbers(self) -> set[int]:
        return {part for clock in self.times for part in (clock.hour, clock.minute)}

    @cached_property
    def currencies(self) -> set[str]:
        return set(currencies_in(self.text))

    def has(self, meaning: Meaning) -> bool:
        if isinstance(meaning, Decimal):
            return meaning in self.numbers or (0 <= meaning < 60 and meaning in self.clock_numbers)
        if isinstance(meaning, date):
            return meaning in self.dates
        return meaning in (self.times if isinstance(meaning, time) else self.currencies)


_read = lru_cache(maxsize=32)(_Reading)


def appears_in(value: Json, text: str, today: date) -> bool:
    """Whether the text holds the value in any spelling, as whole tokens. An empty value is nowhere."""
    parts = list(leaves(value))
    return bool(parts) and all(_leaf_appears(part, _read(text, today)) for part in parts)


def same_value(a: Json, b: Json, today: date) -> bool:
    """Whether two values are spellings of one. Lists are compared in order, objects key by key."""
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(same_value(x, y, today) for x, y in zip(a, b, strict=True))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same_value(a[key], b[key], today) for key in a)
    if isinstance(a, list | dict) or isinstance(b, list | dict):
        return False
    first, second = meaning_of(a, today), meaning_of(b, today)
    if first and second:
        if isinstance(first[0], Decimal) and len(first) != len(second):
            return first[0] == second[0]
        return first == second
    one, other = Tokens(as_text(a)).joined, Tokens(as_text(b)).joined
    return one == other if one else a == b


def meaning_of(value: Json, today: date) -> tuple[Meaning, ...]:
    """What a value spells as a whole: "$5k" is (5000, "USD"). Empty for names, codes and other text."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        number = Decimal(value if isinstance(value, int) else str(value))
        return (number,) if number.is_finite() else ()
    if not isinstance(value, str) or len(value) > _LONGEST_SPELLING:
        return ()
    return _spelt(value.strip(), today)


@lru_cache(maxsize=4096)
def _spelt(text: str, today: date) -> tuple[Meaning, ...]:
    if code := currency_named(text):
        return (code,)
    return _moment(text, today) or _amount(text)


def _moment(text: str, today: date) -> tuple[Meaning, ...]:
    days, clocks = list(find_dates(text, today)), list(find_times(text))
    if len(days) > 1 or len(clocks) > 1:
        return ()
    spans = [(day.start, day.end) for day in days] + [(clock.start, clock.end) for clock in clocks]
    rest = "".join(char for at, char in enumerate(text) if not any(start <= at < end for start, end in spans))
    if not _BETWEEN_DATE_AND_TIME.fullmatch(rest):
        return ()
    # Programs write a bare date as its midnight.
    return (*(day.value for day in days), *(c.value for c in clocks if not days or c.value != time(0)))


def _amount(text: str) -> tuple[Meaning, ...]:
    bare = CURRENCY().sub("", text).strip()
    found = list(find_numbers(bare))
    # Leading zeros make a code, and a unit is part of the value: 0042 is not 42, and 5kg is not 5.
    if (
        len(found) != 1
        or re.match(r"0\d\d", bare)
        or re.search(r"\d(?!k$|bn$|e[-+]?\d)[a-z]+$", bare.lower())
    ):
        return ()
    if found[0].start > 0 or bare[found[0].end :].strip() not in ("", "%"):
        return ()
    return (found[0].value, *currencies_in(text)[:1])


def _leaf_appears(leaf: Json, reading: _Reading) -> bool:
    meanings = meaning_of(leaf, reading.today)
    if meanings and all(map(reading.has, meanings)):
        return True
    if meanings and isinstance(meanings[0], Decimal) and meanings[0].adjusted() + 1 < _DIGITS_OF_A_CODE:
        return False
    if len(meanings) == 1 and isinstance(meanings[0], time):
        return False  # The "7:30" of "7:30 PM" is another time.
    if len(meanings) == 1 and meanings[0] == "USD" and reading.currencies:
        return False  # The "dollars" of "Canadian dollars" are another currency.
    return reading.tokens.hold(Tokens(as_text(leaf)))


def _readings(day: Day, today: date) -> list[date]:
    """With no year, "October 1" is the next one or this year's."""
    if day.yearless and (day.value.month, day.value.day) != (2, 29):
        return [day.value, day.value.replace(year=today.year)]
    return [day.value]
