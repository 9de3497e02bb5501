"""Rows and conditions by SQL that a small model writes and code runs.

Asked for the rows of a request, a small model confuses the state that is wanted with the one that is. Asked
for the statement that makes the change, it puts the one after SET and the other after WHERE.
Only the WHERE is run.
"""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

import sqlglot
from pydantic import BaseModel, Field
from sqlglot import exp

from ropeteam.asking.briefing import Briefing
from ropeteam.asking.narrow import is_so, taught
from ropeteam.asking.question import Question, Retry, Unanswered, ask, ask_or
from ropeteam.execution.conditions import MAX_ITEMS
from ropeteam.execution.formulas import Formula, ids_where, rows_of_query, value_of
from ropeteam.execution.open_call import text_of
from ropeteam.execution.query_tables import column_name
from ropeteam.oversight.facts import Row, Rows, rows_in
from ropeteam.text.matching import appears_in
from ropeteam.text.results import as_text, structured
from ropeteam.text.words import counted, spaced, stems
from ropeteam.values.base import Json

_OPENING = "```sql\n"
_LONGEST_CELL = 60
_MOST_ROWS_SHOWN = 30

# It warns on stderr about what a model wrote, and quotes it with people's values.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


class Change(NamedTuple):
    words: str
    doing: str
    """What the tool does to a row."""
    thing: str
    context: str = ""
    """The request that the words are a part of."""
    searched: str = ""
    """The values with which the rows were looked up."""


class Selection(NamedTuple):
    ids: list[Json]
    tests: list[str]
    sums: dict[Json, Formula]
    """By a row's id, the number that the statement works out for it."""
    uniform: exp.Expr | None
    """The statement, where there is just one and it gives every row the same new values."""
    has_exception: bool = False

    @property
    def settings(self) -> dict[str, Json]:
        """The plain values that it sets, by column."""
        pairs = self.uniform.expressions if isinstance(self.uniform, exp.Update) else []
        plain = (each for each in pairs if isinstance(each.expression, exp.Literal | exp.Boolean))
        values = {each.this.name.lower(): each.expression.to_py() for each in plain}
        return {name: float(value) if isinstance(value, Decimal) else value for name, value in values.items()}


class _Exception(BaseModel):
    word: str | None = Field(max_length=30)
    spared: str = Field(default="", max_length=200)
    rest: str = Field(default="", max_length=300)


async def selected(change: Change, rows: Rows, briefing: Briefing) -> Selection:
    """Raises Unanswered.

    In one statement a small model may turn an exception round, and so choose the very rows to be spared.
    """
    if len(rows) > 1 and (split := await _exception_in(change.words, briefing)):
        # The whole request would bring the exception back into view.
        whole = await _selected(change._replace(words=split.rest, context=""), rows, briefing)
        finding = text_of("narrow.find", words=split.spared)
        spared = await _selected(change._replace(words=finding, doing=finding, context=""), rows, briefing)
        if not spared.ids:  # A near miss here would hit the very row that was to be kept.
            raise Unanswered(f"No row fits what is to be left out: {split.spared}.", None)
        if len(spared.ids) != len(rows):  # Words that fit every row are no exception.
            ids = [each for each in whole.ids if each not in spared.ids]
            tests = [*whole.tests, *(f"except: {each}" for each in spared.tests)]
            sums = {key: each for key, each in whole.sums.items() if key in ids}
            return Selection(ids, tests, sums, whole.uniform, has_exception=True)
    return await _selected(change, rows, briefing)


async def rivals_in(selection: Selection, rows: Rows) -> tuple[list[Json], bool]:
    """Where it takes any one row, or the first by some order: all that fit, and whether they are ranked."""
    statement = selection.uniform
    if len(selection.ids) == 1 and statement and statement.args.get("limit") and not selection.has_exception:
        unlimited = statement.copy()
        unlimited.set("limit", None)
        with suppress(Retry):
            name = _table_of(unlimited) or "items"
            fitting = await asyncio.to_thread(ids_where, _test_of(unlimited), rows, name)
            return fitting, bool(unlimited.args.get("order"))
    return [], False


async def _exception_in(words: str, briefing: Briefing) -> _Exception | None:
    """A made-up exception would turn "remove the fig" into "all but the fig", so it must show its word."""
    question = taught("ropeteam.execution", "exception", _Exception, words, max_tokens=200, tries=1)
    split = await ask_or(_Exception(word=None), question, briefing.model)
    word, spared = (split.word or "").casefold(), split.spared.casefold()
    if not (word and spared and split.rest and word in words.casefold()) or spared in split.rest.casefold():
        return None
    is_exception = await is_so("ropeteam.execution", "except_word", word, briefing.model, in_doubt=False)
    return split if is_exception else None


async def _selected(change: Change, rows: Rows, briefing: Briefing) -> Selection:
    words, doing, thing, context, searched = change
    name = column_name(f"{thing}s")
    found: list[Selection] = []

    async def guard(reply: str) -> None:
        written = _parsed(reply)
        # A second table is that of another step. A lone statement has only misnamed this one.
        statements = [each for each in written if _table_of(each) == name or len(written) == 1]
        if not statements:
            raise Retry(f"it chooses no row of the table {name}. Use UPDATE, DELETE or SELECT")
        ids: list[Json] = []
        tests, sums = [], dict[Json, Formula]()
        for statement in statements:
            test = _test_of(statement)
            fitting = await asyncio.to_thread(ids_where, test, rows, name)
            ids += [each for each in fitting if each not in ids]
            sums |= {key: each for key, row in rows if key in fitting and (each := _sum_in(statement, row))}
            tests.append(f"{test} fits {len(fitting)} of {counted(len(rows), 'row')}")
        if len(ids) > MAX_ITEMS:
            raise Retry(f"a step makes at most {MAX_ITEMS} calls")
        is_uniform = len(statements) == 1 and not _computes(statements[0])
        found.append(Selection(ids, tests, sums, statements[0] if is_uniform else None))

    is_by_id = any(appears_in(as_text(key), words, briefing.evidence.today) for key, _ in rows)
    table = [row if is_by_id else {k: v for k, v in row.items() if v != key} for key, row in rows]
    shown = _tables({name: table}, f"{words} {context}", briefing)
    shown += f"\n{text_of('narrow.searched', values=searched)}" if searched else ""
    shown += f"\n{text_of('narrow.within', context=context)}" if context else ""
    text = text_of("narrow.change", tables=shown, words=words, doing=doing)
    await ask(_sql_question("rows", text, guard=guard), briefing.model)
    return found[-1]


def tables_found(briefing: Briefing) -> dict[str, list[Row]]:
    """The records in this request's results, each set under a name from its tool's."""
    tables = {}
    for result in briefing.evidence.results:
        words = spaced(result.tool.rpartition(".")[2]).split()
        if rows := [row for row in rows_in(structured(result.value)) if _cells(row)]:
            tables[column_name("_".join(words[1:] or words))] = rows
    return tables


async def tested(condition: str, tables: Mapping[str, list[Row]], briefing: Briefing) -> tuple[bool, str]:
    """Whether a condition in words holds, and the query that says so. Raises Unanswered."""
    found: list[tuple[bool, str]] = []

    async def guard(reply: str) -> None:
        query = next(iter(_parsed(reply)), None)
        if not isinstance(query, exp.Select) or not query.find(exp.Table):
            raise Retry("it is no SELECT on these tables")
        is_one_row = len(tables.get(_table_of(query), ())) == 1
        if is_one_row and any(each.find(exp.Column) for each in query.expressions):
            query.set("where", None)  # There is no row to choose, and a needless test may hide the only one.
        sql = query.sql(dialect="sqlite")
        rows = await asyncio.to_thread(rows_of_query, sql, tables)
        verdicts = [cell for row in rows for cell in row.values()]
        if len(set(map(as_text, verdicts))) != 1 or verdicts[0] not in (0, 1):
            raise Retry("it must give one value, true or false")
        found.append((bool(verdicts[0]), sql))

    shown = {name: [{k: row[k] for k in row if k != "id"} for row in rows] for name, rows in tables.items()}
    text = text_of("narrow.holds", tables=_tables(shown, condition, briefing), condition=condition)
    await ask(_sql_question("test", text, guard=guard, tries=2), briefing.model)
    return found[-1]


def _sql_question(purpose: str, text: str, **details: Any) -> Question[str]:
    return taught("ropeteam.execution", purpose, str, text, opening=_OPENING, max_tokens=150, **details)


def _parsed(reply: str) -> list[exp.Expr]:
    sql = reply.rpartition(_OPENING)[2].partition("```")[0]
    try:
        statements = sqlglot.parse(sql, read="sqlite")
    except sqlglot.errors.SqlglotError:
        raise Retry("it is not valid SQL") from None
    return [each for each in statements if isinstance(each, exp.Update | exp.Delete | exp.Select)]


def _table_of(statement: exp.Expr) -> str:
    table = statement.find(exp.Table)
    return table.name.lower() if table else ""


def _test_of(statement: exp.Expr) -> str:
    where, order, limit = (statement.args.get(part) for part in ("where", "order", "limit"))
    if not where and statement.find(exp.Case):
        raise Retry("choose the rows with WHERE, not with CASE")
    parts = [where.this if where else None, order, limit]
    return " ".join(part.sql(dialect="sqlite") for part in parts if part) or "TRUE"


def _new_values(statement: exp.Expr) -> list[exp.Expr | None]:
    return [each.expression for each in statement.expressions] if isinstance(statement, exp.Update) else []


def _computes(statement: exp.Expr) -> bool:
    return any(each is None or each.find(exp.Column) for each in _new_values(statement))


def _sum_in(statement: exp.Expr, row: Row) -> Formula | None:
    """Its one setting such as `cm = cm / 2`, with the row's own numbers put in."""
    numbers = {column_name(key): cell for key, cell in row.items() if type(cell) in (int, float)}
    sums = [each for each in _new_values(statement) if isinstance(each, exp.Binary) and each.find(exp.Column)]
    if len(sums) != 1 or any(each.name.lower() not in numbers for each in sums[0].find_all(exp.Column)):
        return None
    filled = sums[0].transform(
        lambda part: exp.convert(numbers[part.name.lower()]) if isinstance(part, exp.Column) else part
    )
    worked = value_of(filled.sql(dialect="sqlite"))
    return worked if worked and type(worked.value) in (int, float) else None


def _tables(tables: Mapping[str, Sequence[Row]], words: str, briefing: Briefing) -> str:
    """Of a long table, the rows that share most words with the request. The statement still runs on all."""
    wanted, lines, today = set(stems(words)), [], briefing.evidence.today
    for name, rows in tables.items():
        columns = list(dict.fromkeys(key for row in rows for key in _cells(row)))
        written = [f"({', '.join(_literal(row.get(key)) for key in columns)})" for row in rows]
        kept, room = set[int](), briefing.limit // 2 // len(tables)
        nearest = sorted(range(len(rows)), key=lambda at: -len(wanted & set(stems(written[at]))))
        for place in nearest[:_MOST_ROWS_SHOWN]:
            room -= len(written[place])
            kept |= {place} if room >= 0 or not kept else set()
        lines.append(f"Table {name} ({', '.join(map(column_name, columns))}):")
        lines += [written[at] for at in sorted(kept)]
        lines += [f"and {len(rows) - len(kept):,} more"] if len(kept) < len(rows) else []
    if any(f"'{today.year + change}-" in line for line in lines for change in (-1, 0, 1)):
        lines.insert(0, _days_in("\n".join(lines), today))
    return "\n".join(lines)


def _days_in(shown: str, today: date) -> str:
    """Today, tomorrow and the other days of the coming week that the rows hold."""
    tomorrow, *later = (today + timedelta(days=ahead) for ahead in range(1, 8))
    held = "".join(f" {day:%A} is {day}." for day in later if str(day) in shown)
    return f"Today is {today:%A %Y-%m-%d}. Tomorrow is {tomorrow:%A %Y-%m-%d}.{held}"


def _cells(row: Row) -> Row:
    return {key: cell for key, cell in row.items() if not isinstance(cell, dict | list)}


def _literal(cell: Json) -> str:
    if isinstance(cell, str):
        return exp.Literal.string(" ".join(cell.split())[:_LONGEST_CELL]).sql()
    return "NULL" if cell is None or isinstance(cell, dict | list) else str(cell).upper()
