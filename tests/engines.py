"""A folder's tests run on SQLite and on PostgreSQL once its conftest imports these three names."""

import pytest

from ropeteam.store.schema import metadata

ENGINES = ("sqlite", "postgresql")


def pytest_generate_tests(metafunc):
    """A test that asks for the server itself has chosen its engine."""
    if not ("postgres" in metafunc.fixturenames or metafunc.definition.get_closest_marker("sqlite_only")):
        metafunc.parametrize("engine", ENGINES, indirect=True)


@pytest.fixture(autouse=True)
def engine(request, home, monkeypatch):
    name = getattr(request, "param", "sqlite")
    if name == "postgresql":
        url, connection = request.getfixturevalue("reused_database")
        connection.execute("; ".join(f"DELETE FROM {table}" for table in reversed(metadata.sorted_tables)))
        monkeypatch.setenv("ROPETEAM_DB", url)
    return name


@pytest.fixture(scope="session")
def reused_database(postgres):
    """Emptying one database is far quicker than making a new one for each test."""
    import psycopg

    url = postgres.new_database()
    with psycopg.connect(url, autocommit=True) as connection:
        yield url, connection
