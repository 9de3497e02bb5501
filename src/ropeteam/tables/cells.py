"""A cell as a number (1,234.5, 1.234,5, $12, (3), 85%), as yes or no, or as a list."""

import ast
import json
import math
import re
from collections.abc import Callable, Iterable
from contextlib import suppress

BETWEEN = "\0"
"""Parts the cells of a batch."""
TYPED = "\x1f"
"""Starts a cell that the file itself says is a number or a list. To `str.strip` it is a space."""
NOT_AVAILABLE = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "\\n"})
"""Spellings of an empty cell that are never anyone's answer or name."""
_NO_NUMBER = NOT_AVAILABLE | {"none", "nil", "n.a.", "missing", "-", "--", "–", "—", ".", "?"}

_MONEY = r"(?:(?:US|[RAC])?[$€£¥₹₩]|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR)"
_DRESSED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?{_MONEY}? ?(?P<inner>-)?(?P<digits>[\d.,][\d.,' ]{{0,60}}?)"
    rf"(?P<power>[eE][-+]?\d{{1,3}})?(?P<last>-)? ?(?:%|{_MONEY})?(?(open)\))"
)
_PLAIN_MARKS = str.maketrans("−–\xa0\u202f\u2009’．－", "--   '.-", "\u200b\u200e\u200f\ufeff")
_UNPLAIN = re.compile(rf"[^-0-9.,{BETWEEN}{TYPED}]")
_GROUPED_TWICE = re.compile(r"[.,]\d\d\d?[.,]")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_EITHER_IN_BATCH = re.compile(rf"{BETWEEN}-?{_EITHER.pattern}(?!\d)")

_YES = (
    "yes y true t 1 1.0 1,0 ✓ ✔ ✅ ☑ checked ja j wahr oui vrai sí si sì verdadero vero sim verdadeiro waar"
)
_NO = "no n false f 0 0.0 0,0 ✗ ✘ ❌ ☐ unchecked nein falsch non faux falso não nee onwaar"
_TRUTHS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_NOT_EXCLUDED = frozenset({"none", "-", "–", "include", "included", "keep", "not excluded"})


def _spelling(point: str, group: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{group}' ]\d\d)*(?:[{group}' ]\d{{3}})+"
    return re.compile(rf"(?:\d+|{grouped})(?:[{point}]\d*)?|[{point}]\d+")


def _proof(point: str, group: str) -> re.Pattern[str]:
    """A whole cell that can only be read with this decimal mark."""
    decimals = rf"\d*+[{point}](?:\d\d?|\d{{4,}}+)|(?:0?|\d{{4,}}+)[{point}]\d++"
    grouped = rf"\d{{1,3}}(?:[{group}' \xa0\u202f]\d{{2,3}})++[{point}]\d++"
    millions = rf"\d{{1,3}}(?:[{group}]\d{{2,3}})+[{group}]\d{{3}}"
    return re.compile(rf"\0[-−+ ($€£]*+(?:{decimals}|{grouped}|{millions})[ \xa0%€$£)]*+(?![^\0])")


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}
_PROOFS = {".": _proof(".", ","), ",": _proof(",", ".")}


def decimal_marks(batches: Iterable[str]) -> set[str]:
    """The decimal marks that some cell of these packed columns can't be read without."""
    found: set[str] = set()
    for batch in batches:
        for mark in _PROOFS.keys() - found:
            if (mark in batch or _GROUPED_TWICE.search(batch)) and _PROOFS[mark].search(BETWEEN + batch):
                found.add(mark)
    return found


def plain_numbers(batch: str, settled: str | None) -> list[float] | None:
    """A batch of cells all at once, if none takes any thought. `settled` is the decimal mark, if known."""
    is_settled = settled and ("," if settled == "." else ".") not in batch
    if not _UNPLAIN.search(batch) and (is_settled or not _EITHER_IN_BATCH.search(BETWEEN + batch)):
        with suppress(ValueError):
            values = list(map(float, batch.replace(TYPED, "").replace(",", ".").split(BETWEEN)))
            _finite(sum(values))
            return values
    return None


def number_in(cell: str, decimal_mark: Callable[[str], str]) -> float | None:
    """None for an empty cell, and ValueError for any other that is no number.

    `decimal_mark` is asked only about a cell such as 1,234, and is given the mark that the cell holds.
    """
    if cell[-4:-3] not in (".", ",") and cell[-1:].isdigit() and "_" not in cell:
        try:
            return _finite(float(cell.lstrip(TYPED).replace(",", ".")))
        except ValueError:
            pass
    text = cell.strip()
    if cell.startswith(TYPED):
        return _finite(float(text))
    if _EITHER.fullmatch(text):
        return _read(text, decimal_mark(text[-4]))
    if text.casefold() in _NO_NUMBER:
        return None
    if not (parts := _DRESSED.fullmatch(text.translate(_PLAIN_MARKS).removeprefix("'"))):
        raise ValueError(cell)
    digits, power = parts["digits"].strip(), parts["power"] or ""
    if _EITHER.fullmatch(digits):
        mark = digits[-4] if power else decimal_mark(digits[-4])
    else:
        mark = next((mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(digits)), "")
    if not mark:
        raise ValueError(cell)
    value = _finite(_read(digits, mark, power))
    return -value if parts["open"] or "-" in (parts["sign"], parts["inner"], parts["last"]) else value


def _read(digits: str, mark: str, power: str = "") -> float:
    ungrouped = digits.replace("," if mark == "." else ".", "").replace(" ", "").replace("'", "")
    return float(ungrouped.replace(",", ".") + power)


def _finite(value: float) -> float:
    if not math.isfinite(value):
        raise ValueError(value)
    return value


def truth_of(cell: str) -> bool | None:
    return _TRUTHS.get(cell.strip().casefold().rstrip(".\ufe0f"))


def are_yes_and_no(cells: Iterable[str]) -> bool:
    """Both must come and nothing else, since Y and T may as well be the letters of two options."""
    return {truth_of(cell) for cell in set(cells) if cell} == {True, False}


def exclusion_in(cell: str) -> str:
    """From a column `excluded`, which holds yes and no, or causes: the cause, or nothing."""
    if cell.casefold() in _NOT_EXCLUDED or (truth := truth_of(cell)) is False:
        return ""
    return "excluded" if truth else cell


def items_of(text: str, separators: str) -> list[str]:
    if text.casefold() in NOT_AVAILABLE:
        return []
    if text.startswith("[") and text.endswith("]"):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, OverflowError, RecursionError, MemoryError):
                if isinstance(items := parse(text), list):
                    return [_item(item) for item in items]
        text = text if "]" in text[:-1] else text[1:-1]
    separator = next((each for each in separators if each in text), None)
    return [item.strip() for item in (text.split(separator) if separator else [text]) if item.strip()]


def _item(item: object) -> str:
    text = item if isinstance(item, str) else json.dumps(item, ensure_ascii=False)
    return text.encode(errors="replace").decode().strip()
