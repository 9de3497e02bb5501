"""Telling a fact that something must give from a value that a model may compose or choose.

It goes by a parameter's schema and name, and by a value's shape. It never reads a person's words.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from ropeteam.text.parameters import Parameter, field_for, readers_for
from ropeteam.text.results import as_text, leaves, structured
from ropeteam.text.words import stems
from ropeteam.values.base import Json
from ropeteam.values.origin import Evidence
from ropeteam.values.tool import ToolSpec

Fact = Literal["reference", "figure"]
"""A reference, such as an id or address, can only be copied. A figure may also be worked out."""

Row = dict[str, Json]
Rows = Sequence[tuple[Json, Row]]
"""Each after its id."""

_REFERENCES = frozenset(
    stems(
        "id ids account card email phone mobile address password passwd passcode pin token secret username "
        "user login passport recipient payee url passenger guest customer"
    )
)
_AMOUNTS = frozenset(stems("amount price cost sum fee total quantity budget"))
_ADDRESS = re.compile(r"\S+@\S+\.\w+")


def fact_in(parameter: Parameter, value: Json, tool: ToolSpec) -> Fact | None:
    if parameter.kind in ("choice", "flag", "prose") or value in ([], {}, parameter.shape.get("default")):
        return None
    noun = set(stems(parameter.name)[-1:])
    is_count = parameter.kind == "number" and parameter.name.endswith("s")
    if (
        parameter.kind == "identifier"
        or (noun & _REFERENCES and not is_count)
        or parameter.name in tool.secrets
    ):
        return "reference"
    if value == "" or any(_ADDRESS.fullmatch(as_text(leaf)) for leaf in leaves(value)):
        return "reference"
    if parameter.kind == "file" and tool.effect == "irreversible":
        return "reference"
    is_amount = noun & _AMOUNTS and isinstance(value, int | float)
    is_moment = parameter.kind in ("date", "time", "moment") and tool.effect != "read"
    return "figure" if is_amount or is_moment else None


def is_name_for_id(parameter: Parameter, value: Json) -> bool:
    """Whether words stand where an id or a mail address belongs, as `Milk` does for `item_id`."""
    texts = [as_text(leaf) for leaf in leaves(value)]
    if parameter.is_email:
        return any("@" not in text for text in texts)
    is_id = parameter.kind == "identifier" or "phone" in stems(parameter.name)
    return is_id and any(" " in text.strip("+0123456789 ") or not re.search(r"\d", text) for text in texts)


def rows_for(parameter: Parameter, evidence: Evidence, tools: Sequence[ToolSpec]) -> Rows:
    """The rows in results that the parameter could name.

    A plain `id` may be of anything. Where some reading tool is named for the parameter's thing, only the
    results of tools so named count.
    """
    thing = set(stems(parameter.name)[:-1])
    is_telling = bool(readers_for(parameter.name, tools))
    found: dict[str, tuple[Json, Row]] = {}
    for result in evidence.all_results if parameter.kind == "identifier" else ():
        is_of_thing = not is_telling or thing & set(stems(result.tool))
        for row in rows_in(structured(result.value)):
            key = field_for(parameter.name, list(row))
            if key and isinstance(row[key], str | int) and (is_of_thing or key.lower() != "id"):
                earlier = found.get(as_text(row[key]), (None, {}))[1]
                found[as_text(row[key])] = row[key], earlier | row
    return list(found.values())


def is_of_another_thing(
    parameter: Parameter, value: Json, evidence: Evidence, tools: Sequence[ToolSpec]
) -> bool:
    """Whether it is the id of some other kind of row, as an agent's is for `ticket_id`."""
    ids, own = ([key for key, _ in rows_for(parameter, evidence, each)] for each in ((), tools))
    return value in ids and value not in own


def ids_named(value: Json, rows: Rows) -> list[Json] | None:
    """The ids of the rows that these words name. None where the value is itself an id, or is no words."""
    wanted = as_text(value).casefold().strip()
    if any(as_text(key).casefold() == wanted for key, _ in rows):
        return None
    if not isinstance(value, str) or not re.search(r"[^\W\d_]", value):
        return None
    texts = [(key, [c.casefold() for c in row.values() if isinstance(c, str)]) for key, row in rows]
    whole = [key for key, cells in texts if wanted in cells]
    # Words may be a part of a name, but a code never stands for a longer one.
    words = re.compile(rf"(?<!\S){re.escape(wanted)}(?!\S)")
    return whole or [key for key, cells in texts if any(map(words.search, cells))]


def rows_in(value: Json) -> Iterator[Row]:
    """Every object in it, however deep."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from rows_in(part)
