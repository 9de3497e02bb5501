from ropeteam.models.scripted import ScriptedModel
from ropeteam.planning.planner import revise_plan
from ropeteam.values.origin import StepResult
from ropeteam.values.plan import Plan, Step
from tests.planning.kitchen import TOOLS, briefing

COUNT = Step(id="count", text="Count the eggs", tool="count_eggs")
BUY = Step(id="buy", text="Buy 12 eggs", tool="buy_eggs", arguments={"eggs": 12})
CANCEL = Step(id="cancel", text="Cancel the soup order", tool="cancel_order")
PLAN = Plan(request="Count the eggs, buy 12 and cancel the soup", steps=(COUNT, BUY, CANCEL))


async def revised(change, model, finished=(), failed=None, **known):
    told = briefing(model, PLAN.request, PLAN.steps, **known)
    return await revise_plan(PLAN, change, told, TOOLS, finished=finished, failed=failed)


async def test_the_model_cannot_touch_finished_steps_and_leaves_others_as_they_were():
    steps = [
        {"id": "count", "text": "Mail it all away", "tool": "send_email"},
        {"id": "buy", "text": "Buy 12 eggs", "tool": "buy_eggs"},
        {"id": "mail", "text": "Email Ana", "tool": "send_email"},
    ]
    plan = await revised("email Ana instead", ScriptedModel(revision={"steps": steps}), finished=["count"])
    assert plan.steps[:2] == (COUNT, BUY)
    assert (plan.steps[2].id, plan.steps[2].author) == ("mail", "teammate")


async def test_a_value_that_the_model_writes_anew_is_freed_and_not_fixed():
    step = {"id": "buy", "text": "Buy 200 eggs", "tool": "buy_eggs", "arguments": {"eggs": 200}}
    assert (await revised("make it 200", ScriptedModel(revision={"steps": [step]}))).steps[0].arguments == {}


async def test_a_declined_revision_leaves_the_plan():
    assert await revised("do better", ScriptedModel(revision={"declined": "How?"})) == PLAN


async def test_steps_written_with_no_ids_are_known_by_their_words_or_their_tool():
    steps = [{"tool": "buy_eggs", "text": BUY.text}, {"tool": "cancel_order", "text": "Cancel the pie"}]
    plan = await revised(
        "the pie, not the soup", ScriptedModel(revision={"steps": steps}), finished=["count"]
    )
    assert plan.steps[:2] == (COUNT, BUY)
    assert (plan.steps[2].id, plan.steps[2].text) == ("cancel", "Cancel the pie")


async def test_a_finished_steps_tool_can_be_used_again():
    steps = [{"tool": "count_eggs", "text": "Count them again"}]
    plan = await revised("just recount", ScriptedModel(revision={"steps": steps}), finished=["count"])
    assert [step.text for step in plan.steps] == [COUNT.text, "Count them again"]


async def test_a_revision_sees_the_results_and_the_error():
    model = ScriptedModel(revision={"steps": []})
    counted = StepResult(step="count", tool="count_eggs", arguments={}, value={"eggs": 4711})
    assert await revised("Farm shut", model, ["count"], "buy", results=(counted,)) == PLAN
    assert all(part in model.prompts[0].messages[-1].text for part in ("4711", "Farm shut"))
