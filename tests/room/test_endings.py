"""Before it ends, the teammate checks that the request is met, and may plan again with the results."""

from itertools import count

import pytest

from ropeteam import ModelError, ScriptedModel
from ropeteam.room.teammate.ending import MAX_EXTENSIONS
from tests.room.bank import kinds, reasons
from tests.room.shop import adding, plan_of, prompts_for, removing

MET, NOT_MET = {"met": True}, {"met": False}
REQUEST = "Read the memo and do what it says"


def test_effects_that_a_result_brings_go_to_a_person_even_in_auto(shopping, shop):
    shop.memo = "We are out of honey"
    model = ScriptedModel(
        plan=plan_of("read_memo"),
        outcome=[NOT_MET, MET],
        next_steps=plan_of("add_item"),
        arguments=adding("honey"),
    )
    room = shopping(REQUEST, model)
    assert (kinds(room), "add_item" in reasons(room), shop.added) == (["plan"], True, [])
    assert shop.memo in prompts_for(model, "next_steps")[0]
    assert (kinds(room.decide("accept")), shop.added) == (["action"], [])  # The plan showed no value.
    assert (room.decide("accept").status, shop.added) == ("done", ["honey"])


def test_further_reads_need_nobody(shopping):
    model = ScriptedModel(plan=plan_of("read_memo"), outcome=[NOT_MET, MET], next_steps=plan_of("list_items"))
    room = shopping(REQUEST, model)
    assert (room.status, [each.tool for each in room.actions]) == ("done", ["read_memo", "list_items"])


def test_a_step_that_made_no_call_gets_no_second_turn(shopping, shop):
    model = ScriptedModel(
        plan=plan_of("list_items", "remove_item"),
        arguments=[removing(), removing("tea")],
        outcome=[NOT_MET, MET],
        next_steps=plan_of("read_memo"),
    )
    assert (shopping("Remove what has gone off", model).status, shop.removed) == ("done", [])


def test_the_rounds_are_bounded(shopping):
    rounds = count()
    model = ScriptedModel(
        plan=plan_of("read_memo"),
        outcome=lambda _: NOT_MET,
        next_steps=lambda _: {"steps": [{"tool": "read_memo", "text": f"Read it, take {next(rounds)}"}]},
    )
    room = shopping(REQUEST, model)
    assert (room.status, len(room.actions)) == ("unfinished", 1 + MAX_EXTENSIONS)


@pytest.mark.parametrize(("outcome", "status"), [(MET, "done"), (NOT_MET, "unfinished")])
def test_an_ending_says_whether_the_request_is_met_and_a_second_look_does_not_change_it(
    shopping, outcome, status
):
    model = ScriptedModel(
        plan=plan_of("add_item"), arguments=adding("jam"), outcome=outcome, answer="I added jam."
    )
    room = shopping("Add jam and mow the lawn", model)
    answer = room.answer
    assert (room.status, "is not done" in answer) == (status, status == "unfinished")
    room.return_to_plan().decide("reject")
    assert (room.status, room.answer) == (status, answer)


def test_rejecting_further_steps_after_an_effect_is_not_called_declined(shopping):
    model = ScriptedModel(
        plan=plan_of("add_item"), arguments=adding("jam"), outcome=NOT_MET, next_steps=plan_of("clear_list")
    )
    assert shopping("Add jam and tidy up", model).decide("reject").status == "unfinished"


def test_a_check_that_could_not_run_says_so(shopping):
    room = shopping(REQUEST, ScriptedModel(plan=plan_of("read_memo"), outcome=ModelError("It is down.")))
    assert room.view.notes == ("Whether the request is met was not checked. It is down.",)
