import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ropeteam.store import logs
from ropeteam.store.database import Database
from ropeteam.values.errors import StoreError

SUMMARY = logs.Summary("working", "Pay the bills", "", None)
WRITERS = 6


def record(seq, actor="owner"):
    return logs.Record(seq, "noted", 1, actor, "everyone", 0.0, "{}")


@pytest.fixture
def database(database):
    logs.append(database, "room", [record(1)], SUMMARY)
    return database


def test_of_racing_appends_exactly_one_lands_and_it_lands_whole(database):
    start = threading.Barrier(WRITERS)

    def race(actor):
        own = Database(database.location)
        wins = []
        for seq in range(2, 22, 2):
            start.wait(60)
            if logs.append(own, "room", [record(seq, actor), record(seq + 1, actor)], SUMMARY):
                wins += [(seq, actor), (seq + 1, actor)]
        own.close()
        return wins

    with ThreadPoolExecutor(WRITERS) as pool:
        told = sorted(win for wins in pool.map(race, map(str, range(WRITERS))) for win in wins)
    assert [seq for seq, _ in told] == list(range(2, 22))
    assert [(each.seq, each.actor) for each in logs.read(database, "room", 1)] == told


@pytest.mark.parametrize(("room", "seq"), [("room", 2), ("room", 4), ("elsewhere", 3)])
def test_an_append_that_does_not_follow_the_last_adds_nothing(database, room, seq):
    assert logs.append(database, "room", [record(2)], SUMMARY)
    assert not logs.append(database, room, [record(seq, "late")], SUMMARY)
    assert (logs.read(database, "room"), logs.read(database, "elsewhere")) == ([record(1), record(2)], None)


def test_an_append_that_fails_halfway_leaves_no_trace(database):
    with pytest.raises(StoreError):
        logs.append(database, "room", [record(2), record(3, actor=None)], SUMMARY)
    assert logs.read(database, "room") == [record(1)]
    assert logs.append(database, "room", [record(2)], SUMMARY)
