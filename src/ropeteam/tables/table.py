"""A table that has been read: its columns as text, labels, numbers or lists."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

from ropeteam.tables.cells import (
    BETWEEN,
    NOT_AVAILABLE,
    decimal_marks,
    items_of,
    number_in,
    plain_numbers,
    truth_of,
)
from ropeteam.tables.delimited import unguarded
from ropeteam.tables.grid import UNCOMPUTED, Grid, is_bookkeeping, is_survey, unfinished
from ropeteam.tables.header import missing_error, quoted
from ropeteam.text.words import label_key
from ropeteam.values.errors import BadInput

_SAMPLED_CELLS = 20_000
_NAMES_LIKE_NA = ("Na", "Nan")
_CODES = {"NA": re.compile("[A-Z]{2,5}"), "na": re.compile("[a-z]{2}")}
_INVISIBLE = "\ufeff\u200b\u200e\u200f"
_UNGROUPED_THOUSANDS = re.compile(r"(?:^|\0) *-?\d{4,} *(?![^\0])")
_HUNDREDS = re.compile(r"(?:^|\0) *-?\d{3} *(?![^\0])")
_USUAL_MARK = {(",", ","): ".", (";", ","): ","}
"""The decimal mark, by a file's delimiter and the mark in a cell such as 1,234, where nothing else tells."""


class NotANumber(BadInput):
    """A cell that is neither empty nor a number."""


class Table:
    """Each accessor gives one value per row, and an optional column that the file lacks reads as empty."""

    def __init__(
        self, grid: Grid, places: dict[str, int], extra: Sequence[str], unread: Sequence[str]
    ) -> None:
        self._grid, self._places = grid, places
        self._shown: dict[str, set[str]] = {}
        self.extra = tuple(extra)
        """The other columns, by the file's names, if they were kept."""
        self.unread = tuple(unread)
        """The names of all columns that are none of ours."""

    def __len__(self) -> int:
        return len(self._grid.row_numbers)

    def __contains__(self, column: str) -> bool:
        return column in self._places

    @property
    def source(self) -> str:
        """How to begin a message about the whole file: "The trials table a.csv"."""
        return self._grid.source

    @property
    def skipped(self) -> dict[str, int]:
        """How many title rows, empty rows, repeated headers and total rows were passed over."""
        return dict(self._grid.skipped)

    @property
    def notes(self) -> list[str]:
        """Sentences for the user on what was skipped or assumed. Reading numbers may add one."""
        counts = [f"{n:,} {rows.removesuffix('s') if n == 1 else rows}" for rows, n in self.skipped.items()]
        return ([f"Skipped {', '.join(counts)}."] if counts else []) + self._grid.notes

    @property
    def is_survey(self) -> bool:
        return is_survey(self._grid)

    def is_bookkeeping(self, column: str) -> bool:
        """Whether a survey's program filled it in, and not the people."""
        return is_bookkeeping(self._grid, self.heading(column))

    def unfinished(self) -> list[bool]:
        """Which of a survey's responses were broken off."""
        return unfinished(self._grid)

    def heading(self, column: str) -> str:
        """The file's name for a column."""
        return self._grid.header[self._places[column]].strip() if column in self else column

    def wording(self, column: str) -> str:
        """A survey's question in words. Empty in any other table."""
        return "".join(self._grid.wording[self._places[column] :][:1]).strip()

    def row(self, index: int) -> str:
        """Where the user sees a row: "row 7", "row 7, trial 2", or "line 7" in JSON Lines."""
        trial = f", trial {self._grid.trials[index]}" if self._grid.trials else ""
        return f"{self._grid.unit} {self._grid.row_numbers[index]}{trial}"

    def error(self, index: int, column: str, problem: str) -> BadInput:
        return BadInput(f"{self.source}, {self.row(index)}, column {self._name(column)}: {problem}")

    def require(self, *columns: str) -> None:
        if missing := {name: name for name in columns if name not in self}:
            raise missing_error(self.source, self._grid.header, missing)

    def where(self, kept: Sequence[bool]) -> "Table":
        """The rows marked True, for a column that holds numbers in only some."""
        return self if all(kept) else Table(self._grid.where(kept), self._places, self.extra, self.unread)

    def indents(self, column: str) -> list[int]:
        return [len(cell) - len(cell.lstrip(" \xa0")) for cell in self._cells(column)]

    def texts(self, column: str, *, required: bool = False) -> list[str]:
        """Cells as typed, without the spaces around them."""
        self._refuse_uncomputed(column)
        texts = [cell.strip() for cell in self._cells(column)]
        if any("'" in batch or not batch.isascii() for batch in self._batches(column)):
            texts = [unguarded(text.strip(_INVISIBLE).strip()) for text in texts]
        if required and "" in texts:
            raise self._empty(texts.index(""), column)
        return texts

    def labels(self, column: str, *, required: bool = False, keeps_na: bool | None = None) -> list[str]:
        """Names, ids and options, each in its first spelling whatever its case or closing full stop.

        NULL and the like are empty. So is NA, except by default among codes such as EU.
        """
        texts = self.texts(column)
        distinct = dict.fromkeys(texts)
        kept = [na for na in _CODES if na in distinct and keeps_na is not False]
        kept = [na for na in kept if keeps_na or self._is_code(na, column, distinct)]
        first: dict[str, str] = {}
        spelling = {
            text: ""
            if (key := label_key(text)) in NOT_AVAILABLE and text not in (*kept, *_NAMES_LIKE_NA)
            else first.setdefault(key.removesuffix(".") or key, text)
            for text in distinct
        }
        labels = [spelling[text] for text in texts]
        if required and "" in labels:
            raise self._empty(labels.index(""), column)
        return labels

    def numbers(
        self, column: str, *, required: bool = False, alongside: Sequence[str] = ()
    ) -> list[float | None]:
        """85% is 0.85, but 85 where plain numbers over 1 stand in this column or those `alongside` it."""
        values = self._face_values(column)
        if required and None in values:
            raise self._empty(values.index(None), column)
        has_percent = any("%" in batch for batch in self._batches(column))
        if has_percent and not any(map(self._has_plain_number_over_one, dict.fromkeys((column, *alongside)))):
            cells = zip(self._cells(column), values, strict=True)
            return [value / 100 if value and "%" in cell else value for cell, value in cells]
        return values

    def share_of_numbers(self, columns: Sequence[str]) -> float:
        """How many of these columns' filled cells are numbers, judged by the start of each batch of rows."""
        batches = [batch for column in columns for batch in self._batches(column)]
        each = max(_SAMPLED_CELLS // max(len(batches), 1), 1)
        numbers = others = 0
        for cell in chain.from_iterable(batch.split(BETWEEN, each)[:each] for batch in batches):
            try:
                numbers += number_in(cell, lambda mark: mark) is not None
            except ValueError:
                others += 1
        return numbers / max(numbers + others, 1)

    def lists(self, column: str, *, separators: str = "\n|;,") -> list[list[str]]:
        """Lists in JSON or Python, or text split at the first of `separators` that the cell holds."""
        return [items_of(text, separators) for text in self.texts(column)]

    def _is_code(self, na: str, column: str, texts: Iterable[str]) -> bool:
        codes = (text for text in texts if _CODES[na].fullmatch(text) and truth_of(text) is None)
        if other := next((code for code in codes if code.casefold() not in NOT_AVAILABLE), None):
            self._note(
                f"In column {self._name(column)}, '{na}' was read as a name like '{other}'. "
                "If it means no value, empty those cells."
            )
        return other is not None

    def _note(self, note: str) -> None:
        if note not in self._grid.notes:
            self._grid.notes.append(note)

    def _has_plain_number_over_one(self, column: str) -> bool:
        cells = zip(self._cells(column), self._face_values(column), strict=True)
        return any("%" not in cell and abs(value or 0) > 1 for cell, value in cells)

    def _face_values(self, column: str) -> list[float | None]:
        if column not in self:
            return [None] * len(self)
        self._refuse_uncomputed(column)
        values: list[float | None] = []
        marks: dict[str, str] = {}

        def decimal_mark(mark: str) -> str:
            if mark not in marks:
                marks[mark] = self._decimal_mark(column, mark, len(values))
            return marks[mark]

        try:
            for batch in self._batches(column):
                if plain := plain_numbers(batch, next(iter(marks.values()), None)):
                    values += plain
                else:
                    for cell in batch.split(BETWEEN):
                        values.append(number_in(cell, decimal_mark))
        except BadInput:
            raise
        except ValueError:
            error = self.error(len(values), column, f"{quoted(cell)} is not a number.")
            raise NotANumber(str(error)) from None
        return values

    def _decimal_mark(self, column: str, mark: str, index: int) -> str:
        """For a cell such as 1,234: what its column shows, else the other columns, else the delimiter."""
        if len(shown := self._marks_shown(column)) == 1:
            return shown.pop()
        numeric = (other for other in self._places if self.share_of_numbers([other]) > 0.9)
        shown = shown or set(chain.from_iterable(map(self._marks_shown, numeric)))
        delimiter, cell = self._grid.delimiter, quoted(self._cells(column)[index])
        is_doubtful = delimiter == ";" or (delimiter != "," and self._has_hundreds(column))
        if shown == {mark} or (not shown and mark == "." and not is_doubtful):
            return mark
        usual = None if shown else _USUAL_MARK.get((delimiter, mark))
        likely = shown.pop() if len(shown) == 1 else usual
        if not likely or (likely != mark and any(map(_UNGROUPED_THOUSANDS.search, self._batches(column)))):
            raise self.error(
                index,
                column,
                f"{cell} is ambiguous: its '{mark}' may mark decimals or thousands. "
                "Save the numbers without thousands separators, or give them a fourth decimal.",
            )
        role = "decimals" if likely == mark else "thousands"
        self._note(f"In column {self._name(column)}, the '{mark}' of {cell} was taken to mark {role}.")
        return likely

    def _has_hundreds(self, column: str) -> bool:
        """Beside 900, 1.200 may well be twelve hundred."""
        return any(map(_HUNDREDS.search, self._batches(column)))

    def _marks_shown(self, column: str) -> set[str]:
        if column not in self._shown:
            self._shown[column] = decimal_marks(self._batches(column))
        return set(self._shown[column])

    def _batches(self, column: str) -> list[str]:
        return self._grid.packed[self._places[column]] if column in self else []

    def _cells(self, column: str) -> list[str]:
        return list(self._grid.cells(self._places[column])) if column in self else [""] * len(self)

    def _refuse_uncomputed(self, column: str) -> None:
        if any(UNCOMPUTED in batch for batch in self._batches(column)):
            index = next(index for index, cell in enumerate(self._cells(column)) if UNCOMPUTED in cell)
            problem = "its formula was saved without a value. Open the file in a spreadsheet and save it."
            raise self.error(index, column, problem)

    def _name(self, column: str) -> str:
        return quoted(self.heading(column))

    def _empty(self, index: int, column: str) -> BadInput:
        return self.error(index, column, "it has no value. Fill it in, or remove the row.")
