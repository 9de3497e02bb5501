"""A SQLite file as the database, and taking deleted text out of it."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ropeteam.monitoring.logger import Logger
from ropeteam.store.backend import PATIENCE_SECONDS, DamagedData, driver_of
from ropeteam.values.errors import StoreError

_DAMAGE = (
    "malformed",
    "not a database",
    "no such table",
    "no such column",
    "foreign key mismatch",
    "could not decode",
    "can't decode",
)

SMALL_BYTES = 8_000_000
"""A file of up to this size is rewritten at once."""
LULL_SECONDS = 2.0
LONGEST_WAIT_SECONDS = 3_600.0

_TRY_SECONDS = 0.05
_GLANCE_SECONDS = 0.1

_logger = Logger(__name__)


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


class Eraser:
    """`secure_delete` zeroes a deleted row, and a checkpoint empties the write-ahead log.

    But a row that once moved between pages may have left a copy behind. Only rewriting the file removes
    those, and all writers wait for it, so a large file is rewritten in a lull.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._rewriter: threading.Thread | None = None
        self._is_owed = self._is_closing = False

    def erase(self) -> None:
        if self._path.stat().st_size <= SMALL_BYTES:
            self._rewrite()
            return
        with self._lock:
            self._is_owed = True
            if self._rewriter is None:
                # Not a daemon, so that the process doesn't end before it.
                self._rewriter = threading.Thread(target=self._rewrite_later, name="erasure", daemon=False)
                self._rewriter.start()
        self._empty_the_log()

    def finish(self) -> None:
        """Do the rewrite that is owed without waiting for a lull."""
        self._is_closing = True
        if rewriter := self._rewriter:
            rewriter.join()
        self._is_closing = False

    def _rewrite_later(self) -> None:
        while True:
            with self._lock:
                if not self._is_owed:
                    self._rewriter = None
                    return
            try:
                self._wait_for_a_lull()
                self._is_owed = False
                self._rewrite()
            except (sqlite3.Error, StoreError) as error:
                self._is_owed = False
                _logger.warning("Traces of deleted text stay until the next deletion", error)

    def _wait_for_a_lull(self) -> None:
        began = written_at = time.monotonic()
        version = None
        with self._connected() as connection:
            while threading.main_thread().is_alive() and not self._is_closing:
                now, latest = time.monotonic(), connection.execute("PRAGMA data_version").fetchone()
                if latest != version:
                    version, written_at = latest, now
                if now - written_at >= LULL_SECONDS or now - began >= LONGEST_WAIT_SECONDS:
                    return
                time.sleep(_GLANCE_SECONDS)

    def _rewrite(self) -> None:
        with self._connected() as connection:
            connection.execute("VACUUM")
        self._empty_the_log()

    def _empty_the_log(self) -> None:
        """A checkpoint holds up writers while it waits for readers, so it makes short tries."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        with self._connected() as connection:
            connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
            connection.execute(f"PRAGMA busy_timeout={_TRY_SECONDS * 1000:.0f}")
            while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() > deadline:
                    raise StoreError(
                        f"It is deleted, but traces stay in {self._path}-wal until the program that is "
                        "reading the database closes it."
                    )
                time.sleep(_GLANCE_SECONDS)

    def _connected(self) -> closing[sqlite3.Connection]:
        uri = f"{self._path.absolute().as_uri()}?mode=rw"
        return closing(sqlite3.connect(uri, uri=True, timeout=PATIENCE_SECONDS, isolation_level=None))
