"""Members' answers from a file: a row for each answer, a row for each voter, or PrefLib's."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ropeteam.group import polls
from ropeteam.group.answers import NUMBER_FOR, Answer, spelt_alike
from ropeteam.tables import Table, read_table
from ropeteam.tables.cells import truth_of
from ropeteam.tables.grid import MAX_ROWS
from ropeteam.tables.header import Layout, name_key, quoted
from ropeteam.tables.reader import opening_of, read_lines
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

_PREFLIB_ENDINGS = (".soc", ".soi", ".toc", ".toi", ".cat")
_PREFLIB_BALLOT = re.compile(r"\d{1,9} *:(?: *+(?:\d{1,9}+|\{[\d, ]*+\}) *+(?:,|$))*+")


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
    if path.suffix.lower() in _PREFLIB_ENDINGS or b"# NUMBER ALTERNATIVES:" in opening_of(path):
        return Answers(_of_preflib(path, method, encoding, notes), notes)
    what = "answers table"
    table = read_table(
        path, what, (), _COLUMNS, columns=columns, keep_extra=True, encoding=encoding, layout=_LAYOUT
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
        answered = [name for name in polls.question_columns(table) if name != polls.voter_column(table)]
        rows = polls.poll_answers(*polls.latest_votes(table, notes), answered, method, veto, notes)
    for name in answered if method != "score" else ():
        _refuse_doubtful_na(table, name)
    rows, ticked = _unticked(rows, method, table.source) if method in ("majority", "approve") else (rows, ())
    if ticked and method == "majority":
        notes.append(f"Each ticked option counts as a vote in: {', '.join(ticked)[:300]}.")
    return Answers(spelt_alike(rows), [*table.notes, *notes], frozenset(ticked))


def _of_long(table: Table, method: str, notes: list[str]) -> list[Answer]:
    """With no `item` it is one question, and then with no `member` each row is another."""
    is_one_question, number = "item" not in table, NUMBER_FOR.get(method)
    is_each_a_voter = is_one_question and "rank" not in table and number != "score"
    if is_each_a_voter and number:
        return polls.poll_answers(*polls.latest_votes(table, notes), ["answer"], "schulze", False, notes)
    table.require(*([] if is_each_a_voter else ["member"]), "answer", *([number] if number else []))
    members = polls.voters_in(table) if is_each_a_voter else table.labels("member", required=True)
    # Under `approve`, a member's rows may be the options that they ticked.
    are_votes = is_each_a_voter and not polls.many_repeat(members)
    if are_votes and (method != "approve" or polls.time_column(table)):
        table, members = polls.latest_votes(table, notes)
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
    others = [name for name in polls.question_columns(table) if len(set(table.labels(name))) > 1]
    if others and polls.many_repeat(members):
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
        is_expected = method == "approve" and not polls.many_repeat([row.member for row in given])
        try:
            if found := polls.ticks_in((row.answer for row in given), are_expected=is_expected):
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


class _PrefLibPoll(NamedTuple):
    header: dict[str, str]
    names: dict[int, str]
    counts: Counter[tuple[tuple[int, ...], ...]]
    """How often each ballot was cast. A ballot is its places, each with the options that share it."""


def _of_preflib(path: Path, method: str, encoding: str | None, notes: list[str]) -> list[Answer]:
    """Rankings or categories. A category counts as a place, and under `approve` only the first does."""
    source = f"The PrefLib file {path}"
    if method == "score":
        raise BadInput(f"{source} holds no scores. Give --method schulze, majority or approve.")
    lines = read_lines(path, "PrefLib file", encoding, notes)
    poll = _parsed_preflib([" ".join(line.split()) for line in lines], source)
    names, counts = poll.names, poll.counts
    if sum(count * (1 + sum(map(len, ballot))) for ballot, count in counts.items()) > MAX_ROWS:
        raise BadInput(f"{source} is over the limit of {MAX_ROWS:,} ranked options in all its ballots.")
    places = 1 if method == "approve" and "NUMBER CATEGORIES" in poll.header else None
    if places and "CATEGORY NAME 3" in poll.header:
        notes.append(
            f"Only the first category, {quoted(poll.header.get('CATEGORY NAME 1', ''))}, counts as approval."
        )
    item, rows, voters = poll.header.get("TITLE") or path.stem, list[Answer](), 0
    for ballot, count in counts.items():
        numbers = [number for equals in ballot for number in equals]
        if len(set(numbers) & names.keys()) < len(numbers):
            raise BadInput(
                f"{source} has a ballot, {numbers[:20]}, that repeats an option or has one with no name."
            )
        ranked = [(names[each], place) for place, equals in enumerate(ballot[:places], 1) for each in equals]
        for voter in range(voters + 1, voters + count + 1):
            rows += (Answer(item, f"voter {voter}", *each) for each in ranked)
        voters += count
    return rows


def _parsed_preflib(lines: list[str], source: str) -> _PrefLibPoll:
    poll = _PrefLibPoll({}, {}, Counter())
    try:
        for number, line in enumerate(_in_the_present_format(lines), 1):
            key, _, value = (part.strip() for part in line.partition(":"))
            if key.startswith("# ALTERNATIVE NAME "):
                option = int(key.split()[-1])
                poll.names[option] = f"{value}__{option}" if value in poll.names.values() else value
            elif key.startswith("#"):
                poll.header[key[1:].strip()] = value
            elif _PREFLIB_BALLOT.fullmatch(line):
                places = re.findall(r"\{.*?\}|\d+", value)
                poll.counts[tuple(tuple(map(int, re.findall(r"\d+", each))) for each in places)] += int(key)
            elif line:
                raise BadInput(
                    f"{source}, line {number}: {quoted(line)} is not a ballot such as '3: 2,{{1,4}}'."
                )
        voters = int(poll.header.get("NUMBER VOTERS", 0))
    except BadInput:
        raise
    except (ValueError, IndexError):
        poll.counts.clear()
    if not poll.counts:
        raise BadInput(f"{source} is not in PrefLib's format. Check its header and its ballots.")
    if voters and poll.counts.total() != voters:
        raise BadInput(
            f"{source} has {poll.counts.total():,} ballots, and its header says {voters:,} voters. "
            "Get the whole file, or correct its header."
        )
    return poll


def _in_the_present_format(lines: list[str]) -> list[str]:
    """The old one has the number of options, a line for each, a line of totals, and the ballots."""
    kept = [line for line in lines if line]
    if not (kept and kept[0].isdecimal()):
        return lines
    end = int(kept[0]) + 1
    names = [f"# ALTERNATIVE NAME {line.replace(',', ':', 1)}" for line in kept[1:end]]
    ballots = [line.replace(",", ":", 1) for line in kept[end + 1 :]]
    return ["", *names, f"# NUMBER VOTERS: {kept[end].partition(',')[0]}", *ballots]
