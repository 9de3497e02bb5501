"""On SQLite: a lock for each room, which tells other processes that this one is at work on it.

It is a byte's lock in an empty file beside the database. So it costs no write, and ends with its process.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256

from ropeteam.store.database import Database


class _LockFile:
    """The system keeps one lock a byte for the whole process, and drops all when any descriptor closes."""

    def __init__(self, path: str) -> None:
        self.descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        self.holds: dict[str, list[bool]] = {}
        """For each room, whether each of its holders here wants it alone."""

    def hold(self, room: str, holds: list[bool]) -> bool:
        if sys.platform != "win32":
            import fcntl

            kind = (fcntl.LOCK_EX if any(holds) else fcntl.LOCK_SH) | fcntl.LOCK_NB
            byte = int.from_bytes(sha256(room.encode()).digest()[:6])
            try:
                fcntl.lockf(self.descriptor, kind if holds else fcntl.LOCK_UN, 1, byte)
            except (BlockingIOError, PermissionError):
                return False
            except OSError:
                pass  # The file system has no locks.
        self.holds[room] = holds
        if not holds:
            del self.holds[room]
        return True


_files: dict[tuple[int, str], _LockFile] = {}
"""By process and path, since a forked child has none of its parent's locks."""
_turn = threading.Lock()


@contextmanager
def trying(database: Database, room: str, *, alone: bool) -> Iterator[bool]:
    """Hold the lock while the block runs, or give False at once if another process is in the way.

    A lock only saves work, so where none can be had, nobody is in the way.
    """
    key = os.getpid(), database.room_locks_path
    with _turn:
        if key not in _files:
            with suppress(OSError):
                _files[key] = _LockFile(database.room_locks_path)
        file = _files.get(key)
        is_held = file is not None and file.hold(room, [*file.holds.get(room, ()), alone])
        _close_if_unused(key)
    try:
        yield is_held or file is None
    finally:
        if file and is_held:
            with _turn:
                others = list(file.holds[room])
                others.remove(alone)
                file.hold(room, others)
                _close_if_unused(key)


def _close_if_unused(key: tuple[int, str]) -> None:
    if key in _files and not _files[key].holds:
        os.close(_files.pop(key).descriptor)
