"""Questions about jobs and workers, which need no Procrastinate."""

from datetime import timedelta

import sqlalchemy as sa

from ropeteam.store.database import Database
from ropeteam.store.schema import rooms

HEARTBEAT_SECONDS = 2.0
STALLED_SECONDS = 10.0
"""A worker with no heartbeat for this long counts as dead."""

_jobs = sa.table("procrastinate_jobs", sa.column("lock"), sa.column("status"))
_workers = sa.table("procrastinate_workers", sa.column("last_heartbeat"))
_DUE = sa.select(rooms.c.id, rooms.c.last_seq).where(
    rooms.c.wake_at <= sa.bindparam("now"), ~sa.exists().where(_jobs.c.lock == rooms.c.id)
)


def waiting(database: Database) -> int:
    """Jobs that no worker has taken yet."""
    return _count(database, _jobs, _jobs.c.status == sa.literal_column("'todo'"))


def live_workers(database: Database) -> int:
    lately = sa.func.now() - timedelta(seconds=STALLED_SECONDS)
    return _count(database, _workers, _workers.c.last_heartbeat > lately)


def due_without_a_job(database: Database, now: float) -> dict[str, int]:
    """The last event's number of each such room."""
    with database.reading() as connection:
        return dict(connection.execute(_DUE, {"now": now}).all())


def _count(database: Database, table: sa.TableClause, condition: sa.ColumnElement[bool]) -> int:
    with database.reading() as connection:
        if connection.scalar(sa.select(sa.func.to_regclass(table.name))) is None:
            return 0
        return connection.scalar(sa.select(sa.func.count()).select_from(table).where(condition)) or 0
