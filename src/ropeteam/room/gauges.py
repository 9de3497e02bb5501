"""The metrics that are read from the database."""

from typing import get_args

from ropeteam.monitoring import metrics
from ropeteam.room.state import Status
from ropeteam.store import counts
from ropeteam.store.database import Database
from ropeteam.values.errors import StoreError

_NO_ROOMS = {status: 0 for statuses in get_args(Status) for status in get_args(statuses)}


def watch_database(database: Database) -> None:
    def is_up() -> bool:
        try:
            counts.ping(database)
        except StoreError:
            return False
        return True

    metrics.DATABASE_UP.read_with(is_up)
    metrics.ROOMS.read_with(lambda: _NO_ROOMS | counts.rooms_by_status(database))
