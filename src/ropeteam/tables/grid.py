"""A table's cells by column, packed so that they take about the room that the file does."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import chain, compress, islice, zip_longest

from ropeteam.tables.header import HEADER_WITHIN_ROWS, MAX_COLUMNS, Wanted
from ropeteam.values.errors import BadInput

MAX_ROWS = 5_000_000
MAX_CELLS = 60_000_000
BATCH_ROWS = 2_000
_MOST_TOTAL_ROWS = 3
_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum|summe|gesamt|mean|average|median):?", re.IGNORECASE)

BETWEEN = "\0"
TYPED = "\x1f"
"""Starts a cell that the file itself says is a number or a list. To `str.strip` it is a space."""
UNCOMPUTED = "\x1e="
"""Stands for a formula that was saved without its value."""


class Grid:
    def __init__(self, source: str, *, delimiter: str = "", unit: str = "row") -> None:
        self.source, self.delimiter, self.unit = source, delimiter, unit
        self.header: list[str] = []
        self.packed: list[list[str]] = []
        """For each column, its cells joined in batches."""
        self.row_numbers = array("L")
        self.skipped: Counter[str] = Counter()
        self.notes: list[str] = []

    def add_column(self, name: str) -> None:
        self.refuse_over_limits(len(self.row_numbers), len(self.header) + 1)
        self.header.append(name)
        self.packed.append([BETWEEN * (len(self.row_numbers) - 1)] if self.row_numbers else [])

    def add_rows(self, numbers: Sequence[int], rows: Sequence[Sequence[str]]) -> None:
        """A short row is filled with empty cells."""
        if rows:
            batches = list(map(BETWEEN.join, zip_longest(*rows, fillvalue="")))
            self.add_batches(
                numbers, batches + [BETWEEN * (len(rows) - 1)] * (len(self.header) - len(batches))
            )

    def add_batches(self, numbers: Sequence[int], batches: Iterable[str]) -> None:
        self.refuse_over_limits(len(self.row_numbers) + len(numbers), len(self.header))
        self.row_numbers.extend(numbers)
        for column, batch in zip(self.packed, batches, strict=True):
            column.append(batch)

    def cells(self, place: int) -> Iterator[str]:
        return chain.from_iterable(batch.split(BETWEEN) for batch in self.packed[place])

    def where(self, kept: Sequence[bool]) -> "Grid":
        """Some of the rows, under their own numbers. Its notes are this grid's."""
        part = copy(self)
        part.row_numbers, part.packed = array("L"), [[] for _ in self.header]
        rows = compress(zip(self.row_numbers, *map(self.cells, range(len(self.header))), strict=True), kept)
        while batch := list(islice(rows, BATCH_ROWS)):
            part.add_rows([row[0] for row in batch], [row[1:] for row in batch])
        return part

    def refuse_over_limits(self, rows: int, columns: int) -> None:
        if rows > MAX_ROWS:
            raise self._over(MAX_ROWS, "rows")
        if columns > MAX_COLUMNS:
            raise self._over(MAX_COLUMNS, "columns")
        if rows * columns > MAX_CELLS:
            raise self._over(MAX_CELLS, "cells")

    def _over(self, limit: int, things: str) -> BadInput:
        return BadInput(f"{self.source} is over the limit of {limit:,} {things}. Split it.")


def grid_of(rows: Iterable[list[str]], wanted: Wanted, delimiter: str = "") -> Grid:
    """The rows under the header of a sheet or a delimited file."""
    grid, rest = Grid(wanted.source, delimiter=delimiter), iter(rows)
    top = list(islice(rest, HEADER_WITHIN_ROWS))
    if all(map(is_empty, top)):
        raise BadInput(f"{wanted.source} is empty.")
    start = wanted.header_in(top)
    grid.refuse_over_limits(0, len(top[start]))
    wanted.refuse_missing(top[start])
    grid.skipped.update("empty rows" if is_empty(row) else "title rows" for row in top[:start])
    header = top[start]
    for name in header:
        grid.add_column(name)
    # Under a nameless last column there may be nothing: a cell there means that the row has slipped.
    width = len(header)
    named = max(place for place, name in enumerate(header) if name.strip()) + 1
    numbers: list[int] = []
    batch: list[list[str]] = []
    under = _survey_headers(top[start + 1 : start + 3])
    grid.skipped.update(["extra header rows"] * under)
    for number, row in enumerate(chain(top[start + 1 + under :], rest), start + 2 + under):
        if is_empty(row):
            grid.skipped["empty rows"] += 1
            grid.refuse_over_limits(number, 1)
        elif row[-1] == header[-1] and row[1:] == header[1:] and row[0].lstrip("\ufeff") == header[0]:
            grid.skipped["repeated headers"] += 1
        else:
            if delimiter and len(row) > named and not is_empty(row[named:]):
                raise BadInput(
                    f"{wanted.source}, row {number}, has more cells than the {named} of its header. "
                    f"Put a cell that holds {delimiter!r} in double quotes, or name the extra column."
                )
            numbers.append(number)
            batch.append(row if len(row) <= width else row[:width])
            if len(batch) == BATCH_ROWS + _MOST_TOTAL_ROWS:
                grid.add_rows(numbers[:BATCH_ROWS], batch[:BATCH_ROWS])
                del numbers[:BATCH_ROWS], batch[:BATCH_ROWS]
    batch = [row + [""] * (width - len(row)) for row in batch]
    for _ in range(_MOST_TOTAL_ROWS):
        if len(batch) > 1 and _is_total(batch[-1], batch[:-1], grid):
            grid.skipped["total rows"] += 1
            del numbers[-1], batch[-1]
    grid.add_rows(numbers, batch)
    return grid


def _survey_headers(rows: Sequence[Sequence[str]]) -> int:
    """Under its header, Qualtrics writes each question's words and then a row of ids."""
    has_ids = (any(cell.startswith('{"ImportId"') for cell in row) for row in rows)
    return max(compress((1, 2), has_ids), default=0)


def _is_total(row: Sequence[str], above: Sequence[Sequence[str]], grid: Grid) -> bool:
    """A last row of a word such as Total, which no other row has there, and otherwise only numbers."""
    place, word = next((place, cell) for place, cell in enumerate(row) if cell.strip())
    return (
        bool(_TOTAL.fullmatch(word.strip()))
        and place < len(row) - 1
        and not any(char.isalpha() for cell in row[place + 1 :] for char in cell)
        and word not in chain((each[place] for each in above), grid.cells(place))
    )


def is_empty(row: Sequence[str]) -> bool:
    return not (row and row[0].strip()) and not "".join(row).strip()
