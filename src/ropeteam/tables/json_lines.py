"""JSON Lines, and the JSON list of objects that people often save in its place."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from ropeteam.tables.cells import BETWEEN, TYPED
from ropeteam.tables.grid import BATCH_ROWS, Grid
from ropeteam.tables.header import Wanted, name_key, quoted
from ropeteam.text.words import SURROGATE
from ropeteam.values.errors import BadInput

MAX_LIST_CHARACTERS = 50_000_000
COMMENTS = ("#", "//")


def read_json_lines(lines: Iterator[str], wanted: Wanted, *, is_list: bool) -> Grid:
    grid = Grid(wanted.source, unit="item" if is_list else "line")
    records = _of_list(lines, grid) if is_list else _of_lines(lines, grid)
    names: dict[str, None] = {}
    while batch := list(islice(records, BATCH_ROWS)):
        keys = dict.fromkeys(chain.from_iterable(record for _, record in batch))
        grid.refuse_over_limits(0, len(keys))
        spellings: dict[str, list[str]] = {}
        for key in keys:
            if (name := name_key(key)) not in names:
                grid.add_column(_cell(key))
                names[name] = None
            spellings.setdefault(name, []).append(key)
        empty = BETWEEN * (len(batch) - 1)
        columns = (_packed(_values(batch, spellings[n], grid)) if n in spellings else empty for n in names)
        grid.add_batches([number for number, _ in batch], columns)
    if not grid.header:
        raise BadInput(f"{grid.source} is empty.")
    wanted.refuse_missing(grid.header)
    return grid


def _of_lines(lines: Iterable[str], grid: Grid) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(lines, 1):
        text = line.strip().removesuffix(",")
        if text and not text.startswith(COMMENTS):
            yield number, _record(_parsed(text, grid, number), grid, number)
        else:
            grid.skipped["comments" if text else "empty rows"] += 1
            grid.refuse_over_limits(number, 1)


def _of_list(lines: Iterable[str], grid: Grid) -> Iterator[tuple[int, dict[str, Any]]]:
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        size += len(line)
        if size > MAX_LIST_CHARACTERS:
            raise BadInput(
                f"{grid.source} is over the limit of {MAX_LIST_CHARACTERS:,} characters for one JSON list. "
                "Save it as JSON Lines, one object a line."
            )
    for number, item in enumerate(_parsed("".join(kept), grid, 1), 1):
        yield number, _record(item, grid, number)


def _parsed(text: str, grid: Grid, line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line, problem = line + error.lineno - 1, f"{error.msg} at character {error.colno}"
    except (ValueError, RecursionError):
        problem = "it holds a number that is too long, or is nested too deep"
    raise BadInput(f"{grid.source}, line {line}, is not valid JSON: {problem}. Write one object a line.")


def _record(value: Any, grid: Grid, number: int) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadInput(
            f"{grid.source}, {grid.unit} {number}, must be an object with the columns as its keys."
        )
    return value


def _values(batch: list[tuple[int, dict[str, Any]]], keys: list[str], grid: Grid) -> list[Any]:
    """A column's values, under whichever spelling of its key each record has."""
    key, *others = keys
    values = [record.get(key) for _, record in batch]
    for other in others:
        for index, (number, record) in enumerate(batch):
            if record.get(other) is not None:
                if values[index] is not None:
                    raise BadInput(f"{grid.source}, {grid.unit} {number}, gives {quoted(other)} twice.")
                values[index] = record[other]
    return values


def _packed(values: list[Any]) -> str:
    if set(map(type, values)) <= {int, float}:
        cells = TYPED + (BETWEEN + TYPED).join(map(repr, values)) + BETWEEN
        return cells.replace(f".0{BETWEEN}", BETWEEN).replace(f"{TYPED}nan", "")[:-1]
    return BETWEEN.join(["" if value is None else _cell(value) for value in values])


def _cell(value: Any) -> str:
    kind = type(value)
    if kind is int or kind is float:
        is_nan = value != value  # `math.isnan` would overflow on a huge whole number.
        return "" if is_nan else f"{TYPED}{value}".removesuffix(".0")
    text: str = value if kind is str else TYPED + json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else SURROGATE.sub("\ufffd", text.replace("\0", ""))
