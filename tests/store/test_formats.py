"""Data of every released format opens whole. `samples/make.py` makes the sample of a new one."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

import ropeteam
from ropeteam.room import fold
from ropeteam.room.access import shared_database
from ropeteam.room.events import TEAMMATE
from ropeteam.room.log import Log
from ropeteam.room.state import State
from ropeteam.store import tokens
from ropeteam.store.database import Database
from ropeteam.store.schema import FORMAT_VERSION
from tests.room.bank import Bank
from tests.store.samples import reading

SAMPLES = Path(__file__).with_name("samples")
FORMATS = [f"{number:04}" for number in range(1, int(FORMAT_VERSION) + 1)]


def lay_out(version, home, monkeypatch):
    """A home folder as that release left it. Gives what the release saw in it."""
    assert (SAMPLES / version).exists(), f"Format {version} has no sample. See samples/make.py."
    (home / "studies").mkdir(parents=True)
    for name, path in (("ropeteam", home / "ropeteam.db"), ("sample", home / "studies/sample.db")):
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA journal_mode=WAL")
            connection.executescript(
                f"BEGIN; {(SAMPLES / version / f'{name}.sql').read_text('utf-8')} COMMIT;"
            )
    monkeypatch.setattr(tokens, "time", SimpleNamespace(time=lambda: 0))  # Its tokens have expired by now.
    return json.loads((SAMPLES / version / "expected.json").read_text("utf-8"))


def as_far_as(expected, seen):
    """What is seen, less the fields that later releases have added."""
    if isinstance(expected, dict) and isinstance(seen, dict):
        return {key: as_far_as(expected[key], seen[key]) for key in expected if key in seen}
    if isinstance(expected, list) and isinstance(seen, list) and len(expected) == len(seen):
        return [*map(as_far_as, expected, seen)]
    return seen


@pytest.mark.parametrize("version", FORMATS)
def test_a_sample_opens_whole_and_its_rooms_go_on(version, engine, move_to, tmp_path, monkeypatch):
    path = move_to("sqlite")
    sample = lay_out(version, path.parent, monkeypatch)
    if engine == "postgresql":
        ropeteam.backup(tmp_path / "backup.zip")
        with closing(Database(path, migrate=False)) as untouched:
            assert untouched.stored_format() == version
        move_to(engine)
        assert ropeteam.restore(tmp_path / "backup.zip").paused == ()
    seen = reading.all_that_is_seen(sample["tokens"], tmp_path)
    # Releases before 0003 left an undone step ticked.
    sample["seen"]["owner"][sample["rooms"]["done"]]["view"]["progress"]["rent"] = "undone"
    assert as_far_as(sample["seen"], seen) == sample["seen"]

    bank, rooms = Bank(), sample["rooms"]
    token = sample["tokens"][rooms["waiting"]]
    with ropeteam.resume(rooms["waiting"], tools=bank.tools, token=token) as room:
        assert (room.decide("accept").status, bank.paid) == ("done", [("landlord", 600)])
    with ropeteam.resume(rooms["unknown"], tools=bank.tools) as room:
        assert (room.decide("happened").status, len(bank.paid)) == ("done", 1)
    with ropeteam.resume(rooms["waiting_in_a_world"]) as room:
        assert room.decide("accept").status == "done"


@pytest.mark.sqlite_only
def test_the_folds_shortcuts_change_no_state(home, monkeypatch):
    rooms = lay_out(FORMAT_VERSION, home, monkeypatch)["rooms"].values()

    def states():
        """After each event, since a later one may make up for a miss."""
        for room in rooms:
            (log := Log(shared_database(), room)).catch_up()
            opening, *entries = log.entries(TEAMMATE)
            state = State(room, opening.event)
            for entry in entries:
                yield (state := fold.after(state, [entry.event], entry.actor))

    quick = list(states())
    monkeypatch.setattr(fold, "_route", lambda kind: (fold._apply_to_room, tuple(fold._FOLDS)))
    assert list(states()) == quick


@pytest.mark.sqlite_only
@pytest.mark.parametrize("version", FORMATS)
def test_stored_lessons_are_followed(version, move_to, monkeypatch):
    lay_out(version, move_to("sqlite").parent, monkeypatch)
    model = ropeteam.ScriptedModel(
        bears=lambda _: {"lessons": []}, arguments={"to": "gym", "amount": 40}, breaks={"lessons": [1]}
    )
    plan = [{"id": "gym", "text": "Pay the gym", "tool": "pay"}]
    with ropeteam.start(
        "Pay the gym 40", tools=Bank().tools, plan=plan, planning="auto", model=model
    ) as room:
        assert "goes against your lesson “Never pay the gym before the rent”" in room.view.notes[-1]
    filling = next(each for each in model.prompts if each.purpose == "arguments").messages[-1].text
    assert "Never pay the gym before the rent" in filling and "Never book before 9" not in filling


@pytest.mark.sqlite_only
@pytest.mark.parametrize("version", FORMATS)
def test_a_sample_gives_the_same_history_markdown_and_saved_plan(version, home, tmp_path, monkeypatch):
    sample = lay_out(version, home, monkeypatch)
    saved = (SAMPLES / version / "exports.json").read_text("utf-8")
    expected = json.loads(saved.replace("**owner**", "**The owner**"))  # The owner of these gave no name.
    lines = expected["owner"][sample["rooms"]["done"]]["markdown"]
    if version < "0003":  # Those releases left it ticked.
        lines[lines.index("3. Do rent (pay, done)")] = "3. Do rent (pay, undone)"
    seen = reading.all_exports(sample["rooms"], sample["tokens"], tmp_path)
    assert {viewer: rooms.keys() for viewer, rooms in seen.items()} == {
        viewer: rooms.keys() for viewer, rooms in expected.items()
    }
    for viewer, rooms in expected.items():
        for room, exports in rooms.items():
            assert as_far_as(exports, seen[viewer][room]) == exports, f"Room {room}, for its {viewer}"
