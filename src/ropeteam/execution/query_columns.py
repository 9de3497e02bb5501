"""Whether a column of results holds numbers or text. When in doubt it is text, which can't be summed."""

import json
import math
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ropeteam.values.base import Json
from ropeteam.values.printable import SURROGATE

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


class Column(NamedTuple):
    name: str
    kind: Literal["NUMERIC", "TEXT"]
    """SQLite compares one of each as numbers, so the code 0042 joins the id 42."""
    cells: list[Cell]

    @property
    def looks_numeric(self) -> bool:
        """Whether it is text that a reader might take for numbers, such as amounts in two currencies."""
        return self.kind == "TEXT" and any(is_amount(str(cell)) for cell in self.cells[:100])


def column_of(name: str, values: Sequence[Json]) -> Column:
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
    from ropeteam.tables.cell_numbers import NOT_AVAILABLE, decimal_marks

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
    from ropeteam.tables.cell_numbers import number_in

    try:
        return number_in(text, lambda _: mark)
    except ValueError:
        return None
