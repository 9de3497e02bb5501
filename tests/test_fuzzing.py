"""Short seeded runs of the fuzzers in `benchmarks/`."""

import signal

import pytest

from benchmarks.api_fuzz import fuzz_rooms
from benchmarks.fuzzing.readers import READERS, Reader
from benchmarks.fuzzing.sandbox import sandbox
from benchmarks.reader_fuzz import Trial
from ropeteam.room.owner_commands import OwnerCommands

needs_a_cpu_timer = pytest.mark.skipif(not hasattr(signal, "SIGPROF"), reason="It needs a timer of CPU time.")


@pytest.fixture
def folder():
    with sandbox() as scratch:
        yield scratch


def test_generated_requests_find_no_fault_but_one_that_is_planted(folder, monkeypatch):
    async def leave(self):
        raise KeyError

    monkeypatch.setattr(OwnerCommands, "leave", leave)
    client = fuzz_rooms(2, ["acting", "advice", "group"], rounds=1, effort=2, cases=4)
    logged, answered = sorted(client.faults.counts, reverse=True)[:2]
    assert logged.startswith("logged: KeyError at api/people.py"), client.faults
    assert answered == "500 from POST /api/rooms/{room}/leave"
    assert len(client.faults.counts) == 2, client.faults
    assert sum(min(statuses) < 300 for statuses in client.statuses.values()) >= 20


@needs_a_cpu_timer
@pytest.mark.parametrize("reader", READERS)
def test_a_changed_file_is_read_or_refused(reader, folder):
    trial = Trial(folder, is_timed=False)
    trial.fuzz(reader, 1, 12)
    assert not trial.faults.counts, trial.faults
    assert trial.outcomes[reader, "accepted"] and trial.outcomes[reader, "refused"]


@needs_a_cpu_timer
def test_a_readers_traceback_counts_as_a_fault(folder, monkeypatch):
    monkeypatch.setitem(
        READERS, "answers", Reader(READERS["answers"].make, lambda path, _: path.no_such_thing)
    )
    trial = Trial(folder, is_timed=False)
    trial.fuzz("answers", 1, 3)
    assert trial.faults.counts.total() == trial.outcomes["answers", "faults"] == 3
