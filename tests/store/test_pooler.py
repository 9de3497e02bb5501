"""Through a real PgBouncer in session mode."""

import os
from contextlib import ExitStack, closing

import pytest

from ropeteam.store.database import Database
from ropeteam.store.postgresql import read_url
from tests.postgres import NoPostgres
from tests.room.bank import RENT, Bank
from tests.store.test_postgresql import refusal_of, setting
from tests.web.serving import InThread

pytestmark = pytest.mark.usefixtures("postgres")


@pytest.fixture
def pooled(postgres):
    url = postgres.new_database(is_migrated=False)
    postgres.execute("CREATE SCHEMA ours", url)
    with ExitStack() as stack:
        try:
            through_the_pooler = stack.enter_context(postgres.pooled(url))
        except NoPostgres as error:
            (pytest.fail if os.environ.get("ROPETEAM_NO_SKIP") == "1" else pytest.skip)(str(error))
        yield through_the_pooler


def test_sessions_keep_their_limits_and_take_the_environments_options(pooled, monkeypatch):
    monkeypatch.setenv("PGOPTIONS", "--lock-timeout=7s -c synchronous_commit=off")
    with closing(Database(pooled)) as database:
        names = ("lock_timeout", "idle_in_transaction_session_timeout", "synchronous_commit")
        assert [setting(database, name) for name in names] == ["7s", "10s", "on"]
    assert "pooler's configuration" in refusal_of(f"{pooled}_absent")
    assert "Check the options" in refusal_of(f"{pooled}?options=-e")


def test_a_server_works_its_jobs_in_a_schema_of_its_own(pooled, postgres, monkeypatch):
    monkeypatch.setenv("ROPETEAM_DB", f"{pooled}?options=-csearch_path%3Dours")
    bank = Bank()
    with closing(InThread(tools=bank.tools)) as served:
        room = served.open(RENT)
        assert (served.decide(room, "accept")["status"], bank.paid) == ("done", [("landlord", 600)])
    assert postgres.execute("SELECT id FROM ours.rooms", pooled) == [(room,)]


def test_options_that_are_no_settings_still_go_to_the_server():
    address = read_url("postgresql:///rooms?options=endpoint%3Dep-1%20-c%20search_path%3Da,%5C%20b")
    assert ("options=endpoint=ep-1 " in address.conninfo, address.settings["search_path"]) == (True, "a, b")
