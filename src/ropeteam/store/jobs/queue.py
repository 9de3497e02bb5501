"""Queueing rooms, and working them off. A job holds a room's id and nothing else."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

import procrastinate
import psycopg
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException
from procrastinate.jobs import Status

from ropeteam.monitoring.logger import Logger
from ropeteam.store.database import Database
from ropeteam.store.jobs.counts import HEARTBEAT_SECONDS, STALLED_SECONDS
from ropeteam.store.jobs.manager import RETRY_SECONDS, PatientManager

_CONNECTIONS = 3
_CONNECT_SECONDS = 3.0
"""The pool waits ever longer between tries, so it starts afresh after this long."""
_POLL_SECONDS = 2.0

_logger = Logger(__name__)


class Jobs:
    """A job that can't be queued, or is lost, does no harm: its room's wake-up stays until the room rests."""

    def __init__(self, database: Database, advance: Callable[[str], Awaitable[None]]) -> None:
        connector = procrastinate.PsycopgConnector(
            conninfo=database.conninfo,
            min_size=0,
            max_size=_CONNECTIONS,
            timeout=_CONNECT_SECONDS,
            reconnect_timeout=_CONNECT_SECONDS,
            configure=_hold_no_transaction,
        )
        self._app = procrastinate.App(connector=connector)
        self._app.job_manager = self._manager = PatientManager(connector)
        self._advance = self._app.task(name="advance")(advance)

    @property
    def running(self) -> int:
        return len(self._manager.running)

    async def open(self) -> None:
        await self._app.open_async()

    async def close(self) -> None:
        await self._app.close_async()

    async def add(self, room: str, queue: str) -> None:
        """At most one job of a room runs, and at most one more waits behind it."""
        with suppress(AlreadyEnqueued, ConnectorException):
            await self._advance.configure(queue=queue, lock=room, queueing_lock=room).defer_async(room=room)

    async def work(self, queues: Sequence[str], concurrency: int) -> None:
        """Once cancelled it takes no more jobs, and ends when those that it runs have ended."""
        while True:
            with suppress(ConnectorException):  # Only its start can fail.
                await self._app.run_worker_async(
                    queues=list(queues),
                    concurrency=concurrency,
                    delete_jobs="always",
                    install_signal_handlers=False,
                    fetch_job_polling_interval=_POLL_SECONDS,
                    update_heartbeat_interval=HEARTBEAT_SECONDS,
                    stalled_worker_timeout=STALLED_SECONDS,
                )
            await asyncio.sleep(RETRY_SECONDS)

    async def keep_freeing_stalled(self) -> None:
        """Delete the jobs of workers that have no heartbeat, which frees their rooms' locks.

        They are not retried: the same job in other hands could be ended by a frozen worker as it thaws.
        """
        connected_since = time.monotonic()
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS / 2)
            try:
                stalled = await self._manager.get_stalled_jobs(seconds_since_heartbeat=STALLED_SECONDS)
            except ConnectorException:
                connected_since = time.monotonic()
                continue
            if time.monotonic() - connected_since < STALLED_SECONDS / 2:
                continue  # After an outage every heartbeat is old.
            for job in stalled:
                if job.id and job.id not in self._manager.running:
                    with suppress(ConnectorException):  # Another worker was first.
                        await self._manager.finish_job_by_id_async(job.id, Status.FAILED, delete_job=True)
                        _logger.warning("Took a room from a stalled worker", room=job.lock)
                        await self._manager.look_again()


async def _hold_no_transaction(connection: psycopg.AsyncConnection[Any]) -> None:
    """So a frozen process holds no lock on a job's row."""
    await connection.set_autocommit(True)
