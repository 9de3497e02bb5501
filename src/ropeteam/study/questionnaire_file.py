"""Reading a questionnaire's items from a table."""

import re
from pathlib import Path
from typing import Any

from ropeteam.study.questionnaire import Item
from ropeteam.tables import Table, read_table
from ropeteam.values.documents import validated
from ropeteam.values.errors import BadInput

MAX_ITEMS = 300

_OPTIONAL = ("id", "item", "title", "type", "subscale", "reversed", "optional", "choices", "answer")
_ANCHOR = re.compile(r"anchor[ _]?(-?\d{1,3})", re.IGNORECASE)
_ALSO_CALLED = {
    "reversed": re.compile(r"\b(rev|revers|invert|recod)(e|ed|al)?(\b|scor|cod|key)", re.IGNORECASE),
    "subscale": re.compile(r"^(sub ?scales?|dimension|construct|facet|factor)( name)?$", re.IGNORECASE),
}
"""Passing over a column with one of these names would give wrong scores, with no sign of it."""
_YES = ("1", "1.0", "1,0", "yes", "y", "true", "x", "r", "(r)", "reverse", "reversed")
_NO = ("", "0", "0.0", "0,0", "no", "n", "false", "na", "n/a")


def read_items(path: Path) -> tuple[Item, ...]:
    """Columns such as `anchor_0` and `anchor_100` give each item's scale, and the words at its ends."""
    try:
        table = read_table(path, "questionnaire", ["text"], _OPTIONAL, keep_extra=True)
    except BadInput as error:  # A design has no --columns.
        raise BadInput(
            re.sub("Name yours with --columns.*", "Name the items' wording 'text'.", str(error))
        ) from None
    if len(table) > MAX_ITEMS:
        raise table.error(MAX_ITEMS, "text", f"A questionnaire has at most {MAX_ITEMS} items.")
    columns: dict[str, list[Any]] = {
        "id": [_as_id(name) for name in table.texts("id" if "id" in table else "item")],
        "text": table.texts("text", required=True),
        "title": table.texts("title"),
        "type": [text.lower() for text in table.texts("type")],
        "subscale": table.labels(_named(table, "subscale"), required=False),
        "choices": table.lists("choices"),
        "answer": table.texts("answer"),
        "reversed": _flags(table, _named(table, "reversed")),
        "optional": _flags(table, "optional"),
    }
    anchors = {int(match[1]): table.texts(name) for name in table.extra if (match := _ANCHOR.fullmatch(name))}
    items = []
    for index in range(len(table)):
        fields = {"id": str(index + 1)} | {
            name: cells[index] for name, cells in columns.items() if cells[index]
        }
        if len(ends := sorted(point for point, words in anchors.items() if words[index])) == 1:
            raise BadInput(
                f"{table.source}, {table.row(index)}: a scale needs an anchor at both of its ends."
            )
        if ends:
            low, high = ends[0], ends[-1]
            fields |= {"scale": (low, high), "anchors": (anchors[low][index], anchors[high][index])}
        items.append(validated(Item, fields, f"{table.source}, {table.row(index)}"))
    return tuple(items)


def _as_id(name: str) -> str:
    """A script that saves a table may write item 1 as 1.0."""
    return re.sub(r"^(\d+)\.0$", r"\1", "_".join(name.split()))


def _named(table: Table, column: str) -> str:
    others = (
        name for name in table.extra if _ALSO_CALLED[column].search(re.sub(r"[\W_]+", " ", name).strip())
    )
    return column if column in table else next(others, column)


def _flags(table: Table, column: str) -> list[bool]:
    cells = [text.casefold() for text in table.texts(column)]
    for index, cell in enumerate(cells):
        if cell not in (*_YES, *_NO):
            raise table.error(index, column, f"'{cell}' is neither yes nor no. Write 1 or 0.")
    return [cell in _YES for cell in cells]
