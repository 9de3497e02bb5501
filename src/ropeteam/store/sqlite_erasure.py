"""Taking deleted text out of SQLite's files, without stalling a busy server.

`secure_delete` zeroes a deleted row, and a checkpoint empties the write-ahead log. But a row that once moved
between pages may have left a copy behind. Only rewriting the file removes those, and all writers wait for it.
"""

import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path

from ropeteam.monitoring.logger import Logger
from ropeteam.store.backend import PATIENCE_SECONDS
from ropeteam.values.errors import StoreError

SMALL_BYTES = 8_000_000
"""A file of up to this size is rewritten at once."""
LULL_SECONDS = 2.0
LONGEST_WAIT_SECONDS = 3_600.0

_TRY_SECONDS = 0.05
_GLANCE_SECONDS = 0.1

_logger = Logger(__name__)


class Eraser:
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
