"""Excel workbooks: the first sheet that has the wanted columns."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice, repeat
from typing import Any, BinaryIO

from ropeteam.tables.grid import MAX_CELLS, TYPED, UNCOMPUTED, Grid, grid_of
from ropeteam.tables.header import HEADER_WITHIN_ROWS, Wanted, quoted
from ropeteam.values.errors import BadInput

MAX_UNPACKED_BYTES = 600_000_000
_MAX_INFLATION = 100
_ALWAYS_UNPACKED_BYTES = 20_000_000
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")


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
        has_formulas = _has_formulas(archive)
    book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    sheets = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
    fits = {sheet.title: _fit(sheet, wanted) for sheet in sheets}
    sheet = max(sheets, key=lambda each: fits[each.title])
    formulas = load_workbook(file, read_only=True, keep_links=False)[sheet.title] if has_formulas else None
    grid = grid_of(_rows(sheet, formulas, wanted.source), wanted)
    if others := [title for title, fit in fits.items() if fit == fits[sheet.title] and title != sheet.title]:
        grid.notes.append(f"Read the sheet {quoted(sheet.title)}, and not {', '.join(map(quoted, others))}.")
    return grid


def _refuse_bomb(archive: zipfile.ZipFile, source: str) -> None:
    packed = sum(part.compress_size for part in archive.infolist())
    limit = min(MAX_UNPACKED_BYTES, max(_ALWAYS_UNPACKED_BYTES, packed * _MAX_INFLATION))
    if sum(part.file_size for part in archive.infolist()) > limit:
        raise BadInput(f"{source} unpacks to over its limit of {limit:,} bytes. Save it as CSV.")


def _has_formulas(archive: zipfile.ZipFile) -> bool:
    for name in archive.namelist():
        if "worksheets/" in name:
            with archive.open(name) as part:
                tail = b""
                while block := part.read(1 << 20):
                    if _FORMULA.search(tail + block):
                        return True
                    tail = block[-16:]
    return False


def _fit(sheet: Any, wanted: Wanted) -> tuple[bool, int]:
    top = list(islice(_rows(sheet, None, wanted.source), HEADER_WITHIN_ROWS))
    if not any(map(any, top)):
        return False, -1
    header = top[wanted.header_in(top)]
    return True, -len(wanted.missing(header))


def _rows(sheet: Any, formulas: Any, source: str) -> Iterator[list[str]]:
    # Programs state a sheet's size wrongly, in both directions.
    for each in filter(None, (sheet, formulas)):
        each.reset_dimensions()
    seen = 0
    for cells, written in zip(sheet.rows, formulas.rows if formulas else repeat(()), strict=False):
        seen += len(cells)
        if seen > MAX_CELLS:
            raise BadInput(f"{source} is over the limit of {MAX_CELLS:,} cells. Save it as CSV.")
        row = [_cell(cell.value) for cell in cells]
        for place, cell in enumerate(written):
            # A formula whose value is an empty text has the type "str".
            if cell.data_type == "f" and not row[place] and cells[place].data_type != "str":
                row[place] = UNCOMPUTED
        while row and not row[-1]:
            row.pop()
        yield row


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return f"{TYPED}{value}".removesuffix(".0")
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value).replace("_x000D_", "").replace("\r\n", "\n")
