"""Times of day as people write them: 6 PM, 18:00, 8 in the evening, half past seven, noon."""

import re
from collections.abc import Iterator
from datetime import time
from typing import NamedTuple

from ropeteam.values.numbers import SMALL, numbers_in
from ropeteam.values.words import compiled_on_use

_HOUR = r"\d\d?|" + "|".join(word for word, number in SMALL.items() if 1 <= number <= 12)
_MINUTES = r"(?:twenty|thirty|forty|fifty)(?:[ -]five)?|fifteen|ten"
_HALF_DAY = (
    r"[ap]\.?m\b\.?|(?:in the|this|tomorrow|every) (?:morning|afternoon|evening|night)|at night|tonight"
)
_TIME = compiled_on_use(
    r"(?:(?<![\w:.,$€£/+@])|(?<=\dT))(?<!:\d\d:\d\d-)(?:(?P<named>noon|midday|midnight)\b|"
    rf"(?:(?P<offset>half|quarter|\d\d?(?= past)|{_MINUTES}|five)(?: minutes)? (?P<way>past|to) )?"
    rf"(?P<hour>{_HOUR})(?:(?P<mark>[:.h])(?P<minute>\d\d)(?::(?P<second>\d\d))?|[ -](?P<spoken>{_MINUTES}))?"
    rf"(?P<clock> o['’]?clock)?(?: ?(?P<half>{_HALF_DAY})|(?![^\W_Z])))",
    re.IGNORECASE,
)
_RANGE_END = re.compile(r" ?(?:[-–]|to|until|and) ?(\d\d?)(?::\d\d)? ?([ap])\.?m\b", re.IGNORECASE)
_HALF_DAY_BEFORE = re.compile(r"(morning|afternoon|evening|night),? (?:at|by|around|from) $", re.IGNORECASE)
_AFTER_BARE_HOUR = re.compile(
    r"[.,;!?]?(?:\s*$|\s(?:on|and|then|tomorrow|today|next|every|sharp)\b)|[.,;!?]\s", re.IGNORECASE
)


class Clock(NamedTuple):
    value: time
    start: int
    end: int


def times_in(text: str) -> list[time]:
    """The times in a text, in order. With nothing to say otherwise, 7:30 is in the morning."""
    return [clock.value for clock in find_times(text)]


def find_times(text: str) -> Iterator[Clock]:
    for match in _TIME().finditer(text):
        if (value := _read(match)) is not None:
            yield Clock(value, match.start(), match.end())


def _read(match: re.Match[str]) -> time | None:
    if match["named"]:
        return time(0 if match["named"].lower() == "midnight" else 12)
    text, before = match.string, match.string[max(match.start() - 24, 0) : match.start()]
    hour, half = _number(match["hour"]), (match["half"] or "").lower()
    if not half and (said := _HALF_DAY_BEFORE.search(before)):
        half = said[1].lower()
    elif not half and (end := _RANGE_END.match(text, match.end())):
        # In "2 to 4 pm" both are after noon; in "11 to 1 pm" only the second is.
        ends_early, crosses_twelve = end[2] in "aA", hour % 12 > int(end[1]) % 12
        half = "am" if ends_early != crosses_twelve else "pm"
    offset = (match["offset"] or "").lower()
    sure = (
        half or match["clock"] or match["mark"] in (":", "h") or offset == "quarter" or match["way"] == "past"
    )
    if not sure and not (before.lower().endswith(" at ") and _AFTER_BARE_HOUR.match(text, match.end())):
        return None
    minute = int(match["minute"] or 0) + _number(match["spoken"] or "0")
    if hour > 23 or minute > 59 or int(match["second"] or 0) > 59:
        return None
    if half and hour <= 12:
        early = half.replace(".", "") == "am" or "morning" in half
        small_hours = "night" in half and hour % 12 < 5
        hour = hour % 12 + (0 if early or small_hours else 12)
    shift = {"": 0, "half": 30, "quarter": 15}.get(offset)
    shift = _number(offset) if shift is None else shift
    minutes = hour * 60 + minute + (-shift if (match["way"] or "").lower() == "to" else shift)
    return time(minutes // 60 % 24, minutes % 60, int(match["second"] or 0))


def _number(text: str) -> int:
    return int(text) if text.isdigit() else int(sum(numbers_in(text)))
