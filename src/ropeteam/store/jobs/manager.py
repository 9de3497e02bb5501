"""Procrastinate's job manager, made to outlast an outage. Its own stops the worker at the first error."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress

from procrastinate.connector import BaseConnector
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager, NotificationCallback
from psycopg.errors import ForeignKeyViolation

RETRY_SECONDS = 0.5

_SIGNED_ON = "SELECT id FROM procrastinate_workers WHERE id = %(worker)s"


class PatientManager(JobManager):
    """It serves one worker, and knows that worker's id better than the worker, which can't take a new one."""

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
