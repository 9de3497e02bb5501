"""All that was known before an effect: the record that each id names, and the rows that the request fits."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from ropeteam.oversight.facts import Row, fact_in
from ropeteam.text.masking import Masker
from ropeteam.text.matching import appears_in, meaning_of, singular
from ropeteam.text.parameters import Parameter, field_for, parameters_of
from ropeteam.text.results import as_text, leaves, structured
from ropeteam.text.words import spaced
from ropeteam.tools.secrets import is_secret_name
from ropeteam.values.base import Arguments, Json
from ropeteam.values.origin import Evidence, StepResult
from ropeteam.values.tool import ToolSpec

_LONGEST_NAME = 120
_WORDS_OF_A_NAME = 3
_MOST_ROWS_COMPARED = 2_000
_LONE_VALUE = "value"
# Thai, Japanese, Chinese and Korean join a name to the words around it.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]")

Mentions = frozenset[tuple[str, str]]
"""The columns of a row that people's words name, each with the word."""


class Table:
    """The rows that one result lists side by side."""

    def __init__(self, result: StepResult, rows: list[Row], holder: Row) -> None:
        self.result, self.rows, self.holder = result, rows, holder

    @cached_property
    def places(self) -> dict[str, list[tuple[str, Row]]]:
        """Where each short value stands, by its folded text."""
        found: dict[str, list[tuple[str, Row]]] = {}
        for row in self.rows:
            for column, cell in row.items():
                if type(cell) in (str, int) and len(text := as_text(cell)) <= _LONGEST_NAME:
                    found.setdefault(text.casefold(), []).append((column, row))
        return found


class NamedRow(NamedTuple):
    table: Table
    column: str
    row: Row

    @property
    def key(self) -> Json:
        return self.row[self.column]


def tables_in(result: StepResult) -> Iterator[Table]:
    def walk(value: Json, holder: Row) -> Iterator[Table]:
        if isinstance(value, dict):
            if _is_keyed(value):
                keyed: Json = [{"id": key, **row} for key, row in value.items() if isinstance(row, dict)]
                yield from walk(keyed, {})
            for part in value.values():
                yield from walk(part, value)
            yield Table(result, [value], {})
        elif isinstance(value, list) and value:
            rows: list[Row] = [
                _flat(each) if isinstance(each, dict) else {_LONE_VALUE: each} for each in value
            ]
            yield Table(result, rows, holder)
            for part in (part for row in value if isinstance(row, dict) for part in row.values()):
                yield from walk(part, {})

    return walk(structured(result.value), {})


def _is_keyed(value: Row) -> bool:
    """Whether it maps ids to records of one kind."""
    shapes = {frozenset(each) if isinstance(each, dict) else frozenset() for each in value.values()}
    return len(value) > 1 and len(shapes) == 1 and all(shapes) and all(re.search(r"\d", key) for key in value)


def _flat(row: Row) -> Row:
    """With the fields of its parts, since a name may stand under `profile`."""
    parts = ((name, part) for name, part in row.items() if isinstance(part, dict))
    inner = {f"{name} {key}": cell for name, part in parts for key, cell in plain_cells(part).items()}
    return {**row, **inner} if inner else row


def _record_named(value: Json, parameter: Parameter, tables: Sequence[Table]) -> NamedRow | None:
    """The one row that holds it, in the newest table, and under the parameter's own name if possible."""
    found = [
        NamedRow(table, column, row)
        for table in tables
        for column, row in table.places.get(as_text(value).casefold(), ())[:2]
        if sum(each == column for each, _ in table.places[as_text(value).casefold()]) == 1
        if not as_text(value).isdecimal() or len(as_text(value)) > 5 or _is_id_column(column)
    ]
    own = [each for each in found if field_for(parameter.name, list(each.row)) == each.column]
    # A row that says more than the id is worth more than a newer one that doesn't.
    return max(own or found, key=lambda each: len(each.row) > 1, default=None)


def _is_id_column(column: str) -> bool:
    return column == _LONE_VALUE or spaced(column).split()[-1:] in (["id"], ["number"], ["key"], ["no"])


class RowChoice:
    """How one row of a table stands to the others, going by the words that people and the rows share."""

    def __init__(self, rows: Sequence[Row], column: str, words: str, set_values: str, today: date) -> None:
        """`set_values` are the call's other values: "give it to Ana" doesn't pick out Ana's rows."""
        self._words, self._today, self.column = words, today, column
        self._said = _words_in(words) - _words_in(set_values)
        self.rows = [row for row in rows[:_MOST_ROWS_COMPARED] if column in row]
        self._mentions: dict[int, Mentions] = {}

    def mentions(self, row: Row) -> Mentions:
        if id(row) not in self._mentions:
            cells = ((column, as_text(cell)) for column, cell in row.items() if type(cell) in (str, int))
            named = [(c, word, "@" in cell) for c, cell in cells for word in self._named(cell)]
            # An address that repeats the row's name adds nothing to it.
            plain = {word for _, word, is_address in named if not is_address}
            self._mentions[id(row)] = frozenset(
                (column, word) for column, word, is_address in named if not (is_address and word in plain)
            )
        return self._mentions[id(row)]

    def equals(self, row: Row) -> list[Row]:
        """The other rows that the words fit about as well. None where they fit nothing of it."""
        own, betters = self.mentions(row), set(map(id, self.betters(row)))
        others = (each for each in self.rows if each is not row and id(each) not in betters)
        return [each for each in others if own and self.mentions(each) >= own]

    def betters(self, row: Row) -> list[Row]:
        """One word of a title, such as "meeting", doesn't outweigh what names this row."""
        own = self.mentions(row)
        return [
            each
            for each in self.rows
            if (theirs := self.mentions(each)) > own
            if not own or any(self._is_whole(each[column]) for column, _ in theirs - own)
        ]

    def are_alike(self, row: Row, others: Sequence[Row]) -> bool:
        """Whether they share what the words name, unlike Ana Ruiz and Ana Silva for "Ana"."""
        named = {column for column, _ in self.mentions(row) if not self._rank(row[column])}
        return all(each.get(column) == row[column] for each in others for column in named)

    def stands_out(self, row: Row, others: Sequence[Row]) -> bool:
        """Whether it is the next or latest, or of several the least or most, as a request may well ask."""
        now = _seconds(self._today, time())
        for column, cell in row.items():
            ranks = [self._rank(each.get(column)) for each in others]
            if _is_id_column(column) or not (own := self._rank(cell)) or not all(ranks):
                continue
            rest = [each[0] for each in ranks if each]
            if len(rest) > 1 and set(rest) != {own[0]} and not min(rest) < own[0] < max(rest):
                return True
            to_come = [each for each in (*rest, own[0]) if each >= now]
            is_date = isinstance(meaning_of(cell, self._today)[0], date)
            if is_date and own[0] not in rest and own[0] == min(to_come, default=max(*rest, own[0])):
                return True
        return False

    def _is_whole(self, cell: Json) -> bool:
        text = as_text(cell)
        is_said = _words_in(text) <= self._said or bool(_UNSPACED.search(text))
        return "@" in text or bool(self._rank(cell)) or is_said

    def _rank(self, cell: Json) -> tuple[float] | None:
        match meaning_of(cell, self._today):
            case (date() as day, *clock):
                at = clock[0] if clock and isinstance(clock[0], time) else time()
                return (_seconds(day, at),) if day.year > 1970 else None
            case (time() as at,):
                return (at.hour * 60 + at.minute,)
            case (Decimal() as number, *_):
                return (float(number),)
        return None

    def _named(self, cell: str) -> set[str]:
        if len(cell) > _LONGEST_NAME:
            return set()
        if meanings := meaning_of(cell, self._today):
            spelt = (f"{e:%H:%M}" if isinstance(e, time) else str(e) for e in meanings)
            return {each for each in spelt if len(each) > 2 and appears_in(each, self._words, self._today)}
        if _UNSPACED.search(cell):
            return {cell} if len(cell) > 1 and cell in self._words else set()
        own = _words_in(cell.partition("@")[0])
        shared = own & self._said
        # A long text shares small words with anything, so it counts only where most of it is said.
        return shared if len(own) <= _WORDS_OF_A_NAME or 2 * len(shared) > len(own) else set()


def _seconds(day: date, at: time) -> float:
    """In UTC, since local time fails on Windows for a far day such as 9999-12-31."""
    return datetime.combine(day, at, UTC).timestamp()


def plain_cells(row: Row) -> dict[str, Json]:
    """Those that may stand for a row on a card."""
    cells = {key: cell for key, cell in row.items() if type(cell) in (str, int, float, bool) and cell != ""}
    return {key: cell for key, cell in cells.items() if not is_secret_name(key)}


def in_brief(row: Row, limit: int = 60) -> str:
    """A row on a line, by its first short texts."""
    texts = [" ".join(as_text(cell).split()) for cell in plain_cells(row).values() if type(cell) is not bool]
    return ", ".join([each for each in texts if 0 < len(each) <= limit][:4])


def _words_in(text: str) -> set[str]:
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return {singular(word) for word in re.findall(r"[^\W_]+", plain) if len(word) > 2 or word.istitle()}


@dataclass(frozen=True)
class History:
    evidence: Evidence
    tools: Sequence[ToolSpec]
    step_words: str = ""
    """The words of the step, where a person wrote them."""
    masker: Masker | None = None
    _choices: dict[tuple[int, str, str], RowChoice] = field(default_factory=dict, init=False)

    @property
    def today(self) -> date:
        return self.evidence.today

    def gives(self, value: Json) -> bool:
        """Whether people or a tool gave it."""
        return any(appears_in(value, text, self.today) for text in (self.words, self.found))

    def quote(self, value: Json) -> str:
        """Masked before it is cut, or half a secret would show."""
        return quoted(self.masker.text(as_text(value)) if self.masker else value)

    @cached_property
    def words(self) -> str:
        """All that people have said in the room, and taught."""
        now = self.evidence
        before = (words for each in now.earlier for words in (each.request, *each.said))
        return "\n".join([self.own_words, *before, *(lesson.text for lesson in now.lessons)])

    @cached_property
    def own_words(self) -> str:
        """What they have said of this request."""
        now = self.evidence
        feedback = (each.text for each in now.corrections if each.kind != "error")
        return "\n".join(filter(None, [now.request, *now.said, *feedback, self.step_words]))

    @cached_property
    def found(self) -> str:
        """All that tools returned, as one text."""
        values = [structured(each.value) for each in self.evidence.all_results]
        return " |\n".join(map(as_text, leaves(values)))

    @cached_property
    def tables(self) -> list[Table]:
        """Newest first."""
        return [table for result in reversed(self.evidence.all_results) for table in tables_in(result)]

    @cached_property
    def effects(self) -> list[StepResult]:
        """Those of this request, oldest first."""
        return [each for each in self.evidence.results if self.is_effect(each)]

    @cached_property
    def reads(self) -> list[StepResult]:
        return [each for each in self.evidence.results if self.tool(each.tool) and not self.is_effect(each)]

    def is_effect(self, result: StepResult) -> bool:
        return (tool := self.tool(result.tool)) is not None and tool.effect != "read"

    def tool(self, name: str) -> ToolSpec | None:
        return self._by_name.get(name)

    def records(self, tool: ToolSpec, arguments: Arguments) -> dict[str, NamedRow]:
        """For each argument that is an id or address, the row that it names."""
        return {
            each.name: named
            for each in references_of(tool, arguments)
            if type(value := arguments[each.name]) in (str, int)
            if (named := _record_named(value, each, self.tables))
        }

    def choice(self, named: NamedRow, arguments: Arguments) -> RowChoice:
        set_values = "\n".join(as_text(each) for each in arguments.values() if each != named.key)
        if (key := (id(named.table), named.column, set_values)) not in self._choices:
            rows = self._beside(named)
            self._choices[key] = RowChoice(rows, named.column, self.own_words, set_values, self.today)
        return self._choices[key]

    def _beside(self, named: NamedRow) -> list[Row]:
        """Its table's rows. A lone row may come from an earlier list, or have a twin in another look-up."""
        if len(named.table.rows) > 1:
            return named.table.rows
        rows = {as_text(named.key): named.row}
        for table in self.tables:
            if any(table.result is each for each in self.reads):
                holds_it = any(row.get(named.column) == named.key for row in table.rows)
                for row in table.rows:
                    if named.column in row and (holds_it or row.keys() == named.row.keys()):
                        rows.setdefault(as_text(row[named.column]), row)
        return list(rows.values())

    @cached_property
    def _by_name(self) -> dict[str, ToolSpec]:
        return {each.name: each for each in self.tools}


def references_of(tool: ToolSpec, arguments: Arguments) -> list[Parameter]:
    """The parameters whose values can only be copied from somewhere. Secrets aren't judged."""
    return [
        each
        for each in parameters_of(tool)
        if arguments.get(each.name) not in (None, "") and each.name not in tool.secrets
        if fact_in(each, arguments[each.name], tool) == "reference"
    ]


def quoted(value: Json, limit: int = 80) -> str:
    line = " ".join(as_text(value).split())
    return f"“{line if len(line) <= limit else line[: limit - 1].rstrip() + '…'}”"
