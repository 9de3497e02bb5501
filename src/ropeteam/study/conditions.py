"""The conditions that a design's factors make, and which one comes next."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

from ropeteam.study.design import Chosen, Design

ONLY_CONDITION = "all"


@dataclass(frozen=True)
class Condition:
    name: str
    levels: Mapping[str, str]
    """The level of each factor. An arm has none."""
    settings: Chosen


def conditions_of(design: Design) -> dict[str, Condition]:
    """Those between subjects: the factors crossed, then the arms."""
    has_factors = any(not factor.within for factor in design.factors.values())
    crossed = crossing(design, within=False) if has_factors or not design.arms else []
    arms = [Condition(name, {}, settings) for name, settings in design.arms.items()]
    return {condition.name: condition for condition in (*crossed, *arms)}


def crossing(design: Design, *, within: bool) -> list[Condition]:
    factors = {name: factor.levels for name, factor in design.factors.items() if factor.within == within}
    cells = []
    for chosen in product(*factors.values()):
        levels = dict(zip(factors, chosen, strict=True))
        settings = {
            key: value for name, level in levels.items() for key, value in factors[name][level].items()
        }
        cells.append(Condition("-".join(chosen) or ONLY_CONDITION, levels, settings))
    return cells


def next_condition(design: Design, filled: Mapping[str, int]) -> str | None:
    """The emptiest condition, or None when all are full. `filled` counts the finished and the active.

    Ties go by a seeded shuffle for each block, so with no dropout this is plain block randomisation.
    """
    names = list(conditions_of(design))
    block = min(filled.get(name, 0) for name in names)
    if design.per_condition is not None and block >= design.per_condition:
        return None
    random.Random(f"{design.seed}/block/{block}").shuffle(names)
    return next(name for name in names if filled.get(name, 0) == block)
