"""Checking a SQLite file, above all a backup's copy, so that nothing restored breaks what is there."""

from collections import deque
from typing import Any

import sqlalchemy as sa

from ropeteam.store.database import Database
from ropeteam.store.schema import events, metadata, rooms

_KINDS: dict[type, str] = {sa.Integer: "integer", sa.Boolean: "integer", sa.Double: "real"}
_YEAR_9999 = 253_370_764_800


def is_file_sound(copy: Database) -> bool:
    """Whether its pages are whole and each row has its parent, in any format."""
    with copy.reading() as connection:
        is_whole = connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar() == "ok"
        return is_whole and not connection.exec_driver_sql("PRAGMA foreign_key_check").first()


def is_sound(copy: Database) -> bool:
    """Whether each value also fits its column, in this release's format."""
    if not is_file_sound(copy):
        return False
    with copy.reading() as connection:
        for table in metadata.tables.values():
            if connection.scalar(
                sa.select(sa.exists().select_from(table).where(sa.or_(*map(_misfit, table.c))))
            ):
                return False
            deque(connection.execute(sa.select(table)), maxlen=0)  # Text that is not UTF-8 raises.
    return True


def statuses(copy: Database) -> set[str]:
    with copy.reading() as connection:
        return set(connection.scalars(sa.select(rooms.c.status).distinct()))


def event_versions(copy: Database) -> dict[str, int]:
    """The highest version of each type of event in it."""
    query = sa.select(events.c.type, sa.func.max(events.c.version)).group_by(events.c.type)
    with copy.reading() as connection:
        return dict(connection.execute(query).all())


def _misfit(column: sa.Column[Any]) -> sa.ColumnElement[bool]:
    """SQLite lets any column hold any value. A damaged event may pass, since it spoils only its own room."""
    kind = _KINDS.get(type(column.type), "text")
    misfit: sa.ColumnElement[bool] = sa.func.typeof(column) != kind
    if kind == "real":
        misfit |= ~column.between(0, _YEAR_9999)
    elif column.name == "payload" and column.table is not events:
        misfit |= sa.func.json_valid(column) == 0
    return column.is_not(None) & misfit
