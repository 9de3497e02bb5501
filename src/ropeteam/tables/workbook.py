"""Excel workbooks: the first sheet that has the wanted columns."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from itertools import islice, repeat
from typing import Any, BinaryIO

from ropeteam.tables.cells import TYPED
from ropeteam.tables.grid import MAX_CELLS, UNCOMPUTED, Grid, grid_of
from ropeteam.tables.header import HEADER_WITHIN_ROWS, Wanted, name_key, quoted
from ropeteam.values.errors import BadInput

MAX_UNPACKED_BYTES = 600_000_000
_MAX_INFLATION = 100
_ROWS_OF_A_SHEET = 1_048_576
_ALWAYS_UNPACKED_BYTES = 20_000_000
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_UNIT_IN_FORMAT = re.compile(r'(?:[0#.,]+|General)[\\ ]*" ?([^\W\d]+)"')
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')


def read_workbook(file: BinaryIO, wanted: Wanted) -> Grid:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # openpyxl warns of styles and extensions that it leaves out.
            return _read(file, wanted)
    except BadInput:
        raise
    except Exception:  # A damaged workbook fails in openpyxl with errors of any kind.
        raise BadInput(
            f"{wanted.source} is damaged, or is not an xlsx workbook. Save it again as xlsx or CSV."
        ) from None


def _read(file: BinaryIO, wanted: Wanted) -> Grid:
    from openpyxl import load_workbook

    with zipfile.ZipFile(file) as archive:
        _refuse_bomb(archive, wanted.source)
    book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    sheets = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
    fits = {sheet.title: _fit(sheet, wanted) for sheet in sheets}
    sheet = max(sheets, key=lambda each: fits[each.title])
    has_formulas, merged = _survey(sheet)
    formulas = load_workbook(file, read_only=True, keep_links=False)[sheet.title] if has_formulas else None
    grid = grid_of(_filled_down(_rows(sheet, formulas, wanted), merged), wanted)
    if others := [
        each for each, fit in fits.items() if fit[:2] == fits[sheet.title][:2] and each != sheet.title
    ]:
        grid.notes.append(f"Read the sheet {quoted(sheet.title)}, and not {', '.join(map(quoted, others))}.")
    return grid


def _refuse_bomb(archive: zipfile.ZipFile, source: str) -> None:
    packed = sum(part.compress_size for part in archive.infolist())
    limit = min(MAX_UNPACKED_BYTES, max(_ALWAYS_UNPACKED_BYTES, packed * _MAX_INFLATION))
    if sum(part.file_size for part in archive.infolist()) > limit:
        raise BadInput(f"{source} unpacks to over its limit of {limit:,} bytes. Save it as CSV.")


def _survey(sheet: Any) -> tuple[bool, set[tuple[int, ...]]]:
    """What openpyxl's streaming reader doesn't tell: whether there are formulas, and the merged ranges."""
    from openpyxl.utils import range_boundaries

    has_formulas, merged, tail = False, set(), b""
    with sheet._get_source() as xml:
        while block := xml.read(1 << 20):
            has_formulas = has_formulas or bool(_FORMULA.search(tail + block))
            merged.update(_MERGED.findall(tail + block))
            tail = block[-64:]
    return has_formulas, {tuple(each or 0 for each in range_boundaries(span.decode())) for span in merged}


def _filled_down(rows: Iterator[list[str]], merged: set[tuple[int, ...]]) -> Iterator[list[str]]:
    """A cell that is merged down its column, as a participant's often is, belongs to each of its rows."""
    ends = {(top, left - 1): bottom for left, top, right, bottom in merged if left == right}
    carried: dict[int, tuple[str, int]] = {}
    for number, row in enumerate(rows, 1):
        if ends and row:
            carried = {place: each for place, each in carried.items() if each[1] >= number}
            for place, (cell, _) in carried.items():
                row += [""] * (place + 1 - len(row))
                row[place] = row[place] or cell
            carried |= {at: (cell, ends[number, at]) for at, cell in enumerate(row) if (number, at) in ends}
        yield row


def _fit(sheet: Any, wanted: Wanted) -> tuple[int, ...]:
    """Best is one that lacks no column, and then one that has ours by their own names."""
    top = list(islice(_rows(sheet, None, wanted), HEADER_WITHIN_ROWS))
    if not any(map(any, top)):
        return False, -1
    header = top[wanted.header_in(top)]
    found = wanted.matches(header)
    own = sum(name_key(header[places[0]]).startswith(name_key(name)) for name, places in found.items())
    return True, -len(wanted.missing(header)), min(own, 2), bool(found)


def _rows(sheet: Any, formulas: Any, wanted: Wanted) -> Iterator[list[str]]:
    from openpyxl.cell.read_only import EMPTY_CELL

    source = wanted.source
    # Programs state a sheet's size wrongly, in both directions.
    for each in filter(None, (sheet, formulas)):
        each.reset_dimensions()
    seen, pairs = 0, zip(sheet.rows, formulas.rows if formulas else repeat(()), strict=False)
    for number, (cells, written) in enumerate(pairs, 1):
        seen += len(cells)
        if seen > MAX_CELLS:
            raise BadInput(f"{source} is over the limit of {MAX_CELLS:,} cells. Save it as CSV.")
        if number > _ROWS_OF_A_SHEET:
            raise BadInput(
                f"{source} has more than the {_ROWS_OF_A_SHEET:,} rows of a sheet. Save it as CSV."
            )
        if not cells:
            yield []
            continue
        # One coloured cell in the last column makes a row of 16,384, nearly all of them filling.
        texts = {c.column - 1: text for c in cells if c is not EMPTY_CELL and (text := _cell(c.value))}
        if wanted.layout.keeps_indents:
            texts = {place: _as_shown(cells[place], text) for place, text in texts.items()}
        for place, cell in enumerate(written):
            # A formula whose value is an empty text has the type "str".
            if cell.data_type == "f" and cells[place].data_type != "str":
                texts.setdefault(place, UNCOMPUTED)
        row = [""] * (max(texts, default=-1) + 1)
        for place, text in texts.items():
            row[place] = text
        yield row


def _as_shown(cell: Any, text: str) -> str:
    if not text.startswith(TYPED):
        return "  " * int(cell.alignment.indent or 0) + text
    unit = _UNIT_IN_FORMAT.fullmatch(cell.number_format or "")
    return f"{text[1:]} {unit[1]}" if unit else text


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return f"{TYPED}{value}".removesuffix(".0")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value).replace("_x000D_", "").replace("\r\n", "\n")
