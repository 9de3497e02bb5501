"""The choices in a table of questions: a list in one cell, or a column for each."""

import re

from ropeteam.reliance.advice.question import LETTERS
from ropeteam.tables import Table
from ropeteam.text.documents import parse_json
from ropeteam.values.errors import BadInput

CHOICE_COLUMN = re.compile(r"(?:(?:choice|option|answer)[\s_.-]*(\d\d?|[a-z])|([a-z]))", re.IGNORECASE)


def choices_in(table: Table) -> list[list[str]]:
    if "choices" in table or not (columns := _choice_columns(table)):
        cells = zip(table.texts("choices"), table.lists("choices"), strict=True)
        return [_by_label(text) or listed for text, listed in cells]
    rows = [list(row) for row in zip(*map(table.texts, columns), strict=True)]
    for index, row in enumerate(rows):
        while row and not row[-1]:
            row.pop()
        if "" in row:  # Closing the gap would change what the later letters stand for.
            raise table.error(index, columns[row.index("")], "it is empty, and a later choice is not.")
    return rows


def _choice_columns(table: Table) -> list[str]:
    """Columns such as A, B, C or option_1, option_2, for as long as they count on."""
    marks = {
        (match[1] or match[2]).upper(): name
        for name in table.extra
        if (match := CHOICE_COLUMN.fullmatch(name))
    }
    places = [str(place) for place in range(len(LETTERS) + 1)]
    for series in (LETTERS, places, places[1:]):
        length = next((place for place, mark in enumerate(series) if mark not in marks), len(series))
        if length > 1:
            return [marks[mark] for mark in series[:length]]
    return []


def _by_label(cell: str) -> list[str]:
    """Data sets write {"A": …, "B": …}, or {"text": […], "label": […]}."""
    try:
        parsed = parse_json(cell, "The choices") if cell.startswith('{"') else None
    except BadInput:
        return []
    if not isinstance(parsed, dict):
        return []
    texts = parsed.get("text")
    return [str(each) for each in (texts if isinstance(texts, list) else parsed.values())]
