"""A poll as forms save it: a row for each voter, and a column for each question or each row of a grid."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise, repeat

from ropeteam.group.answers import NUMBER_FOR, Answer, stance_of
from ropeteam.tables import Table
from ropeteam.tables.cells import items_of, truth_of
from ropeteam.tables.header import name_key, quoted
from ropeteam.text.words import label_key
from ropeteam.values.errors import BadInput

_OF_THE_FORM = re.compile(
    r"(?:start|completion|lastmodified)time|id|name|(?:your|full|first|last)name|email(?:address)?|username"
    r"|total|sum|mean|average"
)
_MOMENT = re.compile(r"\d{1,4}[/.-]\d\d?[/.-]\d{1,4}[ T,]+\d\d?:\d\d")
_IN_A_GRID = re.compile(r"(.*?)\s*\[([^\[\]]+)\]", re.DOTALL)
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_CHOICE = r"(?:choice|preference|pref|rank|place|pick)"
_ORDINAL = rf"(?:{'|'.join(_ORDINALS)}|\d{{1,3}}(?:st|nd|rd|th))"
_PLACE = re.compile(
    rf"(?:.*?(?<![^\W_])(?=[^\W_]+[\s_]*{_CHOICE}))?(?P<ordinal>{_ORDINAL})(?:[\s_]*{_CHOICE}\b.*)?"
    rf"|(?:.*?(?<![^\W_]){_CHOICE}[\s_#]*|#)(?P<number>\d{{1,3}})",
    re.IGNORECASE,
)
_WORDED_NUMBER = re.compile(r"(\d{1,6})(?:[.,]0?|\s*[(=:–-]\s*[^\W\d].*)?")
_TICKS = frozenset({"x", "ok", "✓", "✔", "✅", "☑", "checked", "true", "false", "1", "0"})

Parts = dict[str, str]
"""The columns of one question, each with its label: an option or a place."""
_OF_MAIL = re.compile(
    r"^(?:adresse (?:de )?|dirección de )?(?:(?:e-?)?mail|correo|messagerie)", re.IGNORECASE
)
"""The forms' own headings. "Nominee's email" is a question."""

_SURE = re.compile(r"[;|\n]|^\[.*\]$")
_COMMA = re.compile(r"(?<!\d),|,(?!\d{3}(?!\d))")
_DECIMAL = re.compile(r"-?\d+(?:,\d+)?")
_Pair = tuple[str, str]


def question_columns(table: Table) -> list[str]:
    """Those that voters filled in. Forms name their timestamp in the owner's language."""
    columns = [name for name in table.extra if not table.is_bookkeeping(name)]
    # Microsoft Forms opens with an id and two times.
    opening = table.unread[1:3] if table.unread and name_key(table.unread[0]) == "id" else table.unread[:1]
    times = [name for name in columns if name in opening and _MOMENT.match(table.texts(name)[0])]
    return [name for name in columns if name not in times and not _OF_THE_FORM.fullmatch(name_key(name))]


def time_column(table: Table) -> str | None:
    if "timestamp" in table:
        return "timestamp"
    questions = question_columns(table)
    return next((e for e in table.extra if e not in questions and _MOMENT.match(table.texts(e)[0])), None)


def poll_answers(
    table: Table, members: Sequence[str], columns: Sequence[str], method: str, veto: bool, notes: list[str]
) -> list[Answer]:
    """`members` has one voter for each row."""
    rows: list[Answer] = []
    grids, alone = _grids(table, columns)
    is_own = len(columns) == len(table.unread) and "member" not in table and "timestamp" not in table
    if method in ("schulze", "score", "approve") and not grids and len(alone) > 1:
        fits = [name for name in alone if _is_option(table, name, name, method, veto, in_grid=False)]
        if method == "approve":
            _refuse_odd_ticks(table, fits, alone)
        if len(fits) > 1:
            grids["Vote"], alone = {name: name for name in fits}, [name for name in alone if name not in fits]
    if is_own and len(alone) > 1 and not grids and not table.is_survey:
        table.require("member")  # Nothing shows that a row is a voter, and not one answer under other names.
    for item, parts in grids.items():
        if read := list(_of_grid(table, members, item, parts, method, veto)):
            rows += read
        else:
            alone += parts
    unread = []
    for name in sorted(alone, key=columns.index):
        if read := _of_question(table, members, name, method):
            rows += read
        else:
            unread.append(name)
    if not rows and (needed := NUMBER_FOR.get(method)):
        raise BadInput(
            f"{table.source} has nothing for the method {method}. It needs the columns member, answer and "
            f"{needed}, or a column for each option with each voter's {needed} as a number."
        )
    notes += [f"Columns with nothing for the method {method}: {', '.join(unread)[:300]}."] if unread else []
    return rows


def _refuse_odd_ticks(table: Table, ticked: Sequence[str], columns: Sequence[str]) -> None:
    """One "(OK)" among the ticks would take its option out of the vote."""
    marks = {label_key(cell) for name in ticked for cell in set(table.labels(name))} & (_TICKS - {"0", "1"})
    for name in columns:
        keys = list(map(label_key, table.labels(name))) if name not in ticked else []
        odd = [row for row, key in enumerate(keys) if key and key not in _TICKS]
        if odd and not marks.isdisjoint(keys):
            problem = f"{quoted(table.labels(name)[odd[0]])} is no tick. Tick the cell, or leave it empty."
            raise table.error(odd[0], name, problem)


def _grids(table: Table, columns: Sequence[str]) -> tuple[dict[str, Parts], list[str]]:
    """`Lunch [Soup]`, `First choice`, or Qualtrics' `Q1_1` over `Lunch - Soup`. Then the other columns."""
    found: dict[str, Parts] = {}
    for name in columns:
        wording = table.wording(name)
        if grid := _IN_A_GRID.fullmatch(name[:1000]):
            found.setdefault(grid[1] or "Vote", {})[name] = grid[2].strip()
        elif (survey := re.fullmatch(r"(.+)_\d+", name)) and "-" in wording:
            found.setdefault(survey[1], {})[name] = wording.rpartition(" - " if " - " in wording else "-")[2]
        elif place := _PLACE.fullmatch(name[:200]):
            start, end = place.span("ordinal" if place["ordinal"] else "number")
            item = " ".join(f"{name[:start]} {name[end:]}".split()).strip("#_ ") or "Vote"
            found.setdefault(item[0].upper() + item[1:], {})[name] = name
    grids = {item: parts for item, parts in found.items() if len(parts) > 1}
    taken = {name for parts in grids.values() for name in parts}
    return grids, [name for name in columns if name not in taken]


def _of_grid(
    table: Table, members: Sequence[str], item: str, parts: Parts, method: str, veto: bool
) -> Iterator[Answer]:
    """Nothing, where each of its columns is a question of its own."""
    are_options = all(_is_option(table, name, label, method, veto) for name, label in parts.items())
    bare = method == "schulze" and not are_options
    places = {name: _place(label, bare=bare) for name, label in parts.items()}
    if None not in places.values() and method != "score":
        # Best last, since of an option that someone names twice the later row counts.
        for name, place in sorted(places.items(), key=lambda each: -(each[1] or 0)):
            given = zip(members, table.labels(name), strict=True)
            yield from (Answer(item, member, option, place) for member, option in given if option)
    elif are_options:
        for name, option in parts.items():
            yield from _of_option(table, members, name, Answer(item, "", option), method, len(parts))


def _is_option(table: Table, name: str, label: str, method: str, veto: bool, in_grid: bool = True) -> bool:
    """Whether the column's cells are what this method wants to know of one option."""
    cells = set(table.labels(name, keeps_na=False)) - {""}
    if method == "approve":
        keys = set(map(label_key, cells)) - {label_key(label)}
        # Outside a grid, a column of yes and no is a motion to be carried or not.
        is_tick = (key in _TICKS or (in_grid and truth_of(key) is not None) for key in keys)
        return not veto and all(is_tick)
    if method == "score":
        return table.share_of_numbers([name]) >= 0.5 or all(map(_WORDED_NUMBER.fullmatch, cells))
    places = [_place(cell, bare=method == "schulze") is not None for cell in cells]
    return all(places) if method != "schulze" else 2 * sum(places) >= len(places)


def _of_option(
    table: Table, members: Sequence[str], name: str, option: Answer, method: str, options: int
) -> Iterator[Answer]:
    item, answer = option.item, option.answer
    cells = table.labels(name, keeps_na=False)
    if method == "score":
        worded = {cell: _place(cell, bare=True) for cell in set(cells) if _WORDED_NUMBER.fullmatch(cell)}
        is_worded = len(worded) == len(set(cells) - {""}) and not all(map(str.isdecimal, worded))
        scores = zip(members, map(worded.get, cells) if is_worded else table.numbers(name), strict=True)
        return (Answer(item, member, answer, None, score) for member, score in scores if score is not None)
    given = zip(members, cells, strict=True)
    if method == "approve":
        ticked = {cell for cell in set(cells) if cell and stance_of(cell) != "object"}
        return (Answer(item, member, answer) for member, cell in given if cell in ticked)
    places = {cell: _place(cell, bare=True) for cell in dict.fromkeys(cells) if cell not in ("", "-")}
    for cell, place in places.items():
        if place is None or not 1 <= place <= options:
            problem = f"{quoted(cell)} is no place from 1 to {options}. Leave an unranked option empty"
            raise table.error(cells.index(cell), name, f"{problem}, or give --method score for ratings.")
    return (Answer(item, member, answer, places[cell]) for member, cell in given if cell in places)


def _of_question(table: Table, members: Sequence[str], name: str, method: str) -> list[Answer]:
    cells, item = table.labels(name), table.heading(name)
    if method == "score" or not any(cells):
        return []
    if orders := _orders(cells, method):
        given = zip(members, cells, strict=True)
        return [Answer(item, member, *ranked) for member, cell in given for ranked in orders.get(cell, ())]
    return [] if method == "schulze" else list(map(Answer, repeat(item), members, cells))


def _orders(cells: Sequence[str], method: str) -> dict[str, list[tuple[str, int]]]:
    """`Soup > Pie = Rice`, or lists that all hold every option, as Microsoft Forms saves a ranking."""
    distinct = [cell for cell in dict.fromkeys(cells) if cell]
    mark = ">" if any(re.search(r"[^\W\d]\s*>\s*[^\W\d]", cell) for cell in distinct) else ";"
    orders = {
        cell: [
            (option.strip(), place)
            for place, equals in enumerate(cell.split(mark), 1)
            for option in (equals.split("=") if mark == ">" else [equals])
            if option.strip()
        ]
        for cell in distinct
    }
    sets = {frozenset(label_key(option) for option, _ in order) for order in orders.values()}
    is_whole = len(sets) == 1 and len(min(sets)) > 1 and (len(orders) > 1 or method == "schulze")
    is_ranked = sum(map(len, sets)) > len(frozenset().union(*sets)) or method == "schulze"
    return orders if method != "approve" and (is_ranked if mark == ">" else is_whole) else {}


def _place(text: str, *, bare: bool) -> int | None:
    """`Second`, `2nd choice`, `Rank 2`, and if `bare` also `2` or `2 (good)`."""
    if bare and (number := _WORDED_NUMBER.fullmatch(text)):
        return int(number[1])
    if not (place := _PLACE.fullmatch(text[:200])):
        return None
    word = (place["ordinal"] or place["number"]).lower()
    return _ORDINALS.index(word) + 1 if word in _ORDINALS else int(word.rstrip("stndrh"))


def voter_column(table: Table) -> str:
    """Forms name the column of mail addresses in the owner's language."""
    for name in question_columns(table)[:1] if "member" not in table else ():
        # An anonymous form has one word throughout, in place of the addresses.
        if _OF_MAIL.search(name) and len({text for text in table.texts(name) if "@" not in text}) <= 1:
            return name
    return "member"


def voters_in(table: Table) -> list[str]:
    """One who gave no name is known by their row. Under "Email", forms write their own word for that."""
    column = voter_column(table)
    names, is_mail = table.labels(column), bool(_OF_MAIL.search(table.heading(column)))
    nameless = {
        e for e in set(names) if label_key(e) in ("", "-", "?", "anonymous") or (is_mail and "@" not in e)
    }
    return [table.row(index) if name in nameless else name for index, name in enumerate(names)]


def latest_votes(table: Table, notes: list[str]) -> tuple[Table, list[str]]:
    """Each voter's latest row, which replaces all of an earlier one."""
    voters, rows = voters_in(table), defaultdict(list)
    if many_repeat(voters):
        table.require("item", "answer")
    if voter_column(table) not in table and len(question_columns(table)) > 1:
        notes.append("Each row counts as one voter. If a column names them, give it with --columns member=…")
    for index, name in enumerate(voters):
        rows[name].append(index)
    if not (again := {name: each for name, each in rows.items() if len(each) > 1}):
        return table, voters
    latest = _latest_rows(table, list(again.values()))
    kept = [name not in again or index in latest for index, name in enumerate(voters)]
    notes.append(
        f"Rows replaced by a later row with the same {quoted(table.heading(voter_column(table)))}: "
        f"{len(voters) - len(rows):,}, of {', '.join(again)[:300]}. Tell any namesakes apart."
    )
    return table.where(kept), [name for name, is_kept in zip(voters, kept, strict=True) if is_kept]


def many_repeat(members: Sequence[str]) -> bool:
    """A few vote again. When most do, their rows are about different things."""
    counts = Counter(members)
    return sum(count > 1 for count in counts.values()) > max(len(counts) / 2, 1)


def _latest_rows(table: Table, repeats: list[list[int]]) -> set[int]:
    """Sheets get sorted, so the times decide. The rows' order settles whether 1/2 is in January."""
    from dateutil.parser import parse

    last = {rows[-1] for rows in repeats}
    if not (column := time_column(table)):
        return last
    texts, readings = table.texts(column), []
    for dayfirst in (False, True) if not texts[0][:4].isdigit() else (False,):
        read = partial(parse, dayfirst=dayfirst, ignoretz=True)
        try:
            readings.append({max((read(texts[row]), row) for row in rows)[1] for rows in repeats})
        except (ValueError, OverflowError):
            return last
    if last not in readings and readings[0] != readings[-1]:
        problem = "this voter has several rows, and day and month can be read two ways. Keep only the latest."
        raise table.error(min(readings[0] - readings[-1]), column, problem)
    return last if last in readings else readings[0]


def ticks_in(cells: Iterable[str], *, are_expected: bool) -> dict[str, list[str]]:
    """The options in each cell of one question that has several.

    Unless lists `are_expected`, the cells must show that they are lists, by sharing options.
    """
    distinct = list(dict.fromkeys(filter(None, cells)))
    if any(map(_SURE.search, distinct)):
        lists = {cell: items_of(cell, "\n|;") for cell in distinct}
        keys = [key for items in lists.values() for key in set(map(label_key, items))]
        is_shown = len(set(keys)) < len(keys)
    elif not are_expected and all(map(_DECIMAL.fullmatch, distinct)):
        return {}
    else:
        lists, is_shown = _at_commas(distinct, are_expected)
    return {cell: items for cell, items in lists.items() if items != [cell] and (are_expected or is_shown)}


def _at_commas(cells: list[str], are_expected: bool) -> tuple[dict[str, list[str]], bool]:
    """An option may hold a comma, so one parts options only where other cells start or end there."""
    parts = {cell: _parts(cell) for cell in cells}
    keys = {cell: [label_key(part) for part in each] for cell, each in parts.items() if each}
    pairs = {pair for each in keys.values() for pair in pairwise(each)}
    starts, ends = {each[0] for each in keys.values()}, {each[-1] for each in keys.values()}
    unsure = set(pairs)
    while shown := {(left, right) for left, right in unsure if left in ends or right in starts}:
        unsure -= shown
        ends |= {left for left, _ in shown}
        starts |= {right for _, right in shown}
    if (doubt := _doubtful(unsure, pairs)) and are_expected:
        cell = next(cell for cell, each in keys.items() if doubt in pairwise(each))
        raise BadInput(
            f"{quoted(cell)} may be one option or several. Put ';' between options, as the form's own CSV "
            "has it, or after an option that holds a comma."
        )
    lists = {}
    for cell, each in keys.items():
        lists[cell] = items = parts[cell][:1]
        for pair, part in zip(pairwise(each), parts[cell][1:], strict=True):
            items.append(f"{items.pop()}, {part}" if pair in unsure else part)
    return lists, not doubt and sum(len(items) > 1 for items in lists.values()) > 1


def _parts(cell: str) -> list[str]:
    """Among options that start with a capital, a small letter goes on with one: "Yes, but later"."""
    parts: list[str] = []
    for part in filter(None, map(str.strip, _COMMA.split(cell))):
        goes_on = bool(parts) and parts[-1][0].isupper() and part.split()[0].islower()
        parts.append(f"{parts.pop()}, {part}" if goes_on else part)
    return parts


def _doubtful(unsure: set[_Pair], pairs: set[_Pair]) -> _Pair | None:
    """Parts that only ever come together have the same votes, whether they are one option or two."""
    after, before = defaultdict(set), defaultdict(set)
    for left, right in pairs:
        after[left].add(right)
        before[right].add(left)
    return min((pair for pair in unsure if len(after[pair[0]]) > 1 or len(before[pair[1]]) > 1), default=None)
