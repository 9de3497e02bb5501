"""An id that nothing gives leads to a look-up, and then to a question. It is never sent."""

import pytest

from ropeteam import ScriptedModel
from tests.room.bank import kinds, step
from tests.room.shop import plan_of, removing

GUESS = {"item_id": "it_99"}
LIST = {"tool": "list_items"}


def test_a_look_up_finds_the_id(shopping, shop):
    model = ScriptedModel(plan=plan_of("remove_item"), arguments=[GUESS, removing("eggs")], lookup=LIST)
    room = shopping("Take the eggs off", model)
    assert (room.status, shop.removed) == ("done", ["eggs"])
    assert [each.tool for each in room.plan.steps] == [each.tool for each in room.actions]
    assert room.actions[1].origins["item_id"].step == room.plan.steps[0].id


@pytest.mark.parametrize("is_down", [False, True])
@pytest.mark.parametrize("order", [{}, {"after": []}])
def test_when_the_look_up_gives_nothing_the_person_is_asked(start, shop, is_down, order):
    shop.is_down, shop.items = is_down, {}
    model = ScriptedModel(arguments=lambda _: GUESS, lookup=lambda _: LIST)
    room = start(
        step("off", "remove_item", **order), request="Take the eggs off", model=model, tools=shop.tools
    )
    assert ([each.tool for each in room.actions], room.waiting[0].parameters) == (
        ["list_items"],
        ("item_id",),
    )
    assert room.decide("answer", text="no idea").waiting[0].parameters == ("item_id",)
    assert (room.decide("answer", text="it_22").status, shop.removed) == ("done", ["eggs"])


def test_a_look_up_is_never_an_effect(shopping, shop):
    model = ScriptedModel(plan=plan_of("remove_item"), arguments=GUESS, lookup={"tool": "clear_list"})
    room = shopping("Take the eggs off", model)
    assert (kinds(room), room.actions) == (["question"], ())


def test_an_effect_is_not_sent_without_the_optional_id_that_it_was_meant_for(shopping, shop):
    model = ScriptedModel(plan=plan_of("clear_list"), arguments=lambda _: {"list_id": "ls_404"})
    room = shopping("Clear the party list", model)
    assert (room.waiting[0].parameters, shop.cleared) == (("list_id",), [])
    assert (room.decide("answer", text="ls_7").status, shop.cleared) == ("done", ["ls_7"])


def test_one_answer_for_two_guesses_is_sent_once(shopping, shop):
    guesses = {"calls": [GUESS | {"item_id": each} for each in ("it_98", "it_99")]}
    room = shopping(
        "Take the eggs off", ScriptedModel(plan=plan_of("remove_item"), arguments=lambda _: guesses)
    )
    assert (room.decide("answer", text="it_22").status, shop.removed) == ("done", ["eggs"])
