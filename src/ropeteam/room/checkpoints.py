"""A long room's folds, stored so that a process which meets it folds only the events after them.

A checkpoint is only a cache. One that other code made, or that is damaged, is passed over.
"""

import hashlib
import math
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from pickle import PicklingError
from secrets import token_bytes
from typing import Any

import pydantic

from ropeteam.monitoring.logger import Logger
from ropeteam.room.packing import packed, unpacked
from ropeteam.store import checkpoints as stored
from ropeteam.store.database import Database
from ropeteam.values.errors import StoreError

FIRST_SEQ = 500
"""A shorter log is folded about as soon as a checkpoint is checked."""
EVENTS_BETWEEN = 100

_LOADED_AT = time.time()

_logger = Logger(__name__)


class Checkpoints:
    """One room's. Each viewer who has a fold of their own has a checkpoint of their own."""

    def __init__(self, database: Database, room: str) -> None:
        self._database, self._room = database, room
        self._latest: dict[str, int] = {}

    @staticmethod
    def may_exist(seq: float) -> bool:
        return seq >= FIRST_SEQ

    def load(self, viewer: str, up_to: float = math.inf) -> Any:
        """What was saved at an event that is still in the log, and no later than `up_to`. Or else None."""
        found = stored.read(self._database, self._room, viewer) if self.may_exist(up_to) else None
        if not found or found.seal != self._seal(viewer, found.seq, found.at, found.content):
            return None
        if found.seq > up_to:
            return None
        self._latest[viewer] = found.seq
        return unpacked(found.content)

    def is_due(self, viewer: str, seq: int) -> bool:
        """The larger they grow the rarer they are, so that each event's share of the cost stays the same."""
        if viewer not in self._latest:
            return self.may_exist(seq)
        oldest_of_use = seq - max(EVENTS_BETWEEN, seq // 100)
        if self._latest[viewer] <= oldest_of_use:  # Another process may have saved one since.
            with suppress(StoreError):
                self._latest[viewer] = stored.seq_of(self._database, self._room, viewer)
        return self._latest[viewer] <= oldest_of_use

    def save(self, viewer: str, seq: int, at: float, value: object) -> None:
        """Only if the log still ends with that event, so what a withdrawal erased is never stored again."""
        self._latest[viewer] = seq
        try:
            content = packed(value)
            checkpoint = stored.Checkpoint(seq, at, self._seal(viewer, seq, at, content), content)
            stored.save(self._database, self._room, viewer, checkpoint)
        except (StoreError, PicklingError, RecursionError) as error:  # The command before it has succeeded.
            _logger.warning("A long room has no new checkpoint", error, room=self._room)

    def _seal(self, viewer: str, seq: int, at: float, content: bytes) -> str:
        digest = hashlib.sha256(_code() + ascii((self._room, viewer, seq, at)).encode())
        digest.update(content)
        return digest.hexdigest()


@cache
def _code() -> bytes:
    """Stands for the code that folds. Where that can't be told, it is this process's alone."""
    files = sorted(map(str, Path(__file__).parents[1].rglob("*.py")))
    digest = hashlib.sha256(f"{sys.version} {pydantic.VERSION}".encode())
    try:
        for file in map(Path, files):
            digest.update(file.read_bytes())
            if max((status := file.stat()).st_mtime, status.st_ctime) > _LOADED_AT:
                return token_bytes()  # It was upgraded under this process, which may still run the old code.
    except OSError:
        return token_bytes()
    return digest.digest() if files else token_bytes()
