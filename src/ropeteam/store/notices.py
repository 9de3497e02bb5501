"""Hearing at once that something has changed. A notice is only a hint: the truth is in the tables."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import NamedTuple

import sqlalchemy as sa

from ropeteam.store.database import Database
from ropeteam.store.schema import events
from ropeteam.values.errors import StoreError

MOST_TEXT_BYTES = 7_500
"""PostgreSQL carries 8,000 bytes, the topic among them."""

_CHANNEL = "ropeteam"
_GLANCE_SECONDS = 0.05
_PING_SECONDS = 10.0
_RECONNECT_SECONDS = 0.5

_NOTIFY = sa.select(sa.func.pg_notify(_CHANNEL, sa.bindparam("payload")))
_ROW = sa.literal_column("rowid", sa.Integer)
_EVENTS = sa.select(_ROW, events.c.room, events.c.seq)
_NEWEST = _EVENTS.order_by(_ROW.desc()).limit(1)
_SINCE = _EVENTS.where(sa.bindparam("row") <= _ROW).order_by(_ROW)


class Notice(NamedTuple):
    topic: str
    """A room's id, or another word without a space."""
    text: str = ""
    """Empty where something stored has changed."""


GAP = Notice("")
"""Anything may have changed unheard, so read again all that you follow."""


class _Mark(NamedTuple):
    """The newest event that a glance has seen."""

    row: int
    room: str
    seq: int


_ears: dict[asyncio.Queue[Notice], tuple[str, asyncio.AbstractEventLoop]] = {}


def announce(database: Database, topic: str, text: str = "") -> None:
    """Call it after the commit. On SQLite only this process hears it. `logs.append` announces new events."""
    if database.is_postgresql:
        with suppress(StoreError), database.writing(serial=False) as connection:
            notify_on_commit(connection, topic, text)
        return
    for queue, (name, loop) in _ears.copy().items():
        if name == database.name:
            with suppress(RuntimeError):  # Its loop has just closed.
                loop.call_soon_threadsafe(queue.put_nowait, Notice(topic, text))


def notify_on_commit(connection: sa.Connection, topic: str, text: str = "") -> None:
    """For PostgreSQL only."""
    connection.execute(_NOTIFY, {"payload": f"{topic} {text}"})


def heard(database: Database) -> AsyncGenerator[Notice, None]:
    """A room's id when any process adds to its log, and what is announced. It outlasts an outage.

    `GAP` comes first, as soon as nothing more can be missed.
    """
    return _from_postgresql(database) if database.is_postgresql else _from_sqlite(database)


async def _from_postgresql(database: Database) -> AsyncGenerator[Notice, None]:
    import psycopg

    while True:
        with suppress(psycopg.Error):
            async with await psycopg.AsyncConnection.connect(database.conninfo, autocommit=True) as listening:
                await listening.execute(f"LISTEN {_CHANNEL}")
                yield GAP
                while True:
                    while batch := [
                        each async for each in listening.notifies(timeout=_PING_SECONDS, stop_after=1)
                    ]:
                        for each in batch:
                            topic, _, text = each.payload.partition(" ")
                            yield Notice(topic, text)
                    await listening.execute("SELECT 1")  # A connection can die without a word.
        await asyncio.sleep(_RECONNECT_SECONDS)


async def _from_sqlite(database: Database) -> AsyncGenerator[Notice, None]:
    queue: asyncio.Queue[Notice] = asyncio.Queue()
    _ears[queue] = (database.name, asyncio.get_running_loop())
    watch = asyncio.create_task(_watch_the_logs(database, queue))
    try:
        while True:
            yield await queue.get()
    finally:
        del _ears[queue]
        watch.cancel()


async def _watch_the_logs(database: Database, queue: asyncio.Queue[Notice]) -> None:
    """SQLite can't call us. Its row ids rise with each event, so a glance reads only what is new."""
    mark: _Mark | None = None
    while True:
        with suppress(StoreError):
            mark, news = await asyncio.to_thread(_news_since, database, mark)
            for notice in news:
                queue.put_nowait(notice)
        await asyncio.sleep(_GLANCE_SECONDS)


def _news_since(database: Database, mark: _Mark | None) -> tuple[_Mark, list[Notice]]:
    no_event = _Mark(0, "", 0)
    with database.reading() as connection:
        rows = [_Mark(*row) for row in connection.execute(_SINCE, {"row": mark.row})] if mark else []
        if mark == no_event:
            rows.insert(0, no_event)
        # Row ids are used again once the newest events are deleted, and then the mark is gone.
        if not rows or rows[0] != mark:
            return _Mark(*(connection.execute(_NEWEST).first() or no_event)), [GAP]
    return rows[-1], [Notice(room) for room in {each.room for each in rows[1:]}]
