"""Parameter types that read a value in any usual spelling and hand the tool one spelling.

Money is kept in whole cents, so sums never drift.
"""

import re
from collections.abc import Collection
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, TypeVar, cast

from pydantic import BeforeValidator, Field, ValidationInfo

from ropeteam.text.dates import dates_in, times_in
from ropeteam.text.matching import same_value
from ropeteam.text.numbers import numbers_in
from ropeteam.values.errors import ToolError

Found = TypeVar("Found")


def _only(found: Collection[Found], text: Any, what: str) -> Found:
    if len(set(found)) != 1:
        raise ToolError(f"'{text}' is not one {what}.")
    return next(iter(found))


def _today(info: ValidationInfo) -> date:
    return cast(date, info.context)


def _day(text: Any, info: ValidationInfo) -> str:
    return _only(dates_in(str(text), _today(info)), text, "date. Write it as YYYY-MM-DD").isoformat()


def _time(text: Any) -> str:
    return f"{_only(times_in(str(text)), text, 'time of day. Write it as HH:MM'):%H:%M}"


def _moment(text: Any, info: ValidationInfo) -> str:
    return f"{_day(text, info)} {_time(text)}" if times_in(str(text)) else _day(text, info)


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise ToolError(f"'{value}' is not a number. Write it in digits.")
    if not isinstance(value, str):
        return value
    number = float(_only(numbers_in(value), value, "number. Write it in digits"))
    return -abs(number) if value.lstrip().startswith(("-", "−")) else number


def _digits(value: Any) -> str:
    return re.sub(r"[\s\-*…]", "", str(value))


def _text(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int) or not str(value).strip():
        raise ValueError("Give some text")
    return " ".join(str(value).split())


def one_of(options: Collection[str]) -> BeforeValidator:
    """Reads any spelling of an option as that option, and leaves other values for the tool to refuse."""

    def read(value: Any, info: ValidationInfo) -> Any:
        exact = (option for option in options if option.casefold() == str(value).strip().casefold())
        alike = (option for option in options if same_value(option, value, _today(info)))
        return next(exact, None) or next(alike, value)

    return BeforeValidator(read)


def about(description: str) -> Any:
    return Field(description=description)


Day = Annotated[str, BeforeValidator(_day)]
Time = Annotated[str, BeforeValidator(_time)]
Moment = Annotated[str, BeforeValidator(_moment)]
"""A date, with a time where one is given."""
Amount = Annotated[float, BeforeValidator(_number)]
Count = Annotated[int, BeforeValidator(_number)]
Digits = Annotated[str, BeforeValidator(_digits)]
Text = Annotated[str, BeforeValidator(_text)]
Code = Annotated[str, BeforeValidator(lambda value: _text(value).upper())]
"""A reference such as a booking's, in any case."""


def cents(amount: float) -> int:
    """An amount that a caller gave, which must be positive and exact."""
    exact = Decimal(str(amount)) * 100
    if not exact.is_finite() or exact <= 0 or exact != exact.to_integral_value():
        raise ToolError(f"The amount {amount} can't be used. Give one above 0 with at most two decimals.")
    return int(exact)


def units(in_cents: int) -> float:
    """An amount for a result."""
    return in_cents / 100


def written(in_cents: int) -> str:
    """An amount for a person: 90,325.40."""
    return f"{Decimal(in_cents) / 100:,.2f}"
