import pytest

from ropeteam.models.embedder import default_embedder
from ropeteam.models.scripted import ScriptedModel
from ropeteam.planning.planner import choose_tool, write_plan
from ropeteam.planning.shortlist import shortlist
from ropeteam.values.errors import ModelError
from ropeteam.values.plan import MAX_ID_CHARS, Declined, Step
from ropeteam.values.tool import ToolSpec
from tests.planning.kitchen import TODAY, TOOLS, small_model

CROWD = tuple(ToolSpec(name=f"gauge_{n}", description=f"Read pressure gauge {n}.") for n in range(200))


async def written(*replies, tools=TOOLS):
    model = ScriptedModel(plan=list(replies))
    return await write_plan("Buy eggs", tools, model, None, today=TODAY), model


async def drafted(request, tools=TOOLS):
    return await write_plan(request, tools, small_model(), default_embedder(), today=TODAY)


async def test_a_strong_model_writes_the_plan_in_one_prompt_and_is_read_leniently():
    reply = """Sure!\n```json\n{"steps": [{"id": "n", "text": "Count", "tool": "count_eggs", "why": "?"},
        {"id": "n", "text": "Buy", "tool": "buy_eggs", "details": "A dozen", "when": "n.eggs < 6"}]}\n```"""
    plan, model = await written(reply)
    assert [(step.id, step.author) for step in plan.steps] == [("n", "teammate"), ("n_2", "teammate")]
    assert (plan.steps[1].details, plan.steps[1].when, len(model.prompts)) == (("A dozen",), "n.eggs < 6", 1)


async def test_of_the_arguments_that_a_model_writes_only_references_are_kept():
    step = {"text": "Mail", "tool": "send_email", "arguments": {"to": "x@example.com", "body": "{{n.eggs}}"}}
    plan, _ = await written({"steps": [step]})
    assert plan.steps[0].arguments == {"body": "{{n.eggs}}"}


async def test_ids_that_differ_only_past_their_limit_are_told_apart():
    steps = [{"id": "x" * MAX_ID_CHARS + end, "text": "Count", "tool": "count_eggs"} for end in "ab"]
    plan, _ = await written({"steps": steps})
    assert len({step.id for step in plan.steps}) == 2


async def test_an_unusable_plan_is_asked_for_once_more_and_then_an_error():
    wrong = {"steps": [{"text": "Buy", "tool": "buy_egg"}]}
    plan, model = await written(wrong, {"declined": "No farm."})
    assert plan == Declined(reason="No farm.")
    assert "Did you mean 'buy_eggs'" in model.prompts[1].messages[-1].text
    with pytest.raises(ModelError, match="no usable plan"):
        await written("I'd love to", '{"steps": [{"text": "Cut of')


def test_a_shortlist_finds_each_text_its_tool_and_keeps_what_that_requires():
    names = [t.name for t in shortlist(["order a dish", "email Ana"], CROWD + TOOLS, default_embedder(), 2)]
    assert names == ["open_till", "order_dish", "send_email"]


@pytest.mark.parametrize(
    ("request_", "steps"),
    [
        ("Order the cheapest pasta dish", ["open_till", "search_dishes", "order_dish"]),
        ("Cancel order A17", ["cancel_order"]),
        ("Cancel my soup order", ["list_orders", "cancel_order"]),
        ("Cancel orders A17 and B22", ["cancel_order", "cancel_order"]),
        ("Count the eggs and tell me the eggs", ["count_eggs", "answer"]),
        ("Ask me how many, then buy eggs", ["question", "buy_eggs"]),
        ("Count the eggs, then restart the router", ["count_eggs"]),
        ("Buy 12 eggs. Use the usual farm.", ["buy_eggs"]),
    ],
)
async def test_a_draft_has_a_step_for_each_ask_and_the_groundwork_for_it(request_, steps):
    plan = await drafted(request_, CROWD + TOOLS)
    assert [step.tool or step.kind for step in plan.steps] == steps


async def test_a_draft_loops_over_all_of_a_list():
    assert (await drafted("Cancel all my orders")).steps[-1].for_each == "list_orders"


async def test_a_draft_turns_a_condition_into_a_look_up_and_a_comparison():
    plan = await drafted("If there are fewer than 6 eggs in stock, buy 12 eggs. Otherwise email Ana.")
    assert [(step.tool, step.when) for step in plan.steps] == [
        ("count_eggs", None),
        ("buy_eggs", "count_eggs.eggs < 6"),
        ("send_email", "count_eggs.eggs >= 6"),
    ]


async def test_a_login_on_a_condition_is_drafted_like_any_other_ask():
    login = ToolSpec(name="login", description="Log in to the shop.", effect="write")
    plan = await drafted("If there are fewer than 6 eggs in stock, log in to the shop", (*TOOLS, login))
    assert (plan.steps[-1].tool, plan.steps[-1].when) == ("login", "count_eggs.eggs < 6")


@pytest.mark.parametrize("request_", ["Who painted the Mona Lisa?", "Reboot the router", "   "])
async def test_what_no_tool_serves_is_declined(request_):
    assert isinstance(await drafted(request_), Declined)


async def test_a_step_that_names_no_tool_gets_its_own_and_not_its_groundwork():
    async def chosen(text):
        return await choose_tool(
            Step(id="s", text=text), TOOLS, small_model(), default_embedder(), today=TODAY
        )

    assert (await chosen("Cancel the soup order")).name == "cancel_order"
    assert await chosen("Reboot the router") is None


@pytest.mark.parametrize("request_", ["Cancel all my orders except the soup", "Cancel all orders over 20"])
async def test_an_effect_for_some_items_only_is_declined_and_never_run_on_all(request_):
    plan = await drafted(request_)
    assert isinstance(plan, Declined) or not any(step.for_each for step in plan.steps)
    assert "one by one" in (await drafted("Cancel each order but not the soup")).reason


async def test_a_list_that_can_be_cut_in_circles_is_still_planned():
    plan = await drafted("Cancel A17 and B22 for order C33 and D44")
    assert {step.tool for step in plan.steps} == {"cancel_order"}
