import secrets
from contextlib import closing

import pytest

from ropeteam.store.database import Database, database_location
from tests.engines import engine, pytest_generate_tests, reused_database  # noqa: F401


@pytest.fixture
def database():
    with closing(Database(database_location())) as opened:
        yield opened


@pytest.fixture
def move_to(request, tmp_path_factory, monkeypatch):
    """Goes on with a new home folder, and with a database that nothing has used."""

    def moved(name):
        monkeypatch.setenv("ROPETEAM_HOME", str(tmp_path_factory.mktemp("elsewhere") / "home"))
        monkeypatch.delenv("ROPETEAM_DB", raising=False)
        if name == "postgresql":
            url, connection = request.getfixturevalue("reused_database")
            schema = f"s{secrets.token_hex(4)}"  # Quicker to make than a database.
            connection.execute(f"CREATE SCHEMA {schema}")
            monkeypatch.setenv("ROPETEAM_DB", f"{url}?options=-csearch_path%3D{schema}")
        return database_location()

    return moved
