"""People change the plan."""

import pytest

import ropeteam
from ropeteam import AddStep, BadInput, ChangeStep, DeleteStep, MoveStep, ScriptedModel, SplitStep, Step
from tests.room.bank import DEBT, GYM, NOTE, RENT, kinds, step


def ids(room):
    return [each.id for each in room.plan.steps]


def test_every_edit_can_be_undone_in_turn(start):
    room = start(DEBT, RENT, planning="review")
    edits = [
        AddStep(new=Step(**NOTE), before="rent"),
        MoveStep(step="debt"),
        SplitStep(step="rent", into=(Step(**GYM), Step(**{**RENT, "id": "rest"}))),
        ChangeStep(step="note", new=Step(**{**NOTE, "text": "Write it down"})),
        DeleteStep(step="debt"),
    ]
    plans = [room.plan, *(room.edit(edit).plan for edit in edits)]
    assert ids(room) == ["note", "gym", "rest"]
    assert [room.undo_edit().plan for _ in edits] == plans[-2::-1]
    with pytest.raises(BadInput, match="no edit to undo"):
        room.undo_edit()


def test_an_acceptance_or_edit_of_an_older_plan_does_not_land(start, bank):
    room = start(GYM, planning="review")
    accepter, editor = (ropeteam.show(room.id, tools=bank.tools) for _ in range(2))
    room.edit(AddStep(new=Step(**RENT)))
    with pytest.raises(BadInput, match="the room has moved on"):
        accepter.decide("accept")
    with pytest.raises(BadInput, match="Someone has changed the plan"):
        editor.edit(DeleteStep(step="gym"))
    assert bank.paid == []


def test_words_revise_the_plan_and_it_is_shown_again(start):
    model = ScriptedModel(revision={"steps": [RENT, step("note", "save_note")]})
    room = start(RENT, planning="review", model=model).decide("feedback", text="Also leave a note")
    assert (ids(room), kinds(room)) == (["rent", "note"], ["plan"])


def test_a_rejected_plan_runs_nothing(start, bank):
    room = start(RENT, planning="review").decide("reject", text="Wrong month")
    assert (room.status, bank.paid) == ("declined", [])
    assert "Wrong month" in room.answer


def test_an_overriding_plan_runs_in_its_place(start, bank):
    assert start(RENT, planning="review").decide("override", plan=[GYM]).status == "done"
    assert bank.paid == [("gym", 40)]


def test_finished_steps_never_run_again_however_often_the_plan_changes(start, bank):
    room = start(RENT, GYM, execution="review").decide("accept").return_to_plan()
    with pytest.raises(BadInput, match="'rent' has already run"):
        room.edit(DeleteStep(step="rent"))
    room.edit(MoveStep(step="rent")).decide("accept").return_to_plan().decide("override", plan=[NOTE])
    assert room.decide("accept").status == "done"
    assert (bank.paid, bank.notes, ids(room)) == ([("landlord", 600)], ["paid"], ["rent", "note"])


def test_a_failed_room_goes_on_after_its_plan_is_mended(start, bank):
    room = start(GYM, step("rent", "pay", {"to": "landlord", "amount": 6000}))
    room.edit(ChangeStep(step="rent", new=Step(**RENT))).decide("accept")
    assert (room.status, bank.paid) == ("done", [("gym", 40), ("landlord", 600)])


def test_a_person_who_spoils_a_good_plan_is_told_and_one_fix_mends_it(start):
    rent = {**RENT, "text": "Pay the landlord 600"}
    room = start(rent, request="Pay the landlord 600", planning="review", hide=())
    assert room.findings == ()
    room.edit(AddStep(new=Step(**{**rent, "id": "again"})))
    assert [(finding.kind, finding.step) for finding in room.findings] == [("duplicate_effect", "again")]
    assert (room.apply_fix().findings, ids(room)) == ((), ["rent"])


def test_a_saved_plan_keeps_origins_so_a_made_up_value_still_asks(tmp_path):
    def set_fan(speed: int) -> str:
        """Set the fan's speed."""
        return "set"

    model = ScriptedModel(plan={"steps": [step("fan", "set_fan")]}, arguments={"speed": 7})
    options = {"tools": [set_fan], "planning": "auto", "hide": ["findings"]}
    with ropeteam.start("Cool the room", model=model, execution="auto", **options) as room:
        room.save_plan(tmp_path / "plan.yaml")
    with ropeteam.start(plan=tmp_path / "plan.yaml", model=ScriptedModel(), **options) as again:
        assert (kinds(again), again.actions[0].origins["speed"].source) == (["action"], "nowhere")
