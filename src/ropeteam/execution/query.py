"""A built-in step that filters, joins and sums earlier results with SQL, so that no model does the sums.

`query_tables.py` finds the tables, `query_sql.py` rewrites the statement, and `query_process.py` runs it.
"""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from ropeteam.execution.query_tables import Table, tables_in
from ropeteam.values.base import Json
from ropeteam.values.errors import BadInput
from ropeteam.values.tool import ToolResult, ToolSpec

__all__ = ["QUERY", "Table", "describe", "run_query", "tables_in", "with_query"]

QUERY = ToolSpec(
    name="query_results",
    description="Filter, join, count or sum earlier results, CSV text too, with one SQLite SELECT.",
    parameters={"type": "object", "properties": {"sql": {"type": "string"}}, "required": ["sql"]},
    effect="read",
    effect_basis="declared",
)

MAX_SECONDS = 2.0
MAX_ROWS = 5_000
MAX_CHARS = 5_000_000
"""Of one value, and of the whole result."""
MAX_MEMORY_BYTES = 200_000_000
_LOADING_SECONDS = 60
_SHOWN_COLUMNS = 40


def with_query(tools: Sequence[ToolSpec]) -> list[ToolSpec]:
    """A tool of the user's own with the same name wins."""
    return list(tools) if any(tool.name == QUERY.name for tool in tools) else [*tools, QUERY]


def describe(tables: Mapping[str, Table]) -> str:
    """A line for each table: `invoices(id, customer, amount): 400 rows`."""
    return "\n".join(_line(name, table) for name, table in tables.items())


def run_query(sql: str, results: Mapping[str, Json]) -> ToolResult:
    """The rows as objects, or an error that says what there is to query. Blocks."""
    from ropeteam.execution.query_sql import read_statement

    tables = tables_in(results)
    try:
        statement = read_statement(sql)
        named = {name: table for name, table in tables.items() if name in statement.names}
        return ToolResult(value=_rows(statement.written, statement.exact, named))
    except BadInput as error:
        on_offer = f"The tables are:\n{describe(tables)}" if tables else "There are no results to query yet."
        return ToolResult(value=f"{error} {on_offer}", is_error=True)


def _line(name: str, table: Table) -> str:
    shown = [f"{each.name} TEXT" if each.looks_numeric else each.name for each in table.columns]
    if len(shown) > _SHOWN_COLUMNS:
        shown[_SHOWN_COLUMNS:] = [f"and {len(shown) - _SHOWN_COLUMNS} more"]
    return f"{name}({', '.join(shown)}): {len(table)} row{'' if len(table) == 1 else 's'}"


def _rows(written: str, exact: str, tables: Mapping[str, Table]) -> Json:
    """In a process of its own, since SQLite limits memory only for a whole process, rooms' logs included."""
    import subprocess

    job = {
        "written": written,
        "exact": exact,
        "tables": {
            name: [(each.name, each.kind, each.cells) for each in table.columns]
            for name, table in tables.items()
        },
        "limits": {"seconds": MAX_SECONDS, "rows": MAX_ROWS, "chars": MAX_CHARS, "bytes": MAX_MEMORY_BYTES},
    }
    command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("query_process.py"))]
    try:
        ran = subprocess.run(
            command, input=json.dumps(job).encode(), capture_output=True, timeout=_LOADING_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BadInput(f"The query could not be started ({type(error).__name__}).") from None
    if ran.stderr.startswith(b"Timeout"):
        raise BadInput(f"The query ran over the limit of {MAX_SECONDS:g} seconds. Join on equal values.")
    if ran.returncode:
        raise BadInput(f"The query's process ended with code {ran.returncode}.")
    reply: dict[str, Json] = json.loads(ran.stdout)
    if "error" in reply:
        raise BadInput(str(reply["error"]))
    return reply["rows"]
