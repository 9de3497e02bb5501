"""The few statements that every command runs. On SQLite, SQLAlchemy's work on them outweighs their own."""

import sqlite3
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from ropeteam.store.columns import storable

Values = Mapping[str, str | float | None]


class Statement:
    """For columns of plain text and numbers only. `columns` are those that it inserts or sets."""

    def __init__(self, statement: sa.Select[*tuple[Any, ...]] | sa.UpdateBase, *columns: str) -> None:
        self._statement, self._columns = statement, list(columns)

    def rows(self, connection: sa.Connection, values: Values) -> Sequence[Any]:
        if connection.dialect.name != "sqlite":
            return connection.execute(self._statement, values).all()
        return driver_of(connection).execute(self._for_sqlite, _storable(values)).fetchall()

    def change(self, connection: sa.Connection, *rows: Values) -> int:
        """Gives the number of rows that it changed."""
        if connection.dialect.name != "sqlite":
            return connection.execute(self._statement, rows).rowcount
        return driver_of(connection).executemany(self._for_sqlite, map(_storable, rows)).rowcount

    @cached_property
    def _for_sqlite(self) -> str:
        return str(
            self._statement.compile(dialect=sqlite.dialect(paramstyle="named"), column_keys=self._columns)
        )


def driver_of(connection: sa.Connection) -> sqlite3.Connection:
    driver = connection.connection.dbapi_connection
    assert isinstance(driver, sqlite3.Connection)
    return driver


def _storable(values: Values) -> Values:
    return {name: storable(value) if isinstance(value, str) else value for name, value in values.items()}
