"""An outside table's factors, and whether each is between subjects or within them."""

from collections.abc import Sequence
from math import prod

from ropeteam.study.analysis.crossings import MOST_FACTORS, crossing_of
from ropeteam.study.analysis.dataset import CONDITION
from ropeteam.study.analysis.figures import Levels
from ropeteam.study.analysis.table_columns import in_order
from ropeteam.study.analysis.table_people import People
from ropeteam.study.conditions import ONLY_CONDITION
from ropeteam.study.design_checks import MAX_CONDITIONS
from ropeteam.tables import Table, label_key
from ropeteam.values.errors import BadInput

Labels = dict[str, list[str]]

ROLES = (CONDITION, "group", "status", "excluded")
_FEWEST_CROSSED = 4


def levels_in(table: Table, chosen: Sequence[str], texts: Sequence[str]) -> Labels:
    """Each factor's level in each row. Chosen columns join the condition's factors, unless they are some."""
    labels, named = table.labels(CONDITION), {name: table.labels(name) for name in chosen}
    conditions = in_order(labels)
    if not conditions or any(_decided(labels, each) is not None for each in named.values()):
        return named
    _refuse_past_limit(table, len(conditions))
    tried = texts if len(conditions) >= _FEWEST_CROSSED else ()
    columns = {name: levels for name in tried if (levels := _decided(labels, table.labels(name)))}
    crossing = crossing_of(conditions, columns)
    found = {name: [levels.get(label, "") for label in labels] for name, levels in crossing.items()}
    return (found or {CONDITION: labels}) | named


def placed(
    table: Table, people: People, levels: Labels, control: str | None
) -> tuple[Labels, Labels, dict[str, Levels]]:
    """People's levels with their condition, trials' levels, and the factors."""
    if len(levels) > MOST_FACTORS:
        raise BadInput(f"The factors are {', '.join(levels)}, which is over the limit of {MOST_FACTORS}.")
    given, key = table.labels(CONDITION), label_key(control or "")
    row = next((row for row, label in enumerate(given) if control and label_key(label) == key), None)
    factors = {}
    for name, labels in levels.items():
        is_within = people.is_within(labels, name if name in table else CONDITION)
        first = control if row is None or (is_within and name in table.extra) else labels[row]
        if not (found := in_order(labels, first)):
            raise table.error(0, name, "it has no value, and nor has any other row.")
        factors[name] = Levels(levels=tuple(found), within=is_within)
    _refuse_past_limit(table, prod(len(factor.levels) for factor in factors.values()))
    within = {name: labels for name, labels in levels.items() if factors[name].within}
    own = {name: people.labels(labels) for name, labels in levels.items() if name not in within}
    if not own:
        return {CONDITION: [ONLY_CONDITION] * len(people.names)}, within, factors
    conditions = people.labels(given)
    is_decided = all(name not in ROLES[1:] and _decided(conditions, each) for name, each in own.items())
    if is_decided and not people.varies(given):
        return own | {CONDITION: conditions}, within, factors
    cells = ["-".join(cell) if all(cell) else "" for cell in zip(*own.values(), strict=True)]
    # A factor makes way for a column of ours with its name.
    names = {name: name.capitalize() if name in ROLES and name in own else name for name in factors}
    own = {names[name]: labels for name, labels in own.items()}
    return own | {CONDITION: cells}, within, {names[name]: each for name, each in factors.items()}


def _decided(conditions: Sequence[str], labels: Sequence[str]) -> dict[str, str] | None:
    """The label in each condition that has one, if the condition decides it."""
    pairs = {pair for pair in zip(conditions, labels, strict=True) if pair[0]}
    return {name: label for name, label in pairs if label} if len(pairs) == len(dict(pairs)) else None


def _refuse_past_limit(table: Table, conditions: int) -> None:
    if conditions > MAX_CONDITIONS:
        raise BadInput(
            f"{table.source} has {conditions:,} conditions, over the limit of {MAX_CONDITIONS}. "
            "Check which columns are read as the condition or as factors."
        )
