"""Conditions and loops over earlier results, settled in code where they can be."""

import json
import operator
import re
from collections.abc import Mapping

from ropeteam.execution.exact import plain_number
from ropeteam.values.base import Json
from ropeteam.values.comparisons import comparison_in
from ropeteam.values.origin import Evidence
from ropeteam.values.references import BrokenReference, as_text, look_up, root_of, structured
from ropeteam.values.words import stems

MAX_ITEMS = 200

_COMPARISON = re.compile(r"(.*?\S)\s*(==|!=|<=|>=|<|>|=| contains )\s*(.+)", re.DOTALL)
_EMPTINESS = re.compile(r"(.+?) is (not )?empty")
_SECOND_TEST = re.compile(
    r"\A(?>.*?\s(?:and|or|&&|\|\|)\s).*(?:[<>=]|\s(?:contains|is)\s)", re.IGNORECASE | re.DOTALL
)
_QUOTED = re.compile(r'"[^"]*"')
_DATE_OR_TIME = re.compile(r"[0-9]{4}-[0-9]{2}(?:-[0-9]{2}.*)?|[0-9]{2}:[0-9]{2}(?::[0-9]{2})?")
_SPELLED_AMOUNT = re.compile(r"\s*+-?[$€£¥]?\s*+-?[0-9][0-9.,' ]*+[$€£¥%]?\s*")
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
        value = structured(look_up(_path(emptiness[1]), results))
        return (value in (None, "", [], {})) != bool(emptiness[2])
    value = structured(look_up(_path(condition), results))
    if plain_number(value) == 0:
        return False
    return bool(value) and as_text(value).strip().casefold() not in ("no", "n", "false")


def settled_in_code(condition: str, evidence: Evidence) -> bool | None:
    """A condition in words that compares the latest result's number with a limit. None for any other."""
    test = comparison_in(condition, evidence.today)
    if test is None or not evidence.results:
        return None
    latest = evidence.results[-1]
    value = structured(latest.value)
    fields = value if isinstance(value, dict) else {latest.tool: value}
    # The number must be what the condition speaks of: a balance, and not the account's id beside it.
    spoken_of = set(stems(condition))
    numbers = [part for name, part in fields.items() if spoken_of & set(stems(name))]
    numbers = [number for number in numbers if plain_number(number) is not None]
    return _compare(numbers[0], test.sign, test.limit) if len(numbers) == 1 else None


def items_of(path: str, results: Mapping[str, Json]) -> list[Json]:
    """What a loop runs over: a list, the one list inside an object, or the lines of a text."""
    value = structured(look_up(_path(path), results))
    if isinstance(value, dict):
        lists = [part for part in value.values() if isinstance(part, list)]
        if len(lists) == 1 or len(value) == 1:
            value = structured(lists[0] if lists else next(iter(value.values())))
    if isinstance(value, str):
        value = [line.strip() for line in value.splitlines() if line.strip()]
    if not isinstance(value, list):
        raise BrokenReference(f"'{path}' is not a list; name the field that holds one")
    if len(value) > MAX_ITEMS:
        raise BrokenReference(f"'{path}' has {len(value):,} items, over a loop's limit of {MAX_ITEMS}")
    return value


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
