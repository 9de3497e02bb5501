"""Skills, needs and absences as people type them in one cell or field. Each reader raises BadInput."""

import re
from collections.abc import Iterator
from datetime import date

from ropeteam.group.delegation.skills import is_a_phrase
from ropeteam.group.delegation.workdays import WEEKDAYS, WITH_NO_END, weekly_spans
from ropeteam.tables.cells import truth_of
from ropeteam.text.documents import parse_json
from ropeteam.values.errors import BadInput

USUAL_LEVEL = 0.7
"""For a skill that is named with no level."""
_LEVEL_WORDS = {
    **dict.fromkeys(("none", "never", "no experience", "-"), 0.0),
    **dict.fromkeys(("beginner", "novice", "low"), 0.3),
    **dict.fromkeys(("basic", "some", "medium", "intermediate"), 0.5),
    **dict.fromkeys(("good", "x"), USUAL_LEVEL),
    **dict.fromkeys(("advanced", "high", "expert"), 0.9),
}
_WITH_VALUE = re.compile(r"(.+?)\s*(?:[:=]\s*(.*)|\(([^()]*)\)|\s(\d*[.,]\d+|\d+\s?%))")
_WITH_COUNT = re.compile(
    r"(?P<count>\d+)\s*[x×]?\s+(?P<skill>.+)|(?P<what>.+?)(?:\s+x|\s*[×*])\s*(?P<times>\d+)"
)
_DAYS = re.compile(r"(\d{4}-\d\d-\d\d)(?:\s*(?:to|\.\.|[-–/])\s*(\d{4}-\d\d-\d\d))?")


def items_in(text: str) -> list[str]:
    items = (item.strip() for item in re.split(r"[\n|;]|,(?!\d)|(?<!\d),", text))
    return [item for item in items if item.casefold() not in ("", "-", "–", "none", "n/a")]


def level_in(text: str) -> float:
    word = text.strip().casefold()
    if word in _LEVEL_WORDS:
        return _LEVEL_WORDS[word]
    if number := re.fullmatch(r"(\d{0,3}[.,]?\d{1,20})\s?(?:(%)|/\s?([1-9]\d{0,2}))?", word):
        level = float(number[1].replace(",", ".")) / (100 if number[2] else int(number[3] or 1))
        if level <= 1:
            return level
    if not number and (truth := truth_of(word)) is not None:
        return USUAL_LEVEL if truth else 0.0
    raise BadInput(
        f"'{text[:60]}' is not a level. Give 0 to 1, 80%, 4/5, or beginner, basic, good or expert."
    )


def skills_in(text: str, usual: float = USUAL_LEVEL) -> dict[str, float]:
    """`design: 0.9, React (expert), writing`"""
    pairs = list(_pairs(text))
    if not any(level for _, level in pairs) and set(text).isdisjoint(";|\n"):
        # A sentence may go on over its commas: "never worked with java, python or go".
        names = [skill for skill, _ in pairs]
        start = next(
            (at for at, name in enumerate(names) if len(name.split()) > 2 and is_a_phrase(name)), None
        )
        pairs = pairs if start is None else [*pairs[:start], (", ".join(names[start:]), "")]
    return {skill: level_in(level) if level else usual for skill, level in pairs}


def needs_in(text: str, usual: int = 1) -> dict[str, int]:
    """`design, python: 2`, `2 x python`"""
    needs: dict[str, int] = {}
    for written, value in _pairs(text):
        skill, count = written, value
        if not value and (counted := _WITH_COUNT.fullmatch(written)):
            skill, count = counted["skill"] or counted["what"], counted["count"] or counted["times"]
        if count and not re.fullmatch(r"[0-9]{1,3}", count):
            raise BadInput(f"'{count[:60]}' is not a number of people. Write such as: design, python: 2.")
        needs[skill] = needs.get(skill, 0) + (int(count) if count else usual)
    return needs


def days_in(text: str) -> list[tuple[date, date]]:
    """`2027-01-04, 2027-02-01 to 2027-02-05, Fri`"""
    items, today = items_in(text.replace(",", ";")), date.today()
    spans = [_DAYS.fullmatch(item) for item in items if item.title() not in WEEKDAYS]
    try:
        days = [
            (date.fromisoformat(span[1]), date.fromisoformat(span[2] or span[1])) for span in spans if span
        ]
    except ValueError:
        days = []
    if len(days) < len(spans):
        raise BadInput(
            f"'{text[:60]}' can't be read as days. Write such as: 2027-01-04, 2027-02-01 to 2027-02-05, Fri."
        )
    return days + weekly_spans([each.title() for each in items], today, today + WITH_NO_END)


def _pairs(text: str) -> Iterator[tuple[str, str]]:
    if text.startswith("{") and isinstance(data := parse_json(text, "It"), dict):
        yield from ((skill, str(value)) for skill, value in data.items())
        return
    for item in items_in(text.strip("[]").replace('"', "")):
        parts = _WITH_VALUE.fullmatch(item[:300])
        yield (parts[1], next(filter(None, parts.groups()[1:]), "").strip()) if parts else (item, "")
