"""The tables in what tools returned, whatever shape it has.

A column holds numbers or text. When in doubt it is text, which can't be summed.
"""

import io
import json
import math
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ropeteam.text.results import structured
from ropeteam.text.words import SURROGATE
from ropeteam.values.base import Json
from ropeteam.values.errors import BadInput

Cell = str | int | float | None

_CURRENCY = r"(?:US|[RAC])?[$€£¥₹₩]|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR"
_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?")
"""Leading zeros, or more digits than these, make a code."""
_FORMATTED = re.compile(
    rf".*(?:{_CURRENCY}).*|[-−+(]?(?:[\d,' ]*\.\d+|[\d.' \xa0\u202f]+,\d\d?|\d+(?:,\d{{3}})+)[-)]?"
)
"""What may be an amount. Phone numbers, network addresses and percentages are not."""
_CODE = re.compile(r"\D*0\d")
_LONGEST_AMOUNT = 40

Record = dict[str, Json]

_WRAPPERS = frozenset({"content", "contents", "result", "text", "data", "output", "structuredcontent"})
_ENVELOPE = re.compile(
    r"type|mimetype|annotations|meta(data)?|iserror|ok|success|count|total(count|results)?|hasmore|page"
    r"|(next)?(cursor|page(token)?)|next|limit|offset"
)
"""Keys that only say how a result was sent."""
_RESERVED = frozenset({
    "add", "all", "alter", "and", "as", "autoincrement", "between", "by", "case", "cast", "check", "collate",
    "commit", "constraint", "create", "cross", "current_date", "current_time", "current_timestamp", "default",
    "deferrable", "delete", "distinct", "drop", "else", "end", "escape", "except", "exists", "false",
    "filter", "foreign", "from", "full", "glob", "group", "having", "in", "index", "indexed", "inner",
    "insert", "intersect", "into", "is", "isnull", "join", "left", "like", "limit", "match", "natural", "not",
    "nothing", "notnull", "null", "offset", "on", "or", "order", "outer", "over", "primary", "raise",
    "references", "regexp", "returning", "right", "select", "set", "table", "then", "to", "transaction",
    "true", "union", "unique", "update", "using", "values", "when", "where", "with",
})  # fmt: skip
_MAX_DEPTH = 8
_MAX_NAME_CHARS = 60


class Column(NamedTuple):
    name: str
    kind: Literal["NUMERIC", "TEXT"]
    """SQLite compares one of each as numbers, so the code 0042 joins the id 42."""
    cells: list[Cell]

    @property
    def looks_numeric(self) -> bool:
        """Whether it is text that a reader might take for numbers, such as amounts in two currencies."""
        return self.kind == "TEXT" and any(is_amount(str(cell)) for cell in self.cells[:100])


def _column_of(name: str, values: Sequence[Json]) -> Column:
    cells = [_cell(value) for value in values]
    if (numbers := _numbers(cells)) is not None:
        return Column(name, "NUMERIC", numbers)
    return Column(name, "TEXT", [None if cell is None else str(cell) for cell in cells])


def is_amount(text: str) -> bool:
    if len(text) > _LONGEST_AMOUNT:
        return False
    if _PLAIN.fullmatch(text):
        return True
    return bool(_FORMATTED.fullmatch(text)) and not _CODE.match(text) and _read(text, ".") is not None


def _cell(value: Json) -> Cell:
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False)
    if isinstance(value, str):
        return SURROGATE.sub("\ufffd", value)
    if isinstance(value, float):
        return _without_noise(value) if math.isfinite(value) else str(value)
    if isinstance(value, int):
        return int(value) if abs(value) < 2**63 else str(value)
    return None


def _without_noise(number: float) -> int | float:
    """A tool's own 0.30000000000000004 is 0.3."""
    return int(number) if number.is_integer() and abs(number) < 2**63 else float(f"{number:.15g}")


def _numbers(cells: list[Cell]) -> list[Cell] | None:
    from ropeteam.tables.cells import NOT_AVAILABLE, decimal_marks

    texts = {cell.strip() for cell in cells if isinstance(cell, str)}
    spelt = {text for text in texts if re.search(r"\d", text)}
    if not all(map(is_amount, spelt)):
        return None
    currencies = {found for text in spelt for found in re.findall(_CURRENCY, text)}
    marks = decimal_marks(["\0".join(re.sub(_CURRENCY, "", text) for text in spelt)])
    if len(currencies) > 1 or len(marks) > 1:
        return None
    # Nothing tells whether €1.200 is over a thousand.
    if not marks and currencies & {"€", "EUR", "R$"} and any("." in text for text in spelt):
        return None
    # Nor whether 1,2 is a number or a list.
    if marks == {","} and not currencies and not any(re.search(r",\d\d", text) for text in spelt):
        return None
    has_numbers = any(isinstance(cell, int | float) for cell in cells)
    blanks = {text for text in texts if text.casefold() in NOT_AVAILABLE or text in ("-", "–", "—")}
    # Amounts stay numbers beside a word such as "pending", or else 90 would be more than 100.
    has_amounts = has_numbers or any(not text.isdigit() for text in spelt)
    if not (has_numbers or spelt) or (texts - spelt - blanks and not has_amounts):
        return None
    mark = marks.pop() if marks else "."
    read: dict[str, Cell] = {text: _number(text, mark) for text in spelt}
    if None in read.values():
        return None
    read |= dict.fromkeys(blanks)
    return [read.get(cell.strip(), cell) if isinstance(cell, str) else cell for cell in cells]


def _number(text: str, mark: str) -> int | float | None:
    number = float(text) if mark == "." and _PLAIN.fullmatch(text) else _read(text, mark)
    return None if number is None else _without_noise(number)


def _read(text: str, mark: str) -> float | None:
    from ropeteam.tables.cells import number_in

    try:
        return number_in(text, lambda _: mark)
    except ValueError:
        return None


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]

    def __len__(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0


@dataclass(frozen=True)
class _Rows:
    records: Sequence[Record]
    path: tuple[str, ...] = ()
    """The keys that lead to them."""
    header: Sequence[str] = ()
    is_extra: bool = False
    """Whether they only stand beside or inside the result's main rows."""


def tables_in(results: Mapping[str, Json]) -> dict[str, Table]:
    """A step's table has its id for a name. Where it has several, each one's key is added."""
    named: list[tuple[str, list[_Rows]]] = []
    for step, value in results.items():
        by_path: dict[tuple[str, ...], list[_Rows]] = {}
        headers: list[frozenset[str]] = []
        for rows in _rows_in(value, 0):
            # A step that read two files with different headers has two tables, and the second is `step_2`.
            headers = list(dict.fromkeys([*headers, *([frozenset(rows.header)] if rows.header else [])]))
            place = headers.index(frozenset(rows.header)) if rows.header and not rows.path else 0
            by_path.setdefault((str(place + 1),) if place else rows.path, []).append(rows)
        if len(by_path) > 1 and not any(rows.records for rows in by_path.get((), ())):
            by_path.pop((), None)  # One of several calls found nothing.
        main = [path for path, found in by_path.items() if not found[0].is_extra]
        named += [(step if main == [path] else "_".join((step, *path)), by_path[path]) for path in by_path]
    tables: dict[str, Table] = {}
    # Steps go first, so that a name made of an id and a key never displaces an id.
    for name, found in sorted(named, key=lambda each: each[0] not in results):
        tables[_identifier(name, tables, "step")] = _table(found)
    return tables


def column_name(key: str) -> str:
    return _identifier(key, (), "column")


def _table(found: Sequence[_Rows]) -> Table:
    records = [dict(_flattened(record, ())) for rows in found for record in rows.records]
    headers = [(key,) for rows in found for key in rows.header]
    columns: dict[str, Column] = {}
    for path in dict.fromkeys([*headers, *(path for record in records for path in record)]):
        name = _identifier("_".join(path), columns, "column")
        columns[name] = _column_of(name, [record.get(path) for record in records])
    return Table(tuple(columns.values()))


def _flattened(record: Record, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Json]]:
    for key, value in record.items():
        if isinstance(value, dict) and value and len(path) < 2:
            yield from _flattened(value, (*path, key))
        else:
            yield (*path, key), value


def _identifier(text: str, taken: Collection[str], kind: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", unicodedata.normalize("NFKC", text[:_MAX_NAME_CHARS]))
    name = "_".join(re.findall(r"[^\W_]+", spaced.lower())) or kind
    if not name[0].isalpha() or name.startswith("sqlite_"):
        name = f"{kind}_{name}"
    first, count = name, 1
    name = f"{name}_" if name in _RESERVED else name
    while name in taken:
        name = f"{first}_{(count := count + 1)}"
    return name


def _rows_in(value: Json, depth: int) -> list[_Rows]:
    value = structured(value)
    if depth < _MAX_DEPTH:
        if isinstance(value, dict):
            return _in_object(value, depth + 1)
        if isinstance(value, list):
            return _in_list(value, depth + 1)
        if isinstance(value, str):
            return [_text_table(value) or _lines(value)]
    return [_Rows([] if value is None else [{"value": value}])]


def _in_object(value: Record, depth: int) -> list[_Rows]:
    own = _own_keys(value)
    if len(own) == 1 and _plain_key(own[0]) in _WRAPPERS:
        return _rows_in(value[own[0]], depth)
    header, rows = value.get("columns"), value.get("rows")
    if isinstance(header, list) and isinstance(rows, list) and (matrix := _matrix([header, *rows])):
        return [_under_header(matrix)]
    if _is_keyed(value):
        return [_Rows([{"key": key, **_record(each)} for key, each in value.items()])]
    held = [key for key in value if _holds_rows(value[key], depth)]
    if held:
        held += [key for key in own if value[key] == []]
    elif own and all(isinstance(value[key], list) for key in own):
        held = own
    else:
        return [_Rows([value] if value else [])]
    found = [
        _Rows(rows.records, (key, *rows.path), rows.header, rows.is_extra)
        for key in held
        for rows in _rows_in(value[key], depth)
    ]
    rest = {key: each for key, each in value.items() if key not in held}
    return [*found, _Rows([rest], ("fields",), is_extra=True)] if rest else found


def _in_list(items: list[Json], depth: int) -> list[_Rows]:
    if (matrix := _matrix(items)) and _is_header(matrix[0]) and _has_amount(matrix[1:]):
        return [_under_header(matrix)]
    found: list[_Rows] = []
    records: list[Record] = []
    for item in map(structured, items):
        if _is_whole_result(item, depth):
            found += _rows_in(item, depth)
        elif item is not None:
            records.append(_record(item))
    return [*found, *_with_inner_lists(records)] if records or not found else found


def _with_inner_lists(records: list[Record]) -> Iterator[_Rows]:
    """An invoice's lines are a table too, in which `parent_id` is the invoice's `id`."""
    inner = dict.fromkeys(key for record in records for key, value in record.items() if _is_records(value))
    outer = [
        {key: value for key, value in record.items() if not (key in inner and isinstance(value, list))}
        for record in records
    ]
    yield _Rows(outer)
    for key in inner:
        rows: list[Record] = []
        for record, parent in zip(records, outer, strict=True):
            if isinstance(items := record.get(key), list):
                # The space keeps it apart from an item's own `parent`, and is not in the columns' names.
                rows += [{**_record(each), " parent": parent} for each in items]
        yield _Rows(rows, (key,), is_extra=True)


def _record(value: Json) -> Record:
    return value if isinstance(value, dict) else {"value": value}


def _own_keys(value: Record) -> list[str]:
    return [
        key for key, each in value.items() if _is_records(each) or not _ENVELOPE.fullmatch(_plain_key(key))
    ]


def _plain_key(key: str) -> str:
    return key.lower().replace("_", "")


def _is_records(value: Json) -> bool:
    return isinstance(value, list) and any(isinstance(each, dict) for each in value)


def _is_keyed(value: Record) -> bool:
    """Whether its keys are data, such as dates or ids, and not the names of fields."""
    parts = list(value.values())
    if len(parts) < 2 or any(_holds_rows(each, 0) for each in parts):
        return False
    shapes = {tuple(each) if isinstance(each, dict) else () for each in parts}
    return all(key[:1].isdigit() for key in value) or (len(shapes) == 1 and shapes != {()})


def _holds_rows(value: Json, depth: int) -> bool:
    value = structured(value)
    if isinstance(value, dict):
        return depth < _MAX_DEPTH and any(_holds_rows(each, depth + 1) for each in value.values())
    if isinstance(value, str):
        return "\n" in value and _text_table(value) is not None
    return _is_records(value)


def _is_whole_result(item: Json, depth: int) -> bool:
    """Whether an item of a list is what one of several calls returned, and not one row."""
    if not isinstance(item, dict):
        return isinstance(item, list) or _holds_rows(item, depth)
    if item.get("type") == "text" and _own_keys(item) == ["text"]:
        return True
    seen = False
    for key, value in item.items():
        is_wrapped = _plain_key(key) in _WRAPPERS and isinstance(structured(value), dict | list)
        if is_wrapped or value == [] or _holds_rows(value, depth):
            seen = True
        elif not _ENVELOPE.fullmatch(_plain_key(key)):
            return False
    return seen


def _matrix(items: Sequence[Json]) -> list[list[Json]]:
    """The items, if they are lists of one length that hold no objects."""
    rows = [each for each in items if isinstance(each, list) and not _is_records(each)]
    return rows if len(rows) == len(items) and len(set(map(len, rows))) == 1 else []


def _is_header(row: Sequence[Json]) -> bool:
    return all(isinstance(cell, str) and not is_amount(cell) for cell in row)


def _has_amount(rows: Sequence[Sequence[Json]]) -> bool:
    return any(is_amount(str(cell)) for row in rows for cell in row)


def _under_header(matrix: Sequence[Sequence[Json]]) -> _Rows:
    header: dict[str, None] = {}
    for cell in matrix[0]:
        header[_identifier(str(cell), header, "column")] = None
    return _Rows([dict(zip(header, row, strict=True)) for row in matrix[1:]], header=list(header))


def _lines(text: str) -> _Rows:
    lines = enumerate(text.splitlines(), 1)
    return _Rows([{"line_number": number, "line": line} for number, line in lines if line.strip()])


def _text_table(text: str) -> _Rows | None:
    """JSON Lines, or CSV and its kin under a header."""
    lines = text.strip().splitlines()
    if lines and lines[0].startswith("{"):
        records = [each for each in map(structured, lines) if isinstance(each, dict)]
        return _Rows(records) if len(records) == sum(bool(line.strip()) for line in lines) else None
    if len(lines) > 1 and lines[0].isidentifier() and all(map(is_amount, lines[1:])):
        return _under_header([[line] for line in lines])
    matrix = _delimited(text)
    return _under_header(matrix) if matrix else None


def _delimited(text: str) -> list[list[Json]] | None:
    from ropeteam.tables.delimited import read_delimited
    from ropeteam.tables.header import Wanted

    lines = io.StringIO(text.lstrip("\ufeff").replace("\0", ""), newline=None)
    try:
        grid = read_delimited(lines, Wanted.of("A result", (), (), {}))
    except BadInput:
        return None
    columns = [[name, *grid.cells(place)] for place, name in enumerate(grid.header)]
    stripped = ([cell.strip() for cell in column] for column in columns)
    header, *body = zip(*filter(any, stripped), strict=True)
    if body and all(re.fullmatch(r":?-{3,}:?", cell) for cell in body[0]):
        del body[0]  # Markdown's rule under the header.
    # Prose has commas too, but a space after them, and lines without any.
    is_spaced = grid.delimiter in ",;" and f"{header[0]}{grid.delimiter} " in text
    is_ragged = sum(not any(row[1:]) for row in body) > len(body) / 2
    is_mostly_title = grid.skipped["title rows"] > len(body)
    if len(header) < 2 or not _is_header(header) or is_ragged or is_mostly_title:
        return None
    if (is_spaced and not _has_amount(body)) or (not body and not all(map(str.isidentifier, header))):
        return None
    return [[*header], *([cell or None for cell in row] for row in body)]
