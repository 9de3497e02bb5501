import asyncio
import json
import random
import sqlite3
import stat
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa
from typer.testing import CliRunner

import ropeteam
from ropeteam import BadInput
from ropeteam.cli.main import app
from ropeteam.room.access import shared_database, sign_in_owner
from ropeteam.store import logs, participants, rooms, schema, tokens
from ropeteam.store.backups.merging import add_all
from ropeteam.store.database import Database
from ropeteam.study.simulation import simulate
from ropeteam.study.study import data_location
from ropeteam.text.files import home_folder
from ropeteam.values.errors import StoreError
from tests.engines import ENGINES
from tests.room.bank import GYM, RENT, Bank, kinds, statuses
from tests.room.shop import Shop, plan_of, removing
from tests.store.samples.reading import STUDY
from tests.store.test_formats import lay_out

SUMMARY = logs.Summary("done", "", "", None)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup.zip"


@pytest.fixture
def bank():
    return Bank()


@pytest.fixture
def room(bank):
    """It waits to pay the rent, and then the gym."""
    options = {"planning": "auto", "execution": "review", "hide": ["findings"]}
    with ropeteam.start("Pay the bills", tools=bank.tools, plan=[RENT, GYM], **options) as started:
        yield started


@pytest.fixture
def sample(move_to, engine, tmp_path, monkeypatch):
    """The database holds the sample of the latest format, with its study."""
    lay_out(schema.FORMAT_VERSION, move_to("sqlite").parent, monkeypatch)
    if engine == "postgresql":
        ropeteam.backup(tmp_path / "sample.zip")
        move_to(engine)
        ropeteam.restore(tmp_path / "sample.zip")


def study_database():
    return closing(Database(data_location("sample", simulated=False)))


def all_rows():
    """Of the everyday rooms and the study, together."""
    rows = {table.name: set() for table in schema.metadata.sorted_tables}
    with study_database() as study:
        for database in (shared_database(), study):
            with database.reading() as connection:
                for table in schema.metadata.sorted_tables:
                    rows[table.name] |= set(map(tuple, connection.execute(sa.select(table))))
    return rows


def note(database, room, *seqs):
    records = [logs.Record(seq, "noted", 1, "owner", "everyone", 0.0, '{"text":""}') for seq in seqs]
    assert logs.append(database, room, records, SUMMARY)


def repacked(file, statement=None, contents=None):
    """The backup with its database or its list of contents changed, and its checksums right."""
    with zipfile.ZipFile(file) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    if statement:
        (path := file.with_suffix(".db")).write_bytes(members["ropeteam.db"])
        with closing(sqlite3.connect(path)) as connection, connection:
            connection.execute(statement)
        members["ropeteam.db"] = path.read_bytes()
    members["ropeteam-backup.json"] = json.dumps(
        json.loads(members["ropeteam-backup.json"]) | (contents or {})
    )
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


@pytest.mark.parametrize("target", ENGINES)
def test_every_row_moves_to_either_engine_and_only_once(sample, file, move_to, target):
    before = all_rows()
    assert [name for name, rows in before.items() if not rows] == ["checkpoints"]  # Only a cache.
    made = ropeteam.backup(file)
    assert (made.rooms, made.participants, stat.S_IMODE(file.stat().st_mode)) == (20, 3, 0o600)
    move_to(target)
    restored = ropeteam.restore(file)
    assert (restored.rooms, restored.participants, all_rows()) == (20, 3, before)
    assert rooms.count(shared_database()) == (17 if target == "sqlite" else 20)
    again = ropeteam.restore(file)
    assert (again.rooms, again.kept_rooms, again.kept_participants, all_rows()) == (0, 17, 3, before)


def test_a_backup_made_amid_writes_is_of_one_moment(database, file, move_to):
    is_done = threading.Event()

    def write():
        for number in range(100_000):
            note(database, str(number), 1, 2)
            note(database, str(number), 3)
            if is_done.is_set():
                return

    note(database, "first", 1)
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        try:
            made = [ropeteam.backup(file, overwrite=True) for _ in range(3)][-1]
        finally:
            is_done.set()
        writing.result()
    move_to("sqlite")
    assert ropeteam.restore(file).rooms == made.rooms > 1
    for row in rooms.listed(shared_database()):
        assert len(logs.read(shared_database(), row.id)) == row.last_seq


def test_an_approval_that_may_be_spent_is_not_sent_again(room, bank, file, move_to, engine):
    room.pause().decide("accept")
    room.change_settings(execution="auto")
    ropeteam.backup(file)
    assert (room.resume().status, len(bank.paid)) == ("done", 2)
    move_to(engine)
    assert ropeteam.restore(file).paused == (room.id,)
    with ropeteam.show(room.id, tools=bank.tools) as restored:
        assert "restored from a backup" in restored.advance().problem
        assert (statuses(restored), kinds(restored)) == (["unknown"], ["unknown"])
        assert (restored.decide("happened").status, len(bank.paid)) == ("paused", 2)


def test_a_call_in_flight_is_unknown_and_a_room_in_mid_work_is_paused(bank, file, move_to, engine):
    @ropeteam.tool(effect="write")
    def save() -> str:
        """Save."""
        return str(ropeteam.backup(file).rooms)

    auto = {"planning": "auto", "execution": "auto", "hide": ["findings"]}
    unbegun = asyncio.run(ropeteam.AsyncRoom.create("Pay", tools=bank.tools, plan=[GYM], **auto))
    sending = ropeteam.start("Save", tools=[save], plan=[{"id": "s", "text": "Save", "tool": "save"}], **auto)
    move_to(engine)
    assert set(ropeteam.restore(file).paused) == {unbegun.id, sending.id}
    assert kinds(ropeteam.show(sending.id)) == ["unknown"]
    restored = ropeteam.show(unbegun.id, tools=bank.tools)
    assert (restored.advance().status, bank.paid) == ("paused", [])
    assert (restored.resume().status, bank.paid) == ("done", [("gym", 40)])


def test_what_has_happened_since_the_backup_stands(room, bank, file):
    database = shared_database()
    given = [room.invite("Ana"), sign_in_owner(database)]
    permission = room.allow("a1", everywhere=True)
    ropeteam.backup(file)
    room.decide("accept").uninvite("Ana")
    sign_in_owner(database, sign_out_others=True)
    ropeteam.revoke(permission.id)
    before = all_rows()
    restored = ropeteam.restore(file)
    assert (restored.rooms, restored.kept_rooms, restored.permissions_left_out) == (0, 1, 1)
    assert (all_rows(), tokens.holders(database, given)) == (before, [])


def test_a_room_that_paid_and_was_deleted_returns_with_no_link_and_no_approval(room, bank, file):
    ana = room.add_member("Ana")
    ropeteam.backup(file)
    room.decide("accept").decide("accept").uninvite("Ana")
    ropeteam.delete(room.id)
    done = ropeteam.restore(file)
    assert (done.rooms, done.links_left_out, done.paused) == (1, 1, (room.id,))
    with pytest.raises(BadInput, match="belongs to no member"):
        ropeteam.show(room.id, token=ana.token)
    with ropeteam.resume(room.id, tools=bank.tools) as restored:
        assert (statuses(restored), kinds(restored)) == (["unknown"], ["unknown"])
        for wait in ("w1", "a1"):
            with pytest.raises(BadInput):
                restored.decide("accept", wait)
        restored.change_settings(execution="auto").decide("happened")
        assert "came back from a backup" in restored.waiting[0].reasons[0]
        assert ropeteam.show(room.id, token=restored.invite(person=ana.person)).id == room.id
    with pytest.raises(BadInput, match=room.id):
        room.stop()
    assert len(bank.paid) == 2


def test_a_plan_that_was_accepted_after_the_backup_sends_nothing_unasked(bank, file):
    options = {"planning": "review", "execution": "auto", "hide": ["findings"]}
    room = ropeteam.start("Pay the bills", tools=bank.tools, plan=[RENT, GYM], **options)
    ropeteam.backup(file)
    ropeteam.delete(room.decide("accept").id)
    ropeteam.restore(file)
    restored = ropeteam.resume(room.id, tools=bank.tools).decide("accept")
    assert (kinds(restored), len(bank.paid)) == (["action"], 2)


def test_each_call_of_a_card_that_may_have_been_accepted_is_unknown(file):
    shop = Shop()
    model = ropeteam.ScriptedModel(
        plan=plan_of("list_items", "remove_item"), arguments=removing("milk", "eggs")
    )
    room = ropeteam.start("Take the milk and the eggs off", tools=shop.tools, model=model, planning="auto")
    ropeteam.backup(file)
    ropeteam.delete(room.decide("accept").id)
    ropeteam.restore(file)
    restored = ropeteam.resume(room.id, tools=shop.tools, model=model)
    assert kinds(restored) == ["unknown", "unknown"]
    assert (restored.decide("happened").decide("happened").status, shop.removed) == ("done", ["milk", "eggs"])


def test_a_room_that_was_deleted_as_it_stood_goes_on_once(room, bank, file):
    ropeteam.backup(file)
    for expected in (["action"], ["unknown"]):
        ropeteam.delete(room.id)
        ropeteam.restore(file)
        with ropeteam.resume(room.id, tools=bank.tools) as restored:
            assert kinds(restored) == expected
            restored.decide("accept" if expected == ["action"] else "happened")
    assert len(bank.paid) == 1


def test_an_emptied_database_gets_no_sign_in_or_permission_back(room, file):
    token, permission = sign_in_owner(shared_database()), room.allow("a1", everywhere=True)
    ropeteam.backup(file)
    sign_in_owner(shared_database(), sign_out_others=True)
    ropeteam.revoke(permission.id)
    ropeteam.delete(room.id)
    ropeteam.restore(file)
    assert (tokens.holders(shared_database(), [token]), ropeteam.permissions()) == ([], [])


def test_a_studys_sign_in_opens_nothing_else_in_the_database_that_it_joins(
    file, move_to, engine, monkeypatch
):
    lay_out(schema.FORMAT_VERSION, move_to("sqlite").parent, monkeypatch)
    with study_database() as own:
        token = sign_in_owner(own)
    ropeteam.backup(file)
    monkeypatch.setenv("ROPETEAM_DB", str(move_to(engine)))
    ropeteam.restore(file)
    assert [len(tokens.holders(shared_database(), [token], study)) for study in (None, "sample")] == [0, 1]


def test_a_later_backup_makes_a_log_longer(room, bank, file, move_to, engine):
    ropeteam.backup(file)
    room.decide("accept")
    ropeteam.backup(later := file.with_name("later.zip"))
    move_to(engine)
    ropeteam.restore(file)
    with ropeteam.show(room.id, tools=bank.tools) as held:
        assert ropeteam.restore(later).rooms == 1
        assert (held.advance().view, len(bank.paid)) == (room.view, 1)


def test_a_damaged_room_stays_and_the_backups_comes_beside_it(room, file):
    ropeteam.backup(file)
    with shared_database().writing() as connection:
        connection.execute(schema.events.update().filter_by(seq=2).values(payload="{"))
    new_id = ropeteam.restore(file).renamed[room.id]
    beside = ropeteam.show(new_id)
    assert (beside.plan, kinds(beside)) == (room.plan, ["unknown"])  # The first may have spent its approval.
    assert (ropeteam.restore(file).renamed, len(ropeteam.rooms())) == ({}, 2)


def test_what_a_participant_withdrew_does_not_return(sample, file):
    ropeteam.backup(file)
    with study_database() as database:
        with database.writing() as connection:
            leaver = participants.listed(connection)[0]
            (their_room,) = participants.rooms_of(connection, id=leaver.id)
            participants.forget(connection, leaver)
            participants.unseat(connection, their_room)
        rooms.delete(database, their_room)
    before = all_rows()
    ropeteam.restore(file)
    assert all_rows() == before


@pytest.mark.sqlite_only
def test_a_simulation_comes_back_only_where_there_is_none(file, move_to):
    simulate(STUDY, 2).database.close()
    ropeteam.backup(file)
    move_to("sqlite")
    assert ropeteam.restore(file).participants == 2
    simulate(STUDY, 1, seed=7).database.close()
    assert ropeteam.restore(file).participants == 0


def test_a_simulations_own_file_never_joins_the_real_data(move_to):
    with closing(simulate(STUDY, 1).database) as simulated:
        path = simulated.path
    move_to("sqlite")
    assert ropeteam.restore(path).participants == 1
    assert [each.name for each in home_folder().glob("studies/*.db")] == [path.name]


def test_a_restore_that_fails_at_its_last_rows_adds_nothing(file, move_to, engine, monkeypatch):
    lay_out(schema.FORMAT_VERSION, move_to("sqlite").parent, monkeypatch)
    ropeteam.backup(file)
    move_to(engine)
    added = []

    def fail_after_the_second(*given):
        added.append(add_all(*given))
        if len(added) == 2:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr("ropeteam.library.backups.add_all", fail_after_the_second)
    with pytest.raises(StoreError, match="No space"):
        ropeteam.restore(file)
    assert not any(all_rows().values())


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"statement": "UPDATE alembic_version SET version_num = '9999'"}, "newer Ropeteam"),
        ({"statement": "UPDATE events SET version = 2"}, "newer Ropeteam"),
        ({"contents": {"layout": 2, "databases": 7}}, "newer Ropeteam"),
        ({"statement": "DROP TABLE events"}, "not a Ropeteam backup"),
        ({"statement": "DROP TABLE lessons"}, "damaged"),
        ({"statement": "DELETE FROM rooms"}, "damaged"),
        ({"statement": "CREATE TABLE odd (room REFERENCES rooms (nothing_there))"}, "damaged"),
        ({"statement": "UPDATE rooms SET status = 'waitin'"}, "damaged"),
        ({"statement": "UPDATE rooms SET changed_at = 1e300"}, "damaged"),
        ({"statement": "UPDATE rooms SET need = CAST(x'ff' AS TEXT)"}, "damaged"),
        ({"statement": "INSERT INTO permissions VALUES ('p', 'owner', 0.5, '{')"}, "damaged"),
        ({"statement": "UPDATE events SET at = 'noon'"}, "damaged"),
        ({"statement": "INSERT INTO designs VALUES ('../up', 1, '', 0.5, '{}')"}, "damaged"),
        ({"contents": {"databases": ["../up.db"]}}, "damaged"),
    ],
)
def test_a_wrong_backup_is_refused_before_anything_is_made(room, file, move_to, change, words):
    ropeteam.backup(file)
    repacked(file, **change)
    path = move_to("sqlite")
    with pytest.raises(BadInput, match=words):
        ropeteam.restore(file)
    assert not path.parent.exists()


@pytest.mark.sqlite_only
def test_a_file_that_was_cut_or_changed_is_refused_or_is_whole(room, file, move_to):
    ropeteam.backup(file)
    whole, chance = file.read_bytes(), random.Random(0)
    for place in [0, 8, 30, *chance.sample(range(len(whole)), 3), *range(-150, 0, 12)]:
        changed = bytearray(whole)
        changed[place] ^= 0xFF
        for content in (whole[:place], changed):
            file.write_bytes(content)
            try:
                assert ropeteam.restore(file).kept_rooms == 1
            except BadInput as refusal:
                assert content is changed or "Nothing was restored" in str(refusal)


@pytest.mark.sqlite_only
def test_a_databases_own_file_serves_as_a_backup(room, move_to):
    path = shared_database().path
    move_to("sqlite")
    ropeteam.restore(path)
    assert ropeteam.show(room.id).view == room.view


@pytest.mark.sqlite_only
def test_a_backup_replaces_nothing_unasked_and_leaves_no_half_file(room, file, monkeypatch):
    file.write_text("mine")
    with pytest.raises(BadInput, match="exists"):
        ropeteam.backup(file)
    with pytest.raises(BadInput, match="the database itself"):
        ropeteam.backup(shared_database().path, overwrite=True)

    def disk_full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(zipfile.ZipFile, "write", disk_full)
    with pytest.raises(StoreError, match="No space left"):
        ropeteam.backup(file, overwrite=True)
    assert (file.read_text(), {each.name for each in file.parent.iterdir()}) == ("mine", {"home", file.name})


@pytest.mark.sqlite_only
@pytest.mark.parametrize("damage", ["DELETE FROM rooms", "UPDATE events SET type = 'garbled' WHERE seq = 2"])
def test_a_good_backup_is_not_replaced_by_one_that_could_not_be_restored(room, file, damage):
    ropeteam.backup(file)
    good = file.read_bytes()
    with closing(sqlite3.connect(shared_database().path)) as connection:
        connection.executescript(damage)
    with pytest.raises(StoreError, match=r"No backup was made.*doctor"):
        ropeteam.backup(file, overwrite=True)
    assert file.read_bytes() == good


@pytest.mark.sqlite_only
def test_a_backup_that_is_terminated_leaves_no_copy_behind(room, file):
    program = (
        "import signal, zipfile; from ropeteam.cli.main import main\n"
        "zipfile.ZipFile.write = lambda *_: signal.raise_signal(signal.SIGTERM)\n"
        "main()"
    )
    ran = subprocess.run([sys.executable, "-c", program, "backup", file], capture_output=True)
    assert (ran.returncode, [each.name for each in file.parent.iterdir()]) == (130, ["home"])


@pytest.mark.sqlite_only
def test_the_commands_are_the_owners_and_speak_json(room, file, move_to):
    def run(*words, **env):
        ran = CliRunner().invoke(app, [*words, str(file), "--json"], env=env)
        return ran.exit_code, json.loads(ran.stdout)

    assert run("backup", ROPETEAM_TOKEN=room.invite("Ana"))[0] == run("restore")[0] == 2
    assert run("backup")[1]["rooms"] == 1
    move_to("sqlite")
    assert "no data to back up" in run("backup", "--overwrite")[1]["error"]
    assert run("restore", ROPETEAM_TOKEN="any")[0] == 2
    assert run("restore")[1]["rooms"] == 1
