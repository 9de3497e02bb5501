"""What people may do about an action and its result."""

import pytest

import ropeteam
from ropeteam import BadInput, ScriptedModel, ToolError, tool
from tests.room.bank import DEBT, GYM, NOTE, RENT, kinds, reasons, statuses, step


def test_a_rejected_action_never_runs_and_what_needs_it_is_skipped(start, bank):
    receipt = step("note", "save_note", {"text": "{{rent.receipt}}"})
    room = (
        start(RENT, receipt, GYM, execution="review").decide("reject", text="Not this month").decide("accept")
    )
    assert (bank.paid, bank.notes) == ([("gym", 40)], [])
    assert "pay (to: landlord, amount: 600): Rejected. Not this month" in room.answer
    assert "Do note: Skipped. It needs 'rent'" in room.answer


def test_a_rejections_reason_survives_a_restart_and_reaches_the_model(start, bank):
    room = start(RENT, step("note", "save_note"), execution="review")
    ropeteam.show(room.id).decide("reject", text="The lease has ended")
    model = ScriptedModel(arguments={"text": "The lease has ended"})
    ropeteam.resume(room.id, tools=bank.tools, model=model)
    assert "The lease has ended" in model.prompts[0].messages[-1].text


def test_feedback_gives_a_new_proposal_even_for_fixed_values(start, bank):
    model = ScriptedModel(arguments={"to": "landlord", "amount": 550})
    room = start(RENT, execution="review", model=model).decide("feedback", text="Make it 550")
    assert (statuses(room), bank.paid) == (["rejected", "proposed"], [])
    assert {origin.source for origin in room.actions[1].origins.values()} == {"person"}
    room.decide("accept")
    assert bank.paid == [("landlord", 550)]


@pytest.mark.parametrize(
    ("text", "reading"), [("Use save_note", {}), ("Just jot it down", {"tool": {"tool": "save_note"}})]
)
def test_feedback_can_name_another_tool(start, text, reading):
    model = ScriptedModel(arguments={"text": "rent is due"}, **reading)
    room = start(RENT, execution="review", model=model).decide("feedback", text=text)
    assert room.actions[1].tool == "save_note"


def test_an_override_runs_in_place_of_the_original(start, bank):
    room = start(RENT, execution="review").decide("override", tool="save_note", arguments={"text": "later"})
    assert (room.status, statuses(room), bank.paid, bank.notes) == (
        "done",
        ["rejected", "done"],
        [],
        ["later"],
    )
    assert room.answer == "Done:\n- save_note (text: later): saved"


def test_after_a_failed_override_the_original_is_not_retried(start, bank):
    model = ScriptedModel(arguments={"amount": 40})
    room = start(step("pay", "pay", {"to": "gym"}), request="Pay 40", execution="review", model=model)
    room.decide("override", arguments={"to": "gym", "amount": 9999})
    assert (room.status, statuses(room), bank.paid) == ("failed", ["rejected", "failed"], [])


@pytest.mark.parametrize(
    ("decision", "options", "message"),
    [
        ("override", {"arguments": {"amount": 5}}, "'to' is a required property"),
        ("override", {"tool": "steal"}, "no tool named 'steal'"),
        ("override", {}, "needs a tool, arguments or both"),
        ("accept", {"arguments": {"amount": 5}}, "takes no arguments"),
        ("feedback", {}, "needs a text"),
        ("happened", {}, "It takes: accept, reject, feedback, override"),
        ("accept", {"id": "w9"}, "Nothing with the id 'w9'"),
    ],
)
def test_a_decision_that_does_not_fit_changes_nothing(start, bank, decision, options, message):
    room = start(RENT, execution="review")
    before = room.history()
    with pytest.raises(BadInput, match=message):
        room.decide(decision, **options)
    assert (room.advance().history(), bank.paid) == (before, [])


def test_the_same_decision_twice_is_harmless_and_another_is_refused(start, bank):
    room = start(RENT, GYM, execution="review")
    stale = ropeteam.show(room.id, tools=bank.tools)
    room.decide("accept")
    stale.decide("accept")
    assert (bank.paid, statuses(stale)) == ([("landlord", 600)], ["done", "proposed"])
    with pytest.raises(BadInput, match="already decided: accept, by owner"):
        stale.decide("reject", "w1")


def test_a_retry_after_a_result_warns_of_a_second_effect_in_every_mode(start, bank):
    room = start(GYM, model=ScriptedModel(arguments={"to": "gym", "amount": 5}))
    room.decide("retry", "a1", text="Add 5 for the towel")
    assert "second effect" in reasons(room)
    room.decide("retry", "a1", text="Add 5 for the towel").decide("accept")
    assert (room.status, bank.paid) == ("done", [("gym", 40), ("gym", 5)])


def test_later_steps_use_the_result_of_a_retry(start, bank):
    room = start(DEBT, step("note", "save_note", {"text": "{{debt.memo}}"}), execution="review").decide(
        "accept"
    )
    bank.memo = "newer"
    room.decide("retry", "a1").decide("accept").decide("accept")
    assert bank.notes == ["newer"]


def test_undo_runs_the_inverse_as_a_logged_action(start, bank):
    room = start(RENT, NOTE).undo("a1")
    assert (room.status, statuses(room), bank.balance) == ("done", ["undone", "done", "done"], 1000)
    assert (room.actions[2].tool, room.actions[2].undoes) == ("refund", "a1")
    assert "Done, then undone" in room.answer
    with pytest.raises(BadInput, match="a1 is undone"):
        room.undo("a1")
    with pytest.raises(BadInput, match="save_note declares no inverse"):
        room.undo("a2")


def test_an_undo_obeys_the_policy(start, bank, policy):
    room = start(RENT, policy=policy('[[rule]]\ntool = "refund"\nthen = "ask"')).undo("a1")
    assert (kinds(room), bank.balance) == (["action"], 400)
    assert room.decide("reject").status == "done"


def test_a_stopped_room_sends_nothing_more(start, bank):
    room = start(RENT, execution="review").stop()
    with pytest.raises(BadInput, match="not waiting"):
        room.decide("accept", "w1")
    assert (room.advance().status, bank.paid) == ("stopped", [])


def test_an_approval_does_not_carry_over_to_a_changed_schema(start, bank):
    @tool(name="pay", effect="irreversible")
    def changed(to: str, amount: int, fee: int = 50) -> None:
        raise ToolError("It was sent.")

    room = ropeteam.show(start(RENT, execution="review").id, tools=[changed]).decide("accept")
    assert statuses(room) == ["rejected", "proposed"]
    assert "has changed" in reasons(room)


def test_two_approvals_need_two_different_people(start, bank, policy):
    room = start(RENT, policy=policy('[[rule]]\ntool = "pay"\nthen = "ask"\napprovals = 2'))
    room.decide("accept").decide("accept")
    assert (kinds(room), bank.paid) == (["action"], [])
    second = ropeteam.show(room.id, tools=bank.tools, token=room.invite("second"))
    with pytest.raises(BadInput, match="Only the room's owner"):
        second.allow("a1")
    assert second.decide("accept").status == "done"


def test_an_override_does_not_get_round_two_approvals(start, bank, policy):
    room = start(RENT, policy=policy('[[rule]]\ntool = "pay"\nthen = "ask"\napprovals = 2'))
    room.decide("override", arguments={"to": "landlord", "amount": 601})
    assert (room.waiting[0].accepted_by, bank.paid) == (("owner",), [])


def test_a_token_opens_only_its_own_room(start):
    first, second = start(NOTE), start(NOTE)
    with pytest.raises(BadInput, match=f"is for room {first.id}"):
        ropeteam.show(second.id, token=first.invite("guest"))
    with pytest.raises(BadInput, match="belongs to no member"):
        ropeteam.show(first.id, token="guess")


def test_a_retry_does_not_set_a_stopped_room_going(start, bank):
    room = start(DEBT, RENT, execution="review").decide("accept").stop()
    with pytest.raises(BadInput, match="sends nothing more"):
        room.decide("retry", "a1")


def test_an_undo_that_a_rule_refuses_is_an_error(start, policy):
    room = start(RENT, policy=policy('[[rule]]\ntool = "refund"\nthen = "refuse"'))
    with pytest.raises(BadInput, match="can't be undone in this room"):
        room.undo("a1")


def test_a_result_that_lacks_what_later_steps_need_keeps_the_outcome_unknown(bank):
    @tool(effect="irreversible")
    def wire() -> None:
        raise ropeteam.OutcomeUnknown("The line dropped.")

    plan = [step("wire", "wire"), step("note", "save_note", {"text": "{{wire.receipt}}"})]
    room = ropeteam.start(plan=plan, tools=[wire, *bank.tools], planning="auto", execution="auto")
    with pytest.raises(BadInput, match="has no 'receipt'"):
        room.decide("happened", text="It went through")
    room.decide("happened", text='{"receipt": "R7"}')
    assert bank.notes == ["R7"]


def test_feedback_that_changed_nothing_is_not_passed_off_as_applied(start):
    room = start(RENT, execution="review", model=ScriptedModel(arguments=RENT["arguments"]))
    assert "couldn't turn your feedback into a change" in reasons(room.decide("feedback", text="Better"))


def test_an_empty_id_decides_nothing(start, bank):
    room = start(RENT, execution="review")
    with pytest.raises(BadInput, match="Nothing with the id ''"):
        room.decide("accept", "")
    assert bank.paid == []
