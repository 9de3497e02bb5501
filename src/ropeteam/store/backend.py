"""What differs between SQLite and PostgreSQL, and the data that this release doesn't open."""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any, Protocol

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from ropeteam.store.schema import storable
from ropeteam.values.errors import StoreError

PATIENCE_SECONDS = 30
"""How long a writer waits for its turn."""

Values = Mapping[str, str | float | None]


class ForeignData(StoreError):
    """Another program's."""


class NewerData(StoreError):
    """A later release's."""


class DamagedData(StoreError):
    """A SQLite file that is not whole."""


class Backend(Protocol):
    name: str
    """Safe to show."""
    engine: sa.Engine
    """Its connections begin no transaction by themselves."""
    elsewhere: str
    """What to do if another program's tables are here."""

    def prepare(self) -> None:
        """Make sure that there is a place for the tables. A server's owner makes its database."""
        return

    def begin(self, connection: sa.Connection, *, serial: bool) -> None: ...

    def begin_snapshot(self, connection: sa.Connection) -> None: ...

    def tables(self, connection: sa.Connection) -> set[str]: ...

    def migrating(self) -> AbstractContextManager[None]:
        """Held around the transaction that changes the format."""
        return nullcontext()

    def erase_deleted(self) -> None:
        """No query finds a deleted row. When its bytes leave a server's files is up to the server."""
        return

    def close(self) -> None:
        self.engine.dispose()

    def explain(self, error: BaseException) -> StoreError:
        """The driver's error, with its way out."""


class Statement:
    """One of the few that every command runs. On SQLite, SQLAlchemy's work on it would outweigh its own.

    For columns of plain text and numbers only. `columns` are those that it inserts or sets.
    """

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
