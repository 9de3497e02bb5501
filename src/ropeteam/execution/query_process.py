"""Runs one query, as a script: a job comes in as JSON, and its rows or an error go out.

It imports only the standard library, so that it starts in a few hundredths of a second.
"""

import faulthandler
import functools
import json
import math
import operator
import re
import sqlite3
import sys
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

Number = int | float | None

_NUMBER = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?\s*", re.ASCII)
_OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": operator.mod,
}
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE, sqlite3.SQLITE_FUNCTION)
_DENIED_FUNCTIONS = ("load_extension", "fts3_tokenizer")


class Refused(Exception):
    """Why a query has no answer. SQLite drops the message of a function's exception, so it is kept here."""

    latest = ""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        Refused.latest = message


@functools.lru_cache(maxsize=10_000)
def _decimal(value: object) -> Decimal | None:
    if value is None or value == "":
        return None
    if not _NUMBER.fullmatch(text := str(value)):
        raise Refused(
            f"The query calculates with {text[:60]!r}, which is not a plain number. Leave such rows out, "
            "take the other characters away with replace(), or use julianday() for a date."
        )
    return Decimal(text.strip())


def _stored(value: Decimal | None) -> Number:
    """A float is true to 15 digits, so two ways to one amount then give the same float."""
    if value is None:
        return None
    if value == value.to_integral_value() and abs(value) < 2**63:
        return int(value)
    return float(f"{value:.15g}")


def as_number(value: object) -> Number:
    return value if isinstance(value, int | float) else _stored(_decimal(value))


def calculate(operators: str, first: object, *others: object) -> Number:
    """From left to right. As in SQL, a NULL or a division by zero gives NULL."""
    result = _decimal(first)
    for sign, other in zip(operators, map(_decimal, others), strict=True):
        if result is None or other is None or (not other and sign in "/%"):
            return None
        result = _OPERATIONS[sign](result, other)
    return _stored(result)


def rounded(value: object, places: Number = 0) -> Number:
    if (number := _decimal(value)) is None or places is None:
        return None
    return _stored(number.scaleb(int(places)).to_integral_value(ROUND_HALF_UP).scaleb(-int(places)))


def absolute(value: object) -> Number:
    return None if (number := as_number(value)) is None else abs(number)


def printed(marked: str | None) -> str:
    """Over the length limit, printf gives NULL and no error. A mark in front tells that from empty text."""
    if marked is None:
        raise Refused("The text of printf() is over the length limit, or its format is NULL.")
    return marked[1:]


class Adder:
    """SUM, TOTAL or AVG of numbers listed with commas."""

    def __init__(self) -> None:
        self._listed, self._total = "", Decimal(0)

    def __call__(self, function: str, listed: str | None) -> Number:
        if not listed:
            return 0 if function == "total" else None
        listed += ","
        # A running total lists the earlier numbers again in each row.
        if not listed.startswith(self._listed):
            self._listed, self._total = "", Decimal(0)
        self._total += sum(map(Decimal, listed[len(self._listed) :].split(",")[:-1]))
        self._listed = listed
        return _stored(self._total / listed.count(",") if function == "avg" else self._total)


def _only_reading(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    is_denied = action not in _READING or (action == sqlite3.SQLITE_FUNCTION and second in _DENIED_FUNCTIONS)
    return sqlite3.SQLITE_DENY if is_denied else sqlite3.SQLITE_OK


def _loaded(tables: dict[str, list[Any]], limits: dict[str, Any]) -> sqlite3.Connection:
    database = sqlite3.connect(":memory:", isolation_level=None)
    database.execute("PRAGMA temp_store = MEMORY")
    database.execute(f"PRAGMA hard_heap_limit = {limits['bytes']}")
    database.execute("BEGIN")
    for name, columns in tables.items():
        declared = ", ".join(f"`{column}` {kind}" for column, kind, _ in columns)
        database.execute(f"CREATE TABLE `{name}` ({declared or 'value'})")
        if columns:
            rows = zip(*(cells for _, _, cells in columns), strict=True)
            database.executemany(f"INSERT INTO `{name}` VALUES ({', '.join('?' * len(columns))})", rows)
    database.execute("COMMIT")
    # The first use of these declares a table, which the authorizer would take for a write.
    database.execute("SELECT 1 FROM json_each('[]'), json_tree('[]')").fetchall()
    functions: list[tuple[str, int, Callable[..., Number | str]]] = [
        ("as_number", 1, as_number),
        ("calculate", -1, calculate),
        ("add_up", 2, Adder()),
        ("round", 1, rounded),
        ("round", 2, rounded),
        ("abs", 1, absolute),
        ("printed", 1, printed),
    ]
    for name, arguments, function in functions:
        database.create_function(name, arguments, function, deterministic=True)
    database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits["chars"])
    return database


def _compile(database: sqlite3.Connection, sql: str, tables: dict[str, list[Any]]) -> None:
    """An empty list doesn't say what its columns are, so it gets those that can only be meant for it."""
    unknown = [name for name, columns in tables.items() if not columns]
    added = {"value"}
    while True:
        database.set_authorizer(_only_reading)
        try:
            database.execute(f"EXPLAIN {sql}").close()
            return
        except sqlite3.OperationalError as error:
            missing = re.fullmatch(r"no such column: (\w+\.)?(\w+)", str(error))
            if not missing or missing[2].lower() in added or not (missing[1] or len(unknown) == len(tables)):
                raise
        database.set_authorizer(None)
        added.add(missing[2].lower())
        for name in unknown:
            database.execute(f"ALTER TABLE `{name}` ADD COLUMN `{missing[2]}`")


def _column_names(database: sqlite3.Connection, sql: str) -> list[str]:
    names: list[str] = []
    for column in database.execute(f"SELECT * FROM ({sql}) LIMIT 0").description:
        name = first = re.sub(r":\d+$", "", column[0]).replace("`", "")
        count = 1
        while name in names:
            name = f"{first}_{(count := count + 1)}"
        names.append(name)
    return names


def _shown(value: object) -> object:
    if isinstance(value, bytes):
        raise Refused("The result holds bytes. Use hex() on them.")
    if isinstance(value, float):
        if not math.isfinite(value):
            raise Refused("The result holds a number that is too large.")
        return _stored(Decimal(repr(value)))
    return value


def _rows(job: dict[str, Any]) -> list[dict[str, object]]:
    limits = job["limits"]
    database = _loaded(job["tables"], limits)
    # Unlike a progress handler, this also ends one long call, such as LIKE on a long text.
    faulthandler.dump_traceback_later(limits["seconds"], exit=True)
    _compile(database, job["written"], job["tables"])
    names = _column_names(database, job["written"])
    rows: list[dict[str, object]] = []
    chars = 0
    for row in database.execute(job["exact"]):
        rows.append(dict(zip(names, map(_shown, row), strict=True)))
        chars += sum(len(name) + len(str(value)) for name, value in rows[-1].items())
        for count, limit, unit in (
            (len(rows), limits["rows"], "rows"),
            (chars, limits["chars"], "characters"),
        ):
            if count > limit:
                raise Refused(f"The result is over the limit of {limit:,} {unit}. Filter it, or sum it.")
    return rows


def _answer(job: dict[str, Any]) -> dict[str, object]:
    try:
        return {"rows": _rows(job)}
    except MemoryError:
        return {
            "error": f"The query needs more than the limit of {job['limits']['bytes']:,} bytes of memory."
        }
    except (Refused, sqlite3.Error, ValueError) as error:
        cause = str(error).rstrip(".")
        if "too big" in cause:
            cause = f"a value is over the limit of {job['limits']['chars']:,} characters"
        elif "authoriz" in cause:
            cause += ". It can only read the results"
        elif cause.startswith("no such column") and "`" in job["written"]:
            cause += ". Double quotes are for names, and single quotes for text"
        return {"error": Refused.latest or f"The query failed: {cause}."}
    finally:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    sys.stdout.write(json.dumps(_answer(json.load(sys.stdin.buffer))))
