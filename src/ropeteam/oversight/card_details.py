"""What a card shows beside a call's values: the records that they name, and what would change."""

import difflib
from collections.abc import Iterator
from pathlib import PurePath

from ropeteam.oversight.action_checks import Card
from ropeteam.oversight.facts import Row, rows_in
from ropeteam.oversight.history import History, NamedRow, plain_cells, references_of
from ropeteam.text.matching import appears_in
from ropeteam.text.parameters import parameters_of
from ropeteam.text.results import as_text, leaves
from ropeteam.text.words import spaced, stems
from ropeteam.values.action import OtherRecord, Record
from ropeteam.values.base import Arguments, Json
from ropeteam.values.tool import Preview, ToolSpec

_MOST_OTHERS = 5
_MOST_FIELDS = 10
_LONGEST_DIFFED = 200_000
# Words in tools' names and schemas.
_OLD, _NEW = frozenset(stems("old search find before")), frozenset(stems("new replace replacement after"))
_ADDING = frozenset(stems("append add insert prepend"))
_OVERWRITING = frozenset(stems("write overwrite save put create update set"))


def may_have_details(tool: ToolSpec, arguments: Arguments) -> bool:
    """Whether the call names a record or a file. Otherwise earlier results need not be gone through."""
    return bool(references_of(tool, arguments)) or file_of(tool, arguments) is not None


def records_of(card: Card, arguments: Arguments) -> dict[str, Record]:
    found = card.history.records(card.tool, arguments)
    records = {name: _record(card, arguments, named) for name, named in found.items()}
    return {name: each for name, each in records.items() if each.fields or each.others}


def _record(card: Card, arguments: Arguments, named: NamedRow) -> Record:
    choice = card.history.choice(named, arguments)
    others = [*choice.betters(named.row), *choice.equals(named.row)]
    # Where the words fit no row, the look-up alone has narrowed them down.
    if not others and not choice.mentions(named.row) and len(choice.rows) <= _MOST_OTHERS + 1:
        others = choice.rows
    free = [row for row in others if not card.is_taken(row, named.column)]
    cells = {as_text(v): column for column, v in plain_cells(named.row).items() if type(v) is not bool}
    copied = {
        name: column
        for name, value in arguments.items()
        if (column := cells.get(as_text(value), named.column)) != named.column
        # "Give it to Ana" holds for any row, though this one may have had Ana already.
        if not appears_in(value, card.history.own_words, card.history.today)
    }
    return Record(
        fields=_fields(named.row, named.column),
        others=tuple(
            OtherRecord(
                value=row[named.column],
                fields=_fields(row, named.column),
                also={name: row[column] for name, column in copied.items()},
            )
            for row in free[:_MOST_OTHERS]
            if row.keys() >= set(copied.values())
        ),
    )


def _fields(row: Row, column: str) -> Arguments:
    return dict([(key, cell) for key, cell in plain_cells(row).items() if key != column][:_MOST_FIELDS])


def foreseen(card: Card, arguments: Arguments) -> Preview | None:
    """What the call would change, going by what was read earlier. For a tool with no rehearsal."""
    if diff := _diff(card.tool, arguments, card.history):
        return Preview(diff=diff, is_from_reads=True)
    named = card.history.records(card.tool, arguments)
    ids = (each.name for each in parameters_of(card.tool) if each.kind == "identifier" and each.name in named)
    if (name := next(ids, None)) is None or _was_changed_since(named[name], card.history):
        return None
    changes = tuple(_changes(named[name].row, {key: v for key, v in arguments.items() if key != name}))
    is_edit = card.tool.effect == "write" and not _ADDING & set(stems(card.tool.bare_name))
    return Preview(changes=changes, is_from_reads=True) if changes and is_edit else None


def _was_changed_since(named: NamedRow, history: History) -> bool:
    results = history.evidence.all_results
    place = next(at for at, each in enumerate(results) if each is named.table.result)
    later = filter(history.is_effect, results[place + 1 :])
    return any(named.key in each.arguments.values() for each in later)


def _changes(row: Row, arguments: Arguments) -> Iterator[str]:
    columns = {spaced(column): column for column in row}
    pairs = {spaced(name).removeprefix("new "): value for name, value in arguments.items()}
    match list(arguments.values()):
        case [str(field), value] if spaced(field) in columns:  # As in update(id, field, value).
            pairs = {spaced(field): value}
    for name, value in pairs.items():
        if name in columns and as_text(row[columns[name]]) != as_text(value):
            yield f"{name}: {as_text(row[columns[name]])} → {as_text(value)}"


def _diff(tool: ToolSpec, arguments: Arguments, history: History) -> str:
    if (path := file_of(tool, arguments)) is None:
        return ""
    edits = [pair for row in rows_in(dict(arguments)) if (pair := _old_and_new(row))]
    before = _contents(path, history)
    if before is None or any(old not in before for old, _ in edits):
        return "\n".join(_unified(old, new, path) for old, new in edits)
    after = before
    for old, new in edits:
        after = after.replace(old, new, 1)
    written = None if edits else _written(tool, arguments, before)
    return _unified(before, after if written is None else written, path)


def file_of(tool: ToolSpec, arguments: Arguments) -> str | None:
    files = [arguments.get(each.name) for each in parameters_of(tool) if each.kind == "file"]
    return files[0] if len(files) == 1 and isinstance(files[0], str) else None


def _written(tool: ToolSpec, arguments: Arguments, before: str | None) -> str | None:
    """A file after a call that only writes or appends a text."""
    prose = [arguments.get(each.name) for each in parameters_of(tool) if each.kind == "prose"]
    # Any further value, such as a mode, may change what the text is for.
    if len(arguments) != 2 or len(prose) != 1 or not isinstance(text := prose[0], str):
        return None
    if "append" in spaced(tool.bare_name):
        return None if before is None else before + text
    return text if _OVERWRITING & set(stems(tool.bare_name)) else None


def _old_and_new(row: Row) -> tuple[str, str] | None:
    old, new = (
        next((v for k, v in row.items() if isinstance(v, str) and side & set(stems(k)[:1])), None)
        for side in (_OLD, _NEW)
    )
    return (old, new) if old and new is not None else None


def _contents(path: str, history: History) -> str | None:
    """The file as it was last read or written whole, unless something has touched it since."""
    for result in reversed(history.evidence.all_results):
        values = [each for each in leaves(dict(result.arguments)) if isinstance(each, str)]
        if (tool := history.tool(result.tool)) is None or PurePath(path) not in map(PurePath, values):
            continue
        if tool.effect != "read":
            return _written(tool, result.arguments, None)
        if len(result.arguments) == 1 and {"read", "cat", "open"} & set(stems(tool.bare_name)):
            return _text_in(result.value)
    return None


def _text_in(result: Json) -> str | None:
    if isinstance(result, dict):
        result = next((cell for key, cell in result.items() if key in ("content", "text")), None)
    return result if isinstance(result, str) else None


def _unified(before: str, after: str, path: str) -> str:
    if len(before) + len(after) > _LONGEST_DIFFED:
        return ""
    return "\n".join(difflib.unified_diff(before.splitlines(), after.splitlines(), path, path, lineterm=""))
