"""Reading CSV and its kin, whatever separates their cells, and writing CSV that can't run as a formula."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from ropeteam.tables.grid import Grid, grid_of
from ropeteam.tables.header import HEADER_WITHIN_ROWS, Wanted
from ropeteam.values.errors import BadInput

MAX_CELL_CHARACTERS = 1_000_000
_DELIMITERS = ",;\t|"
_STATED = re.compile(r'"?sep=(.)"?[,;\t ]*\n?', re.IGNORECASE)

# Text that already starts with apostrophes gets one more, so that reading undoes exactly what writing did.
_FORMULA = re.compile(r"['\s]*+(?![-+]?[\d.]+\Z)[=+\-@＝＋－＠]")


def read_delimited(lines: Iterator[str], wanted: Wanted) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    top = list(islice(lines, HEADER_WITHIN_ROWS))
    if top and (stated := _STATED.fullmatch(top[0])) and stated[1] != '"':
        delimiter, top[0] = stated[1], "sep\n"
    else:
        delimiter = max(_DELIMITERS, key=lambda each: _fitness(top, each, wanted))
    # Spaces are skipped so that a quote after them opens a cell.
    is_padded = not wanted.layout.keeps_indents or any(' "' in line for line in top)
    return grid_of(_rows(chain(top, lines), delimiter, wanted.source, is_padded), wanted, delimiter)


def _fitness(lines: list[str], delimiter: str, wanted: Wanted) -> tuple[int, int, int]:
    """How many of our names the header has when split like this, then how many rows are as wide as it."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    if not rows:
        return 0, 0, 0
    header = rows[wanted.header_in(rows)]
    alike = sum(len(row) == len(header) > 1 for row in rows)
    return len(wanted.matches(header)), alike, len(header)


def _rows(lines: Iterable[str], delimiter: str, source: str, is_padded: bool) -> Iterator[list[str]]:
    """Strictly, because a lenient reader lets one stray quote swallow the rows after it."""
    record: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            record.append(line)
            yield line

    reader = csv.reader(noted(), delimiter=delimiter, skipinitialspace=is_padded, strict=True)
    number = 0
    while True:
        number += 1
        record.clear()
        try:
            yield next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "limit" in str(error) and len(record) == 1:
                raise BadInput(
                    f"{source}, row {number}, has a cell over the limit "
                    f"of {MAX_CELL_CHARACTERS:,} characters."
                ) from None
            if "expected after" not in str(error) or (row := _mended(record, delimiter)) is None:
                raise BadInput(
                    f"{source}, row {number}, opens a double quote that it doesn't close. "
                    'Close it, and write a quote inside a cell as "".'
                ) from None
            yield row


def _mended(record: list[str], delimiter: str) -> list[str] | None:
    """A row with spaces after a closing quote, or one whose quotes are only text."""
    tight = re.sub(rf'"[ \xa0]++(?={re.escape(delimiter)}|$)', '"', "".join(record))
    with suppress(csv.Error):
        return next(csv.reader([tight], delimiter=delimiter, skipinitialspace=True, strict=True))
    return record[0].rstrip("\n").split(delimiter) if len(record) == 1 else None


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 with the mark that Excel needs. None is an empty cell, and a list is written as JSON."""
    text = io.StringIO()
    # Every text is quoted, or a spreadsheet that splits at semicolons would find a formula after one.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def unguarded(text: str) -> str:
    """A cell without the apostrophe that kept it from being a formula."""
    return text[1:].lstrip() if text.startswith("'") and _FORMULA.match(text) else text


def _cell(value: object) -> str | float:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, int | float):
        return value
    text = str(value).replace("\0", "\ufffd")
    return f"'{text}" if _FORMULA.match(text) else text
