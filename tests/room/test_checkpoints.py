"""A checkpoint only saves time: with it or without it, every viewer gets the same state."""

import asyncio
import os
import pickle
import random
import sqlite3
import threading
import zipfile
import zlib
from contextlib import closing
from datetime import UTC, date, datetime
from pathlib import Path

import pytest
import sqlalchemy as sa
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import run_state_machine_as_test

import ropeteam
from ropeteam.room import checkpoints, packing, paged
from ropeteam.room import log as log_module
from ropeteam.room.access import shared_database
from ropeteam.room.copying import replace
from ropeteam.room.decoding import decoded
from ropeteam.room.events import EVERYONE, TEAMMATE, Confided, Erased, Noted
from ropeteam.room.fold import after
from ropeteam.room.hosting.host import host_for
from ropeteam.room.hosting.offer import Offer
from ropeteam.room.log import Entry, Log
from ropeteam.room.packing import packed, unpacked
from ropeteam.room.paged import appended, with_entry, without_last
from ropeteam.room.state import State, Words
from ropeteam.room.views.view import view_of
from ropeteam.store import logs, rooms, schema
from ropeteam.store.schema import FORMAT_VERSION
from ropeteam.values.errors import BadInput, StoreError
from ropeteam.values.lesson import Lesson
from tests.room.bank import GYM, NOTE, RENT
from tests.room.referee import POLICY
from tests.room.test_rules_property import Rooms
from tests.store.test_formats import lay_out

SUMMARY = logs.Summary("waiting", "", "", None)


@pytest.fixture
def early(monkeypatch):
    """Short rooms get checkpoints and many pages, and a checkpoint that can't be saved is an error."""

    def fail(message, error, **fields):
        raise error

    monkeypatch.setattr(checkpoints, "FIRST_SEQ", 2)
    monkeypatch.setattr(checkpoints, "EVENTS_BETWEEN", 4)
    monkeypatch.setattr(checkpoints._logger, "warning", fail)
    monkeypatch.setattr(paged, "PAGE_ITEMS", 2)


@pytest.fixture
def decoded_seqs(monkeypatch):
    seqs = []
    monkeypatch.setattr(log_module, "decoded", lambda room, it: seqs.append(it.seq) or decoded(room, it))
    return seqs


@pytest.fixture
def room(early, start):
    """Its checkpoint is at its last event."""
    room = start(RENT, GYM, NOTE, execution="review").decide("accept").id
    Log(shared_database(), room).commit(lambda state: [Noted(text="tulip")] * 4)
    return room


@pytest.fixture
def reads_on_a_loop(monkeypatch):
    """For each read of the events before a checkpoint, whether it held up an event loop."""
    reads, between = [], logs.between

    def noted(*arguments):
        reads.append(asyncio._get_running_loop() is not None)
        return between(*arguments)

    monkeypatch.setattr(logs, "between", noted)
    return reads


def stored():
    with shared_database().reading() as connection:
        return {row.viewer: row for row in connection.execute(schema.checkpoints.select())}


def whole_fold(room, viewer=TEAMMATE):
    """Made with no `Log`."""
    records = logs.read(shared_database(), room)
    opening, *entries = (Entry(r.seq, r.at, r.actor, r.audience, decoded(room, r)) for r in records)
    state = State(room, opening.event, viewer)
    for entry in entries:
        state = after(state, [entry.event], entry.actor) if entry.is_for(viewer) else state
    return replace(state, seq=len(records))


def assert_as_the_whole_fold(room, viewers):
    log = Log(shared_database(), room)
    log.catch_up()
    for viewer in viewers:
        state, expected = replace(log.state(viewer), owner_name=""), whole_fold(room, viewer)
        assert state == expected
        assert view_of(state).model_dump_json() == view_of(expected).model_dump_json()


def test_whatever_people_and_processes_do_a_checkpoint_changes_no_state(early, policy, engine):
    class Checked(Rooms):
        def look(self):
            super().look()
            assert stored()
            assert_as_the_whole_fold(self.room, (TEAMMATE, "owner", "Ana"))

    policy_file = policy(POLICY)
    quick = settings(
        max_examples=10 if engine == "sqlite" else 2,
        stateful_step_count=25,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    run_state_machine_as_test(lambda: Checked(policy_file), settings=quick)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("seed", range(2))
def test_every_kind_of_event_folds_on_from_a_checkpoint(early, home, monkeypatch, seed):
    """The sample has them all. Its rooms are logged again, a few events at a time."""
    sample, chance = lay_out(FORMAT_VERSION, home, monkeypatch), random.Random(seed)
    database = shared_database()
    for original in sample["rooms"].values():
        records, room = logs.read(database, original), f"again-{original}"
        viewers = [TEAMMATE, EVERYONE, *whole_fold(original).members]
        while records:
            count = chance.randint(1, 9)
            assert logs.append(database, room, records[:count], SUMMARY)
            records = records[count:]
            assert_as_the_whole_fold(room, viewers)
            (log := Log(database, room)).catch_up()
            log.keep_checkpoints(chance.choice(viewers))
    assert len(stored()) > 2


def test_only_the_events_after_it_are_read_until_the_history_is_asked_for(room, decoded_seqs):
    seq = stored()[TEAMMATE].seq
    Log(shared_database(), room).commit(lambda state: [Noted(text="later")])
    shown = ropeteam.show(room)
    assert (shown.status, decoded_seqs) == ("waiting", [seq + 1])
    assert [each["seq"] for each in shown.history()] == list(range(1, seq + 2))


def test_a_page_reads_no_further_back_than_its_story(room, decoded_seqs):
    log = Log(shared_database(), room)
    log.commit(lambda state: [Noted(text="seen"), Confided(member="Ben", text="unseen")] * 2)
    cold, seq = Log(shared_database(), room), log.state().seq
    cold.catch_up()
    decoded_seqs.clear()
    latest = cold.latest("owner", 3, seq)
    assert min(decoded_seqs) > 1
    assert latest == log.entries("owner")[-3:] and cold.latest("owner", seq, seq) == log.entries("owner")


@pytest.mark.parametrize("member", ["owner", "Ana"])
async def test_a_members_first_fold_is_read_off_the_event_loop(room, reads_on_a_loop, member):
    def confide():
        token = ropeteam.show(room).add_member("Ana").token
        Log(shared_database(), room).commit(lambda state: [Confided(member="Ben", text="for Ben")] * 4)
        return token if member == "Ana" else None

    token = await asyncio.to_thread(confide)
    reads_on_a_loop.clear()
    host = host_for(shared_database(), Offer.of())
    assert (await host.room(room, member)).status == "waiting"
    await host.close()
    assert (await ropeteam.AsyncRoom.open(room, token=token)).status == "waiting"
    assert reads_on_a_loop == [False, False]


async def test_a_host_holds_all_the_events_of_a_studys_room(room, reads_on_a_loop, monkeypatch):
    monkeypatch.setattr(Log, "is_of_a_study", True)
    host = host_for(shared_database(), Offer.of())
    (await host.room(room)).history()
    await host.close()
    assert reads_on_a_loop == [False]


def test_a_restarted_gate_looks_for_a_repeat_off_its_event_loop(early, bank, reads_on_a_loop):
    with closing(ropeteam.Gate(bank.tools, hold=0)) as gate:
        pay = next(each for each in gate.tools if each.__name__ == "pay")
        pay("gym", 40)
        ropeteam.show(gate.room, tools=bank.tools).decide("accept")
        pay("gym", 40)
    reads_on_a_loop.clear()
    with closing(ropeteam.Gate(bank.tools, hold=0)) as gate:
        assert next(each for each in gate.tools if each.__name__ == "pay")("gym", 40).startswith("Repeat")
    assert (len(bank.paid), reads_on_a_loop) == (1, [False])


def test_a_state_is_folded_while_the_history_is_being_read(room, monkeypatch):
    log, between, folded = Log(shared_database(), room), logs.between, []
    log.catch_up()

    def slow(*arguments):
        other = threading.Thread(target=lambda: folded.append(log.state("owner")))
        other.start()
        other.join(2)
        assert folded
        return between(*arguments)

    monkeypatch.setattr(logs, "between", slow)
    assert [each.seq for each in log.entries(TEAMMATE)] == list(range(1, log.state().seq + 1))


def test_one_is_saved_at_an_event_that_holds_a_time(room):
    words = Lesson(id="l1", member="owner", text="Forget that", learnt_at=datetime.now(UTC))
    log = Log(shared_database(), room)
    log.commit(lambda state: [Confided(member="owner", text="Forgotten", cancellation=words)] * 4)
    assert stored()[TEAMMATE].seq == log.state().seq
    (cold := Log(shared_database(), room)).catch_up()
    assert cold.entries(TEAMMATE) == log.entries(TEAMMATE)


def test_a_finished_request_keeps_only_its_own_actions(start):
    again = {"steps": [{"text": "List the bills", "tool": "get_bills"}]}
    room = start(RENT, model=ropeteam.ScriptedModel(plan=lambda _: again))
    for _ in range(3):
        room.say("List the bills")
    assert [list(each.actions) for each in whole_fold(room.id).earlier] == [["a1"], ["a2"], ["a3"]]


def test_a_short_room_has_none(start):
    start(RENT, GYM, execution="review").decide("accept").decide("accept")
    assert stored() == {}


def test_a_members_checkpoint_holds_nothing_that_is_kept_from_them(room):
    database = shared_database()
    Log(database, room).commit(lambda state: [Confided(member="Ben", text="for Ben")] * 4, "Ana")
    assert b"for Ben" in stored()[TEAMMATE].content and b"for Ben" not in stored()["Ana"].content
    with database.writing() as connection:  # Another's row doesn't pass for theirs.
        theirs = stored()[TEAMMATE]
        swapped = {"seal": theirs.seal, "content": theirs.content}
        connection.execute(schema.checkpoints.update().filter_by(viewer="Ana"), swapped)
    assert_as_the_whole_fold(room, ["Ana", "Ben", EVERYONE])


@pytest.mark.parametrize("fault", ["content", "seq", "time", "code"])
def test_one_that_is_damaged_or_stale_is_passed_over_and_replaced(room, fault, decoded_seqs, monkeypatch):
    old, table = stored()[TEAMMATE], schema.checkpoints
    with shared_database().writing() as connection:
        if fault == "content":
            connection.execute(table.update(), {"content": old.content.replace(b"tulip", b"tulid")})
        elif fault == "seq":
            connection.execute(table.update(), {"seq": old.seq - 1})
        elif fault == "time":  # As in a log that was restored in the place of another.
            connection.execute(schema.events.update().values(at=schema.events.c.at + 1))
            connection.execute(schema.rooms.update().values(changed_at=schema.rooms.c.changed_at + 1))
        else:
            monkeypatch.setattr(checkpoints, "_code", lambda: b"another release")
    for expected in (old.seq, 0):
        decoded_seqs.clear()
        assert ropeteam.show(room).view.notes[-1] == "tulip"
        assert len(decoded_seqs) == expected


def test_code_that_changed_under_a_process_is_not_taken_for_what_it_runs(monkeypatch):
    code = checkpoints._code.__wrapped__
    monkeypatch.setattr(checkpoints, "_LOADED_AT", float("inf"))
    assert code() == code()
    monkeypatch.setattr(checkpoints, "_LOADED_AT", 0)
    assert code() != code()


def test_a_withdrawal_removes_it_and_a_slower_process_does_not_put_it_back(room, monkeypatch):
    def erased(entries):
        return {each.seq: Erased(was="noted") for each in entries if isinstance(each.event, Noted)}

    (slower := Log(shared_database(), room)).catch_up()
    Log(shared_database(), room).rewrite("Ana", erased)
    assert stored() == {}
    monkeypatch.setattr(slower._checkpoints, "is_due", lambda viewer, seq: True)
    slower.keep_checkpoints(TEAMMATE)
    assert stored() == {}
    slower.commit(lambda state: [])
    assert b"tulip" not in stored()[TEAMMATE].content
    assert_as_the_whole_fold(room, [TEAMMATE])


def test_a_deletion_removes_it_and_the_unread_history_with_it(room):
    shown = ropeteam.show(room)
    rooms.delete(shared_database(), room)
    assert stored() == {}
    with pytest.raises(BadInput, match="There is no room"):
        shown.history()


@pytest.mark.parametrize("is_before_it", [True, False])
def test_a_missing_event_is_named(room, is_before_it):
    database = shared_database()
    Log(database, room).commit(lambda state: [Noted(text="later")] * 2)
    seq = stored()[TEAMMATE].seq + (-1 if is_before_it else 1)
    with database.writing() as connection:
        connection.execute(schema.events.delete().filter_by(room=room, seq=seq))
    with pytest.raises(StoreError, match=f"Event {seq} of room {room} is damaged"):
        ropeteam.show(room).history()


def test_a_command_succeeds_though_no_checkpoint_can_be_saved(start, monkeypatch):
    def refuse(*args):
        raise StoreError("The disk is full.")

    monkeypatch.setattr(checkpoints, "FIRST_SEQ", 2)
    monkeypatch.setattr(checkpoints.stored, "save", refuse)
    assert start(RENT, execution="review").decide("accept").status == "done"


def test_no_backup_holds_it(room, tmp_path):
    ropeteam.backup(tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        assert b"ropeteam.room.state" not in archive.read("ropeteam.db")
    assert b"ropeteam.room.state" in stored()[TEAMMATE].content


@pytest.mark.sqlite_only
def test_no_restore_brings_one_in(room, tmp_path, monkeypatch):
    with shared_database().reading() as connection:
        connection.execute(sa.text("VACUUM INTO :file"), {"file": str(tmp_path / "own.db")})
    with closing(sqlite3.connect(tmp_path / "own.db")) as copy:
        assert copy.execute("SELECT * FROM checkpoints").fetchall()
    with zipfile.ZipFile(tmp_path / "backup.zip", "w") as archive:
        contents = '{"layout": 1, "made_at": "2026-01-01T00:00:00Z", "databases": ["ropeteam.db"]}'
        archive.writestr("ropeteam-backup.json", contents)
        archive.write(tmp_path / "own.db", "ropeteam.db")
    monkeypatch.setenv("ROPETEAM_HOME", str(tmp_path / "elsewhere"))
    ropeteam.restore(tmp_path / "backup.zip")
    assert ([each.room for each in ropeteam.rooms()], stored()) == ([room], {})


class Reduced:
    def __init__(self, *reduced):
        self._reduced = reduced

    def __reduce__(self):
        return self._reduced


@pytest.mark.parametrize(
    "reduced",
    [
        (os.getcwd, ()),
        (packing.unpacked, (b"",)),
        (packing._built, ("pathlib:Path", {})),
        (packing._built, ("ropeteam.room.log:Log", {})),
        (packing._built, ("ropeteam.room.log:after", {})),
        (packing._built, ("ropeteam.__main__:main", {})),
    ],
)
def test_only_values_are_unpacked(reduced):
    with pytest.raises(pickle.UnpicklingError, match="is no value"):
        unpacked(pickle.dumps(Reduced(*reduced)))


def test_only_values_are_packed():
    value = (Words("Ana", Noted(text="\ud7ff\0")), {("a", 1): [1, 1.0, True, None]}, date(2026, 1, 2))
    assert repr(unpacked(packed(value))) == repr(value)
    with pytest.raises(pickle.PicklingError):
        packed(Path())


def test_a_page_is_unpacked_only_when_it_is_read(monkeypatch):
    numbers, opened = unpacked(packed(appended((), *range(100)))), []
    monkeypatch.setattr(paged, "unpacked", lambda data: opened.append(data) or unpacked(data))
    monkeypatch.setattr(zlib, "compress", lambda data, level: opened.append(data) or data)
    assert (len(numbers), numbers[-1], numbers[97:], len(opened)) == (100, 99, (97, 98, 99), 1)
    packed(appended(numbers, 100))
    assert len(opened) == 2


BOUNDS = st.none() | st.integers(-80, 80)


@given(
    st.integers(0, 70) | st.sampled_from([32, 33, 34, 64, 65]), BOUNDS, BOUNDS, st.sampled_from([None, 2, -1])
)
def test_pages_read_as_a_tuple_or_a_dict_does(length, start, stop, step):
    plain = tuple(range(length))
    pages = unpacked(packed(appended((), *plain)))
    assert (pages, pages[start:stop:step], without_last(pages)) == (
        plain,
        plain[start:stop:step],
        plain[:-1],
    )
    assert (tuple(reversed(pages)), appended(without_last(pages), -1)) == (plain[::-1], (*plain[:-1], -1))
    mapping, same = {}, {}
    for number in (*plain, *plain[start:stop:step]):
        mapping, same = with_entry(mapping, str(number), len(same)), same | {str(number): len(same)}
    assert list(unpacked(packed(mapping)).items()) == list(same.items())
