"""What holds on both engines."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from ropeteam.store import counts, logs, permissions, profiles, rooms, tokens
from ropeteam.store.database import Database
from ropeteam.store.schema import FORMAT_VERSION, metadata
from ropeteam.values.errors import StoreError

WRITERS = 4


@pytest.fixture
def unused(move_to, engine):
    return move_to(engine)


def run(location, *statements):
    """Past Ropeteam's checks. Gives the last statement's rows."""
    if not isinstance(location, str):
        location.parent.mkdir(exist_ok=True)
    with closing(Database(location, migrate=False)) as database, database.writing() as connection:
        results = [connection.exec_driver_sql(statement) for statement in statements]
        return results[-1].all() if results[-1].returns_rows else None


def tables_in(location):
    with closing(Database(location, migrate=False)) as database, database.reading() as connection:
        return set(sa.inspect(connection).get_table_names())


def open_room(database, room, request="", actor="owner"):
    record = logs.Record(1, "noted", 1, actor, "everyone", 0.0, "{}")
    assert logs.append(database, room, [record], logs.Summary("done", request, "", None))


def test_the_migrations_build_the_schema(database):
    with database.reading() as connection:
        migrated = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert (compare_metadata(migrated, metadata), migrated.get_current_revision()) == ([], FORMAT_VERSION)
        # Alembic's comparison leaves primary keys out.
        for name, table in metadata.tables.items():
            key = sa.inspect(connection).get_pk_constraint(name)["constrained_columns"]
            assert key == table.primary_key.columns.keys()


def test_a_newer_format_is_refused_untouched(unused):
    Database(unused).close()
    run(unused, "UPDATE alembic_version SET version_num = '9999'", "DROP TABLE lessons")
    with pytest.raises(StoreError, match="Upgrade Ropeteam"):
        Database(unused)
    assert (run(unused, "SELECT * FROM alembic_version"), "lessons" in tables_in(unused)) == (
        [("9999",)],
        False,
    )


def test_a_process_that_was_running_when_a_newer_release_came_writes_no_more(unused):
    with closing(Database(unused)) as database:
        assert counts.answers(database)
        run(unused, "UPDATE alembic_version SET version_num = '9999'")
        with pytest.raises(StoreError, match="Upgrade Ropeteam"):
            permissions.grant(database, "owner", "p1", "{}")
        assert not counts.answers(database)
    assert run(unused, "SELECT * FROM permissions") == []


@pytest.mark.parametrize("table", ["recipes", "procrastinate_jobs", "alembic_version"])
def test_another_programs_database_is_refused_untouched(unused, table):
    run(unused, f"CREATE TABLE {table} (version_num text)", f"INSERT INTO {table} VALUES ('0001')")
    with pytest.raises(StoreError, match="another program's database"):
        Database(unused)
    assert tables_in(unused) == {table}


def test_a_first_run_that_fails_halfway_leaves_no_half_schema(unused, monkeypatch):
    def disk_full(*_, **__):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("alembic.runtime.migration.HeadMaintainer.update_to_step", disk_full)
        with pytest.raises(StoreError, match="No space left"):
            Database(unused)
    assert tables_in(unused) == set()
    Database(unused).close()
    assert tables_in(unused) >= metadata.tables.keys()


def test_writers_that_start_together_on_no_tables_take_turns(unused):
    start = threading.Barrier(WRITERS)

    def count_up(_):
        start.wait(60)
        with closing(Database(unused)) as own:
            for _ in range(20):
                profiles.change(own, "Ana", lambda payload: str(int(payload or 0) + 1))

    with ThreadPoolExecutor(WRITERS) as pool:
        list(pool.map(count_up, range(WRITERS)))
    assert run(unused, "SELECT payload FROM profiles") == [(str(WRITERS * 20),)]


def test_a_snapshot_stays_as_it_was_while_writers_go_on(database):
    count = sa.text("SELECT count(*) FROM rooms")
    open_room(database, "first")
    with database.snapshot() as connection:
        assert connection.scalar(count) == 1
        open_room(database, "second")
        assert (connection.scalar(count), rooms.count(database)) == (1, 2)


@pytest.mark.parametrize(
    "text", ["a\0b", "a\ud800b", "é" * 500, "100%_\\"], ids=["NUL", "surrogate", "long", "LIKE"]
)
def test_any_text_can_be_looked_for_and_stored(database, text):
    open_room(database, "other", "100 and a b")
    assert (logs.read(database, text), rooms.listed(database, search=text)) == (None, [])
    assert not permissions.revoke(database, text, text)
    tokens.revoke(database, text, text)
    open_room(database, "ours", f"Pay {text} now", actor=text)
    (found,) = rooms.listed(database, search=f"PAY {text}")
    assert found.request.endswith(" now") and logs.read(database, "ours")[0].actor[-1] == text[-1]


@pytest.mark.parametrize(
    ("request_", "search"),
    [
        ("Überweisung [*]", "üBER [*]"),
        ("оплати счёт?", "СЧЁТ?"),
        ("η οδος", "ΟΔΟΣ"),
        ("Straße (é.)", "STRAß (É.)"),
    ],
)
def test_a_search_ignores_the_case_of_any_alphabet(database, request_, search):
    open_room(database, "ours", request_)
    open_room(database, "other", "uber * счётa οδο straße (éa)")
    assert [each.id for each in rooms.listed(database, search=search)] == ["ours"]


def test_a_search_gives_the_newest_matches_however_far_back_they_lie(database):
    count = rooms.RECENT_ROOMS + 10
    shared = {"changed_at": 0, "last_seq": 1, "status": "done", "need": ""}
    rows = [
        {
            "id": f"r{at}",
            "opened_at": at,
            "request": "Pay a Walrus" if at in (1, 2, 3, 99) else "Pay",
            **shared,
        }
        for at in reversed(range(count))
    ]
    with database.writing() as connection:
        connection.execute(rooms.rooms.insert(), rows)

    def found(search, limit):
        return [int(each.id[1:]) for each in rooms.listed(database, search=search, limit=limit)]

    assert found("pay", 2) == [count - 1, count - 2]
    assert (found("walrus", 1), found("walrus DONE", 3)) == ([99], [99, 3, 2])
    assert (found("walrus", None), found("walrus R99", 5)) == ([99, 3, 2, 1], [99])


def test_names_sort_by_their_bytes(database):
    for room in ("b", "Z", "é", "a"):
        open_room(database, room)
    with database.reading() as connection:
        assert list(connection.scalars(sa.text("SELECT id FROM rooms ORDER BY id"))) == ["Z", "a", "b", "é"]
