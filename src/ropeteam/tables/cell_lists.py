"""A cell that is a list: in JSON, in Python, or as text with separators."""

import ast
import json
from contextlib import suppress

from ropeteam.tables.cell_numbers import NOT_AVAILABLE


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
