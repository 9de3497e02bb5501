"""From a request to an answer: calls, loops, conditions, questions, errors."""

import asyncio

import pytest

import ropeteam
from ropeteam import BadInput, ModelError, ScriptedModel
from ropeteam.room.access import shared_database
from ropeteam.room.events import ValuesPrepared
from ropeteam.room.log import Log
from tests.room.bank import DEBT, GYM, NOTE, RENT, kinds, reasons, statuses, step


def prompt_text(model, index=-1):
    return " ".join(message.text for message in model.prompts[index].messages)


def test_a_request_is_planned_filled_and_answered(start, bank):
    model = ScriptedModel(
        plan={"steps": [step("debt", "get_debt"), step("pay", "pay")]},
        arguments=[{"card": "4411"}, {"to": "card company", "amount": 120}],
    )
    room = start(request="Pay off card 4411", model=model)
    assert room.status == "done"
    assert bank.paid == [("card company", 120)]
    assert room.actions[0].origins["card"].source == "request"
    assert room.actions[1].origins["amount"].step == "debt"
    assert "Done:" in room.answer
    assert "Not done" not in room.answer


@pytest.mark.parametrize("planning", ["auto", "review"])
@pytest.mark.parametrize("execution", ["auto", "review"])
def test_the_four_conditions_ask_for_what_they_should(start, bank, planning, execution):
    room, asked = start(DEBT, RENT, planning=planning, execution=execution), []
    while room.waiting:
        asked += kinds(room)
        room.decide("accept")
    assert asked == ["plan"] * (planning == "review") + ["action"] * 2 * (execution == "review")
    assert bank.paid == [("landlord", 600)]


def test_a_fixed_plan_never_asks_the_model(start):
    model = ScriptedModel()
    room = start(DEBT, RENT, {"text": "Tell me how it went", "kind": "answer"}, model=model)
    assert (room.status, model.prompts) == ("done", [])


@pytest.mark.parametrize(
    ("text", "read_as", "kind", "tool"),
    [
        ("Frag mich nach dem Konto", "ask_user", "question", None),
        ("Sum it up for me", "tell_user", "answer", None),
        ("Ask for the debt on card 4411", "work", "call", "get_debt"),
        ("Answer with the debt on card 4411", None, "call", "get_debt"),
    ],
)
def test_the_model_reads_what_a_step_with_no_tool_is(start, text, read_as, kind, tool):
    reading = {"step_kind": {"step": read_as}} if read_as else {}
    model = ScriptedModel(plan={"steps": [step("debt", "get_debt")]}, **reading)
    (read,) = start(text, planning="review", model=model).plan.steps
    assert (read.kind, read.tool) == (kind, tool)


@pytest.mark.parametrize(("planning", "wait"), [("adaptive", "plan"), ("auto", "question")])
def test_a_step_that_the_model_reads_as_a_question_is_shown_first(start, planning, wait):
    room = start("Ask for a refund", planning=planning, model=ScriptedModel(step_kind={"step": "ask_user"}))
    assert kinds(room) == [wait]
    assert ("as a question for you" in reasons(room)) == (wait == "plan")


def test_a_step_that_the_model_reads_as_an_answer_gets_one_though_all_values_are_fixed(start):
    model = ScriptedModel(step_kind={"step": "tell_user"}, answer=lambda _: "You owe 120.")
    assert "You owe 120." in start(DEBT, "Tell me what I owe", model=model).answer


def test_an_answer_step_says_so_where_the_results_bear_out_no_answer(start):
    model = ScriptedModel(arguments={"card": "4411"}, answer=lambda _: "It comes to 98765.")
    room = start(
        step("debt", "get_debt"),
        {"text": "Give the total", "kind": "answer"},
        request="Card 4411",
        model=model,
    )
    assert "I have no answer to “Give the total”" in room.answer and "98765" not in room.answer


def test_a_call_that_is_reworded_into_a_question_loses_its_tool(start):
    model = ScriptedModel(step_kind={"step": "ask_user"})
    room = start(step("debt", "get_debt"), planning="review", model=model)
    new = room.plan.steps[0].model_copy(update={"text": "Check the debt with me"})
    (read,) = room.edit(ropeteam.ChangeStep(step="debt", new=new)).plan.steps
    assert (read.kind, read.tool) == ("question", None)


def test_a_request_that_no_tool_serves_is_declined(start):
    room = start(request="Bake bread", model=ScriptedModel(plan={"declined": "No tool bakes."}))
    assert (room.status, room.answer) == ("declined", "No tool bakes.")


def test_references_keep_their_type_and_results_are_never_expanded(start, bank):
    bank.memo = "{{debt.amount}}"
    pay = step("pay", "pay", {"to": "{{debt.holder}}", "amount": "{{debt.amount}}"})
    start(DEBT, pay, step("note", "save_note", {"text": "{{debt.memo}}, {{debt.amount}}, {{other}}"}))
    assert bank.paid == [("card company", 120)]
    assert bank.notes == ["{{debt.amount}}, 120, {{other}}"]


def test_a_reference_to_nothing_fails_its_step_and_names_what_there_is(start, bank):
    room = start(DEBT, step("pay", "pay", {"to": "x", "amount": "{{debt.total}}"}), NOTE)
    assert (room.status, bank.paid, bank.notes) == ("failed", [], [])
    assert "no 'total'; it has amount" in room.answer
    assert "Do note: Not reached" in room.answer


def test_a_loop_calls_once_for_each_item_and_reports_a_rejected_one(start, bank):
    each = step("each", "pay", {"to": "{{item.to}}", "amount": "{{item.amount}}"}, for_each="bills")
    room = start(step("bills", "get_bills"), each, execution="review").decide("accept")
    room.decide("reject", text="Already paid").decide("accept")
    assert bank.paid == [("power", 70)]
    assert "pay (to: water, amount: 30): Rejected. Already paid" in room.answer


@pytest.mark.parametrize(
    ("condition", "runs"), [("debt.amount > 100", True), ("{{debt.amount}} > 120", False)]
)
def test_a_condition_decides_whether_a_step_runs(start, bank, condition, runs):
    room = start(DEBT, {**RENT, "when": condition}, step("note", "save_note", {"text": "{{rent.receipt}}"}))
    assert (room.status, bool(bank.paid), bank.notes) == ("done", runs, ["1"] if runs else [])


def test_a_condition_in_words_goes_to_the_model(start, bank):
    room = start(DEBT, {**RENT, "when": "the debt is huge"}, model=ScriptedModel(condition="no"))
    assert (room.view.progress["rent"], bank.paid) == ("skipped", [])


def test_an_answer_to_a_question_step_is_a_persons_value(start, bank):
    room = start({"id": "sum", "text": "How much?"}, step("pay", "pay", {"to": "gym", "amount": "{{sum}}"}))
    assert kinds(room) == ["question"]
    room.decide("answer", text="25")
    assert bank.paid == [("gym", 25)]
    assert room.actions[0].origins["amount"].source == "person"


def test_independent_questions_are_asked_together(start):
    room = start("Which day?", "Which city?", NOTE)
    assert room.waiting[0].reasons == ("Which day?", "Which city?")
    assert room.decide("answer", text="Monday, Oslo").status == "done"


def test_missing_facts_get_one_question_and_no_guess(start, bank):
    model = ScriptedModel(
        plan={"steps": [step("pay", "pay")]},
        arguments=[{"to": None, "amount": None}, {"to": "gym", "amount": 40}],
    )
    room = start(request="Make a payment", model=model)
    assert (kinds(room), bank.paid) == (["question"], [])
    assert len(room.waiting[0].reasons) == 2
    room.decide("answer", text="40 to the gym")
    assert bank.paid == [("gym", 40)]
    assert room.actions[0].origins["amount"].source == "person"


def test_an_error_reaches_the_model_and_the_call_is_repaired(start, bank):
    model = ScriptedModel(arguments=[{"amount": 5000}, {"amount": 1000}])
    room = start(step("pay", "pay", {"to": "gym"}), request="Pay the gym 5000, or all I have", model=model)
    assert (statuses(room), bank.paid) == (["failed", "done"], [("gym", 1000)])
    assert "The balance is only 1000" in prompt_text(model, 1)


def test_repairs_are_bounded(start, bank):
    amounts = iter(range(5001, 5100))
    unchanged = {"steps": [step("pay", "pay", {"to": "gym"})]}
    model = ScriptedModel(arguments=lambda _: {"amount": next(amounts)}, revision=lambda _: unchanged)
    room = start(*unchanged["steps"], request="Pay the gym 5001, 5002, 5003 or 5004", model=model)
    assert (room.status, statuses(room)) == ("failed", ["failed"] * 3)


def test_a_revision_that_adds_an_effect_goes_to_a_person_even_in_auto(start, bank):
    first = step("pay", "pay", {"to": "gym"})
    model = ScriptedModel(
        arguments=lambda _: {"amount": 5000}, revision={"steps": [step("note", "save_note"), first]}
    )
    room = start(first, request="Pay the gym 5000", model=model)
    assert (kinds(room), bank.notes) == (["plan"], [])
    assert "adds or changes an effect: step 'note'" in reasons(room)


def test_an_error_in_a_fixed_plan_ends_the_room_without_a_model(start, bank):
    room = start(RENT, {**RENT, "id": "again"}, GYM)
    assert (room.status, bank.paid) == ("failed", [("landlord", 600)])
    assert "Failed. The balance is only 400." in room.answer


def test_an_unreachable_model_leaves_a_room_that_can_be_resumed(start, bank):
    room = start(RENT, step("note", "save_note"), model=ScriptedModel(arguments=ModelError("It is down.")))
    assert (room.status, room.problem) == ("paused", "It is down.")
    again = ropeteam.resume(
        room.id, tools=bank.tools, model=ScriptedModel(arguments={"text": "Pay the bills"})
    )
    assert (again.status, len(bank.paid), bank.notes) == ("done", 1, ["Pay the bills"])


def test_resuming_without_the_functions_says_so_and_keeps_the_decision(start, bank):
    room = start(RENT, execution="review")
    bare = ropeteam.show(room.id).decide("accept")
    assert bare.status == "paused"
    assert "Pass them" in bare.problem
    assert ropeteam.resume(room.id, tools=bank.tools).status == "done"
    assert bank.paid == [("landlord", 600)]


def test_a_huge_result_is_cut_for_the_model_and_whole_in_the_log(start, bank):
    bank.memo = "word " * 400_000
    model = ScriptedModel(arguments={"text": "word"})
    room = start(DEBT, step("note", "save_note"), model=model)
    assert ropeteam.show(room.id).actions[0].result["memo"] == bank.memo
    assert "only a part" in room.actions[0].note
    assert len(prompt_text(model)) < len(bank.memo) / 2


def test_each_room_has_its_own_world_and_it_survives_a_restart():
    set_alarm = step("set", "set_alarm", {"time": "05:10", "day": "Sunday"})
    plan, options = [set_alarm, step("list", "list_alarms")], {"world": "alarms", "planning": "auto"}
    first = ropeteam.start(plan=plan, execution="review", **options).decide("accept")
    assert "05:10" in str(ropeteam.resume(first.id).decide("accept").actions[1].result)
    assert "05:10" not in str(ropeteam.start(plan=plan[1:], **options).actions[0].result)
    assert "world_changed" not in {event["type"] for event in first.history()}


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        (step("pay", "pya"), "no tool named 'pya'. Did you mean 'pay'"),
        (step("pay", "pay", {"amount": "lots"}), "amount: 'lots' is not of type"),
        (step("pay", "pay", {"amonut": 1}), "amonut"),
    ],
)
def test_a_plan_that_cannot_run_opens_no_room(start, broken, message):
    with pytest.raises(BadInput, match=message):
        start(RENT, broken)
    assert ropeteam.rooms() == []


def test_fixed_values_take_the_type_of_their_parameter_where_that_is_clear(start):
    room = start(step("debt", "get_debt", {"card": 4411}), step("pay", "pay", {"to": "gym", "amount": "40"}))
    assert [action.arguments for action in room.actions] == [{"card": "4411"}, {"to": "gym", "amount": 40}]
    with pytest.raises(BadInput, match="is not of type"):
        start(step("pay", "pay", {"to": "gym", "amount": "1.000"}))


def test_a_mask_copied_from_a_saved_request_is_asked_for_and_never_sent(start, bank):
    model = ScriptedModel(arguments=lambda _: {"password": "••••••"})
    room = start(step("in", "log_in", {"user": "u7"}), request="My password is ••••••", model=model)
    room.decide("answer", text="s3cret")
    assert bank.logins == [("u7", "s3cret")]


def test_an_answer_is_read_as_its_number_and_a_useless_one_keeps_the_question_open(start, bank):
    room = start({"id": "sum", "text": "How much?"}, step("pay", "pay", {"to": "gym", "amount": "{{sum}}"}))
    with pytest.raises(BadInput, match="Answer again"):
        room.decide("answer", text="no idea")
    room.decide("answer", text="$50")
    assert bank.paid == [("gym", 50)]


def test_questions_whose_answers_are_used_wait_side_by_side(start, bank):
    questions = [{"id": "who", "text": "Who?"}, {"id": "sum", "text": "How much?"}]
    room = start(*questions, step("pay", "pay", {"to": "{{who}}", "amount": "{{sum}}"}))
    room.decide("answer", room.waiting[1].id, text="five").decide("answer", text="gym")
    assert bank.paid == [("gym", 5)]


def test_check_finds_the_values_that_run_would_refuse(bank):
    findings = ropeteam.check([step("pay", "pay", {"to": "gym", "amout": 5})], tools=bank.tools)
    assert (findings[0].kind, "amout" in findings[0].message) == ("bad_value", True)


def test_code_checks_the_comparison_that_a_condition_rests_on(start, bank):
    wrong, right = ({"formulas": [f"120 < 100 = {each}"], "holds": each} for each in ("true", "false"))
    model = ScriptedModel(condition=[wrong, right])
    room = start(DEBT, {**RENT, "when": "the amount is below 100"}, model=model)
    assert (room.view.progress["rent"], bank.paid) == ("skipped", [])
    assert "120 < 100 = false" in room.answer


@pytest.mark.parametrize("judged", [{"holds": None}, {"formulas": ["1 > 2 = true"], "holds": True}])
@pytest.mark.parametrize(("reply", "runs"), [("Yes", True), ("no", False)])
def test_a_condition_that_the_model_cannot_settle_goes_to_a_person(start, bank, judged, reply, runs):
    model = ScriptedModel(condition=lambda _: judged)
    room = start(DEBT, {**RENT, "when": "the landlord has fixed the roof"}, model=model)
    assert room.decide("answer", text="maybe").waiting[0].is_condition
    assert (room.decide("answer", text=reply).status, bool(bank.paid)) == ("done", runs)


def test_the_answer_names_a_part_of_the_request_that_no_step_covered(start):
    reviewer = ScriptedModel(review_plan={"steps": ["ok"], "complete": False, "left_out": "order me a pizza"})
    request = "Pay the gym 40 and order me a pizza"
    room = start(GYM, request=request, reviewer=reviewer, planning="review", hide=()).decide("accept")
    assert "Perhaps left out" in room.answer
    assert "pizza" in room.answer


def test_an_invitation_does_not_throw_away_the_models_work(bank):
    class Inviting(ScriptedModel):
        async def generate(self, prompt, on_text=None):
            async with await ropeteam.AsyncRoom.open(ropeteam.rooms()[0].room) as other:
                await other.invite(f"guest {len(self.prompts)}")
            await asyncio.sleep(0.5)
            return await super().generate(prompt, on_text)

    model = Inviting(plan={"steps": [step("bills", "get_bills")]})
    assert ropeteam.start("List the bills", tools=bank.tools, model=model).status == "done"


def test_an_unedited_prepared_plan_calls_no_model_and_is_never_repaired(start, bank):
    model = ScriptedModel()
    room = start(step("pay", "pay"), model=model, planning="review")
    prepared = ValuesPrepared(plan=room.plan, values={"pay": {"to": "gym", "amount": 5000}})
    Log(shared_database(), room.id).commit(lambda state: [prepared])
    room.advance().decide("accept")
    assert (room.status, statuses(room), model.prompts) == ("failed", ["failed"], [])
