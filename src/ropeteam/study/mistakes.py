"""A mistake in a design: where it is, and how it is put to the researcher."""

import difflib
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from ropeteam.study.design import STAGE_KINDS
from ropeteam.values.documents import problem_in_words

Place = tuple[str | int, ...]
"""Keys and list positions from the top of the design. In a list, `id=NAME` picks the entry with that id."""

_IN_WORDS = {
    "dict_type": "must be pairs of a name and a value, as in {name: value}",
    "string_type": "must be one piece of text. Put it in quotes",
    "float_parsing": "must be a plain number, such as 0.5",
    "int_parsing": "must be a whole number",
}
_AT_A_COMMA = ". Between brackets, text with a comma needs quotes, and a decimal needs a point"
_PATTERNS = {
    "url": "must be an http or https address, with nothing from a ? on",
    "codes": "may hold only letters and digits, up to 40",
    "id": "may hold only small letters, digits and hyphens, up to 40",
}


class Mistake(NamedTuple):
    place: Place
    message: str


def unknown(place: Place, what: str, name: str, known: Collection[str]) -> Mistake:
    close = difflib.get_close_matches(name, known, n=1)
    hint = f"Did you mean '{close[0]}'?" if close else f"There are: {', '.join(known) or 'none'}."
    return Mistake(place, f"There is no {what} '{name}'. {hint}")


def mistakes_of(error: ValidationError, within: Place = ()) -> list[Mistake]:
    mistakes = []
    for problem in error.errors():
        place = (*within, *(part for part in problem["loc"] if part != "[key]"))
        if not within and place[:1] == ("stages",):
            place = (*place[:2], *place[3:])  # Pydantic puts in the stage's kind, which may also be a key.
        if problem["type"] == "too_short" and problem["input"] and isinstance(problem["input"], list):
            continue  # A list whose entries all failed, which is told of them.
        if problem["type"] == "union_tag_invalid":
            mistakes.append(unknown((*place, "kind"), "kind of stage", problem["ctx"]["tag"], STAGE_KINDS))
        elif problem["type"] == "union_tag_not_found":
            mistakes.append(Mistake(place, f"A stage needs a `kind`, one of: {', '.join(STAGE_KINDS)}."))
        else:
            last = place[-1] if place else "The design"
            subject = f"Entry {last + 1}" if isinstance(last, int) else f"'{last}'" if place else last
            mistakes.append(Mistake(place, f"{subject} {_in_words(problem, place)}."))
    return mistakes


def _in_words(problem: Mapping[str, Any], place: Place) -> str:
    if place and problem["input"] is None:
        is_split = problem["type"] == "extra_forbidden" or str(place[-1]).isdigit()
        return f"has no value{_AT_A_COMMA if is_split else ''}"
    if problem["type"] == "extra_forbidden" and "\xa0" in str(place[-1]):
        return "holds no-break spaces. Type plain ones"
    if place[-1:] == ("scale",) and problem["type"] == "tuple_type":
        return "must be the lowest and the highest point, as in [1, 7]"
    if problem["type"] == "string_pattern_mismatch":
        key = place[1] if place[0] == "prolific" else place[0]
        return _PATTERNS.get(str(key), "may hold only letters, digits, _, . and -, up to 60, with no spaces")
    return _IN_WORDS.get(problem["type"]) or problem_in_words(problem)
