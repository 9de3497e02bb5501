"""Members' answers from a file: a row for each answer, a row for each voter, or PrefLib's."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ropeteam.group.answers import Answer, spelt_alike
from ropeteam.group.polls import (
    latest_votes,
    many_repeat,
    poll_answers,
    question_columns,
    time_column,
    voter_column,
    voters_in,
)
from ropeteam.group.preflib import is_preflib, preflib_answers
from ropeteam.group.ticked_boxes import ticks_in
from ropeteam.tables import Table, read_table
from ropeteam.tables.cells import truth_of
from ropeteam.tables.header import Layout, name_key, quoted
from ropeteam.values.errors import BadInput

_COLUMNS = ("item", "member", "answer", "rank", "score", "criterion", "timestamp")
_VOTER = ("voter", "participant", "respondent", "ResponseId", "email address", "email", "username", "name")
_LAYOUT = Layout(
    aliases={
        "item": ("question",),
        "member": (*_VOTER, "your name", "what is your name?", "full name", "person"),
    }
)
_COUNTS = ("count", "votes", "voters", "ballots", "numberofvoters", "numberofvotes")
_NUMBERS = {"schulze": "rank", "score": "score"}


class Answers(NamedTuple):
    rows: list[Answer]
    notes: list[str]
    ticked: frozenset[str] = frozenset()
    """The items on which members ticked several options."""


def read_answers(
    file: str | os.PathLike[str],
    method: str,
    veto: bool,
    columns: Mapping[str, str] | None,
    encoding: str | None,
) -> Answers:
    path, notes = Path(file).expanduser(), list[str]()
    if is_preflib(path):
        return Answers(preflib_answers(path, method, encoding, notes), notes)
    table = read_table(
        path,
        "answers table",
        (),
        _COLUMNS,
        columns=columns,
        keep_extra=True,
        encoding=encoding,
        layout=_LAYOUT,
    )
    for name in table.extra if "member" not in table else ():
        if name_key(name) in _COUNTS and table.share_of_numbers([name]) == 1:
            raise BadInput(
                f"{table.source} has the column {quoted(name)}, but a row counts as one voter. "
                "Give each voter a row, or rename the column if it is a question."
            )
    if "item" in table or "answer" in table or "rank" in table:
        rows, answered = _of_long(table, method, notes), ["answer"]
    else:
        answered = [name for name in question_columns(table) if name != voter_column(table)]
        rows = poll_answers(*latest_votes(table, notes), answered, method, veto, notes)
    for name in answered if method != "score" else ():
        _refuse_doubtful_na(table, name)
    rows, ticked = _unticked(rows, method, table.source) if method in ("majority", "approve") else (rows, ())
    if ticked and method == "majority":
        notes.append(f"Each ticked option counts as a vote in: {', '.join(ticked)[:300]}.")
    return Answers(spelt_alike(rows), [*table.notes, *notes], frozenset(ticked))


def _of_long(table: Table, method: str, notes: list[str]) -> list[Answer]:
    """With no `item` it is one question, and then with no `member` each row is another."""
    is_one_question, number = "item" not in table, _NUMBERS.get(method)
    is_each_a_voter = is_one_question and "rank" not in table and number != "score"
    if is_each_a_voter and number:
        return poll_answers(*latest_votes(table, notes), ["answer"], "schulze", False, notes)
    table.require(*([] if is_each_a_voter else ["member"]), "answer", *([number] if number else []))
    members = voters_in(table) if is_each_a_voter else table.labels("member", required=True)
    # Under `approve`, a member's rows may be the options that they ticked.
    if is_each_a_voter and not many_repeat(members) and (method != "approve" or time_column(table)):
        table, members = latest_votes(table, notes)
    if is_one_question:
        items = [table.heading("answer")] * len(table)
        _refuse_other_items(table, members)
    else:
        items = table.labels("item", required=True)
    has_repeats = "rank" in table and len(set(zip(items, members, strict=True))) < len(table)
    read = number or ("rank" if has_repeats else None)
    ranks, scores = (
        table.numbers(name) if name == read else [None] * len(table) for name in ("rank", "score")
    )
    return list(map(Answer, items, members, table.labels("answer"), ranks, scores, table.labels("criterion")))


def _refuse_other_items(table: Table, members: Sequence[str]) -> None:
    others = [name for name in question_columns(table) if len(set(table.labels(name))) > 1]
    if others and many_repeat(members):
        raise BadInput(
            f"{table.source} has no column 'item', and most members have several rows. Name it with "
            f"--columns item={others[0]}, or remove the other columns if all rows are about one question."
        )


def _refuse_doubtful_na(table: Table, column: str) -> None:
    """R writes NA for no answer, and people write it for North America."""
    texts = table.texts(column)
    if "NA" not in texts:
        return
    counts = Counter(filter(None, table.labels(column)))
    are_words = any(answer[0].isalpha() and truth_of(answer) is None for answer in counts)
    if "NA" not in counts and are_words and texts.count("NA") >= max(counts.values()):
        problem = "NA may be no answer, or the most common one. Empty those cells, or write the option out."
        raise table.error(texts.index("NA"), column, problem)


def _unticked(rows: list[Answer], method: str, source: str) -> tuple[list[Answer], Sequence[str]]:
    """A row for each option of a cell that has several, and the items that have such cells."""
    marked = {cell for cell in {row.answer for row in rows} if not set(cell).isdisjoint(",;|\n[")}
    items: dict[str, list[Answer]] = defaultdict(list)
    listing = {row.item for row in rows if row.answer in marked and row.rank is None} if marked else ()
    for row in rows if listing else ():
        if row.item in listing:
            items[row.item].append(row)
    ticks = {}
    for item, given in items.items():
        # Where members have a row for each option already, a comma is part of one.
        is_expected = method == "approve" and not many_repeat([row.member for row in given])
        try:
            if found := ticks_in((row.answer for row in given), are_expected=is_expected):
                ticks[item] = found
        except BadInput as error:
            raise BadInput(f"{source}, item {quoted(item)}: {error}") from None
    if not ticks:
        return rows, ()
    return [
        Answer(row.item, row.member, option, *row[3:])
        for row in rows
        for option in ticks.get(row.item, {}).get(row.answer, [row.answer])
    ], list(ticks)
