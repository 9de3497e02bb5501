import sqlite3
import stat
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from ropeteam.store.database import Database
from ropeteam.store.schema import FORMAT_VERSION, metadata
from ropeteam.values.errors import StoreError


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data" / "rooms.db"


@pytest.fixture
def connection(path):
    with closing(Database(path)) as database, database.reading() as connection:
        yield connection


def relabel(path, version):
    Database(path).close()
    with closing(sqlite3.connect(path)) as raw, raw:
        raw.execute("UPDATE alembic_version SET version_num = ?", [version])


def test_the_migrations_build_the_schema(connection):
    migrated = MigrationContext.configure(connection, opts={"compare_server_default": True})
    assert (compare_metadata(migrated, metadata), migrated.get_current_revision()) == ([], FORMAT_VERSION)
    # Alembic's comparison leaves primary keys out.
    for name, table in metadata.tables.items():
        key = sa.inspect(connection).get_pk_constraint(name)["constrained_columns"]
        assert key == table.primary_key.columns.keys()


def test_commits_are_synced_and_the_file_is_private(connection, path):
    pragmas = [connection.scalar(sa.text(f"PRAGMA {name}")) for name in ("journal_mode", "synchronous")]
    assert (pragmas, stat.S_IMODE(path.stat().st_mode)) == (["wal", 2], 0o600)


def test_a_newer_format_is_refused_untouched(path):
    relabel(path, "9999")
    before = path.read_bytes()
    with pytest.raises(StoreError, match="Upgrade Ropeteam"):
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


def test_a_first_run_that_fails_halfway_leaves_no_half_schema(path, monkeypatch):
    def disk_full(*_, **__):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("alembic.runtime.migration.HeadMaintainer.update_to_step", disk_full)
        with pytest.raises(StoreError, match="disk may be full"):
            Database(path)
    with closing(Database(path)) as database, database.reading() as connection:
        assert set(sa.inspect(connection).get_table_names()) >= metadata.tables.keys()


def test_another_programs_database_is_refused_untouched(tmp_path):
    path = tmp_path / "theirs.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE recipes (name TEXT)")
    before = path.read_bytes()
    with pytest.raises(StoreError, match="another program's database"):
        Database(path)
    assert path.read_bytes() == before
