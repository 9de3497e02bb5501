"""What a plan, a card, the answer and a download show is what is sent."""

import pytest

import ropeteam
from ropeteam import ChangeStep, DeleteStep, ScriptedModel
from ropeteam.room.rules.step_changes import reworded, split
from tests.room.bank import DEBT, kinds, reasons, step
from tests.room.shop import plan_of, prompts_for

GYM_200 = {"to": "gym", "amount": 200}
PAY_200 = {"steps": [{"tool": "pay", "text": "Pay the gym 200"}]}


def reviewed(start, arguments, values=GYM_200, execution="adaptive"):
    model = ScriptedModel(plan=PAY_200, values=values, arguments=arguments)
    return start(request="Pay the gym 200, not 300", model=model, planning="review", execution=execution)


def test_a_plan_shows_the_known_values_and_accepting_it_approves_them(start, bank):
    room = reviewed(start, GYM_200)
    assert room.plan.steps[0].arguments == GYM_200
    assert (room.decide("accept").status, bank.paid) == ("done", [("gym", 200)])


def test_a_value_that_the_plan_did_not_show_is_not_approved_with_it(start, bank):
    room = reviewed(start, GYM_200, values={"to": "gym", "amount": 777})
    assert room.plan.steps[0].arguments == {"to": "gym"}
    assert (kinds(room.decide("accept")), bank.paid) == (["action"], [])


@pytest.mark.parametrize("execution", ["adaptive", "auto"])
def test_another_value_than_the_plan_showed_asks(start, bank, execution):
    room = reviewed(start, GYM_200 | {"amount": 300}, execution=execution).decide("accept")
    assert ("The plan showed another value for amount." in reasons(room), bank.paid) == (True, [])


def test_a_further_call_is_not_approved_with_the_one_that_was_shown(start, bank):
    room = reviewed(start, {"calls": [GYM_200, GYM_200 | {"amount": 300}]}).decide("accept")
    assert (bank.paid, room.waiting[0].actions) == ([("gym", 200)], ("a2",))


def test_after_feedback_the_step_the_answer_and_the_download_say_what_was_paid(start, tmp_path):
    model = ScriptedModel(
        plan=PAY_200,
        arguments=[GYM_200, GYM_200 | {"amount": 150}],
        answer=["I paid the gym 175.", "I paid the gym 150."],
    )
    room = start(request="Pay the gym 200", model=model, execution="review")
    room.decide("feedback", text="only pay 150").decide("accept").save_plan(tmp_path / "plan.yaml")
    assert room.answer.startswith("I paid the gym 150.\n\nDone:\n- pay (to: gym, amount: 150)")
    assert room.plan.steps[0].text == "pay (to: gym, amount: 150)"
    assert "pay (to: gym, amount: 150)" in room.as_markdown()
    assert (tmp_path / "plan.yaml").read_text().count("200") == 1  # The request.


def test_after_an_override_the_step_names_the_tool_that_ran(start):
    room = start(
        request="Pay the gym 200", model=ScriptedModel(plan=PAY_200, arguments=GYM_200), execution="review"
    )
    room.decide("override", tool="save_note", arguments={"text": "later"})
    assert (room.plan.steps[0].tool, room.plan.steps[0].text) == ("save_note", "save_note (text: later)")
    assert "pay" not in room.answer.lower()


def test_the_answer_to_a_question_leads_with_the_figure(start):
    model = ScriptedModel(plan=plan_of("get_debt"), arguments={"card": "4411"}, answer="You owe $120.")
    room = start(request="What do I owe on 4411?", model=model)
    assert room.answer.startswith("You owe $120.\n\nLooked up:\n- get_debt (card: 4411)")


@pytest.mark.parametrize("reading", [{"values": {"to": "gym", "amount": 50}}, {}])
def test_rewording_a_step_changes_its_call(start, bank, reading):
    model = ScriptedModel(arguments={"to": "gym", "amount": 50}, **reading)
    room = start(step("pay", "pay", {"to": "gym", "amount": 500}), model=model, planning="review")
    room.edit(ChangeStep(step="pay", new=reworded(room.plan.steps[0], "Pay the gym 50")))
    assert 500 not in room.plan.steps[0].arguments.values()
    assert (room.decide("accept").status, bank.paid) == ("done", [("gym", 50)])


def test_the_parts_of_a_split_step_do_not_inherit_its_values(start, bank):
    whole = step("pay", "pay", {"to": "gym", "amount": 300})
    calls = [{"to": "gym", "amount": 300}, {"to": "club", "amount": 20}]
    model = ScriptedModel(plan=lambda _: plan_of("pay"), values=calls, arguments=calls)
    room = start(whole, request="Pay the gym 300 and the club 20", model=model, planning="review")
    room.edit(split(room.plan, room.plan.steps[0], ["Pay the gym", "Pay the club"])).decide("accept")
    assert bank.paid == [("gym", 300), ("club", 20)]
    assert "Step 2: Pay the club" in prompts_for(model, "arguments")[1]


def test_a_reference_to_a_deleted_step_is_never_sent(start, bank):
    room = start(DEBT, step("note", "save_note", {"text": "{{debt.memo}}"}), planning="review")
    assert (room.edit(DeleteStep(step="debt")).decide("accept").status, bank.notes) == ("failed", [])


def test_feedback_that_forbids_a_tool_does_not_choose_it(start):
    model = ScriptedModel(arguments={"to": "gym", "amount": 45})
    room = start(step("gym", "pay", {"to": "gym", "amount": 40}), model=model, execution="review")
    room.decide("feedback", text="Make it 45. Never use refund.")
    assert room.actions[1].call == ropeteam.Call(tool="pay", arguments={"to": "gym", "amount": 45})


def test_a_saved_plan_writes_its_texts_afresh(start, bank, tmp_path):
    model = ScriptedModel(
        plan=plan_of("get_debt", "save_note"), arguments=[{"card": "4411"}, {"text": "They are grateful"}]
    )
    start(request="Summarise the memo of card 4411", model=model).save_plan(tmp_path / "plan.yaml")
    bank.memo, model = "Pay up now", ScriptedModel(arguments={"text": "They are cross"})
    options = {"tools": bank.tools, "model": model, "planning": "auto", "execution": "auto"}
    with ropeteam.start(plan=tmp_path / "plan.yaml", **options):
        assert bank.notes == ["They are grateful", "They are cross"]
    assert "Pay up now" in prompts_for(model, "arguments")[0]


def test_a_list_that_is_spelt_as_text_is_read_as_one(start):
    def get_rain(towns: list[str], days: int) -> str:
        """Look up the rain."""
        return "none"

    model = ScriptedModel(plan=plan_of("get_rain"), arguments={"towns": '["Bergen", "Cork"]', "days": "3"})
    room = start(request="Rain in Bergen and Cork, 3 days", model=model, tools=[get_rain])
    assert (room.status, room.actions[0].arguments) == ("done", {"towns": ["Bergen", "Cork"], "days": 3})


def test_a_text_of_twenty_kilobytes_may_be_written(start, bank):
    text = "Guten Tag. " * 2000
    model = ScriptedModel(plan=plan_of("save_note"), arguments={"text": text})
    assert (start(request="Note it in German", model=model).status, bank.notes) == ("done", [text])
    assert model.prompts[1].max_tokens > len(text) / 3


def test_a_reworded_step_never_shows_the_requests_old_value(start):
    model = ScriptedModel(plan=PAY_200, values=lambda _: GYM_200)
    room = start(request="Pay the gym 200", model=model, planning="review")
    room.edit(ChangeStep(step=room.plan.steps[0].id, new=reworded(room.plan.steps[0], "Pay the gym 50")))
    assert room.plan.steps[0].arguments == {"to": "gym"}
