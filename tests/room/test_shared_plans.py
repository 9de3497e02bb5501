"""People's steps and the teammate's in one plan."""

import pytest

import ropeteam
from ropeteam import BadInput, DeleteStep, MoveStep, ScriptedModel
from tests.room.bank import DEBT, GYM, RENT, step

DRAFT = {"id": "draft", "text": "Draft the note", "by": "Ana", "after": []}
SIGN = {"id": "sign", "text": "Sign the lease", "by": "Ben", "after": []}
SAVE = step("save", "save_note", {"text": "{{draft}}"}, after=[])


def open_steps(room):
    return [step_id for wait in room.waiting for step_id in wait.steps]


def test_each_step_waits_for_what_it_needs_and_no_more(start, bank):
    room = start(DRAFT, SIGN, SAVE, RENT | {"after": "sign"}, GYM | {"after": []}, DEBT)
    assert (room.status, open_steps(room), bank.paid) == ("waiting", ["draft", "sign"], [("gym", 40)])
    room.team.finish("sign")
    assert (bank.paid[-1], bank.notes) == (("landlord", 600), [])
    assert room.view.progress["debt"] == "pending"
    room.decide("answer", text="Dear all")
    assert (room.status, bank.notes) == ("done", ["Dear all"])
    assert "Draft the note (Ana): Dear all" in room.answer


def test_an_action_that_waits_holds_up_no_person(start, bank):
    room = start(RENT, SIGN, execution="review")
    assert [wait.kind for wait in room.waiting] == ["action", "question"]
    assert bank.paid == []


def test_a_dropped_task_takes_only_its_followers_with_it(start, bank):
    room = start(DRAFT, SIGN, RENT | {"after": ["sign"]})
    room.decide("reject", room.waiting[1].id).team.finish("draft")
    assert (room.status, room.view.progress["rent"], bank.paid) == ("done", "skipped", [])


def test_only_its_people_or_the_owner_finish_a_task(start, bank):
    room = start(DRAFT, SIGN)
    room.invite("Ben")
    with ropeteam.resume(room.id, tools=bank.tools, token=room.invite("Ana")) as ana:
        with pytest.raises(BadInput, match="Ben"):
            ana.team.finish("sign")
        with pytest.raises(BadInput, match="Ben"):
            ana.decide("answer", ana.waiting[1].id, text="done")
        ana.team.finish("draft")
        assert open_steps(ana) == ["sign"]


@pytest.mark.parametrize(("after", "cause"), [("nope", "no such step"), ("sign", "come before it")])
def test_a_step_waits_only_for_earlier_ones(start, after, cause):
    with pytest.raises(BadInput, match=cause):
        start(DRAFT | {"after": after}, SIGN)


def test_edits_keep_the_order(start):
    room = start(DRAFT, SIGN | {"after": "draft"}, RENT | {"after": "sign"}, planning="review")
    with pytest.raises(BadInput, match="come before it"):
        room.edit(MoveStep(step="rent", before="sign"))
    assert room.edit(DeleteStep(step="sign")).plan.step("rent").after == ("draft",)


def test_a_revision_by_the_model_keeps_who_does_what(start):
    steps = [{"id": "sign", "text": "Sign the new lease"}, {"id": "rent", "text": "Do rent", "tool": "pay"}]
    model = ScriptedModel(revision={"steps": steps})
    room = start(SIGN, RENT | {"after": "sign"}, planning="review", model=model)
    sign, rent = room.decide("feedback", text="It is a new lease").plan.steps
    assert (sign.text, sign.by, rent.after) == ("Sign the new lease", ("Ben",), ("sign",))
