"""Queueing rooms with Procrastinate, and working them off. A job holds a room's id and nothing else."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import procrastinate
import psycopg
import sqlalchemy as sa
from procrastinate.connector import BaseConnector
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager, NotificationCallback
from procrastinate.schema import SchemaManager
from psycopg.errors import ForeignKeyViolation

from ropeteam.monitoring.logger import Logger
from ropeteam.store.counts import HEARTBEAT_SECONDS, STALLED_SECONDS
from ropeteam.store.database import Database
from ropeteam.values.errors import StoreError

JOBS_FOR_EACH_PLACE = 8
"""With those that stand aside. They keep their tool servers, so they need a limit too."""

_CONNECTIONS = 3
_CONNECT_SECONDS = 3.0
"""The pool waits ever longer between tries, so it starts afresh after this long."""
_POLL_SECONDS = 2.0

_logger = Logger(__name__)

RETRY_SECONDS = 0.5

_SIGNED_ON = "SELECT id FROM procrastinate_workers WHERE id = %(worker)s"

# Procrastinate keeps no record of its migrations, so the last one's name is the comment on its table.
_MARK = "Ropeteam, after "
_READ_MARK = sa.text(
    "SELECT coalesce(obj_description(class.oid, 'pg_class'), '') FROM pg_class AS class "
    "JOIN pg_namespace AS space ON space.oid = relnamespace "
    "WHERE relname = 'procrastinate_jobs' AND nspname = current_schema()"
)


class Jobs:
    """A job that can't be queued, or is lost, does no harm: its room's wake-up stays until the room rests."""

    def __init__(self, database: Database, advance: Callable[[str], Awaitable[None]], places: int) -> None:
        connector = procrastinate.PsycopgConnector(
            conninfo=database.conninfo,
            min_size=0,
            max_size=_CONNECTIONS,
            timeout=_CONNECT_SECONDS,
            reconnect_timeout=_CONNECT_SECONDS,
            configure=partial(_set_up, database),
        )
        self._app = procrastinate.App(connector=connector)
        self._app.job_manager = self._manager = PatientManager(connector, lambda: self.is_full)
        self._places, self._most = places, places * JOBS_FOR_EACH_PLACE
        self._aside: set[object] = set()
        self._advance = self._app.task(name="advance")(advance)

    @property
    def is_full(self) -> bool:
        held = len(self._manager.running)
        return held >= self._most or held - len(self._aside) >= self._places

    @contextmanager
    def standing_aside(self) -> Iterator[Callable[[bool], None]]:
        """For a job to say, from any thread, whether it is only waiting. Another may then have its place."""
        loop, job, is_over = asyncio.get_running_loop(), object(), False

        async def note(is_waiting: bool) -> None:
            if not is_waiting:
                self._aside.discard(job)
            elif not is_over and job not in self._aside:
                self._aside.add(job)
                await self._manager.look_again()

        def tell(is_waiting: bool) -> None:
            asyncio.run_coroutine_threadsafe(note(is_waiting), loop)

        try:
            yield tell
        finally:
            is_over = True
            self._aside.discard(job)

    async def open(self) -> None:
        await self._app.open_async()

    async def close(self) -> None:
        await self._app.close_async()

    async def add(self, room: str, queue: str) -> None:
        """At most one job of a room runs, and at most one more waits behind it."""
        with suppress(AlreadyEnqueued, ConnectorException):
            await self._advance.configure(queue=queue, lock=room, queueing_lock=room).defer_async(room=room)

    async def work(self, queues: Sequence[str]) -> None:
        """Once cancelled it takes no more jobs, and ends when those that it runs have ended."""
        while True:
            with suppress(ConnectorException):  # Only its start can fail.
                await self._app.run_worker_async(
                    queues=list(queues),
                    concurrency=self._most,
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


async def _set_up(database: Database, connection: psycopg.AsyncConnection[Any]) -> None:
    await connection.set_autocommit(True)  # So a frozen process holds no lock on a job's row.
    await connection.execute(database.session_setup)


class PatientManager(JobManager):
    """It outlasts an outage, where Procrastinate's own stops the worker at the first error.

    It serves one worker, and keeps that worker's id, since the worker can't take a new one.
    """

    def __init__(self, connector: BaseConnector, is_full: Callable[[], bool]) -> None:
        super().__init__(connector)
        self._is_full = is_full
        self.running: set[int | None] = set()
        self._worker = 0
        self._signing_on = asyncio.Lock()
        self._is_in_doubt = False
        self._news = 0
        self._tell_worker: NotificationCallback | None = None

    async def register_worker(self) -> int:
        self._worker = await super().register_worker()
        return self._worker

    async def unregister_worker(self, worker_id: int) -> None:
        with suppress(ConnectorException):
            await super().unregister_worker(self._worker)

    async def update_heartbeat(self, worker_id: int) -> None:
        with suppress(ConnectorException):
            await super().update_heartbeat(self._worker)
            # Struck off while it was frozen or cut off, it would go uncounted until its next job.
            if not await self.connector.execute_query_all_async(_SIGNED_ON, worker=(worker := self._worker)):
                await self._sign_on_again(worker)

    async def list_jobs_to_abort_async(self, queue: str | None = None) -> Iterable[int]:
        """None ever is: a room's work ends when its log says so."""
        return ()

    async def fetch_job(self, queues: Iterable[str] | None, worker_id: int) -> Job | None:
        while not self._is_full():
            news, worker = self._news, self._worker
            try:
                job = await self._stranded_job() or await super().fetch_job(queues, worker)
            except ConnectorException as error:
                self._is_in_doubt = True
                if isinstance(error.__cause__, ForeignKeyViolation):  # It was frozen, and struck off as dead.
                    with suppress(ConnectorException):
                        await self._sign_on_again(worker)
                return None
            if job:
                self.running.add(job.id)
            # The worker forgets a notification that comes while it fetches.
            if job or news == self._news:
                return job
        return None

    async def finish_job(self, job: Job, status: Status, delete_job: bool) -> None:
        try:
            await super().finish_job(job, status, delete_job)
        except ConnectorException:
            self._is_in_doubt = True
        self.running.discard(job.id)
        # The room's next job may have waited for the lock, and nothing says it is free.
        await self.look_again()

    async def listen_for_jobs(
        self, *, on_notification: NotificationCallback, queues: Iterable[str] | None = None
    ) -> None:
        self._tell_worker = on_notification
        while True:
            with suppress(ConnectorException):
                await super().listen_for_jobs(on_notification=lambda **_: self.look_again(), queues=queues)
            await asyncio.sleep(RETRY_SECONDS)

    async def look_again(self) -> None:
        self._news += 1
        if self._tell_worker:
            await self._tell_worker(channel="", notification={"type": "job_inserted", "job_id": 0})

    async def _sign_on_again(self, struck_off: int) -> None:
        """Only once, though the heartbeat and a fetch may both notice."""
        async with self._signing_on:
            if self._worker == struck_off:
                await self.register_worker()

    async def _stranded_job(self) -> Job | None:
        """A fetch or a finish whose reply was lost leaves a job with a live worker that isn't running it."""
        if not self._is_in_doubt:
            return None
        self._is_in_doubt, running = False, set(self.running)
        held = await self.list_jobs_async(status=Status.DOING.value, worker_id=self._worker)
        job = next((each for each in held if each.id not in running), None)
        self._is_in_doubt |= job is not None
        return job


def migrations() -> list[Path]:
    return sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))


def install(database: Database) -> None:
    """Make or upgrade Procrastinate's tables, which it leaves to the application.

    Processes that start together take turns. A migration's new enum value serves only once committed.
    """
    while _take_a_step(database):
        pass


def apply(connection: sa.Connection, script: str, up_to: Path) -> None:
    as_written = {"no_parameters": True}
    connection.exec_driver_sql(script, execution_options=as_written)
    connection.exec_driver_sql(f"COMMENT ON TABLE procrastinate_jobs IS '{_MARK}{up_to.stem}'")


def _take_a_step(database: Database) -> bool:
    known = migrations()
    marks = [_MARK + each.stem for each in known]
    with database.writing() as connection:
        mark = connection.scalar(_READ_MARK)
        if mark == marks[-1]:
            return False
        if mark is None:
            apply(connection, SchemaManager.get_schema(), known[-1])
        elif mark in marks:
            following = known[marks.index(mark) + 1]
            apply(connection, following.read_text(encoding="utf-8"), following)
        elif mark.startswith(_MARK):
            raise StoreError(
                f"The jobs in {database.name} are kept by a newer Procrastinate. "
                "Install the same releases here as on the other machines."
            )
        else:
            raise StoreError(
                f"{database.name} holds another program's Procrastinate tables. "
                "Give ROPETEAM_DB a database or a schema of its own."
            )
    return True
