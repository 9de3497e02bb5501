"""Comparisons, arithmetic and dates that a model writes, and code works out."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from ropeteam.values.base import Json

_LONGEST = 2_000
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
    "date": lambda text: date.fromisoformat(text) if len(text) == len("2000-01-01") else _moment(text),
    "time": lambda text: datetime.combine(_ANY_DAY, time.fromisoformat(text.zfill(len("00:00")))),
    **{
        unit: lambda count, unit=unit: timedelta(**{unit: float(count)})
        for unit in ("weeks", "days", "hours", "minutes")
    },
}


class Formula(NamedTuple):
    expression: str
    value: Json
    """What code makes of it."""
    is_as_claimed: bool
    operands: tuple[Json, ...]

    def __str__(self) -> str:
        return f"{self.expression} = {_spelt(self.value)}"


def worked_out(written: str, fields: Mapping[str, Json] | None = None) -> Formula | None:
    """`expression = outcome`, or a comparison that claims to hold. None for what is no formula.

    It may name any of `fields`.
    """
    from simpleeval import InvalidExpression, SimpleEval

    expression, has_claim, claim = (part.strip() for part in written.rpartition(" = "))
    if not has_claim:
        expression, claim = claim, "true"
    code = _BARE_TIME.sub(r"time('\g<0>')", _BARE_DATE.sub(r"date('\g<0>')", expression[:_LONGEST]))
    names = {
        name: _exact(ast.Constant(v))
        for name, v in (fields or {}).items()
        if isinstance(v, str | int | float)
    }
    evaluator = SimpleEval(_OPERATORS, _FUNCTIONS, names | {"true": True, "false": False})
    allowed = (ast.Expr, ast.Name, ast.UnaryOp, ast.BinOp, ast.BoolOp, ast.Compare, ast.Call)
    evaluator.nodes = {kind: evaluator.nodes[kind] for kind in allowed} | {ast.Constant: _exact}
    try:
        tree = evaluator.parse(code)
        value = _as_json(evaluator.eval(code, tree))
    except (
        InvalidExpression,
        SyntaxError,
        ValueError,
        TypeError,
        ArithmeticError,
        AttributeError,
        RecursionError,
    ):
        return None
    operands = tuple(_as_json(_exact(node)) for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return Formula(expression, value, _agrees(value, claim.strip("'\"")), operands)


def value_of(expression: str) -> Formula | None:
    """For an expression whose outcome nobody has claimed."""
    worked = worked_out(f"{expression} = ?")
    return worked and worked._replace(is_as_claimed=True)


def _exact(node: ast.Constant) -> Any:
    """As decimals, 0.1 + 0.2 is 0.3."""
    if type(node.value) in (int, float):
        return Decimal(str(node.value))
    if isinstance(node.value, str | bool):
        return node.value
    raise ValueError("not a number or a text")


def _moment(text: str) -> datetime:
    return datetime.fromisoformat(text)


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
    return claim.replace("T", " ").startswith(str(value)) or str(value) in (
        claim,
        f"0{claim}",
        f"{claim} days",
    )
