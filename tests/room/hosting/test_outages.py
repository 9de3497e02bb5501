"""A call's outcome when the database, or the process itself, fails at the worst moment."""

import asyncio
import time

import pytest

import ropeteam
from ropeteam.room.access import shared_database
from ropeteam.room.log import Log
from ropeteam.room.teammate import attempts
from ropeteam.room.teammate.sending import lost_calls
from ropeteam.store import logs
from ropeteam.values.errors import StoreError, StoreUnreachable, StoreUnwritable
from tests.postgres import Cluster
from tests.room.hosting.hosts import events_of, settled, until


def on_appending(monkeypatch, event_type, mishap):
    """The first append that holds such an event is handed to `mishap`, as a function."""
    append, met = logs.append, []

    def appending(database, room, records, *more):
        if met or all(record.type != event_type for record in records):
            return append(database, room, records, *more)
        met.append(room)
        return mishap(lambda: append(database, room, records, *more))

    monkeypatch.setattr(logs, "append", appending)
    return met


@pytest.mark.parametrize("has_landed", [True, False])
@pytest.mark.parametrize("event_type", ["action_started", "action_finished"])
async def test_a_commit_whose_reply_is_lost_changes_nothing(counter, monkeypatch, event_type, has_landed):
    def lose_reply(append):
        if has_landed:
            append()
        raise StoreUnreachable("The connection is lost.")

    met = on_appending(monkeypatch, event_type, lose_reply)
    room = await counter.room("gym")
    await room.advance()
    assert (met, room.view.status, counter.paid) == ([room.id], "done", ["gym"])
    assert events_of(room.id).count("action_finished") == 1


async def test_a_process_that_stood_still_after_started_holds_its_call_back(counter, monkeypatch):
    def stand_still(append):
        is_appended, thawed = append(), time.time() + 3_600
        monkeypatch.setattr(time, "time", lambda: thawed)
        with monkeypatch.context() as elsewhere:
            elsewhere.setattr(attempts, "_in_flight", {})
            Log(shared_database(), room.id).commit(lost_calls)
        return is_appended

    room = await counter.room("gym")
    on_appending(monkeypatch, "action_started", stand_still)
    await room.advance()
    assert ([wait.kind for wait in room.view.waiting], counter.paid) == (["unknown"], [])
    assert "a1 was never sent" in room.view.notes[-1]


@pytest.fixture
def own_server(postgres, home, monkeypatch):
    """Other tests keep connections to the shared one."""
    with Cluster() as cluster:
        monkeypatch.setenv("ROPETEAM_DB", cluster.url())
        yield cluster


async def test_a_result_outlasts_a_crash_of_the_database(own_server, host, counter, caplog):
    worker = await host()
    counter.may_answer.clear()
    room = await worker.open(counter.room("gym", "rent"))
    await until(lambda: counter.paid)
    await asyncio.to_thread(own_server.crash)
    counter.may_answer.set()
    await until(lambda: "outcome waits for the database" in caplog.text)
    await asyncio.to_thread(own_server.start)
    assert ((await settled(worker, room.id)).status, counter.paid) == ("done", ["gym", "rent"])
    assert not {"paused", "action_unknown"} & set(events_of(room.id))
    later = await worker.open(counter.room("water"))
    assert (await settled(worker, later.id)).status == "done"


async def test_a_result_outlasts_a_database_that_comes_back_read_only(
    own_server, host, counter, hurried, caplog
):
    def restart(setting):
        own_server.execute(f"ALTER SYSTEM SET default_transaction_read_only = {setting}")
        own_server.restart()

    worker = await host()
    counter.may_answer.clear()
    room = await worker.open(counter.room("gym", "rent"))
    await until(lambda: counter.paid)
    await asyncio.to_thread(restart, "on")
    counter.may_answer.set()
    await until(lambda: "outcome waits for the database" in caplog.text)
    await asyncio.to_thread(restart, "off")
    assert ((await settled(worker, room.id)).status, counter.paid) == ("done", ["gym", "rent"])
    assert not {"paused", "action_unknown"} & set(events_of(room.id))


async def test_a_program_hears_at_once_that_no_call_can_be_logged(counter, monkeypatch):
    def refuse(append):
        raise StoreUnwritable("It is read-only.")

    on_appending(monkeypatch, "action_started", refuse)
    room = await counter.room("gym")
    with pytest.raises(StoreError, match="read-only"):
        await room.advance()
    assert counter.paid == []


async def test_a_worker_goes_on_in_a_database_that_is_made_anew_from_a_backup(
    postgres, postgres_url, host, counter, hurried, tmp_path, caplog
):
    worker = await host()
    await settled(worker, (await worker.open(counter.room("gym"))).id)
    await asyncio.to_thread(ropeteam.backup, tmp_path / "all.zip")
    await asyncio.to_thread(postgres.drop_database, postgres_url)
    await until(lambda: "Database unreachable" in caplog.text)
    await asyncio.to_thread(postgres.execute, f"CREATE DATABASE {postgres_url.rpartition('/')[2]}")
    await asyncio.to_thread(ropeteam.restore, tmp_path / "all.zip")
    later = await worker.open(counter.room("rent"))
    assert ((await settled(worker, later.id)).status, counter.paid) == ("done", ["gym", "rent"])
