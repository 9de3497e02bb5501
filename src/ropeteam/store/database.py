"""Opening the database, keeping it current, and putting its failures into words."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ropeteam.store.schema import FORMAT_VERSION
from ropeteam.values.errors import BadInput, StoreError
from ropeteam.values.folders import home_folder

_BUSY_SECONDS = 30


def database_path() -> Path:
    """`ROPETEAM_DB`, as a path or a `sqlite:///` URL, or else a file in the home folder."""
    named = os.environ.get("ROPETEAM_DB", "").removeprefix("sqlite:///")
    if "://" in named:
        raise BadInput(f"ROPETEAM_DB names a {named.split('://')[0]} database. Give it a SQLite file.")
    return (Path(named).expanduser() if named else home_folder() / "ropeteam.db").absolute()


class Database:
    def __init__(self, path: Path, *, is_scratch: bool = False) -> None:
        """A scratch database can be made again, so it doesn't wait for the disk."""
        self.path = path
        url = sa.URL.create("sqlite", database=str(path))
        self._engine = sa.create_engine(url, connect_args={"timeout": _BUSY_SECONDS}, hide_parameters=True)
        sa.event.listen(self._engine, "connect", partial(_configure, is_scratch=is_scratch))
        with self._explained():
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            if not path.exists():
                path.touch(mode=0o600)  # The log holds secrets in the clear.
        if self._version() != FORMAT_VERSION:
            self._migrate()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with self._explained(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """One transaction, which is on disk when the block ends."""
        with self._explained(), self._engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def erase_deleted(self) -> None:
        """Deleted rows linger in free pages and in the write-ahead log until both are written afresh."""
        with self.reading() as connection:
            connection.exec_driver_sql("VACUUM")
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
                raise StoreError(
                    f"It is deleted, but traces stay in {self.path}-wal until the program that is reading "
                    "the database closes it."
                )

    def close(self) -> None:
        self._engine.dispose()

    def _version(self) -> str | None:
        with self.reading() as connection:
            tables = set(sa.inspect(connection).get_table_names())
            if not tables:
                return None
            query = sa.text("SELECT version_num FROM alembic_version")
            version = str(connection.scalar(query)) if "alembic_version" in tables else ""
        if not re.fullmatch(r"[0-9]{4}", version):
            raise StoreError(
                f"{self.path} is another program's database. Give ROPETEAM_DB a file of its own."
            )
        if version > FORMAT_VERSION:
            raise StoreError(f"{self.path} was written by a newer Ropeteam. Upgrade Ropeteam to open it.")
        return version

    def _migrate(self) -> None:
        import filelock
        from alembic import command
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", "ropeteam.store:migrations")
        # SQLite doesn't wait for its lock when it changes the journal mode, so first runs take turns here.
        with self._explained(), filelock.FileLock(f"{self.path}.lock", timeout=_BUSY_SECONDS):
            with self.reading() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            with self.writing() as connection:
                config.attributes["connection"] = connection
                command.upgrade(config, "head")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.DBAPIError, OSError) as error:
            cause = str(error.orig) if isinstance(error, sa.exc.DBAPIError) else error.strerror or str(error)
            if any(sign in cause.lower() for sign in ("full", "no space", "i/o", "quota", "too large")):
                way_out = "The disk may be full. Free some space and go on: all that was logged is kept."
            elif "lock" in cause:
                way_out = "Another program holds it. Close that program and try again."
            else:
                way_out = "Check the file and its folder, or point ROPETEAM_HOME somewhere else."
            raise StoreError(f"The database {self.path} can't be used: {cause}. {way_out}") from None


def _configure(connection: Any, _record: object, *, is_scratch: bool) -> None:
    connection.isolation_level = None  # `writing` begins transactions itself, so schema changes are in one.
    # `started` must survive a power cut.
    connection.execute(f"PRAGMA synchronous={'OFF' if is_scratch else 'FULL'}")
    connection.execute("PRAGMA foreign_keys=ON")
