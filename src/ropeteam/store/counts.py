"""Questions about the whole database, for `doctor`, health checks and metrics. None changes it."""

from datetime import timedelta

import sqlalchemy as sa

from ropeteam.store.database import Database
from ropeteam.store.rooms import of_study
from ropeteam.store.schema import events, metadata, rooms
from ropeteam.values.errors import StoreError

_MAY_CREATE = (
    "SELECT has_schema_privilege(current_schema(), 'CREATE') "
    "AND current_setting('transaction_read_only') = 'off'"
)

HEARTBEAT_SECONDS = 2.0
STALLED_SECONDS = 10.0
"""A worker with no heartbeat for this long counts as dead."""

_jobs = sa.table("procrastinate_jobs", sa.column("lock"), sa.column("status"))
_workers = sa.table("procrastinate_workers", sa.column("last_heartbeat"))
_DUE = sa.select(rooms.c.id, rooms.c.last_seq).where(
    rooms.c.wake_at <= sa.bindparam("now"), ~sa.exists().where(_jobs.c.lock == rooms.c.id)
)


def answers(database: Database) -> bool:
    """Whether it can be read, and is still in this release's format."""
    try:
        database.check_format()
    except StoreError:
        return False
    return True


def rooms_by_status(database: Database, study: str | None = None) -> dict[str, int]:
    query = sa.select(rooms.c.status, sa.func.count()).where(of_study(study)).group_by(rooms.c.status)
    return dict(database.rows(query))


def try_writing(database: Database) -> None:
    """The database checks its locks and the user's rights, though no row matches. Raises StoreError."""
    database.change(rooms.update().where(sa.false()).values(last_seq=0), serial=False)


def may_create_tables(database: Database) -> bool:
    """PostgreSQL only."""
    return all(database.scalars(sa.text(_MAY_CREATE)))


def read_each_table(database: Database) -> None:
    """Raises StoreError if a table or column of the current format is missing, or may not be read."""
    for table in metadata.tables.values():
        database.rows(table.select().limit(0))


def rooms_missing_events(database: Database) -> list[str]:
    stored = sa.select(sa.func.count()).where(events.c.room == rooms.c.id).scalar_subquery()
    return database.scalars(sa.select(rooms.c.id).where(rooms.c.last_seq != stored))


def jobs_waiting(database: Database) -> int:
    """Jobs that no worker has taken yet."""
    return _count(database, _jobs, _jobs.c.status == sa.literal_column("'todo'"))


def live_workers(database: Database) -> int:
    lately = sa.func.now() - timedelta(seconds=STALLED_SECONDS)
    return _count(database, _workers, _workers.c.last_heartbeat > lately)


def due_without_a_job(database: Database, now: float) -> dict[str, int]:
    """The last event's number of each such room."""
    return dict(database.rows(_DUE, {"now": now}))


def _count(database: Database, table: sa.TableClause, condition: sa.ColumnElement[bool]) -> int:
    with database.reading() as connection:
        if connection.scalar(sa.select(sa.func.to_regclass(table.name))) is None:
            return 0
        return connection.scalar(sa.select(sa.func.count()).select_from(table).where(condition)) or 0
