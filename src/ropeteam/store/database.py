"""The database that `ROPETEAM_DB` names: opening it, checking its format, and reading and writing in it."""

import asyncio
import os
import re
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

import sqlalchemy as sa

from ropeteam.store.backend import PATIENCE_SECONDS, Backend, ForeignData, NewerData, Statement, Values
from ropeteam.store.schema import FORMAT_VERSION
from ropeteam.store.sqlite import SQLite
from ropeteam.text.files import home_folder
from ropeteam.values.errors import BadInput

if TYPE_CHECKING:
    from psycopg.sql import Composed

T = TypeVar("T")
P = ParamSpec("P")

_POSTGRESQL_URL = re.compile(r"postgres(ql)?(\+psycopg)?://")
_NO_FILE = re.compile(
    r"""
    ^\s*$ | ^:memory:$ | ^\$ | ^["']  # Blanks, no file at all, or what a shell would have replaced
    | ^(postgres(ql)?|sqlite|file):  # A URL that lacks a slash
    | ^[^/\\]*:[^/\\]*@  # A URL that lacks its scheme
    | (^|[\s;])(host|hostaddr|server|service|dbname|user|password)\s*=  # A connection string
    """,
    re.VERBOSE | re.IGNORECASE,
)
_WAY_OUT = "Give it a SQLite file or a postgresql:// URL."

_IN_EVERY_FORMAT = {"alembic_version", "rooms", "events"}
_VERSION = Statement(sa.select(sa.table("alembic_version", sa.column("version_num"))))


def database_location() -> Path | str:
    """The URL of a PostgreSQL database, or the path of a SQLite file."""
    named = os.environ.get("ROPETEAM_DB", "").strip()
    return named if _POSTGRESQL_URL.match(named) else database_path()


def database_path() -> Path:
    """`ROPETEAM_DB`, as a path or a `sqlite:///` URL, or else a file in the home folder."""
    named = os.environ.get("ROPETEAM_DB", "").removeprefix("sqlite:///")
    if not named:
        return (home_folder() / "ropeteam.db").absolute()
    if kind := re.match(r"([\w+:]+)://", named):
        raise BadInput(f"ROPETEAM_DB names a {kind[1]} database. {_WAY_OUT}")
    path = Path(os.path.expanduser(named))  # noqa: PTH111 - Path.expanduser raises on an unknown user.
    # A slip must not make a new file, which would look like lost data and have the password in its name.
    is_slip = "://" in named or _NO_FILE.search(named) or str(path).startswith("~")
    if is_slip and not os.path.lexists(path):
        raise BadInput(f"ROPETEAM_DB is neither a path nor a URL. {_WAY_OUT}")
    return path.absolute()


class Database:
    path: Path
    """SQLite only."""
    room_locks_path: str
    """SQLite only. It is the same by whichever link a process reaches the database."""
    conninfo: str
    """PostgreSQL only: for psycopg. It holds the password, so show `name` instead."""
    session_setup: "Composed"
    """PostgreSQL only: what a connection runs before it uses a table."""

    def __init__(self, location: Path | str, *, is_scratch: bool = False, migrate: bool = True) -> None:
        """A scratch database can be made again, so it doesn't wait for the disk.

        Without `migrate` it is left as it is found, and nothing is made.
        """
        self.location = location
        self.is_postgresql = bool(_POSTGRESQL_URL.match(str(location)))
        self._backend: Backend
        if self.is_postgresql:
            from ropeteam.store.postgresql import PostgreSQL

            self._backend = server = PostgreSQL(str(location))
            self.conninfo, self.session_setup = server.conninfo, server.session_setup
        else:
            self.path = Path(location)
            self.room_locks_path = f"{os.path.realpath(self.path)}.work"
            self._backend = SQLite(self.path, is_scratch=is_scratch)
        self.name = self._backend.name
        self._turn = threading.Lock()
        self._is_migrated = False
        try:
            if migrate:
                self._migrate()
                self._is_migrated = True
        except BaseException:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """Each statement sees all that was committed before it."""
        with self._explained(), self._backend.engine.connect() as connection:
            yield connection

    def read(self, query: Callable[Concatenate[sa.Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """One query, on a connection of its own."""
        with self.reading() as connection:
            return query(connection, *args, **kwargs)

    def rows(self, query: sa.Executable, values: Values | None = None) -> Sequence[Any]:
        with self.reading() as connection:
            return connection.execute(query, values).all()

    def scalars(self, query: sa.Executable) -> list[Any]:
        """The first column of each row."""
        return [row[0] for row in self.rows(query)]

    def change(self, statement: sa.UpdateBase, *, serial: bool = True) -> int:
        """One statement, in a transaction of its own. Gives the number of rows that it changed."""
        with self.writing(serial=serial) as connection:
            return connection.execute(statement).rowcount

    async def look_up(self, read: Callable[[], T]) -> T:
        """For async code that reads a few rows by their key, and takes no lock. All else needs a thread.

        SQLite answers sooner than a thread wakes, and in WAL mode no writer holds a reader up.
        """
        if self.is_postgresql:
            return await asyncio.to_thread(read)
        await asyncio.sleep(0)  # A caller that polls must not starve other tasks.
        return read()

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        """Every statement sees the same moment, while writers go on."""
        with self.reading() as connection:
            self._backend.begin_snapshot(connection)
            yield connection

    @contextmanager
    def writing(self, *, serial: bool = True) -> Iterator[sa.Connection]:
        """One transaction, which is on disk when the block ends.

        Serial transactions run one at a time, across all processes, so each can act on what it reads. A
        compare-and-set needs no such turn, and on PostgreSQL it then runs beside the others.
        """
        turn = self._own_turn() if serial or not self.is_postgresql else nullcontext()
        with self._explained(), turn, self._backend.engine.begin() as connection:
            self._backend.begin(connection, serial=serial)
            if self._is_migrated:
                self._refuse_if_upgraded(connection)
            yield connection

    def check_format(self) -> None:
        """Raise unless it answers, has its tables, and has not been upgraded since it was opened."""
        self.read(self._refuse_if_upgraded)

    def stored_format(self) -> str | None:
        """None while there are no tables. Raises for another program's data, and for a newer release's."""
        if not self.is_postgresql and not self.path.exists():
            return None
        return self.read(self._format)

    def erase_deleted(self) -> None:
        """Take what was deleted out of the database's files too, as far as its engine allows."""
        with self._explained():
            self._backend.erase_deleted()

    def close(self) -> None:
        self._backend.close()

    def _migrate(self) -> None:
        with self._explained():
            self._backend.prepare()
        if self.stored_format() == FORMAT_VERSION:
            return
        from ropeteam.store.migrations import upgrade

        with self._explained(), self._backend.migrating(), self.writing() as connection:
            if self._format(connection) != FORMAT_VERSION:  # Another process may have been first.
                upgrade(connection)

    def _format(self, connection: sa.Connection) -> str | None:
        tables = self._backend.tables(connection)
        if not tables:
            return None
        found = _VERSION.rows(connection, {}) if tables >= _IN_EVERY_FORMAT else ()
        version = str(found[0][0]) if found else ""
        if not re.fullmatch(r"[0-9]{4}", version):
            raise ForeignData(f"{self.name} is another program's database. {self._backend.elsewhere}")
        self._refuse_if_upgraded(connection)
        return version

    def _refuse_if_upgraded(self, connection: sa.Connection) -> None:
        if any(str(version) > FORMAT_VERSION for (version,) in _VERSION.rows(connection, {})):
            raise NewerData(f"{self.name} was written by a newer Ropeteam. Upgrade Ropeteam to open it.")

    @contextmanager
    def _own_turn(self) -> Iterator[None]:
        """Threads queue here: SQLite would have them poll, and a frozen process would hold many places."""
        if not self._turn.acquire(timeout=PATIENCE_SECONDS):
            raise TimeoutError("database is locked")
        try:
            yield
        finally:
            self._turn.release()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.DBAPIError as error:
            raise self._backend.explain(error.orig or error) from None
        except sa.exc.TimeoutError:
            raise self._backend.explain(TimeoutError("every connection is in use")) from None
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:  # SQLite quotes a damaged schema.
            raise self._backend.explain(error) from None
