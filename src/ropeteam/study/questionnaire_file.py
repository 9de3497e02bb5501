"""Reading a questionnaire's items from a table."""

import re
from pathlib import Path
from typing import Any

from ropeteam.study.questionnaire import Item
from ropeteam.tables import Table, read_table
from ropeteam.values.documents import validated

MAX_ITEMS = 300

_OPTIONAL = ("id", "item", "title", "type", "subscale", "reversed", "optional", "choices", "answer")
_ANCHOR = re.compile(r"anchor[ _]?(-?\d{1,3})", re.IGNORECASE)
_YES, _NO = ("1", "yes", "y", "true", "x", "r"), ("", "0", "no", "n", "false")


def read_items(path: Path) -> tuple[Item, ...]:
    """Columns such as `anchor_0` and `anchor_100` give each item's scale, and the words at its ends."""
    table = read_table(path, "questionnaire", ["text"], _OPTIONAL, keep_extra=True)
    if len(table) > MAX_ITEMS:
        raise table.error(MAX_ITEMS, "text", f"A questionnaire has at most {MAX_ITEMS} items.")
    columns: dict[str, list[Any]] = {
        "id": table.texts("id" if "id" in table else "item"),
        "text": table.texts("text", required=True),
        "title": table.texts("title"),
        "type": [text.lower() for text in table.texts("type")],
        "subscale": table.labels("subscale", required=False),
        "choices": table.lists("choices"),
        "answer": table.texts("answer"),
        "reversed": _flags(table, "reversed"),
        "optional": _flags(table, "optional"),
    }
    anchors = {int(match[1]): table.texts(name) for name in table.extra if (match := _ANCHOR.fullmatch(name))}
    items = []
    for index in range(len(table)):
        fields = {"id": str(index + 1)} | {
            name: cells[index] for name, cells in columns.items() if cells[index]
        }
        if len(ends := sorted(point for point, words in anchors.items() if words[index])) > 1:
            low, high = ends[0], ends[-1]
            fields |= {"scale": (low, high), "anchors": (anchors[low][index], anchors[high][index])}
        items.append(validated(Item, fields, f"{table.source}, {table.row(index)}"))
    return tuple(items)


def _flags(table: Table, column: str) -> list[bool]:
    cells = [text.casefold() for text in table.texts(column)]
    for index, cell in enumerate(cells):
        if cell not in (*_YES, *_NO):
            raise table.error(index, column, f"'{cell}' is neither yes nor no. Write 1 or 0.")
    return [cell in _YES for cell in cells]
