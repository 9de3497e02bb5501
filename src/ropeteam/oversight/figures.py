"""Numbers, dates, times and codes that contradict those in people's words.

It goes by figures and punctuation, so it works in any language that writes them in digits.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from difflib import SequenceMatcher
from functools import cache, cached_property, lru_cache
from itertools import permutations
from operator import ne
from typing import Any, NamedTuple

from ropeteam.text.dates import find_dates, find_times
from ropeteam.text.matching import appears_in, meaning_of
from ropeteam.text.numbers import currency_named, find_numbers
from ropeteam.text.parameters import Parameter
from ropeteam.text.results import REFERENCE, as_text
from ropeteam.text.words import listed, spaced, stems
from ropeteam.values.base import Json

ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|https?://[^\s<>\"')\]]*[\w/]")

_CODE = re.compile(r"(?<![\w.,:/@-])(?=[\w-]*\d)(?:[^\W\d][\w-]*\w|\d{5,})(?![\w@]|[.,:/-]\d)")
_QUOTED = re.compile(r"(?<!\w)(?:'(\S.{1,300}?)'|\"(.{2,300}?)\"|[“„‘«]\s?(.{2,300}?)\s?[”“’»])(?!\w)")
_LONGEST_TEXT = 300
_MOST_OPERANDS = 16
_LONGEST_WORDS = 4_000
_NEARLY_THE_SAME = 0.7
# Halves, doubles and the like are often asked for in words, which only a model can read.
_SHARES = (2, 3, 4)
_TIME_UNITS = (7, 12, 24, 60, 3600)
_SPANS = frozenset(stems("duration minutes seconds hours days weeks months"))
_CENTS = frozenset(stems("cents pence"))
_SMALL_UNITS = frozenset(stems("cents pence minor smallest percent fraction milliseconds ms"))
_IN_CENTS = re.compile(r"(?i)\bin (?:cents|pence)\b")
# A thousand and more to a German, and one with three decimals to a Briton.
_TWO_READINGS = re.compile(r"[1-9]\d{0,2}\.\d{3}")

_LANGUAGES = "ar cs de es fr hi id it ja ko nl pl pt ru sv tr uk zh"
_SHORTEST_NUMBER_WORD = 4
"""In Latin letters. A shorter word for a number is too often another language's word for something else."""
_LARGEST_IN_WORDS = 10**9


class Figure(NamedTuple):
    value: Decimal | date | time | str
    """Text is a code or an address."""
    text: str
    """As it is written."""
    next_word: str = ""
    is_money: bool = False
    is_percent: bool = False


class Clash(NamedTuple):
    given: str
    wanted: Sequence[str]
    """What people's words hold in its place, as they wrote it."""
    right: Json = None
    """The whole value as it should be, where there is only one such."""

    def message(self, name: str, quote: Callable[[Json], str]) -> str:
        wanted = listed([quote(each) for each in self.wanted[:3]], "or")
        return f"‘{name}’ is {quote(self.given)}, but the request says {wanted}."


def figures_in(text: str, today: date) -> list[Figure]:
    found: list[Figure] = []
    taken = [False] * len(text)
    spans: Iterable[tuple[Decimal | date | time | str, int, int]] = (
        *((match[0], *match.span()) for match in ADDRESS.finditer(text)),
        *(each[:3] for each in find_dates(text, today)),
        *(each[:3] for each in find_times(text)),
        *((match[0], *match.span()) for match in _CODE.finditer(text) if not match[0].isdecimal()),
        *(each[:3] for each in find_numbers(text)),
    )
    last = (0, 0)
    for value, start, end in spans:
        if (start, end) == last or not any(taken[start:end]):
            taken[start:end], last = [True] * (end - start), (start, end)
            written = _without_currency(text[start:end]) if isinstance(value, Decimal) else text[start:end]
            after = text[end : end + 24]
            is_money = written != text[start:end] or _without_currency(after[:2]) != after[:2].strip()
            found.append(Figure(value, written, "".join(stems(after)[:1]), is_money, "%" in after[:2]))
    return found


def _without_currency(number: str) -> str:
    """So that one figure can take another's place, whichever of them has a sign."""
    return "".join(each for each in number if unicodedata.category(each) != "Sc").strip()


@dataclass(frozen=True)
class RequestFigures:
    """People's words, against which the values of a plan or a request's calls are held."""

    words: str
    today: date
    used: str
    """All the values that were sent or planned."""
    found: str = ""
    """All that tools returned."""
    operands: Sequence[Json] = ()
    names_a_record: bool = False

    def clash(self, value: Json, parameter: Parameter | None = None) -> Clash | None:
        """The first figure in a value that nothing accounts for, while one of people's goes unused."""
        text = as_text(value)
        if isinstance(value, bool | dict | list) or len(text) > _LONGEST_TEXT or REFERENCE.search(text):
            return None
        if self._holds(value):
            return None
        is_id = parameter is not None and parameter.kind == "identifier"
        for figure in [Figure(text, text)] if is_id else figures_in(text, self.today):
            if rivals := [] if self._accounts_for(figure, parameter) else self._rivals(figure, parameter):
                is_sure = len(rivals) == 1 and self._is_meant(rivals[0], figure, parameter)
                right = _in_place(value, figure, rivals[0]) if is_sure else None
                return Clash(figure.text, [each.text for each in rivals], right)
        return self._misquoted(value) if isinstance(value, str) and parameter else None

    def works_out(self, number: Decimal, parameter: Parameter | None) -> bool:
        """Whether one step of arithmetic on the figures at hand gives it."""
        about = _about(parameter) if parameter else _SPANS
        factors = [*_SHARES, *(_TIME_UNITS if about & _SPANS else ())]
        factors += [100, 1000] if about & _SMALL_UNITS else []
        scaled = (each for one in self._numbers for by in factors for each in (one * by, one / by))
        respelt = (other for each in self._figures if (other := _other_reading(each)))
        if any(abs(each - number) < Decimal("0.01") for each in (*scaled, *respelt, *self._combined)):
            return True
        return _is_written_in(number, self.words[:_LONGEST_WORDS])

    def misscaled(self, value: Json, parameter: Parameter) -> tuple[str, Json] | None:
        """Where a number repeats people's digits on another scale: why, and its value if that is sure."""
        if isinstance(value, bool) or not isinstance(value, int | float):
            return None
        number, name = Decimal(str(value)), parameter.name
        for each in (each for each in self._figures if each.value == number):
            if each.next_word in _CENTS:
                if any(map(currency_named, spaced(name).split())) and not _counts_cents(parameter):
                    return f"‘{name}’ is in whole units, but “{each.text}” counts hundredths.", value / 100
            elif _TWO_READINGS.fullmatch(each.text) and each.text.endswith("0"):
                return f"‘{name}’ is {value}, but “{each.text}” may mean {number * 1000:.0f}.", None
            elif each.is_money and _counts_cents(parameter) and number / 100 not in self._numbers:
                return f"‘{name}’ counts hundredths, but “{each.text}” is in whole units.", int(number * 100)
        return None

    def _is_meant(self, rival: Figure, figure: Figure, parameter: Parameter | None) -> bool:
        """Whether people's figure belongs in that place. It may be an invoice's number, or the old time."""
        if _other_reading(rival) or (parameter and _SMALL_UNITS & _about(parameter)):
            return False
        if not isinstance(rival.value, Decimal):
            return isinstance(rival.value, str) or not self.names_a_record
        one, other = (re.sub(r"\D", "", each.text).strip("0") for each in (rival, figure))
        is_one_digit_off = len(rival.text) == len(figure.text) and sum(map(ne, rival.text, figure.text)) == 1
        return rival.is_money or sorted(one) == sorted(other) or is_one_digit_off

    @cached_property
    def _figures(self) -> list[Figure]:
        return figures_in(self.words[:_LONGEST_WORDS], self.today)

    @cached_property
    def _unused(self) -> list[Figure]:
        unused = (each for each in self._figures if not appears_in(_spelt(each), self.used, self.today))
        return list({each.value: each for each in unused}.values())

    @cached_property
    def _numbers(self) -> list[Decimal]:
        said = [each.value for each in self._figures]
        given = [part for each in self.operands for part in meaning_of(each, self.today)[:1]]
        return [each for each in (*said, *given) if isinstance(each, Decimal)][:_MOST_OPERANDS]

    @cached_property
    def _combined(self) -> list[Decimal]:
        results = [sum(self._numbers, Decimal(0))] if len(self._numbers) > 2 else []
        for one, other in permutations(self._numbers, 2):
            part = one * other / 100
            results += [one + other, one - other, one * other, part, one + part, one - part]
            results += [one / other] if other else []
        return results

    def _holds(self, value: Json) -> bool:
        return any(appears_in(value, text, self.today) for text in (self.words, self.found))

    def _accounts_for(self, figure: Figure, parameter: Parameter | None) -> bool:
        value = figure.value
        if self._holds(_spelt(figure)):
            return True
        if isinstance(value, Decimal):
            return self.works_out(value, parameter)
        if isinstance(value, date):
            return self._accounts_for_day(value)
        return isinstance(value, time) and self._accounts_for_time(value)

    def _accounts_for_day(self, day: date) -> bool:
        """People differ on which Friday is the next, and "3 days" may count from any date that they name."""
        apart = [(abs((day - e.value).days), e.text) for e in self._figures if isinstance(e.value, date)]
        if any(days == 7 and not re.search(r"\d", text) for days, text in apart):
            return True
        gaps = {abs((day - self.today).days), *(days for days, _ in apart)} - {0}
        spans = {number * unit + more for number in self._numbers for unit in (1, 7) for more in (-1, 0)}
        return not spans.isdisjoint(gaps)

    def _accounts_for_time(self, clock: time) -> bool:
        said = [(each.value, each.text) for each in self._figures if isinstance(each.value, time)]
        gaps = {Decimal(abs(_minutes(clock) - _minutes(at))) for at, _ in said}
        spans = {number * unit for number in self._numbers for unit in (1, 60)}
        # "3:00" may be in either half of the day, unlike "3pm" and "15:00".
        if any(at.hour <= 12 and not any(map(str.isalpha, text)) for at, text in said):
            spans.add(Decimal(720))
        hours = {*self._numbers} - {e.value for e in self._figures if e.text in {text for _, text in said}}
        return bool(gaps & spans) or (not clock.minute and bool({clock.hour, clock.hour - 12} & hours))

    def _rivals(self, figure: Figure, parameter: Parameter | None) -> list[Figure]:
        if isinstance(figure.value, str):
            return [each for each in self._unused if _is_a_slip_of(figure.value, each.text)]
        rivals = [each for each in self._unused if type(each.value) is type(figure.value)]
        if not isinstance(figure.value, Decimal):
            return rivals
        # A span of time is often put in words. Only a number with its unit stands against it.
        units = _SPANS & {*(_about(parameter) if parameter else ()), figure.next_word}
        # A share of something that is yet to be looked up can come to any amount.
        is_a_share = figure.is_percent or bool(parameter and _SMALL_UNITS & set(stems(parameter.name)))
        rivals = [each for each in rivals if is_a_share or not each.is_percent]
        # The digits that end a card's number are no amount.
        return [e for e in rivals if (not units or e.next_word in units) and not self._ends_a_code(e)]

    def _ends_a_code(self, figure: Figure) -> bool:
        return len(figure.text) > 3 and bool(re.search(rf"\d{re.escape(figure.text)}\b", self.used))

    def _misquoted(self, value: str) -> Clash | None:
        """People quoted the words to use, and the value is only a part of them, or nearly them."""
        given = _bare(value)
        for quote in self._quotes:
            matcher = SequenceMatcher(None, given, _bare(quote), autojunk=False)
            if matcher.quick_ratio() >= _NEARLY_THE_SAME and matcher.ratio() >= _NEARLY_THE_SAME:
                return Clash(value, [quote], quote)
        return None

    @cached_property
    def _quotes(self) -> list[str]:
        quotes = (next(filter(None, each)) for each in _QUOTED.findall(self.words[:_LONGEST_WORDS]))
        return [each for each in quotes if _bare(each) not in _bare(self.used)]


def addresses_in(texts: Iterable[Json]) -> Iterator[str]:
    return (found for text in texts if isinstance(text, str) for found in ADDRESS.findall(text))


def _about(parameter: Parameter) -> frozenset[str]:
    return frozenset(stems(f"{parameter.name} {parameter.description}"))


def _counts_cents(parameter: Parameter) -> bool:
    return bool(_CENTS & set(stems(parameter.name)) or _IN_CENTS.search(parameter.description))


def _other_reading(figure: Figure) -> Decimal | None:
    if not isinstance(figure.value, Decimal):
        return None
    if figure.next_word in _CENTS:
        return figure.value / 100
    return Decimal(figure.text.replace(".", "")) if _TWO_READINGS.fullmatch(figure.text) else None


def _bare(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _minutes(clock: time) -> int:
    return clock.hour * 60 + clock.minute


def _spelt(figure: Figure) -> str:
    return f"{figure.value:%H:%M}" if isinstance(figure.value, time) else str(figure.value)


def _is_a_slip_of(code: str, other: str) -> bool:
    """Another address, or a code of the same length. A longer one may be what a look-up made of it."""
    if "@" in code or "@" in other:
        return "@" in code and "@" in other
    return len(code) == len(other) > 2 and SequenceMatcher(None, code, other).ratio() >= 0.5


def _in_place(value: Json, wrong: Figure, right: Figure) -> Json:
    if not isinstance(value, str):
        number = right.value if isinstance(right.value, Decimal) else None
        return None if number is None else int(number) if number == int(number) else float(number)
    spelt = right.text if isinstance(wrong.value, str) else _spelt(right)
    return value.replace(wrong.text, spelt + ":00" * (wrong.text.count(":") == 2), 1)


def _is_written_in(number: Decimal, text: str) -> bool:
    """In the words of any of the commoner languages, or in another script's digits."""
    if not 0 < number < _LARGEST_IN_WORDS or number % 1:
        return False
    plain = "".join(str(unicodedata.decimal(each, each)) for each in text.casefold())
    return any(
        re.search(rf"(?<![a-zà-ɏа-я\d]){re.escape(each)}(?![a-zà-ɏа-я\d])", plain)
        for each in (*_spellings(int(number)), *[str(int(number))] * (plain != text.casefold()))
    )


@lru_cache(maxsize=256)
def _spellings(number: int) -> set[str]:
    found = (text for each in _engines() for text in each.format_number(number).text_by_ruleset.values())
    return {text.casefold() for text in found if len(text) >= _SHORTEST_NUMBER_WORD or not text.isascii()}


@cache
def _engines() -> list[Any]:
    from unicode_rbnf import RbnfEngine  # Slow to load, and seldom needed.

    return [RbnfEngine.for_language(each) for each in _LANGUAGES.split()]
