"""Rooms' append-only logs."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from ropeteam.store import checkpoints, notices
from ropeteam.store.backend import Statement
from ropeteam.store.database import Database
from ropeteam.store.schema import events, rooms


class Record(NamedTuple):
    seq: int
    type: str
    version: int
    actor: str
    audience: str
    at: float
    payload: str


class Summary(NamedTuple):
    """What the list of rooms shows of a log."""

    status: str
    request: str
    need: str
    wake_at: float | None


class Opening(NamedTuple):
    id: str
    status: str
    changed_at: float
    payload: str
    """Of the room's second record."""


_FIELDS = [events.c[name] for name in Record._fields]
_IS_ROOM = rooms.c.id == sa.bindparam("room")
_IS_AFTER = (rooms.c.last_seq == sa.bindparam("after")) & (
    rooms.c.changed_at == sa.func.coalesce(sa.bindparam("after_at", type_=sa.Double), rooms.c.changed_at)
)
_LATEST = ("last_seq", "changed_at", *Summary._fields)

_OPEN = Statement(rooms.insert(), "id", "opened_at", *_LATEST)
_CLAIM = Statement(rooms.update().where(_IS_ROOM, _IS_AFTER), *_LATEST)
_ADD = Statement(events.insert(), "room", *Record._fields)
_REWRITE = Statement(
    events.update().where(events.c.room == sa.bindparam("whose"), events.c.seq == sa.bindparam("which")),
    "type",
    "version",
    "payload",
)
_LAST = Statement(sa.select(rooms.c.last_seq, rooms.c.changed_at).where(_IS_ROOM))
_READ = Statement(
    sa.select(*_FIELDS)
    .where(events.c.room == sa.bindparam("room"), events.c.seq >= sa.bindparam("after"))
    .order_by(events.c.seq)
)


def append(
    database: Database,
    room: str,
    records: Sequence[Record],
    summary: Summary,
    after_at: float | None = None,
    rewritten: Sequence[Record] | None = None,
) -> bool:
    """Add records that follow on from the log's last one. False, adding nothing, if another came first.

    `after_at` is that last record's time, which tells the log from one that was restored in its place.
    `rewritten` records take the places of earlier ones, which only a withdrawal may ask for.
    """
    after = records[0].seq - 1
    now = {"last_seq": records[-1].seq, "changed_at": records[-1].at, **summary._asdict()}
    with database.writing(serial=False) as connection:
        if after == 0:
            _OPEN.change(connection, {"id": room, "opened_at": records[0].at, **now})
        elif not _CLAIM.change(connection, {"room": room, "after": after, "after_at": after_at, **now}):
            return False
        _ADD.change(connection, *({"room": room, **record._asdict()} for record in records))
        if rewritten is not None:
            checkpoints.remove(connection, room)
            for record in rewritten:
                _REWRITE.change(connection, {"whose": room, "which": record.seq, **record._asdict()})
        if database.is_postgresql:
            notices.notify_on_commit(connection, room)
    if not database.is_postgresql:  # This process's pages need not wait for the next glance.
        notices.announce(database, room)
    return True


def read(database: Database, room: str, after: int = 0, after_at: float | None = None) -> list[Record] | None:
    """None if there is no such room, or if its record `after` is not the one of that time."""
    with database.reading() as connection:
        if after and _ends_at(connection, room, after, after_at):
            return []
        records = list(map(Record._make, _READ.rows(connection, {"room": room, "after": after})))
    if not records or (after and after_at not in (None, records[0].at)):
        return None
    return records[1:] if after else records


def between(database: Database, room: str, first: int, last: int) -> list[Record]:
    """Both included."""
    query = sa.select(*_FIELDS).where(events.c.room == room, events.c.seq.between(first, last))
    return list(map(Record._make, database.rows(query.order_by(events.c.seq))))


def every_record(database: Database) -> Iterator[tuple[str, Record]]:
    """With its room, in no order, and with only a few in memory."""
    query = sa.select(events.c.room, *_FIELDS).execution_options(yield_per=500)
    with database.snapshot() as connection, connection.execute(query) as result:
        for room, *fields in result:
            yield room, Record(*fields)


def ends_at(database: Database, room: str, seq: int, at: float) -> bool:
    """Whether the log's last record has that number and time."""
    return database.read(_ends_at, room, seq, at)


def since_latest(
    database: Database, first: str, others: Collection[str], *, status: str
) -> dict[str, list[Record]]:
    """For each room with that status: its latest record of the type `first`, and the `others` after it."""
    earlier = events.alias()
    latest = sa.select(earlier.c.seq).where(earlier.c.room == rooms.c.id, earlier.c.type == first)
    since = latest.order_by(earlier.c.seq.desc()).limit(1).correlate(rooms).scalar_subquery()
    query = (
        sa.select(rooms.c.id, *_FIELDS)
        .join_from(rooms, events, (events.c.room == rooms.c.id) & (events.c.seq >= since))
        .where(rooms.c.status == status, events.c.type.in_([first, *others]))
    )
    found: dict[str, list[Record]] = {}
    for room, *fields in database.rows(query):
        found.setdefault(room, []).append(Record(*fields))
    return {room: sorted(records) for room, records in found.items()}


def opened_with(database: Database, second: str) -> list[Opening]:
    """The rooms whose second record has that type, newest first."""
    query = (
        sa.select(rooms.c.id, rooms.c.status, rooms.c.changed_at, events.c.payload)
        .join_from(rooms, events, (events.c.room == rooms.c.id) & (events.c.seq == 2))
        .where(events.c.type == second)
        .order_by(rooms.c.opened_at.desc())
    )
    return [Opening(*row) for row in database.rows(query)]


def _ends_at(connection: sa.Connection, room: str, seq: int, at: float | None) -> bool:
    return [tuple(row) for row in _LAST.rows(connection, {"room": room})] == [(seq, at)]
