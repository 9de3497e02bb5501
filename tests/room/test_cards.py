"""A step makes none, one or several calls, and several are decided as one card."""

import pytest

from ropeteam import AddStep, BadInput, ScriptedModel, Step
from tests.room.bank import kinds, reasons, statuses, step
from tests.room.shop import adding, plan_of, prompts_for, removing

REQUEST = "Clear the list but keep the tea"
THREE = removing("milk", "eggs", "rice")
ADD_JAM = AddStep(new=Step(**step("jam", "add_item", {"name": "jam"})))


def clearing(*calls, **replies):
    return ScriptedModel(plan=plan_of("list_items", "remove_item"), arguments=list(calls), **replies)


@pytest.fixture
def card(shopping):
    """A room that waits on one card: a2, a3 and a4."""
    return lambda *later, **replies: shopping(
        REQUEST, clearing(THREE, *later, **replies), execution="adaptive"
    )


@pytest.mark.parametrize("names", [(), ("milk",), ("milk", "eggs", "rice")])
def test_a_step_makes_as_many_calls_as_the_model_chooses(shopping, shop, names):
    room = shopping(REQUEST, clearing(removing(*names)))
    assert (room.status, shop.removed) == ("done", list(names))
    assert room.view.progress["remove_item"] == ("done" if names else "skipped")
    assert room.answer.count("remove_item (item_id: ") == len(names)


def test_the_formula_behind_a_choice_is_shown_with_its_call_or_in_its_place(shopping):
    chosen = shopping(REQUEST, clearing(removing("milk") | {"formulas": ["12 > 10 = true"]}))
    assert chosen.actions[1].formulas == ("12 > 10 = true",)
    assert (
        "8 > 10 = false" in shopping(REQUEST, clearing(removing() | {"formulas": ["8 > 10 = false"]})).answer
    )


def test_one_acceptance_sends_all_that_the_card_showed(card, shop):
    room = card()
    assert [(wait.action, wait.others) for wait in room.waiting] == [("a2", ("a3", "a4"))]
    assert [each.preview.changes for each in room.actions[1:]] == [
        (f"{n} goes",) for n in ("milk", "eggs", "rice")
    ]
    assert (room.decide("accept").decide("accept", "w1").status, shop.removed) == (
        "done",
        ["milk", "eggs", "rice"],
    )


def test_calls_that_are_left_out_are_never_sent(card, shop):
    room = card().decide("accept", leave_out=["a2", "a4"])
    assert (room.status, shop.removed) == ("done", ["eggs"])
    assert "Not done:\n- remove_item (item_id: it_11): Rejected. It was left out." in room.answer


@pytest.mark.parametrize(
    ("decision", "options"), [("reject", {}), ("accept", {"leave_out": ["a2", "a3", "a4"]})]
)
def test_a_whole_card_can_be_turned_down(card, shop, decision, options):
    assert (card().decide(decision, **options).view.progress["remove_item"], shop.removed) == ("rejected", [])


@pytest.mark.parametrize(
    ("decision", "options", "message"),
    [
        ("accept", {"leave_out": ["a1"]}, "a1 is not on w1"),
        ("accept", {"id": "a2", "leave_out": ["a3"]}, "a3 is not on a2"),
        ("reject", {"leave_out": ["a3"]}, "takes no leave_out"),
        ("override", {"arguments": {"item_id": "it_44"}}, "Override one by its id"),
    ],
)
def test_a_decision_that_does_not_fit_the_card_changes_nothing(card, decision, options, message):
    room = card()
    before = room.history()
    with pytest.raises(BadInput, match=message):
        room.decide(decision, **options)
    assert room.advance().history() == before


def test_accepting_one_call_by_its_id_approves_no_other(card, shop):
    room = card().decide("accept", "a2")
    assert (shop.removed, room.waiting[0].actions) == (["milk"], ("a3", "a4"))


def test_an_override_replaces_one_call_and_the_others_still_wait(card, shop):
    room = card().decide("override", "a3", arguments={"item_id": "it_44"})
    assert (shop.removed, room.waiting[0].actions) == ([], ("a2", "a4"))
    assert (room.decide("accept").status, shop.removed) == ("done", ["milk", "tea", "rice"])


def test_feedback_gives_a_new_card(card, shop):
    room = card(removing("milk", "rice")).decide("feedback", text="Keep the eggs too")
    assert (shop.removed, room.waiting[0].actions) == ([], ("a5", "a6"))
    assert (room.decide("accept").status, shop.removed) == ("done", ["milk", "rice"])


def test_feedback_that_leaves_no_call_does_not_tick_the_step(card, shop):
    room = card(removing()).decide("feedback", text="Keep it all")
    assert (room.view.progress["remove_item"], shop.removed) == ("skipped", [])


def test_a_call_that_a_rule_refuses_is_on_no_card(shopping, shop, policy):
    rule = '[[rule]]\ntool = "remove_item"\nargument = "item_id"\nmatches = "it_33"\nthen = "refuse"'
    room = shopping(REQUEST, clearing(THREE), execution="adaptive", policy=policy(rule))
    assert room.waiting[0].actions == ("a2", "a3")
    assert (room.decide("accept").status, shop.removed) == ("failed", ["milk", "eggs"])


def test_a_repair_in_the_middle_asks_and_the_later_calls_keep_their_approval(card, shop):
    shop.locked = {"it_22"}
    room = card(removing("tea")).decide("accept")
    assert (shop.removed, room.waiting[0].actions) == (["milk"], ("a5",))
    assert (room.decide("reject").status, shop.removed) == ("done", ["milk", "rice"])


def test_a_repair_never_sends_another_call_of_the_card_again(shopping, shop):
    shop.locked = {"it_22"}
    room = shopping(REQUEST, clearing(THREE, THREE, revision={"steps": []}))
    assert (room.status, shop.removed) == ("failed", ["milk"])


@pytest.mark.parametrize("is_given", [False, True])
def test_after_a_change_of_plan_halfway_nothing_is_sent_twice(start, shop, is_given):
    steps = [step("list", "list_items"), step("remove", "remove_item")] if is_given else []
    room = start(*steps, request=REQUEST, model=clearing(THREE, THREE), tools=shop.tools, execution="review")
    room.decide("accept").decide("accept", "a2").decide("reject", "a3").edit(ADD_JAM).decide("accept")
    assert [each.arguments for each in room.actions if each.status == "proposed"] == [{"item_id": "it_33"}]
    room.decide("accept").decide("accept")
    assert (room.status, shop.removed, shop.added) == ("done", ["milk", "rice"], ["jam"])


def test_a_retry_of_one_call_asks_and_the_rest_of_the_card_comes_back(card, shop):
    room = card(THREE).decide("accept", "a2").decide("retry", "a2")
    assert "second effect" in reasons(room)
    room.decide("reject").decide("accept")
    assert (room.status, shop.removed) == ("done", ["milk", "eggs", "rice"])


def test_a_second_step_with_the_same_tool_repeats_none_of_the_card(shopping, shop):
    model = ScriptedModel(
        plan=plan_of("add_item", "add_item"), arguments=[adding("jam", "oil"), adding("oil")]
    )
    room = shopping("Add jam and oil", model)
    assert (shop.added, list(room.view.progress.values())) == (["jam", "oil"], ["done", "skipped"])


def test_a_repeat_after_another_effect_asks_and_is_not_dropped(shopping, shop):
    model = ScriptedModel(
        plan=plan_of("add_item", "clear_list", "add_item"),
        arguments=[adding("jam", "oil"), {}, adding("oil")],
    )
    room = shopping("Add jam and oil, clear the list, add oil", model)
    assert (kinds(room), "already been made, as a2" in reasons(room)) == (["action"], True)
    assert (statuses(room.decide("accept")), shop.added) == (["done"] * 4, ["jam", "oil", "oil"])


def test_three_edits_among_thirty_files_take_one_question_and_one_approval(start):
    files, edited = {f"page{n}.md": "teh end" if n % 10 == 3 else "the end" for n in range(30)}, []

    def read_pages() -> dict:
        """Read all pages."""
        return files

    def edit_page(path: str, text: str) -> str:
        """Replace a page's text."""
        edited.append(path)
        return "edited"

    calls = [{"path": f"page{n}.md", "text": "the end"} for n in (3, 13, 23)]
    model = ScriptedModel(plan=plan_of("read_pages", "edit_page"), arguments={"calls": calls})
    room = start(request="Fix the typo", model=model, tools=[read_pages, edit_page], mode="adaptive")
    assert (room.decide("accept").status, edited) == ("done", [each["path"] for each in calls])
    assert len(prompts_for(model, "arguments")) == 1


def test_feedback_on_one_call_leaves_the_cards_others_alone(card, shop):
    room = card(removing("tea"))
    room.decide("feedback", "a4", text="the tea instead")
    while room.waiting:
        room.decide("accept")
    assert shop.removed == ["milk", "eggs", "tea"]


def test_a_saved_card_keeps_its_words_and_what_people_said_of_it(card):
    room = card(removing("milk", "eggs"))
    words = room.plan.steps[1].text
    room.decide("feedback", text="not the rice")
    room.decide("accept", leave_out=[room.waiting[0].others[0]])
    saved = room._room.saved_plan().steps[1]
    assert (saved.text, saved.details[0]) == (words, "not the rice") and "Leave out" in saved.details[1]


def test_an_answer_says_that_nothing_changed_whatever_the_model_claims(shopping):
    room = shopping(REQUEST, clearing(removing(), answer="I cleared it."))
    assert room.answer.startswith("Nothing was changed.\n\nI cleared it.")


def test_an_answer_says_first_that_a_part_was_turned_down(card):
    room = card(answer="I cleared it all.").decide("accept", leave_out=["a3"])
    assert room.answer.startswith("Only a part was done. The rest was turned down.\n\nI cleared it all.")
