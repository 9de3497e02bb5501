import json
from pathlib import Path

import pytest

import ropeteam
from ropeteam.room.async_room import AsyncRoom
from ropeteam.values.errors import BadInput
from tests.agency.partner.models import ASK, DECIDE, RATHER, STILL, in_turn, last_prompt, partner_model, says
from tests.room.bank import Bank

NEEDY = {"I need a high seat.": says(speaker=[{"kind": "need", "words": "a high seat"}])}
PAYING = {"Pay the gym 30": says(act="do")}
PAY = {"steps": [{"id": "pay", "text": "Pay the gym 30", "tool": "pay"}]}


async def opened(model=None, purpose="chat", **options):
    room = await AsyncRoom.create(
        "Design a chair", purpose=purpose, model=model or partner_model(), **options
    )
    await room.advance()
    return room


async def say(room, text):
    await room.discussion.say(text)
    await room.advance()
    return room.view.discussion.messages[-1].text


async def guest(room, name="Ana", **options):
    await room.invite(name, **options)
    return room.for_member(name)


def note(room, text):
    return next(each for each in room.view.discussion.board if each.text == text)


def all_seen_by(room):
    return json.dumps([room.view.model_dump(mode="json"), room.history(), str(room.scene().story)])


async def test_it_opens_a_chat_and_follows_a_dial_that_changes_midway():
    room = await opened()
    assert room.view.discussion.messages[0].text == "I propose."
    assert note(room, "oak").message == 0
    await room.discussion.set_dials("leader")
    assert await say(room, RATHER) == "I hold."
    await room.discussion.set_dials(self_efficacy="low", self_regulation="medium")
    assert await say(room, STILL) == "I concede."
    assert room.view.status == "waiting"


async def test_messages_sent_together_are_each_read_once_and_answered():
    model = partner_model()
    room = await opened(model)
    await room.discussion.say("Is oak heavy?")
    await say(room, RATHER)
    speakers = [each.speaker for each in room.view.discussion.messages]
    assert speakers == ["teammate", "owner", "owner", "teammate", "teammate"]
    assert (note(room, "steel").message, note(room, "steel").quote) == (2, "I'd rather have steel")
    assert [each.purpose for each in model.prompts].count("reading") == 3


@pytest.mark.parametrize("is_decided", [True, False])
async def test_a_decision_in_doubt_waits_for_one_click(is_decided):
    room = await opened(partner_model(decision=[False]))
    assert await say(room, DECIDE) == "I confirm."
    assert room.view.discussion.unsure == note(room, "steel").id
    with pytest.raises(BadInput, match="No such decision waits"):
        await room.discussion.confirm(option=note(room, "oak").id)
    await room.discussion.confirm(is_decided)
    kinds = [each.kind for each in room.view.discussion.board]
    assert (room.view.discussion.unsure, "decision" in kinds) == (None, is_decided)


async def test_with_no_model_nothing_is_guessed():
    model = partner_model()
    room = await AsyncRoom.create("Design a chair", purpose="chat", model=model)
    await room.facilitation.set_role("member", uses_model=False)
    await say(room, DECIDE)
    assert (room.view.discussion.board, model.prompts) == ((), [])


async def test_beliefs_are_seen_and_corrected_by_their_person_alone():
    model = partner_model(NEEDY)
    room = await opened(model)
    ana = await guest(room)
    await say(ana, "I need a high seat.")
    (belief,) = ana.view.discussion.beliefs
    await ana.discussion.correct_belief(belief.id, "no walnut after my hip operation")
    await say(ana, ASK)
    assert ana.view.discussion.beliefs[0].is_corrected
    assert "hip operation" not in all_seen_by(room) + str(model.prompts)
    with pytest.raises(BadInput, match="no belief"):
        await room.discussion.forget_belief(belief.id)
    await ana.discussion.forget_belief(belief.id)
    assert ana.view.discussion.beliefs == ()


async def test_a_corrected_belief_is_the_one_that_counts():
    model = partner_model(NEEDY)
    room = await opened(model)
    await say(room, "I need a high seat.")
    await room.discussion.correct_belief(room.view.discussion.beliefs[-1].id, "a seat of 55 cm")
    await say(room, "Is oak heavy?")
    assert "counting most: a seat of 55 cm]" in last_prompt(model)


async def test_hidden_dials_leave_no_trace_for_a_member():
    room = await AsyncRoom.create("Design a chair", purpose="chat", model=partner_model())
    await room.discussion.set_dials("leader", hidden=True)
    ana = await guest(room)
    await ana.advance()
    await say(ana, "No, I'd rather have steel.")
    assert room.view.discussion.dials.preset == "leader"
    assert [
        word for word in ("self_efficacy", "leader", "challenged", '"hold"') if word in all_seen_by(ana)
    ] == []
    assert await ana.discussion.scores() == []
    with pytest.raises(BadInput, match="Only the room's owner"):
        await ana.discussion.set_dials("follower")


async def test_lessons_reach_the_replies_of_a_later_room():
    ropeteam.add_lesson("Never suggest plywood")
    model = partner_model()
    await opened(model)
    assert all("Never suggest plywood" in last_prompt(model, each) for each in ("option", "reply"))


async def test_either_side_edits_the_board():
    model = partner_model()
    room = await opened(model)
    ana, material = await guest(room), note(room, "material").id
    await ana.discussion.add_note("option", "cork", under=material)
    await ana.discussion.change_note(note(room, "oak").id, text="red oak")
    await say(room, "Why?")
    assert "backing of red oak" in last_prompt(model)
    for option in ("red oak", "cork"):
        await ana.discussion.add_note("decision", under=note(room, option).id)
    decisions = [each.under for each in room.view.discussion.board if each.kind == "decision"]
    assert decisions == [note(room, "cork").id]
    await ana.discussion.remove_note(material)
    assert room.view.discussion.board == ()
    assert room.view.discussion.positions == ()


async def test_bad_commands_are_refused_and_change_nothing():
    room = await opened()
    watcher, material, seq = await guest(room, observer=True), note(room, "material").id, room.seq
    for command in (
        room.discussion.say("  "),
        room.discussion.say("x" * 4_001),
        room.discussion.add_note("decision", under=material),
        room.discussion.add_note("option", "cork", under="n99"),
        room.discussion.change_note(material, kind="option", under=material),
        room.discussion.change_note(material, by="Nobody"),
        room.discussion.make_plan(),
        watcher.discussion.say("Hello"),
    ):
        with pytest.raises(BadInput):
            await command
    assert room.seq == seq


async def test_with_no_tools_a_settled_board_becomes_steps_for_people():
    room = await opened(partner_model({"Make it a plan": says(act="plan")}), planning="auto")
    await say(room, DECIDE)
    assert "has no tools" in await say(room, "Make it a plan")
    assert [(step.text, step.kind) for step in room.view.plan.steps] == [
        ("Act on the decision (material: steel)", "task")
    ]
    assert [wait.kind for wait in room.view.waiting] == ["plan"]


async def test_asked_to_do_something_it_starts_that_work_in_the_same_room_and_knows_of_it_later():
    bank = Bank()
    model = partner_model(PAYING, plan=PAY, arguments={"to": "gym", "amount": 30})
    room = await opened(model, tools=bank.tools, planning="auto")
    await say(room, "Pay the gym 30")
    assert ([wait.kind for wait in room.view.waiting], bank.paid) == (["action"], [])
    await room.decide("accept")
    await room.advance()
    assert bank.paid == [("gym", 30)]
    assert "gym" in room.view.discussion.messages[-1].text
    await say(room, "What did you pay?")
    assert "[Your deeds: done: " in last_prompt(model)
    await room.close()


async def test_work_that_a_chat_starts_sees_what_its_speaker_said_and_not_what_others_did():
    model = partner_model(
        {"@teammate pay it": says(act="do")}, plan=PAY, arguments={"to": "gym", "amount": 30}
    )
    room = await opened(model, tools=Bank().tools, planning="auto")
    await say(await guest(room), "Send it to mallory")
    await say(room, "The gym wants 30")
    await say(room, "@teammate pay it")
    for purpose in ("plan", "arguments"):
        assert "The gym wants 30" in last_prompt(model, purpose)
        assert "mallory" not in last_prompt(model, purpose)
    await room.close()


async def test_a_message_answers_the_question_that_the_work_waits_for():
    bank = Bank()
    model = partner_model(
        {"Pay the gym": says(act="do")},
        plan={"steps": [{"id": "pay", "text": "Pay the gym", "tool": "pay"}]},
        arguments=[{"to": "gym", "amount": None}, {"to": "gym", "amount": 30}],
        intent={"intent": "answer"},
    )
    room = await opened(model, tools=bank.tools, planning="auto", execution="auto")
    await say(room, "Pay the gym")
    assert [wait.kind for wait in room.view.waiting] == ["question"]
    await say(room, "30")
    assert bank.paid == [("gym", 30)]
    await room.close()


async def test_a_wish_in_a_chats_subject_is_kept():
    model = partner_model({"Design a chair": says(lasting=True)}, lessons={"lessons": [{"quote": "a chair"}]})
    await opened(model)
    assert [each.text for each in ropeteam.lessons()] == ["a chair"]


async def test_asked_for_what_no_tool_does_it_replies_and_starts_nothing():
    model = partner_model(PAYING)
    room = await opened(model)
    assert await say(room, "Pay the gym 30") == "I answer."
    assert ("None of your tools" in last_prompt(model), room.view.plan.steps) == (True, ())


async def test_even_a_leader_in_auto_mode_has_its_plan_reviewed():
    model = partner_model(plan={"steps": [{"id": "pay", "text": "Pay the joiner", "tool": "pay"}]})
    room = await opened(model, tools=Bank().tools, planning="auto", execution="auto", hide=["findings"])
    await room.discussion.set_dials("leader")
    await room.discussion.add_note("decision", under=note(room, "oak").id)
    await room.discussion.make_plan()
    await room.advance()
    assert "material: oak" in last_prompt(model, "plan")
    assert [step.tool for step in room.view.plan.steps] == ["pay"]
    assert ([wait.kind for wait in room.view.waiting], room.view.actions) == (["plan"], ())
    await room.close()


async def test_a_model_that_fails_pauses_the_room_and_loses_nothing():
    room = await opened(partner_model(reply=["Hello."]))
    await say(room, "Is oak heavy?")
    assert room.view.status == "paused"
    await room.set_model(partner_model())
    await room.advance()
    assert room.view.discussion.messages[-1].text == "I answer."


async def test_a_strong_models_readings_keep_the_board_true():
    """The readings and the options are model-written, from the prompts alone."""
    written = json.loads(Path(__file__).with_name("birthday_replies.json").read_text(encoding="utf-8"))
    subject, hedged, aside, in_spanish, taken_back = written["readings"]
    model = partner_model(written["readings"], option=in_turn(*written["option"]))
    room = await AsyncRoom.create(subject, purpose="chat", model=model)
    await room.advance()

    def decided():
        return [each.under for each in room.view.discussion.board if each.kind == "decision"]

    for text in (hedged, aside, in_spanish):
        await say(room, text)
    assert (decided(), note(room, "photo book").under) == ([], note(room, "gift").id)
    await room.discussion.confirm()
    assert decided() == [note(room, "Italian place").id]
    await say(room, taken_back)
    assert decided() == []
    assert "[Ruled out: lakeside lunch; Italian place]" in last_prompt(model)
