import json
from datetime import date

import pytest

from ropeteam.execution.answers import judge_condition, write_answer
from ropeteam.execution.fill import fill_arguments
from ropeteam.execution.rows import best_rows
from ropeteam.models.scripted import ScriptedModel
from ropeteam.values.errors import ModelError
from ropeteam.values.origin import Correction, Evidence, StepResult
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec

TODAY = date(2026, 3, 2)
HIRE = ToolSpec(
    name="hire_bike",
    parameters={
        "type": "object",
        "properties": {
            "bike_id": {"type": "string"},
            "date": {"type": "string", "description": "As DD/MM/YYYY"},
            "hours": {"type": "integer"},
            "size": {"anyOf": [{"$ref": "#/$defs/Size"}, {"type": "null"}]},
            "note": {"type": "string"},
        },
        "required": ["bike_id", "date", "hours"],
        "$defs": {"Size": {"enum": ["small", "large"]}},
    },
)
BIKES = [
    {"bike_id": "K1", "kind": "tandem", "price": 30, "ready_time": "08:00", "left": 2},
    {"bike_id": "K2", "kind": "racer", "price": 12, "ready_time": "14:00", "left": 1},
    {"bike_id": "K3", "kind": "racer", "price": 9, "ready_time": "19:00", "left": 0},
    {"bike_id": "K4", "kind": "racer", "price": 20, "ready_time": "09:30", "left": 5},
]
FOUND = (StepResult(step="find", tool="find_bikes", arguments={}, value=BIKES),)
GOOD = {"bike_id": "K2", "date": "03/03/2026", "hours": 3}


def small_model(**values):
    """Answers for the key that the prefill ends in, and invents a value for any other."""
    model = ScriptedModel(arguments=lambda p: json.dumps(values.get(p.prefill.split('"')[-2], "Z99")))
    model.small, model.context_tokens = True, 3072
    return model


async def filled(request, model, fixed=None, item=None, **known):
    evidence = Evidence(request=request, today=TODAY, **known)
    step = Step(id="hire", text=request, author="teammate")
    return await fill_arguments(step, HIRE, evidence, model, fixed=fixed or {}, item=item)


async def test_a_strong_model_is_told_what_fails_the_schema():
    model = ScriptedModel(arguments=[GOOD | {"hours": "three"}, GOOD | {"note": None}])
    result = await filled("Hire K2 tomorrow for 3 hours", model, fixed={"date": "x"})
    assert (result.arguments, result.problems) == ({"bike_id": "K2", "hours": 3}, ())
    assert result.origins["hours"].source == "request"
    assert "not of type 'integer'" in model.prompts[1].messages[-1].text


async def test_retries_are_bounded():
    stubborn = ScriptedModel(arguments=lambda prompt: GOOD | {"size": "huge"})
    assert "size" in (await filled("Hire K2 tomorrow for 3 hours", stubborn)).problems[0]
    with pytest.raises(ModelError, match="no arguments"):
        await filled("Hire K2", ScriptedModel(arguments=lambda prompt: "Gladly!"))


async def test_a_null_or_a_made_up_identifier_is_missing_but_composed_text_is_not():
    model = ScriptedModel(arguments=GOOD | {"hours": None, "note": "Have fun"})
    result = await filled("Hire a bike tomorrow", model)
    assert result.missing == ("bike_id", "hours")
    assert result.origins["note"].source == "nowhere"


async def test_no_model_is_called_when_nothing_is_open():
    result = await filled("Go", ScriptedModel(), fixed=GOOD | {"size": "small", "note": ""})
    assert (result.arguments, result.missing) == ({}, ())


async def test_code_settles_rows_dates_and_options_for_a_small_model():
    request = "Hire the cheapest large bike tomorrow for 3 hours"
    result = await filled(request, small_model(hours=3), results=FOUND)
    assert result.arguments == GOOD | {"size": "large"}
    assert result.origins["bike_id"].step == "find"


async def test_a_small_model_gets_no_fact_past_that_nothing_gave():
    assert (await filled("Hire a bike for 3 hours", small_model(hours=3))).missing == ("bike_id", "date")


async def test_a_loops_item_gives_the_identifier():
    result = await filled(
        "Hire each tomorrow for 3 hours", small_model(hours=3), item=BIKES[3], results=FOUND
    )
    assert result.arguments["bike_id"] == "K4"


@pytest.mark.parametrize(
    ("feedback", "change"),
    [
        ("make it 200", {"hours": 200}),
        ("5 hours, not 3", {"hours": 5}),
        ("no, on March 9", {"date": "09/03/2026"}),
        ("the bike id should be K4", {"bike_id": "K4"}),
        ("I meant the tandem", {"bike_id": "K1"}),
    ],
)
async def test_feedback_changes_its_value_whatever_a_small_model_says(feedback, change):
    said = Correction(kind="feedback", step="hire", tool=HIRE.name, arguments=GOOD, text=feedback)
    request = "Hire the cheapest bike tomorrow for 3 hours"
    result = await filled(request, small_model(hours=3), results=FOUND, corrections=(said,))
    assert result.arguments == GOOD | change


@pytest.mark.parametrize(
    ("words", "bikes"),
    [
        ("the cheapest", ["K2"]),
        ("a racer", ["K2", "K4"]),
        ("the earliest racer", ["K4"]),
        ("the cheapest in the morning", ["K4"]),
        ("the highest price under 25", ["K4"]),
        ("the second one", ["K2"]),
    ],
)
def test_rows_are_chosen_by_words_and_never_when_sold_out(words, bikes):
    assert [row["bike_id"] for row in best_rows(BIKES, [words], TODAY)] == bikes


async def test_conditions_and_answers_are_put_to_the_model_with_the_results():
    evidence = Evidence(request="Any tandems?", today=TODAY, results=FOUND)
    model, pieces = ScriptedModel(condition=["Hmm", "**No.**", "Yes"], answer="There are two."), []
    assert [await judge_condition("it rains", evidence, model) for _ in range(2)] == [False, True]
    answer = await write_answer(Step(id="a", text="Say", kind="answer"), evidence, model, pieces.append)
    assert answer == "".join(pieces) == "There are two."
    assert all("tandem" in prompt.messages[1].text for prompt in model.prompts)
