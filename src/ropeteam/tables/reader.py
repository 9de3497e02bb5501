"""From a file or an upload to a table. The format is told from the content, since endings mislead."""

import io
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ropeteam.tables.cells import BETWEEN
from ropeteam.tables.delimited import read_delimited, unguarded
from ropeteam.tables.grid import Grid, is_empty, is_survey, real_responses
from ropeteam.tables.header import HEADER_WITHIN_ROWS, Layout, Wanted, name_key, quoted
from ropeteam.tables.json_lines import COMMENTS, read_json_lines
from ropeteam.tables.table import Table
from ropeteam.tables.workbook import read_workbook
from ropeteam.values.errors import BadInput

MAX_TABLE_BYTES = 400_000_000
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old xls workbook, or has a password",
    b"\x1f\x8b": "compressed",
    b"%PDF": "a PDF",
}

MAX_LINE_CHARACTERS = 20_000_000
_USUAL = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
"""Only one of Windows' encodings, since a few names among numbers can't tell them apart."""
_NO_WESTERN_WORD = re.compile("[À-ÿ]{4}")


class Upload(NamedTuple):
    """A file that came as bytes."""

    name: str
    content: bytes


def read_table(
    file: str | os.PathLike[str] | Upload,
    what: str,
    required: Sequence[str] = (),
    optional: Sequence[str] = (),
    *,
    columns: Mapping[str, str] | None = None,
    keep_extra: bool | re.Pattern[str] = False,
    encoding: str | None = None,
    layout: Layout | None = None,
) -> Table:
    """A table with at least one row. `what` names it in errors: "trials table".

    `columns` maps our names to the file's. With `keep_extra`, its other columns can be read too: all of
    them, or those whose whole names match it.
    """
    source = f"The {what} {file.name if isinstance(file, Upload) else os.fspath(file)}"
    wanted = Wanted.of(source, required, optional, columns or {}, layout)
    with _opened(file, source) as opened:
        grid = _grid(opened, wanted, encoding)
    if not grid.row_numbers:
        raise BadInput(f"{source} has a header and no rows.")
    if is_survey(grid) and not (grid := real_responses(grid, wanted.layout.keeps_unfinished)).row_numbers:
        raise BadInput(f"{source} has only previews, tests and unfinished responses.")
    matches, trials = wanted.matches(grid.header, grid.wording), wanted.trials(grid.header)
    used = {*chain(*matches.values()), *chain(*map(dict.values, trials.values()))}
    unread = [name.strip() for place, name in enumerate(grid.header) if name.strip() and place not in used]
    extra = _extra(grid, wanted, used, keep_extra) if keep_extra else {}
    places = {
        name: _joined(found, grid) if name in wanted.layout.joined else _only(found, grid)
        for name, found in matches.items()
    }
    if trials:
        keys = [name_key(name) for name in grid.header]
        for place in chain(*map(dict.values, trials.values())):
            _only([at for at, key in enumerate(keys) if key == keys[place]], grid)
        width, grid = len(grid.header), grid.stacked(trials, places)
        places |= {name: place for place, name in enumerate(grid.header[width:], width)}
    return Table(grid, places | extra, list(extra), list(dict.fromkeys(unread)))


def read_lines(path: Path, what: str, encoding: str | None, notes: list[str]) -> list[str]:
    """A text that is no table, under the same limits."""
    with _opened(path, f"The {what} {path}") as opened:
        return [line.rstrip("\n") for line in lines_of(opened, encoding, f"The {what} {path}", notes)]


def opening_of(path: Path) -> bytes:
    """Enough to tell a format by, without the NULs of UTF-16. A pipe is left unread."""
    with suppress(OSError):  # Its reader says why.
        if path.is_file():
            with path.open("rb") as file:
                return file.read(4096).replace(b"\0", b"")
    return b""


@contextmanager
def _opened(file: str | os.PathLike[str] | Upload, source: str) -> Iterator[BinaryIO]:
    try:
        with (
            io.BytesIO(file.content)
            if isinstance(file, Upload)
            else Path(file).expanduser().open("rb") as raw
        ):
            opened = raw if raw.seekable() else io.BytesIO(raw.read(MAX_TABLE_BYTES + 1))
            if opened.seek(0, os.SEEK_END) > MAX_TABLE_BYTES:
                raise BadInput(f"{source} is over the limit of {MAX_TABLE_BYTES:,} bytes. Split it.")
            opened.seek(0)
            yield opened
    except OSError as error:
        raise BadInput(f"{source} can't be read: {error.strerror}. Check the path.") from None


def _grid(file: BinaryIO, wanted: Wanted, encoding: str | None) -> Grid:
    start = file.read(4)
    file.seek(0)
    if start == b"PK\x03\x04":
        return read_workbook(file, wanted)
    for mark, kind in _OTHER_FORMATS.items():
        if start.startswith(mark):
            raise BadInput(f"{wanted.source} is {kind}. Save it as CSV, xlsx or JSON Lines.")
    notes: list[str] = []
    grid = _of_text(lines_of(file, encoding, wanted.source, notes), wanted)
    grid.notes += notes
    return grid


def _of_text(lines: Iterator[str], wanted: Wanted) -> Grid:
    top = list(islice(lines, HEADER_WITHIN_ROWS))
    opening = "".join(line[:200] for line in top if not line.startswith(COMMENTS))
    if json := re.match(r'\s*(\[\s*)?\{\s*["\'}]', opening):
        return read_json_lines(chain(top, lines), wanted, is_list=bool(json[1]))
    return read_delimited(chain(top, lines), wanted)


def _only(places: list[int], grid: Grid) -> int:
    """The one column of a name. A copy of it does no harm."""
    first, *others = places
    for other in others:
        if grid.packed[other] != grid.packed[first]:
            raise BadInput(
                f"{grid.source} has two columns named {quoted(grid.header[first])} "
                f"(columns {first + 1} and {other + 1}). Rename or remove one."
            )
    return first


def _joined(places: list[int], grid: Grid) -> int:
    """Columns of one name as one, with a line for each."""
    rows = zip(*map(grid.cells, places), strict=True)
    grid.packed[places[0]] = [BETWEEN.join("\n".join(row) for row in rows)]
    return places[0]


def _extra(grid: Grid, wanted: Wanted, used: set[int], kept: bool | re.Pattern[str]) -> dict[str, int]:
    found: dict[str, list[int]] = {}
    for place, cell in enumerate(grid.header):
        name = unguarded(cell.strip())
        if isinstance(kept, re.Pattern) and not kept.fullmatch(name):
            continue
        if not name and not is_empty(list(grid.cells(place))):
            grid.skipped["nameless columns"] += 1
        elif name and place not in used:
            # A column that `--columns` has displaced must not be read as ours.
            is_ours = name in (*wanted.required, *wanted.optional)
            found.setdefault(f"{name} (column {place + 1})" if is_ours else name, []).append(place)
    return {name: _only(places, grid) for name, places in found.items()}


def lines_of(file: BinaryIO, encoding: str | None, source: str, notes: list[str]) -> Iterator[str]:
    """An encoding that is only a guess is told in `notes`, with a word to check it by."""
    from chardet import detect

    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    found = (
        None if encoding else detect(file.read(), max_bytes=size + 1, include_encodings=_USUAL)["encoding"]
    )
    name = encoding or found or "utf-8"
    is_guess = not encoding and not name.lower().startswith("utf")
    file.seek(0)
    try:
        text = io.TextIOWrapper(file, name)
        is_fenced = text.read(4096).lstrip("\ufeff \n").startswith("```")  # Copied from a chat.
        text.seek(0)
        while line := text.readline(MAX_LINE_CHARACTERS):
            if len(line) == MAX_LINE_CHARACTERS:
                raise BadInput(f"{source} has a line over the limit of {MAX_LINE_CHARACTERS:,} characters.")
            if is_guess and _NO_WESTERN_WORD.search(line):
                raise UnicodeError
            if is_guess and not notes and (word := re.search(r"\w{0,15}[^\0-\x7f]\w{0,15}", line)):
                way_out = "give --encoding, or save it as UTF-8"
                notes.append(f"{source} was read as {name}. If '{word[0]}' looks wrong, {way_out}.")
            # Fixed-width exports pad with NULs, and DOS ends a file with Ctrl-Z.
            line = line.replace("\0", "").removesuffix("\x1a").removeprefix("\ufeff")
            yield "\n" if is_fenced and line.startswith("```") else line
    except LookupError:
        raise BadInput(
            f"There is no encoding '{name}'. Give --encoding one such as utf-8 or cp1252."
        ) from None
    except UnicodeError:
        raise BadInput(
            f"{source} is not text in {name}. Save it as UTF-8, or name its own with --encoding."
        ) from None
