"""Choosing among the rows of a result by a person's words: "the cheapest", "in Kyoto", "under 200"."""

import operator
import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial

from ropeteam.values.base import Arguments, Json
from ropeteam.values.matching import appears_in
from ropeteam.values.numbers import ORDINALS, numbers_in
from ropeteam.values.references import as_text, leaves, structured
from ropeteam.values.times import times_in
from ropeteam.values.words import spaced, stems

MOST_ROWS = 500
"""How many of a result's rows are chosen among."""

_PRICE, _RATING, _DISTANCE = r"price|cost|fee|fare|amount", r"rating|stars|score", r"distance"
_CLOCK = r"time|depart|start"
_WHEN = rf"{_CLOCK}|date|due|created|modified|updated"
_EXTREMES = (
    (
        r"cheap|least expensive|lowest (?:price|fee|cost|fare)|costs? (?:the )?least|most affordable",
        _PRICE,
        min,
    ),
    (r"most expensive|priciest|dearest", _PRICE, max),
    (r"nearest|closest", _DISTANCE, min),
    (r"(?:best|top|highest)[ -]rat|best review|\bbest\b|nicest", _RATING, max),
    (r"earliest|soonest|oldest|as early as|\bfirst\b", _WHEN, min),
    (r"latest|newest|most recent|as late as|\blast\b", _WHEN, max),
    (r"fastest|quickest|shortest", r"duration|minutes|hours|length", min),
)
_BOUND = re.compile(
    r"\b(?:(?P<below>under|below|less than|(?:no|not) more than|at most|up to|before|within)"
    r"|over|above|more than|at least|after|no earlier than) (?P<limit>\S+(?: [ap]\.?m\b| stars| km| miles)?)",
    re.IGNORECASE,
)
_RATE = re.compile(r"\b(?:a|per|each) (?:night|day|hour|week|month|person)\b")
PARTS_OF_DAY = {"morning": (0, 12), "afternoon": (12, 18), "evening": (18, 24)}
_ORDINALS = ORDINALS[:5]


def rows_in(value: Json) -> Iterator[Arguments]:
    """Every object in a result, with the plain fields that it holds itself."""
    value = structured(value)
    if isinstance(value, dict):
        yield {key: part for key, part in value.items() if not any(rows_in(part))}
        value = list(value.values())
    if isinstance(value, list):
        for part in value:
            yield from rows_in(part)


def best_rows(rows: Sequence[Arguments], texts: Sequence[str], today: date) -> list[Arguments]:
    """The rows that fit best: several where the words don't decide. Earlier texts count for more."""
    left = [row for row in rows if not _sold_out(row)] or list(rows)
    for text in texts:
        for narrow in (_within_bounds, partial(_named, today=today), _in_part_of_day, _extreme, _by_place):
            if len(left) > 1:
                left = narrow(left, text) or left
    return left


def _sold_out(row: Arguments) -> bool:
    stock = (value for key, value in row.items() if re.search(r"left|available|remaining|stock", key))
    return any(value == 0 for value in stock)


def _field(rows: list[Arguments], pattern: str) -> str | None:
    """The first field that fits the pattern and tells the rows apart."""
    shared = (key for key in rows[0] if all(type(row.get(key)) in (int, float, str) for row in rows))
    return next(
        (k for k in shared if re.search(pattern, k.lower()) and len({as_text(r[k]) for r in rows}) > 1), None
    )


def _size(value: Json) -> tuple[float, str]:
    if isinstance(value, int | float):
        return value, ""
    text = as_text(value)
    if len(text) < 10 and (clocks := times_in(text)):
        return clocks[0].hour + clocks[0].minute / 60, ""
    numbers = numbers_in(text)
    return (float(numbers[0]), "") if len(numbers) == 1 else (0, text)


def _within_bounds(rows: list[Arguments], text: str) -> list[Arguments]:
    for bound in _BOUND.finditer(text):
        limit, near = bound["limit"].rstrip(".,"), text[max(bound.start() - 12, 0) : bound.end() + 8].lower()
        if times_in(limit):
            about = _CLOCK
        elif numbers_in(limit):
            rated = re.search(r"\brat(?:ed|ing)|stars", near) and _size(limit)[0] <= 10
            about = _RATING if rated else _DISTANCE if re.search(r"km|miles", near) else _PRICE
        else:
            continue
        if key := _field(rows, about):
            fits = operator.le if bound["below"] else operator.ge
            rows = [row for row in rows if fits(_size(row[key]), _size(limit))] or rows
    return rows


def _named(rows: list[Arguments], text: str, today: date) -> list[Arguments]:
    """Those whose own words the text says most of. A word that all rows share counts for nothing."""
    said = set(stems(_RATE.sub("", text)))

    def matches(row: Arguments) -> float:
        texts = [leaf for leaf in leaves(dict(row)) if isinstance(leaf, str)]
        words = {word for each in texts for word in stems(each) if word.isalpha() and len(word) > 1}
        return len(words & said) + 2 * sum(appears_in(each, text, today) for each in texts)

    scores = [matches(row) for row in rows]
    return [row for row, score in zip(rows, scores, strict=True) if score == max(scores)]


def _in_part_of_day(rows: list[Arguments], text: str) -> list[Arguments]:
    spans = [span for part, span in PARTS_OF_DAY.items() if part in text.lower()]
    key = _field(rows, _CLOCK)
    if not key or len(spans) != 1:
        return rows
    [(start, end)] = spans
    return [row for row in rows if any(start <= each.hour < end for each in times_in(as_text(row[key])))]


def _extreme(rows: list[Arguments], text: str) -> list[Arguments]:
    named = [
        (rf"(?:{words}) (?:\w+ )?{re.escape(spaced(key).split()[0])}", f"^{re.escape(key.lower())}$", pick)
        for key in rows[0]
        if spaced(key)
        for words, pick in (("lowest|smallest|least|fewest", min), ("highest|largest|biggest|most", max))
    ]
    for saying, about, pick in (*named, *_EXTREMES):
        if re.search(saying, text, re.IGNORECASE) and (key := _field(rows, about)):
            best = pick(_size(row[key]) for row in rows)
            return [row for row in rows if _size(row[key]) == best]
    return rows


def _by_place(rows: list[Arguments], text: str) -> list[Arguments]:
    place = re.search(rf"(?i)\bthe ({'|'.join(_ORDINALS)}|last) (?:one|option|result|item)\b", text)
    if not place:
        return rows
    return rows[-1:] if place[1].lower() == "last" else rows[_ORDINALS.index(place[1].lower()) :][:1]
