"""Several options in one cell, as a form saves its ticked boxes."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from ropeteam.tables import label_key
from ropeteam.tables.cells import items_of
from ropeteam.tables.header import quoted
from ropeteam.values.errors import BadInput

_SURE = re.compile(r"[;|\n]|^\[.*\]$")
_COMMA = re.compile(r"(?<!\d),|,(?!\d{3}(?!\d))")
_DECIMAL = re.compile(r"-?\d+(?:,\d+)?")
_Pair = tuple[str, str]


def ticks_in(cells: Iterable[str], *, are_expected: bool) -> dict[str, list[str]]:
    """The options in each cell of one question that has several.

    Unless lists `are_expected`, the cells must show that they are lists, by sharing options.
    """
    distinct = list(dict.fromkeys(filter(None, cells)))
    if any(map(_SURE.search, distinct)):
        lists = {cell: items_of(cell, "\n|;") for cell in distinct}
        keys = [key for items in lists.values() for key in set(map(label_key, items))]
        is_shown = len(set(keys)) < len(keys)
    elif not are_expected and all(map(_DECIMAL.fullmatch, distinct)):
        return {}
    else:
        lists, is_shown = _at_commas(distinct, are_expected)
    return (
        {cell: items for cell, items in lists.items() if items != [cell]} if are_expected or is_shown else {}
    )


def _at_commas(cells: list[str], are_expected: bool) -> tuple[dict[str, list[str]], bool]:
    """An option may hold a comma, so one parts options only where other cells start or end there."""
    parts = {cell: _parts(cell) for cell in cells}
    keys = {cell: [label_key(part) for part in each] for cell, each in parts.items() if each}
    pairs = {pair for each in keys.values() for pair in pairwise(each)}
    starts, ends = {each[0] for each in keys.values()}, {each[-1] for each in keys.values()}
    unsure = set(pairs)
    while shown := {(left, right) for left, right in unsure if left in ends or right in starts}:
        unsure -= shown
        ends |= {left for left, _ in shown}
        starts |= {right for _, right in shown}
    if (doubt := _doubtful(unsure, pairs)) and are_expected:
        cell = next(cell for cell, each in keys.items() if doubt in pairwise(each))
        raise BadInput(
            f"{quoted(cell)} may be one option or several. Put ';' between options, as the form's own CSV "
            "has it, or after an option that holds a comma."
        )
    lists = {}
    for cell, each in keys.items():
        lists[cell] = items = parts[cell][:1]
        for pair, part in zip(pairwise(each), parts[cell][1:], strict=True):
            items.append(f"{items.pop()}, {part}" if pair in unsure else part)
    return lists, not doubt and sum(len(items) > 1 for items in lists.values()) > 1


def _parts(cell: str) -> list[str]:
    """Among options that start with a capital, a small letter goes on with one: "Yes, but later"."""
    parts: list[str] = []
    for part in filter(None, map(str.strip, _COMMA.split(cell))):
        goes_on = bool(parts) and parts[-1][0].isupper() and part.split()[0].islower()
        parts.append(f"{parts.pop()}, {part}" if goes_on else part)
    return parts


def _doubtful(unsure: set[_Pair], pairs: set[_Pair]) -> _Pair | None:
    """Parts that only ever come together have the same votes, whether they are one option or two."""
    after, before = defaultdict(set), defaultdict(set)
    for left, right in pairs:
        after[left].add(right)
        before[right].add(left)
    return min((pair for pair in unsure if len(after[pair[0]]) > 1 or len(before[pair[1]]) > 1), default=None)
