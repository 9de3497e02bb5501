"""Copies of a database in a SQLite file."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ropeteam.store.database import Database
from ropeteam.store.migrations import upgrade
from ropeteam.store.schema import participants, rooms

_BATCH_ROWS = 500


def make_copy(database: Database, version: str, path: Path) -> None:
    """As of one moment, while writers go on. It stays in the database's format, and holds nothing deleted."""
    path.parent.mkdir(exist_ok=True)
    if not database.is_postgresql:
        with database.reading() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(path),))
        return
    with closing(Database(path, is_scratch=True, migrate=False)) as copy, copy.writing() as target:
        upgrade(target, to=version)
        tables = sa.MetaData()
        tables.reflect(target, only=lambda name, _: name != "alembic_version")
        with database.snapshot() as source:
            for table in tables.sorted_tables:
                for rows in batches(source, sa.select(table)):
                    target.execute(table.insert(), rows)


def batches(connection: sa.Connection, query: sa.Select[Any]) -> Iterator[list[dict[str, Any]]]:
    """The rows of a query, with only a few in memory."""
    with connection.execute(query.execution_options(yield_per=_BATCH_ROWS)) as result:
        names = list(result.keys())
        for rows in result.partitions():
            yield [dict(zip(names, row, strict=True)) for row in rows]


def sizes(copy: Database) -> tuple[int, int]:
    """How many rooms and participants it has."""
    counts = (
        sa.select(sa.func.count()).select_from(each).scalar_subquery() for each in (rooms, participants)
    )
    with copy.reading() as connection:
        room_count, participant_count = connection.execute(sa.select(*counts)).one()
    return room_count, participant_count
