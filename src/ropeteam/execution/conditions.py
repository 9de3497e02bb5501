"""Conditions and loops over earlier results, settled in code where they can be."""

import json
import operator
import re
from collections.abc import Mapping

from ropeteam.oversight.strict_values import plain_number
from ropeteam.text.results import ITEM, BrokenReference, as_text, look_up, root_of, structured
from ropeteam.values.base import Json

MAX_ITEMS = 200

_COMPARISON = re.compile(r"(.*?\S)\s*(==|!=|<=|>=|<|>|=| contains )\s*(.+)", re.DOTALL)
_EMPTINESS = re.compile(r"(.+?) is (not )?empty")
_SECOND_TEST = re.compile(
    r"\A(?>.*?\s(?:and|or|&&|\|\|)\s).*(?:[<>=]|\s(?:contains|is)\s)", re.IGNORECASE | re.DOTALL
)
_QUOTED = re.compile(r'"[^"]*"')
_DATE_OR_TIME = re.compile(r"[0-9]{4}-[0-9]{2}(?:-[0-9]{2}.*)?|[0-9]{2}:[0-9]{2}(?::[0-9]{2})?")
_SPELLED_AMOUNT = re.compile(r"\s*+-?[$€£¥]?\s*+-?[0-9][0-9.,' ]*+[$€£¥%]?\s*")
_ID_KEYS = ("id", "_id", "uuid", "key")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def is_formula(condition: str, step_ids: Mapping[str, object]) -> bool:
    """Whether a condition is a test on a result. Any other is words, for the model to judge."""
    match = _COMPARISON.fullmatch(condition.strip()) or _EMPTINESS.fullmatch(condition.strip())
    path = _path(match[1] if match else condition)
    if " is " in path or _SECOND_TEST.search(_QUOTED.sub("", condition)):
        return False
    return root_of(path, step_ids) is not None


def holds(condition: str, results: Mapping[str, Json]) -> bool:
    """Whether a formula is true of the results."""
    if comparison := _COMPARISON.fullmatch(condition.strip()):
        left, right = look_up(_path(comparison[1]), results), _operand(comparison[3], results)
        return _compare(left, comparison[2].strip(), right)
    if emptiness := _EMPTINESS.fullmatch(condition.strip()):
        value = _unwrapped(look_up(_path(emptiness[1]), results))
        return (value in (None, "", [], {})) != bool(emptiness[2])
    value = structured(look_up(_path(condition), results))
    if plain_number(value) == 0:
        return False
    return bool(value) and as_text(value).strip().casefold() not in ("no", "n", "false")


def items_of(path: str, results: Mapping[str, Json]) -> list[Json]:
    """What a loop runs over: a list, the list that an object wraps, one record, or the lines of a text."""
    value = _unwrapped(look_up(_path(path), results))
    if isinstance(value, str):
        value = [line.strip() for line in value.splitlines() if line.strip()]
    if isinstance(value, dict) and not _is_record(value) and len(_lists_in(value)) > 1:
        raise BrokenReference(f"'{path}' holds several lists; name the field that holds the one to use")
    if not isinstance(value, list | dict | None):
        raise BrokenReference(f"'{path}' is not a list; name the field that holds one")
    items: list[Json] = value if isinstance(value, list) else [value] if value else []
    if len(items) > MAX_ITEMS:
        raise BrokenReference(f"'{path}' has {len(items):,} items, over a loop's limit of {MAX_ITEMS}")
    return items


def lone_sentence(path: str, results: Mapping[str, Json]) -> str | None:
    """A loop's text, where it is one line of words: that may be an item, or say that there is none."""
    value = _unwrapped(look_up(_path(path), results))
    text = value.strip() if isinstance(value, str) else ""
    return text if " " in text and "\n" not in text else None


def is_about_item(condition: str) -> bool:
    return any(root_of(word, [ITEM]) for word in re.findall(r"[^\s{}<>=!]+", condition))


def _unwrapped(value: Json) -> Json:
    """The list in `{"items": […], "total": 2}`. A record that has a list among its fields stays whole."""
    value = structured(value)
    if not isinstance(value, dict) or _is_record(value):
        return value
    if len(lists := _lists_in(value)) == 1:
        return lists[0]
    only = structured(next(iter(value.values()))) if len(value) == 1 else None
    return only if isinstance(only, list | str) else value


def _is_record(value: dict[str, Json]) -> bool:
    return any(key.lower() in _ID_KEYS and not isinstance(part, list) for key, part in value.items())


def _lists_in(value: dict[str, Json]) -> list[Json]:
    return [part for part in value.values() if isinstance(part, list)]


def _path(text: str) -> str:
    return text.strip().strip("{} ")


def _operand(text: str, results: Mapping[str, Json]) -> Json:
    if root_of(_path(text), results):
        return look_up(_path(text), results)
    try:
        literal: Json = json.loads(text)
    except ValueError:
        return text.strip("'")
    return literal


def _compare(left: Json, sign: str, right: Json) -> bool:
    if sign == "contains":
        if isinstance(listed := structured(left), list):
            return any(_same(item, right) for item in listed)
        return as_text(right).casefold() in as_text(left).casefold()
    first, second = plain_number(left), plain_number(right)
    if sign not in _ORDERS:
        # "$0.00" differs from 0 as text, and a payment must not hang on that.
        is_unclear = (first is None) != (second is None) and all(
            _SPELLED_AMOUNT.fullmatch(as_text(each)) for each in (left, right)
        )
        if not is_unclear:
            return _same(left, right) != (sign == "!=")
    elif first is not None and second is not None:
        return bool(_ORDERS[sign](first, second))
    elif all(isinstance(each, str) and _DATE_OR_TIME.fullmatch(each) for each in (left, right)):
        return bool(_ORDERS[sign](as_text(left), as_text(right)))
    raise BrokenReference(f"{as_text(left)[:80]} and {as_text(right)[:80]} can't be compared with {sign}")


def _same(left: Json, right: Json) -> bool:
    first, second = plain_number(left), plain_number(right)
    if first is not None and second is not None:
        return first == second
    return as_text(left).casefold() == as_text(right).casefold()
