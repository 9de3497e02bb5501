from dataclasses import replace
from datetime import date

import pytest

from ropeteam.asking.briefing import Briefing
from ropeteam.execution.answers import judge_condition, write_outcome
from ropeteam.models.scripted import ScriptedModel
from ropeteam.values.origin import Evidence, StepResult
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec

BOOKED = {"booking": "QX41", "pilot": "Ines", "price": 1212.5, "leaves": "2026-03-06 19:05"}


def briefing(model):
    result = StepResult(step="book", tool="book", arguments={"seats": 12}, value=BOOKED)
    evidence = Evidence(request="Book the balloon", today=date(2026, 3, 2), results=(result,))
    return Briefing(model, [ToolSpec(name="book")], evidence, [Step(id="book", text="Book 77 with Zoe")])


@pytest.mark.parametrize(
    "text",
    [
        "Booked 12 seats with Ines as QX41, for $1,212.50.",
        "It leaves on 6 March 2026 at 7:05pm.",
        "Son 1212,50 €, y sale a las 19:05.",
    ],
)
async def test_sentences_that_keep_to_the_log_stand_in_any_spelling(text):
    assert await write_outcome(briefing(ScriptedModel(answer=text, names={"names": []}))) == text


@pytest.mark.parametrize(
    "text",
    [
        "It costs 1300.",
        "Your booking is QX42.",
        "I booked 77.",
        "Write to a@b.example.",
        "You fly with Zoe.",
        "{}",
    ],
)
async def test_a_figure_or_name_that_only_the_model_gave_is_never_shown(text):
    assert await write_outcome(briefing(ScriptedModel(answer=lambda prompt: text))) == ""
    assert await write_outcome(briefing(ScriptedModel(answer=[text, "It is booked."]))) == "It is booked."


async def test_a_total_of_the_calls_values_is_in_the_log():
    paid = tuple(StepResult(step="s", tool="pay", arguments={"amount": n}, value="Paid") for n in (120.5, 80))
    told = briefing(ScriptedModel(answer="I paid 200.50 in all."))
    told = replace(told, evidence=told.evidence.model_copy(update={"results": paid}))
    assert await write_outcome(told) == "I paid 200.50 in all."


async def test_a_capital_alone_makes_no_name():
    model = ScriptedModel(answer="Die Fahrt ist gebucht.", names={"names": []})
    assert await write_outcome(briefing(model)) == "Die Fahrt ist gebucht."


async def test_a_condition_is_judged_with_the_results_and_its_comparison_by_code():
    wrong, right = ({"formulas": [f"1212.5 < 900 = {v}"], "holds": v == "true"} for v in ("true", "false"))
    model = ScriptedModel(condition=["Hmm", "Yes.", wrong, right])
    assert [(await judge_condition("it is cheap", briefing(model))).holds for _ in range(2)] == [True, False]
    assert "QX41" in model.prompts[0].messages[-1].text
