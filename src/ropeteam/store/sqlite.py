"""A SQLite file as the database."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ropeteam.store.backend import PATIENCE_SECONDS
from ropeteam.store.refusals import DamagedData
from ropeteam.store.sqlite_erasure import Eraser
from ropeteam.store.statements import driver_of
from ropeteam.values.errors import StoreError

_DAMAGE = (
    "malformed",
    "not a database",
    "no such table",
    "no such column",
    "could not decode",
    "can't decode",
)


class SQLite:
    elsewhere = "Give ROPETEAM_DB a file of its own."

    def __init__(self, path: Path, *, is_scratch: bool) -> None:
        self._path, self.name, self._eraser = path, str(path), Eraser(path)
        url = sa.URL.create("sqlite", database=str(path))
        self.engine = sa.create_engine(
            url,
            connect_args={"timeout": PATIENCE_SECONDS},
            hide_parameters=True,
            max_overflow=-1,  # `look_up` must never wait for a connection.
        )
        sa.event.listen(self.engine, "connect", partial(_configure, is_scratch=is_scratch))

    def prepare(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        if not self._path.exists():
            self._path.touch(mode=0o600)  # The log holds secrets in the clear.

    def begin(self, connection: sa.Connection, *, serial: bool) -> None:
        driver_of(connection).execute("BEGIN IMMEDIATE")

    def begin_snapshot(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql("BEGIN")

    def tables(self, connection: sa.Connection) -> set[str]:
        return set(sa.inspect(connection).get_table_names())

    @contextmanager
    def migrating(self) -> Iterator[None]:
        import filelock

        # SQLite doesn't wait for its lock when it changes the journal mode, so first runs take turns here.
        with filelock.FileLock(f"{self._path}.lock", timeout=PATIENCE_SECONDS):
            with self.engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            yield

    def erase_deleted(self) -> None:
        self._eraser.erase()

    def close(self) -> None:
        self._eraser.finish()
        self.engine.dispose()

    def explain(self, error: BaseException) -> StoreError:
        cause = (isinstance(error, OSError) and error.strerror) or str(error)
        if any(sign in cause.lower() for sign in _DAMAGE):
            return DamagedData(
                f"The database {self.name} can't be used: {cause.partition(' with text')[0]}. Move it aside "
                "and restore a backup, or point ROPETEAM_HOME somewhere else."
            )
        if any(sign in cause.lower() for sign in ("full", "no space", "i/o", "quota", "too large")):
            way_out = "The disk may be full. Free some space and go on: all that was logged is kept."
        elif "lock" in cause:
            way_out = "Another program holds it. Close that program and try again."
        else:
            way_out = "Check the file and its folder, or point ROPETEAM_HOME somewhere else."
        return StoreError(f"The database {self.name} can't be used: {cause}. {way_out}")


def _configure(connection: Any, _record: object, *, is_scratch: bool) -> None:
    connection.isolation_level = None  # `writing` begins transactions itself, so schema changes are in one.
    # `started` must survive a power cut.
    connection.execute(f"PRAGMA synchronous={'OFF' if is_scratch else 'FULL'}")
    connection.execute("PRAGMA foreign_keys=ON")
    connection.execute("PRAGMA secure_delete=ON")
