"""Seeing that conditions such as AP-AE and UP-UE are a crossing of factors."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from math import prod

MOST_FACTORS = 4

Crossing = dict[str, dict[str, str]]
"""For each factor, its level in each condition. An arm has none."""

_SEPARATORS = (r"\s*[-–/×+:|,.&]\s*|\s+x\s+", r"_+", r"\s+", r"[\W_]+")
_MOST_COLUMNS_TRIED = 12


def crossing_of(conditions: Sequence[str], columns: Mapping[str, Mapping[str, str]]) -> Crossing:
    """From other columns that the condition decides, or else from the conditions' names. It may be empty."""
    tried = [name for name, levels in columns.items() if len(set(levels.values())) > 1][:_MOST_COLUMNS_TRIED]
    for size in range(MOST_FACTORS, 1, -1):
        for names in combinations(tried, size):
            if _is_full(found := {name: dict(columns[name]) for name in names}, conditions):
                return found
    for separator in _SEPARATORS:
        parts = {name: re.split(separator, name) for name in conditions}
        for width in sorted({len(each) for each in parts.values()}, reverse=True):
            cells = {name: each for name, each in parts.items() if len(each) == width and all(each)}
            if _is_full(found := _named(cells, width), conditions):
                return found
    return {}


def _named(cells: Mapping[str, Sequence[str]], width: int) -> Crossing:
    """A factor with no name goes by its levels: AP/UP. Where two have the same levels, by its place too."""
    places = [{name: parts[place] for name, parts in cells.items()} for place in range(width)]
    varied = [levels for levels in places if len(set(levels.values())) > 1]
    names = ["/".join(dict.fromkeys(levels.values())) for levels in varied]
    if len(set(names)) < len(names):
        names = [f"{name} ({place})" for place, name in enumerate(names, 1)]
    return dict(zip(names, varied, strict=True))


def _is_full(crossing: Crossing, conditions: Sequence[str]) -> bool:
    cells = [tuple(levels.get(name) for levels in crossing.values()) for name in conditions]
    inside = [cell for cell in cells if any(cell)]
    return (
        2 <= len(crossing) <= MOST_FACTORS
        and all(map(all, inside))
        and len(set(inside)) == len(inside) == prod(len(set(each.values())) for each in crossing.values())
    )
