import os
import sys

import pytest
from hypothesis import settings

# Containers often turn Python's cache of compiled code off, and then each of the hundreds of processes
# that the tests start compiles Ropeteam anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# The tests' matrices are small, and a second thread would only spin on another worker's core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keep every test away from the developer's own rooms, default model and keys."""
    monkeypatch.setenv("ROPETEAM_HOME", str(tmp_path / "home"))
    for name in ("DB", "MODEL", "TOKEN", "GATE_TOKEN", "API_KEY", "NOTIFY", "WEBHOOK", "WEBHOOK_SECRET"):
        monkeypatch.delenv(f"ROPETEAM_{name}", raising=False)
    for provider in ("OPENAI", "ANTHROPIC", "GOOGLE", "GEMINI"):
        monkeypatch.delenv(f"{provider}_API_KEY", raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def postgres():
    """One server for the whole run. A test that stops a server needs a `Cluster` of its own."""
    from tests.postgres import Cluster, NoPostgres

    try:
        cluster = Cluster()
    except NoPostgres as error:
        (pytest.fail if os.environ.get("ROPETEAM_NO_SKIP") == "1" else pytest.skip)(str(error))
    with cluster:
        yield cluster


@pytest.fixture
def postgres_url(postgres, home, monkeypatch):
    """A database with tables and no data, which `ROPETEAM_DB` names."""
    url = postgres.new_database()
    monkeypatch.setenv("ROPETEAM_DB", url)
    yield url
    postgres.drop_database(url)
