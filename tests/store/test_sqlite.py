import random
import re
import sqlite3
import stat
import threading
import time
from contextlib import closing

import pytest
import sqlalchemy as sa

from ropeteam.store import logs, rooms, sqlite
from ropeteam.store.database import Database, database_location
from ropeteam.values.errors import BadInput, StoreError

pytestmark = pytest.mark.sqlite_only

SUMMARY = logs.Summary("done", "", "", None)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data" / "rooms.db"


@pytest.fixture
def rewrites(monkeypatch):
    """Every file counts as large. Gives an event that is set by each rewrite."""
    done, rewrite = threading.Event(), sqlite.Eraser._rewrite
    monkeypatch.setattr(sqlite, "SMALL_BYTES", 0)
    monkeypatch.setattr(sqlite.Eraser, "_rewrite", lambda self: (rewrite(self), done.set()))
    return done


def fill(database, count):
    """Rooms whose events are mixed together, so that deleting one moves the rows of others."""
    chance, lengths = random.Random(0), dict.fromkeys(range(count), 0)
    for _ in range(count * 20):
        room = chance.randrange(count)
        lengths[room] += 1
        payload = f"<secret {room}>" * chance.choice([1, 5, 20, 400])
        logs.append(
            database, str(room), [logs.Record(lengths[room], "x", 1, "a", "b", 0.0, payload)], SUMMARY
        )


def rooms_on_disk(path):
    """Closing a file drops this process's locks on it, so no other process may be using it."""
    stored = b"".join(file.read_bytes() for file in path.parent.iterdir())
    return set(map(int, re.findall(rb"<secret (\d+)>", stored)))


def test_commits_are_synced_and_the_file_is_private(path):
    with closing(Database(path)) as database, database.reading() as connection:
        pragmas = [connection.scalar(sa.text(f"PRAGMA {name}")) for name in ("journal_mode", "synchronous")]
    assert (pragmas, stat.S_IMODE(path.stat().st_mode)) == (["wal", 2], 0o600)


@pytest.mark.parametrize("version", ["9999", "theirs"])
def test_a_refused_file_keeps_every_byte(path, version):
    Database(path).close()
    with closing(sqlite3.connect(path)) as raw, raw:
        raw.execute("UPDATE alembic_version SET version_num = ?", [version])
    before = path.read_bytes()
    with pytest.raises(StoreError):
        Database(path)
    assert path.read_bytes() == before


def test_a_file_that_is_not_a_database_is_refused_untouched(path):
    path.parent.mkdir()
    path.write_text("Dear diary. " * 100)
    with pytest.raises(StoreError, match=r"rooms\.db .*not a database.*ROPETEAM_HOME"):
        Database(path)
    assert path.read_text() == "Dear diary. " * 100


def test_a_folder_in_the_databases_place_is_explained(path):
    path.mkdir(parents=True)
    with pytest.raises(StoreError, match="Check the file and its folder"):
        Database(path)


def test_another_kind_of_url_is_refused(monkeypatch):
    monkeypatch.setenv("ROPETEAM_DB", "mysql://ana:hunter2@127.0.0.1/rooms")
    with pytest.raises(BadInput, match="a mysql database") as refusal:
        database_location()
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    "slip",
    [
        "host=127.0.0.1 dbname=rooms password=hunter2",
        "postgresql:/ana:hunter2@127.0.0.1/rooms",
        "ana:hunter2@127.0.0.1/rooms",
        "'postgresql://ana:hunter2@127.0.0.1/rooms'",
        "${DATABASE_URL}",
        "sqlite:///:memory:",
        "~no-such-user/rooms.db",
        " ",
    ],
)
def test_a_slip_is_not_taken_for_a_new_file(slip, monkeypatch):
    monkeypatch.setenv("ROPETEAM_DB", slip)
    with pytest.raises(BadInput, match="neither a path nor a URL") as refusal:
        database_location()
    assert "hunter2" not in str(refusal.value)


def test_a_file_with_an_odd_name_stays_in_use(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "$rooms").touch()
    for name in ("$rooms", "ana@work/user=1.db"):
        monkeypatch.setenv("ROPETEAM_DB", name)
        assert database_location() == tmp_path / name


def test_a_small_file_has_no_trace_of_a_room_once_it_is_deleted(path):
    with closing(Database(path, is_scratch=True)) as database:
        fill(database, 12)
        for room in range(10):
            rooms.delete(database, str(room))
            assert rooms_on_disk(path) == set(range(room + 1, 12))


def test_a_large_file_is_rewritten_at_a_lull_and_not_while_it_is_busy(path, rewrites, monkeypatch):
    monkeypatch.setattr(sqlite, "LULL_SECONDS", 3_000)
    with closing(Database(path, is_scratch=True)) as database:
        fill(database, 100)
        for room in range(80):
            rooms.delete(database, str(room))
        time.sleep(0.2)
        assert not rewrites.is_set()
        assert len(rooms_on_disk(path)) < 50
        monkeypatch.setattr(sqlite, "LULL_SECONDS", 0.1)
        assert rewrites.wait(60)
        assert rooms_on_disk(path) == set(range(80, 100))


def test_closing_does_the_rewrite_that_is_owed(path, rewrites, monkeypatch):
    monkeypatch.setattr(sqlite, "LULL_SECONDS", 3_000)
    with closing(Database(path, is_scratch=True)) as database:
        fill(database, 2)
        rooms.delete(database, "0")
    assert (rewrites.is_set(), rooms_on_disk(path)) == (True, {1})


def test_a_reader_that_keeps_traces_in_the_log_is_told_of(path, monkeypatch):
    monkeypatch.setattr(sqlite, "PATIENCE_SECONDS", 0.1)
    with closing(Database(path, is_scratch=True)) as database:
        fill(database, 2)
        with (
            database.snapshot() as connection,
            pytest.raises(StoreError, match="It is deleted, but traces stay"),
        ):
            connection.execute(sa.text("SELECT count(*) FROM events")).all()
            rooms.delete(database, "0")
        assert logs.read(database, "0") is None
