"""A table's cells by column, and which of a file's rows are data.

Titles, gaps, headers and totals are not, and nor are a Qualtrics export's previews and tests.
"""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from itertools import chain, compress, islice, zip_longest

from ropeteam.tables.cells import BETWEEN, TYPED, truth_of
from ropeteam.tables.header import HEADER_WITHIN_ROWS, MAX_COLUMNS, Wanted, name_key
from ropeteam.values.errors import BadInput

MAX_ROWS = 5_000_000
MAX_CELLS = 60_000_000
BATCH_ROWS = 2_000

UNCOMPUTED = "\x1e="
"""Stands for a formula that was saved without its value."""

_MOST_TOTAL_ROWS = 3
_TOTAL = re.compile(
    r"(?:(?:grand )?totals?|sum|summe|somme|gesamt(?:ergebnis)?|count|anzahl"
    r"|mean|average|median|mittelwert|durchschnitt|moyenne|promedio):?",
    re.IGNORECASE,
)
_AMOUNT = re.compile(r"[\W\d]*+|[\d., ]++(?:days?|hours?|hrs?|mins?|[dh])\s*")

_IN_WORDS = {
    **{name: name for name in ("responseid", "responseset", "startdate", "enddate", "finished")},
    "status": "responsetype",
    "distributionchannel": "distributionchannel",
}
"""What the second header row has under the first. In the legacy style, the first has V1, V2 and so on."""
_OWN_COLUMNS = re.compile(
    rf"{'|'.join(_IN_WORDS)}|ipaddress|progress|duration\(inseconds\)|recordeddate|recipient\w+|userlanguage"
    r"|external(data)?reference|location(latitude|longitude|accuracy)|q(recaptcha|relevantid)\w+"
    r"|q\d+(firstclick|lastclick|pagesubmit|clickcount)"
)
_NEGATIVE = re.compile(rf"(?<![^{BETWEEN}]){TYPED}?(-\d\d[\d.,]*)(?![^{BETWEEN}])")
_STATUS_BITS = {1: "previews", 2: "test responses", 8: "spam responses"}
_STATUS_WORDS = {"preview": "previews", "test": "test responses", "spam": "spam responses"}


class Grid:
    """Cells are packed, so that they take about as much memory as the file has bytes."""

    def __init__(self, source: str, *, delimiter: str = "", unit: str = "row") -> None:
        self.source, self.delimiter, self.unit = source, delimiter, unit
        self.header: list[str] = []
        self.wording: list[str] = []
        """A survey's second header row."""
        self.packed: list[list[str]] = []
        """For each column, its cells joined in batches."""
        self.row_numbers = array("L")
        self.trials: list[str] = []
        """For each row, which of a wide row's trials it is. Empty for a long table."""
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
        part.row_numbers = array("L", compress(self.row_numbers, kept))
        part.trials, part.packed = list(compress(self.trials, kept)), [[] for _ in self.header]
        for place, column in enumerate(part.packed):
            cells = compress(self.cells(place), kept)
            while batch := list(islice(cells, BATCH_ROWS)):
                column.append(BETWEEN.join(batch))
        return part

    def stacked(self, trials: Mapping[str, Mapping[str, int]], plain: Mapping[str, int]) -> "Grid":
        """A row for each trial of each row. The trials' columns come last, and no cell is copied."""
        rows, long = len(self.row_numbers), copy(self)
        names = list(dict.fromkeys(chain.from_iterable(trials.values())))
        self.refuse_over_limits(rows * len(trials), len(names))
        long.header, long.row_numbers = [*self.header, *names], self.row_numbers * len(trials)
        long.trials = list(chain.from_iterable([tag or "0"] * rows for tag in trials))
        long.packed = [column * len(trials) for column in self.packed]
        for name in names:
            places = (each.get(name, plain.get(name)) for each in trials.values())
            parts = ([BETWEEN * (rows - 1)] if place is None else self.packed[place] for place in places)
            long.packed.append(list(chain.from_iterable(parts)))
        return long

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
    grid, rest = Grid(wanted.source, delimiter=delimiter), iter(rows)
    top = list(islice(rest, HEADER_WITHIN_ROWS))
    if all(map(is_empty, top)):
        raise BadInput(f"{wanted.source} is empty.")
    start = wanted.header_in(top)
    grid.refuse_over_limits(0, len(top[start]))
    if start and headers_under(top[start - 1], top[start : start + 1]):
        start -= 1  # A survey's second header row had more of our names than its first.
    under = top[start + 1 :][: headers_under(top[start], top[start + 1 :])]
    grid.wording = under[0][: len(top[start])] if under else []
    wanted.refuse_missing(top[start], grid.wording)
    grid.skipped.update("empty rows" if is_empty(row) else "title rows" for row in top[:start])
    header = top[start]
    for name in header:
        grid.add_column(name)
    # Under a nameless last column there may be nothing: a cell there means that the row has slipped.
    width = len(header)
    named = max(place for place, name in enumerate(header) if name.strip()) + 1
    numbers: list[int] = []
    batch: list[list[str]] = []
    grid.skipped.update(["extra header rows"] * len(under))
    first = start + 1 + len(under)
    for number, row in enumerate(chain(top[first:], rest), first + 1):
        if is_empty(row):
            grid.skipped["empty rows"] += 1
            grid.refuse_over_limits(number, 1)
        elif row == header or row in under:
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


def _is_total(row: Sequence[str], above: Sequence[Sequence[str]], grid: Grid) -> bool:
    """A last row of a word such as Total, which no other row has there, and otherwise only amounts."""
    place, word = next((place, cell) for place, cell in enumerate(row) if cell.strip())
    return (
        bool(_TOTAL.fullmatch(word.strip()))
        and place < len(row) - 1
        and all(map(_AMOUNT.fullmatch, row[place + 1 :]))
        and word not in chain((each[place] for each in above), grid.cells(place))
    )


def is_empty(row: Sequence[str]) -> bool:
    return not (row and row[0].strip()) and not "".join(row).strip()


def headers_under(header: Sequence[str], below: Sequence[Sequence[str]]) -> int:
    """How many rows below are headers too: each question's words, and in a newer CSV its id."""
    for count, row in enumerate(below[:2], 1):
        if any(re.match(r"""\{["']ImportId["']""", cell) for cell in row):
            return count
    if not below or list(below[0]) == list(header):
        return 0
    pairs = (
        (name_key(name[:40]), name_key(words[:40])) for name, words in zip(header, below[0], strict=False)
    )
    return any(
        words in _IN_WORDS if re.fullmatch(r"v\d\d?", name) else _IN_WORDS.get(name) == words
        for name, words in pairs
    )


def is_survey(grid: Grid) -> bool:
    """People often delete the further header rows."""
    return bool(grid.wording) or "responseid" in map(name_key, grid.header)


def is_bookkeeping(grid: Grid, name: str) -> bool:
    is_legacy = grid.header[0] == "V1" and re.fullmatch(r"V\d\d?", name)
    return bool(is_legacy or _OWN_COLUMNS.fullmatch(name_key(name))) and is_survey(grid)


def unfinished(grid: Grid) -> list[bool]:
    return [truth_of(cell) is False for cell in _own_cells(grid, "finished")]


def real_responses(grid: Grid, keeps_unfinished: bool) -> Grid:
    """What is left out is counted as skipped."""
    rows = list(zip(_own_cells(grid, "status"), _own_cells(grid, "distributionchannel"), strict=True))
    causes = {row: _cause(*row) for row in set(rows)}
    left_out = [
        causes[row] or ("unfinished responses" if is_open and not keeps_unfinished else "")
        for row, is_open in zip(rows, unfinished(grid), strict=True)
    ]
    grid.skipped.update(filter(None, left_out))
    grid = grid.where([not cause for cause in left_out]) if any(left_out) else grid
    for column in grid.packed:
        # Among other numbers far below zero, -99 is an answer.
        if any("-99" in batch for batch in column) and {*_NEGATIVE.findall(BETWEEN.join(column))} == {"-99"}:
            for at, batch in enumerate(column):
                column[at], count = _NEGATIVE.subn("", batch)
                grid.skipped["unanswered -99 cells"] += count
    return grid


def _cause(status: str, channel: str) -> str:
    """A status is in words, or is the sum of its bits."""
    code = int(status) if re.fullmatch(r"[0-9]{1,3}", status) else 0
    words = f"{status} {channel}".casefold().split()
    in_code = (cause for bit, cause in _STATUS_BITS.items() if code & bit)
    return next(in_code, next((cause for word, cause in _STATUS_WORDS.items() if word in words), ""))


def _own_cells(grid: Grid, key: str) -> list[str]:
    for names in (grid.header, grid.wording):
        if key in (keys := list(map(name_key, names))):
            return [cell.strip() for cell in grid.cells(keys.index(key))]
    return [""] * len(grid.row_numbers)
