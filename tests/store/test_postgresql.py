import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa

from ropeteam.store import logs, postgresql, profiles, rooms
from ropeteam.store.database import Database, database_location
from ropeteam.values.errors import BadInput, StoreError, StoreUnreachable

pytestmark = pytest.mark.usefixtures("postgres")

SUMMARY = logs.Summary("done", "", "", None)
RECORD = logs.Record(1, "noted", 1, "owner", "everyone", 0.0, "{}")


def setting(database, name):
    with database.reading() as connection:
        return connection.scalar(sa.text(f"SHOW {name}"))


def refusal_of(url, kind=StoreError):
    with pytest.raises(kind) as raised:
        Database(url)
    assert type(raised.value) is kind
    return str(raised.value)


@pytest.mark.parametrize("scheme", ["postgres", "postgresql+psycopg"])
def test_a_url_takes_other_spellings_and_libpqs_options(postgres, postgres_url, scheme, monkeypatch):
    options = "?application_name=mine&options=-clock_timeout%3D7s%20-csynchronous_commit%3Doff"
    monkeypatch.setenv("ROPETEAM_DB", postgres_url.replace("postgresql", scheme) + options)
    with closing(Database(database_location())) as database:
        names = (
            "application_name",
            "lock_timeout",
            "idle_in_transaction_session_timeout",
            "synchronous_commit",
        )
        assert [setting(database, name) for name in names] == ["mine", "7s", "10s", "on"]
        assert database.name == postgres_url.replace(f":{postgres.password}", "")


@pytest.mark.parametrize("password", ["hun@ter2", "hun/ter2", "hun%zzter2", "h@u/n?ter2", "hun\udcffter2"])
def test_a_url_that_cannot_be_read_does_not_show_its_password(postgres, password):
    message = refusal_of(postgres.url().replace(postgres.password, password), BadInput)
    assert "can't be read as a PostgreSQL URL" in message and "ter2" not in message


def test_each_refusal_names_its_cause_and_no_password(postgres, postgres_url):
    postgres.execute(f"CREATE ROLE guest LOGIN PASSWORD '{postgres.password}'")
    postgres.execute(f"CREATE ROLE late LOGIN PASSWORD '{postgres.password}' CONNECTION LIMIT 0")
    postgres.execute("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    empty = postgres.new_database(is_migrated=False)
    postgres.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC", empty)
    refusals = {
        postgres_url.replace(postgres.password, f"{postgres.password}x"): "Check the user and password",
        postgres.url("absent"): "Make it with `createdb`",
        postgres.url("latin"): "is in LATIN1",
        empty.replace("//ropeteam", "//guest"): "permission denied for schema",
        postgres_url.replace("//ropeteam", "//guest"): "permission denied for table",
        f"{empty}?options=-csearch_path%3Dabsent": "Make the schema",
        f"{empty}?sslmode=require": "Check the options",
        f"{empty}?options=-clock_timout%3D1s": "Check the options",
        f"{empty}?options=-clock_timeout%3Dsoon": "Check the options",
    }
    for url, words in refusals.items():
        message = refusal_of(url)
        assert words in message and postgres.password not in message
    assert "Allow it 20 connections" in refusal_of(empty.replace("//ropeteam", "//late"), StoreUnreachable)


def test_a_server_that_does_not_answer_is_given_up():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"postgresql://ana@127.0.0.1:{silent.getsockname()[1]}/rooms?connect_timeout=2"
        assert "timeout expired" in refusal_of(url, StoreUnreachable)


def test_a_schema_of_its_own_lets_it_share_a_database(postgres):
    url = postgres.new_database(is_migrated=False)
    postgres.execute("CREATE TABLE rooms (beds int); CREATE SCHEMA ours", url)
    with closing(Database(f"{url}?options=-csearch_path%3Dours")) as database:
        assert logs.append(database, "room", [RECORD], SUMMARY)
    assert postgres.execute("SELECT id FROM ours.rooms", url) == [("room",)]


def test_a_crash_loses_no_commit_and_fails_nothing_once_the_server_is_back(postgres):
    """On a server of its own, since other tests keep connections to the shared one."""
    with type(postgres)() as own, closing(Database(own.url())) as database:
        with database.reading(), database.reading(), database.reading():
            assert logs.append(database, "room", [RECORD], SUMMARY)
        own.crash()
        own.start()
        assert logs.read(database, "room") == [RECORD]
        own.stop()
        with pytest.raises(StoreUnreachable, match="Check that its server runs"):
            logs.read(database, "room")


def test_a_writer_that_freezes_loses_its_turn_and_its_changes(postgres_url, monkeypatch):
    monkeypatch.setattr(postgresql, "_LIMITS", {"idle_in_transaction_session_timeout": "200ms"})
    has_turn, may_go_on = threading.Event(), threading.Event()

    def freeze(_):
        has_turn.set()
        may_go_on.wait(60)
        return "frozen"

    with closing(Database(postgres_url)) as frozen, ThreadPoolExecutor(1) as pool:
        monkeypatch.setattr(postgresql, "_LIMITS", {})
        with closing(Database(postgres_url)) as other:
            thawed = pool.submit(profiles.change, frozen, "Ana", freeze)
            assert has_turn.wait(60)
            profiles.change(other, "Ana", lambda _: "other")
            may_go_on.set()
            assert isinstance(thawed.exception(60), StoreUnreachable)
            assert profiles.read(other, "Ana") == "other"


def test_an_append_does_not_wait_for_a_serial_writer(postgres_url, database):
    with database.writing():
        assert logs.append(database, "room", [RECORD], SUMMARY)
    assert rooms.count(database) == 1
