"""The metrics that are read from the database."""

from typing import get_args

from ropeteam.monitoring import metrics
from ropeteam.room.state import Status
from ropeteam.store import counts
from ropeteam.store import counts as jobs
from ropeteam.store.database import Database

_NO_ROOMS = {status: 0 for statuses in get_args(Status) for status in get_args(statuses)}


def watch_database(database: Database, study: str | None) -> None:
    metrics.DATABASE_UP.read_with(lambda: counts.answers(database))
    metrics.ROOMS.read_with(lambda: _NO_ROOMS | counts.rooms_by_status(database, study))
    if database.is_postgresql:
        metrics.JOBS_WAITING.read_with(lambda: jobs.jobs_waiting(database))
        metrics.WORKERS.read_with(lambda: jobs.live_workers(database))
