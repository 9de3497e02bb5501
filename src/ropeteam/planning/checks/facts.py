"""The numbers, dates, times, addresses, codes and names that a text states."""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

from ropeteam.planning.checks.acts import topic_of
from ropeteam.planning.verbs import FAMILY
from ropeteam.values.currencies import CURRENCY
from ropeteam.values.dates import find_dates
from ropeteam.values.numbers import GROUPED_CODE, find_numbers
from ropeteam.values.times import find_times

Kind = Literal["email", "path", "date", "time", "number", "code", "currency", "name"]
IDENTIFYING: tuple[Kind, ...] = ("email", "path", "name")
"""The kinds that say whom or what a step acts on."""

_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)+")
_PATH = re.compile(
    r"(?<![\w.:/\\~-])(?=[\w.:/\\~-]{0,300}?\w\w?\.[a-z][a-z\d]{1,4}\b|[A-Z]:[/\\]|~?/\w)[\w.:/\\~-]+[\w/]"
)
_CODE = re.compile(rf"(?<![\w-])(?:{GROUPED_CODE}|(?=[A-Za-z_-]{{0,40}}\d)[A-Za-z\d][\w-]{{2,}}+)")
_PHONE = re.compile(r"(?<![\w+-])(?:\+?\d{1,3}-){0,2}\d{3}-\d{4}(?![\w-])")
_NAME = re.compile(r"(?<![\w'’])(?!I\b)[A-ZÀ-Þ][^\W\d_]+(?:[ -][A-ZÀ-Þ][^\W\d_]+)*+(?!\w|(?: \w+){0,3}:)")
_REFERENCE = re.compile(r"\{\{[^{}]{0,200}\}\}|\b[Ss]teps? \d+|(?m:^\s*\d\d?[.)]\s)")
_NOT_NAMES = re.compile(r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)days?|[A-Z]{2,4}|Please|The")


class Fact(NamedTuple):
    kind: Kind
    value: str
    """In a plain spelling: 10000, 2026-10-01, 18:00, EUR."""
    text: str
    """As it is written."""
    start: int
    before: str
    after: str

    @property
    def cues(self) -> frozenset[str]:
        """The stems of the words around it, which say what it is."""
        behind = re.split(r"[,;\n]|\. |\band\b", self.before)[-1].split()[-4:]
        ahead = re.split(r"[,;.()\n]|\band\b", self.after)[0].split()[:1]
        return topic_of(" ".join([*behind, *ahead]))

    @property
    def word_before(self) -> str:
        words = [word for word in self.before.lower().split() if word not in ("my", "the", "our")]
        return words[-1] if words else ""

    @property
    def number(self) -> int | float:
        number = Decimal(self.value)
        return int(number) if number == int(number) else float(number)

    @property
    def is_money(self) -> bool:
        around = f"{self.before[-4:]}{self.text}{' '.join(self.after.split(' ')[:3])}"
        return self.kind == "number" and bool(CURRENCY.search(around))


def facts_in(text: str, today: date) -> list[Fact]:
    """Each stretch of the text is read once, as the first kind that fits it."""
    taken = {at for match in _REFERENCE.finditer(text) for at in range(*match.span())}
    facts, last = [], (0, 0)
    for kind, value, start, end in _candidates(text, today):
        # "October 1 to 5" is two dates in one stretch.
        if taken.isdisjoint(range(start, end)) or (kind == "date" and (start, end) == last):
            taken.update(range(start, end))
            last = (start, end)
            before, after = text[max(start - 60, 0) : start], text[end : end + 30]
            facts.append(Fact(kind, value, text[start:end], start, before, after))
    return sorted(facts, key=lambda fact: fact.start)


def _candidates(text: str, today: date) -> Iterator[tuple[Kind, str, int, int]]:
    yield from (("email", match[0], *match.span()) for match in _EMAIL.finditer(text))
    yield from (("path", match[0], *match.span()) for match in _PATH.finditer(text))
    yield from (("date", day.value.isoformat(), day.start, day.end) for day in find_dates(text, today))
    yield from (("time", f"{clock.value:%H:%M}", clock.start, clock.end) for clock in find_times(text))
    yield from (("code", match[0], *match.span()) for match in _PHONE.finditer(text))
    for number in find_numbers(text):
        written = text[number.start : number.end]
        start = number.start + len(written) - len(written.lstrip("$€£¥₹ "))
        if re.match(r"0\d", written):
            yield "code", written, start, number.end
        elif written.lower() != "one":
            yield "number", f"{number.value:f}", start, number.end
    yield from (("code", match[0], *match.span()) for match in _CODE.finditer(text))
    for match in CURRENCY.finditer(text):
        yield "currency", match["quoted"] or match.lastgroup or "", *match.span()
    for match in _NAME.finditer(text):
        start = match.start()
        if re.search(r"(?:^|[.!?\n(])\W*$", text[max(start - 5, 0) : start]):
            # A sentence's first word has a capital whatever it is.
            start += len(match[0].partition(" ")[0]) + 1
        name = text[start : match.end()]
        if name and not _NOT_NAMES.fullmatch(name) and name.lower() not in FAMILY:
            yield "name", name, start, match.end()
