"""Comparisons, arithmetic, dates and conditions on rows, which a model writes and code works out.

A model that goes through a list itself skips rows and misjudges numbers. It writes `kg > 5` reliably.
"""

import ast
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from pydantic import BaseModel

from ropeteam.asking.question import Retry
from ropeteam.execution.query import run_query
from ropeteam.execution.query_tables import column_name
from ropeteam.oversight.facts import Row, Rows
from ropeteam.values.base import Json

FORMULAS = {"type": "array", "items": {"type": "string", "maxLength": 200}, "minItems": 1, "maxItems": 12}

_LONGEST = 2_000
_NO_FORMULA = (SyntaxError, ValueError, TypeError, ArithmeticError, AttributeError, RecursionError)
_BARE_DATE = re.compile(r"(?<!['\"\d])\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?")
_BARE_TIME = re.compile(r"(?<!['\"\d:T])(?<!-\d\d )\d\d?:\d\d(?::\d\d)?")
_ANY_DAY = date(2000, 1, 2)
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "max": max,
    "min": min,
    "abs": abs,
    "sum": lambda *numbers: sum(numbers),
    "round": lambda number, places=0: number.quantize(Decimal(10) ** -int(places), "ROUND_HALF_UP"),
    "date": lambda text: (date if len(text) == len("2000-01-01") else datetime).fromisoformat(text),
    "time": lambda text: datetime.combine(_ANY_DAY, time.fromisoformat(text.zfill(len("00:00")))),
    **{
        unit: lambda count, unit=unit: timedelta(**{unit: float(count)})
        for unit in ("weeks", "days", "hours", "minutes")
    },
}

_PLACE = "row_place"
_TEXT_TEST = re.compile(r"(\w+)\s*(?:=|==|!=|<>)\s*'([^']*[^\W\d_][^']*)'")
_MOMENT_TEST = re.compile(r"(\w+)\s*(?:[<>=]=?|!=|<>)\s*'(\d+[-:][^']*)'")
_NULL_TEST = re.compile(r"\s*(!=|<>|==?)\s*null\b")
_CODE = r"[a-z_]+\d\w*|[a-z]+_\w+"
_VALUES_SHOWN = 12


class Formula(NamedTuple):
    expression: str
    value: Json
    """What code makes of it."""
    is_as_claimed: bool
    operands: tuple[Json, ...]

    def __str__(self) -> str:
        return f"{self.expression} = {_spelt(self.value)}"


class Reasoned(BaseModel):
    """An answer that shows its sums."""

    formulas: list[str] = []

    @property
    def worked(self) -> list[Formula]:
        return [formula for each in self.formulas if (formula := worked_out(each))]

    def check_formulas(self) -> None:
        if wrong := [str(each) for each in self.worked if not each.is_as_claimed]:
            raise Retry(f"worked out by code, {'; '.join(wrong)}")


def worked_out(written: str, fields: Mapping[str, Json] | None = None) -> Formula | None:
    """`expression = outcome`, or a comparison that claims to hold. None for what is no formula.

    It may name any of `fields`.
    """
    from simpleeval import InvalidExpression, SimpleEval

    expression, has_claim, claim = (part.strip() for part in written.rpartition(" = "))
    if not has_claim:
        expression, claim = claim, "true"
    code = _BARE_TIME.sub(r"time('\g<0>')", _BARE_DATE.sub(r"date('\g<0>')", expression[:_LONGEST]))
    names = {name: _exact(v) for name, v in (fields or {}).items() if isinstance(v, str | int | float)}
    evaluator = SimpleEval(_OPERATORS, _FUNCTIONS, names | {"true": True, "false": False})
    allowed = (ast.Expr, ast.Name, ast.UnaryOp, ast.BinOp, ast.BoolOp, ast.Compare, ast.Call)
    evaluator.nodes = {kind: evaluator.nodes[kind] for kind in allowed}
    evaluator.nodes[ast.Constant] = lambda node: _exact(node.value)
    try:
        tree = evaluator.parse(code)
        value = _as_json(evaluator.eval(code, tree))
    except (InvalidExpression, *_NO_FORMULA):
        return None
    operands = tuple(_as_json(_exact(e.value)) for e in ast.walk(tree) if isinstance(e, ast.Constant))
    return Formula(expression, value, _agrees(value, claim.strip("'\"")), operands)


def value_of(expression: str) -> Formula | None:
    """For an expression whose outcome nobody has claimed."""
    worked = worked_out(f"{expression} = ?")
    return worked and worked._replace(is_as_claimed=True)


def _exact(value: object) -> Any:
    """As decimals, 0.1 + 0.2 is 0.3."""
    if type(value) in (int, float):
        return Decimal(str(value))
    if isinstance(value, str | bool):
        return value
    raise ValueError("not a number or a text")


def _as_json(value: Any) -> Json:
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() and value.adjusted() < 30 else float(value)
    if isinstance(value, datetime):
        return f"{value:%H:%M}" if abs((value.date() - _ANY_DAY).days) <= 1 else f"{value:%Y-%m-%d %H:%M}"
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta):
        return str(value).removesuffix(", 0:00:00")
    if isinstance(value, str | bool):
        return value
    raise ValueError("not a value")


def _spelt(value: Json) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _agrees(value: Json, claim: str) -> bool:
    if isinstance(value, bool):
        return claim.lower() == _spelt(value)
    if isinstance(value, int | float):
        try:
            return abs(float(claim) - value) <= 0.005  # Money is rounded to the cent.
        except ValueError:
            return False
    spellings = (claim, f"0{claim}", f"{claim} days")
    return claim.replace("T", " ").startswith(str(value)) or str(value) in spellings


def ids_where(condition: str, rows: Rows, name: str = "items") -> list[Json]:
    """It blocks, and raises Retry for a condition that can't be what was meant."""
    table: list[Row] = [{"id": key, **row, _PLACE: place} for place, (key, row) in enumerate(rows)]
    test = re.sub(r"^\s*where\s", "", condition.lower()) or "true"
    where = "" if test.startswith(("order by", "limit ")) else "where"
    found = rows_of_query(f"select {_PLACE} from {name} {where} {test}", {name: table})
    places = dict.fromkeys(each.get(_PLACE) for each in found)
    return [rows[place][0] for place in places if isinstance(place, int) and 0 <= place < len(rows)]


def rows_of_query(sql: str, tables: Mapping[str, Sequence[Row]]) -> list[Row]:
    """Letter case never matters. It blocks, and raises Retry."""
    lowered = {name: [_lowered(row) for row in rows] for name, rows in tables.items()}
    sql = _as_sql(sql.lower(), [row for rows in tables.values() for row in rows])
    # In SQL, `= null` is never true.
    sql = _NULL_TEST.sub(lambda match: " is null" if match[1][0] == "=" else " is not null", sql)
    every_row = [row for rows in lowered.values() for row in rows]
    for column, text in _TEXT_TEST.findall(sql):
        _check_spelling(column, text, every_row)
    sql = _MOMENT_TEST.sub(lambda test: _in_form(test, every_row), sql)
    found = run_query(sql, {name: list[Json](rows) for name, rows in lowered.items()})
    if found.is_error or not isinstance(found.value, list):
        raise Retry(str(found.value).replace(f", {_PLACE}", ""))
    return [each for each in found.value if isinstance(each, dict)]


def _lowered(row: Row) -> Row:
    return {column_name(key): cell.lower() if isinstance(cell, str) else cell for key, cell in row.items()}


def _as_sql(test: str, table: Sequence[Row]) -> str:
    """With quotes around a bare id, and each field under its column's name: `on` is `on_`."""
    texts = (cell.lower() for row in table for cell in row.values() if isinstance(cell, str))
    ids = {text for text in texts if re.fullmatch(_CODE, text)}
    columns = {key.lower(): column_name(key) for row in table for key in row}

    def mended(word: re.Match[str]) -> str:
        is_compared = re.match(r"\s*(?:[=<>!]|(?:is|in|like|not|between)\b)", test[word.end() :])
        return f"'{word[0]}'" if word[0] in ids else columns.get(word[0], word[0]) if is_compared else word[0]

    return re.sub(r"'[^']*'|\w+", mended, test)


def _check_spelling(column: str, text: str, table: Sequence[Row]) -> None:
    """A near miss would select nothing or, after `!=`, the very row that was to be kept."""
    cells = [row[column] for row in table if isinstance(row.get(column), str)]
    has_column = any(column in row for row in table)
    if has_column and text not in cells:
        known = ", ".join(map(repr, list(dict.fromkeys(cells))[:_VALUES_SHOWN])) or "no text"
        raise Retry(f"no row has {column} {text!r}. It holds {known}. If no row fits, give no call")


def _in_form(test: re.Match[str], table: Sequence[Row]) -> str:
    """Dates and times are compared as text, so `'09:30' < '2025-06-06 09:00'` would hold."""
    column, text = test.groups()
    cells = [cell for row in table if isinstance(cell := row.get(column), str)]
    forms = {_form(cell) for cell in cells}
    for part in (text, text[len("2025-06-06 ") :]):
        if not cells or _form(part) in forms:
            return test[0].replace(text, part)
    raise Retry(f"{column} holds values such as {cells[0]!r}. Compare it with one of that form")


def _form(moment: str) -> str:
    return re.sub(r"\d", "0", moment[: len("00:00")])
