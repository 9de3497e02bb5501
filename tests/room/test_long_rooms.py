"""What is kept at hand for a long room never shows an old or another's view of it."""

import gc

import pytest

import ropeteam
from ropeteam import AddStep, BadInput, Step
from ropeteam.room.access import shared_database
from ropeteam.room.events import Confided, Noted
from ropeteam.room.log import Log
from ropeteam.room.views.view import view_of, with_latest
from ropeteam.store import logs, rooms
from ropeteam.values.errors import StoreError
from tests.room.bank import GYM, NOTE, RENT, step


def test_only_what_changed_is_shown_afresh(start):
    room = start(RENT, GYM, NOTE, execution="review").decide("accept")
    before, after = room.actions, room.decide("accept").actions
    assert after[0] is before[0]
    assert (before[1].status, after[1].status) == ("proposed", "done")


def test_only_a_new_result_is_made_into_evidence(start):
    room = start(RENT, GYM, NOTE, execution="review").decide("accept")
    log = Log(shared_database(), room.id)
    (rent,) = log.catch_up().evidence.results
    room.decide("accept")
    kept, gym = log.catch_up().evidence.results
    assert kept is rent
    assert gym.step == "gym"


def test_a_secret_that_comes_later_is_masked_in_what_was_shown_before(start):
    room = start(step("note", "save_note", {"text": "tulip-4471"}), RENT, execution="review").decide("accept")
    assert "tulip-4471" in room.view.model_dump_json()
    room.edit(AddStep(new=Step(**step("enter", "log_in", {"user": "ana", "password": "tulip-4471"}))))
    assert "tulip-4471" not in room.view.model_dump_json()


def test_a_setting_reaches_what_was_shown_before(start):
    room = start(RENT, GYM, execution="review").decide("accept")
    assert room.actions[0].origins
    assert not room.change_settings(origins=False).actions[0].origins


def test_viewers_share_a_fold_only_until_something_is_kept_from_one(start):
    log = Log(shared_database(), start(RENT, execution="review").id)

    def notes():
        return [view_of(log.state(viewer)).notes for viewer in ("owner", "Ana")]

    log.commit(lambda state: [Noted(text="all")])
    assert notes() == [("all",), ("all",)]
    log.commit(lambda state: [Confided(member="Ana", text="hers")])
    assert notes() == [("all",), ("all", "hers")]
    log.commit(lambda state: [Confided(member="owner", text="mine")])
    assert notes() == [("all", "mine"), ("all", "hers")]


def test_the_collector_runs_again_after_a_long_log_that_is_damaged(start):
    room, database = start(RENT, execution="review").id, shared_database()
    Log(database, room).commit(lambda state: [Noted(text="note")] * 600)
    last = logs.read(database, room)[-1]
    damaged = last._replace(seq=last.seq + 1, payload="{}")
    logs.append(database, room, [damaged], logs.Summary("waiting", "", "", None))
    with pytest.raises(StoreError, match="is damaged"):
        Log(database, room).catch_up()
    assert gc.isenabled()


@pytest.mark.parametrize(("count", "ids"), [(0, ["a3"]), (2, ["a2", "a3"]), (9, ["a1", "a2", "a3"])])
def test_the_latest_actions_include_the_one_that_waits(start, count, ids):
    view = start(RENT, GYM, NOTE, execution="review").decide("accept").decide("accept").view
    assert [action.id for action in with_latest(view, count).actions] == ids


@pytest.mark.parametrize("longer_by", [-1, 0, 1])
def test_a_log_in_memory_does_not_run_on_into_one_that_was_restored_in_its_place(start, bank, longer_by):
    room, database = start(RENT, execution="review"), shared_database()
    *kept, last = logs.read(database, room.id)
    others = [last._replace(seq=last.seq + more, at=last.at + 1) for more in range(longer_by + 1)]
    rooms.delete(database, room.id)
    logs.append(database, room.id, [*kept, *others], logs.Summary("waiting", "", "", None))
    with pytest.raises(BadInput, match="There is no room"):
        room.decide("accept")
    assert bank.paid == []
    assert len(ropeteam.show(room.id).history()) == last.seq + longer_by
