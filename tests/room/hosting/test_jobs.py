"""Procrastinate's tables, and its worker when replies get lost."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing

import pytest
from procrastinate.exceptions import ConnectorException
from procrastinate.manager import JobManager

from ropeteam.room.access import shared_database
from ropeteam.store import counts
from ropeteam.store import jobs as queue
from ropeteam.store.database import Database
from ropeteam.values.errors import StoreError
from tests.room.hosting.hosts import rows, until

pytestmark = pytest.mark.usefixtures("postgres_url")


@asynccontextmanager
async def working(monkeypatch):
    """Jobs that only list their rooms."""
    monkeypatch.setattr(queue, "_POLL_SECONDS", 0.05)
    advanced = []

    async def advance(room):
        advanced.append(room)

    queue.install(shared_database())
    jobs = queue.Jobs(shared_database(), advance, places=2)
    await jobs.open()
    worker = asyncio.create_task(jobs.work(["rooms"]))
    try:
        yield jobs, advanced
    finally:
        worker.cancel()
        await asyncio.wait([worker])
        await jobs.close()


def test_processes_that_start_together_upgrade_the_tables_once(postgres_url):
    earlier = queue.migrations()[:26]
    with shared_database().writing() as connection:
        queue.apply(connection, ";\n".join(each.read_text() for each in earlier), earlier[-1])

    def start(_):
        with closing(Database(postgres_url)) as database:
            queue.install(database)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(start, range(4)))
    assert rows("SELECT count(*) FROM pg_proc WHERE proname = 'procrastinate_retry_job_v2'") == [(1,)]


@pytest.mark.parametrize(
    ("comment", "words"),
    [("'Ropeteam, after 99.00.00_01'", "newer Procrastinate"), ("NULL", "another program")],
)
def test_tables_that_are_not_this_releases_are_refused(postgres, postgres_url, comment, words):
    assert counts.jobs_waiting(shared_database()) == counts.live_workers(shared_database()) == 0
    queue.install(shared_database())
    postgres.execute(f"COMMENT ON TABLE procrastinate_jobs IS {comment}", postgres_url)
    with pytest.raises(StoreError, match=words):
        queue.install(shared_database())


async def test_a_job_whose_fetch_got_no_reply_is_still_run(monkeypatch):
    fetch = JobManager.fetch_job

    async def fetch_unanswered(*arguments):
        if await fetch(*arguments):
            raise ConnectorException

    monkeypatch.setattr(JobManager, "fetch_job", fetch_unanswered)
    async with working(monkeypatch) as (jobs, advanced):
        await jobs.add("r1", "rooms")
        await until(lambda: not rows("SELECT 1 FROM procrastinate_jobs"))
        assert advanced == ["r1"]


async def test_a_worker_that_was_struck_off_signs_on_again(postgres, postgres_url, monkeypatch):
    async with working(monkeypatch) as (jobs, advanced):
        await until(lambda: counts.live_workers(shared_database()))
        postgres.execute("DELETE FROM procrastinate_workers", postgres_url)
        await jobs.add("r1", "rooms")
        await until(lambda: advanced)
        assert counts.live_workers(shared_database()) == 1


async def test_an_idle_worker_that_was_struck_off_is_counted_again(postgres, postgres_url, monkeypatch):
    monkeypatch.setattr(queue, "HEARTBEAT_SECONDS", 0.05)
    async with working(monkeypatch):
        await until(lambda: counts.live_workers(shared_database()))
        postgres.execute("DELETE FROM procrastinate_workers", postgres_url)
        assert await until(lambda: counts.live_workers(shared_database())) == 1
