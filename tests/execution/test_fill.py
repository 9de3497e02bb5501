import math
from dataclasses import replace
from datetime import date

import pytest

from ropeteam.asking.briefing import Briefing
from ropeteam.execution.fill import choose_calls, known_values, reworded_values, tool_wanted
from ropeteam.execution.open_call import OpenCall
from ropeteam.models.scripted import ScriptedModel
from ropeteam.values.errors import ModelError
from ropeteam.values.model import Reply, Token
from ropeteam.values.origin import Evidence, StepResult
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec

TODAY = date(2026, 3, 2)
HIRE = ToolSpec(
    name="hire_bike",
    parameters={
        "type": "object",
        "properties": {
            "bike_id": {"type": "string"},
            "date": {"type": "string", "description": "As YYYY-MM-DD"},
            "hours": {"type": "integer"},
            "size": {"anyOf": [{"$ref": "#/$defs/Size"}, {"type": "null"}]},
            "note": {"type": "string"},
            "fee": {"type": "number"},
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
GOOD = {"bike_id": "K2", "date": "2026-03-03", "hours": 3}


def asked(request, model, fixed=None, item=None, **known):
    evidence = Evidence(request=request, today=TODAY, **known)
    step = Step(id="hire", text=request, tool=HIRE.name, author="teammate")
    return OpenCall(step, HIRE, evidence, fixed or {}, Briefing(model, [HIRE], evidence, [step]), item)


async def filled(request, model, **known):
    (call,) = (await choose_calls(asked(request, model, **known))).calls
    return call


async def test_the_model_is_told_what_fails_the_schema():
    model = ScriptedModel(arguments=[GOOD | {"hours": "three"}, GOOD | {"note": None}])
    call = await filled("Hire K2 tomorrow for 3 hours", model, fixed={"date": "x"})
    assert call.arguments == {"bike_id": "K2", "hours": 3}
    assert call.origins["hours"].source == "request"
    assert "not of type 'integer'" in model.prompts[1].messages[-1].text


async def test_text_that_spells_a_number_is_read_as_one():
    call = await filled("Hire K2 tomorrow for 3 hours", ScriptedModel(arguments=GOOD | {"hours": "3"}))
    assert call.arguments["hours"] == 3


async def test_retries_are_bounded():
    stubborn = ScriptedModel(arguments=lambda prompt: GOOD | {"size": "huge"})
    assert (await filled("Hire K2 tomorrow for 3 hours", stubborn)).arguments["size"] == "huge"
    assert len(stubborn.prompts) == 3
    with pytest.raises(ModelError, match="no usable arguments for hire_bike"):
        await filled("Hire K2", ScriptedModel(arguments=lambda prompt: "Gladly!"))


async def test_a_step_has_any_number_of_calls_and_none_twice():
    calls = [GOOD, GOOD | {"bike_id": "K4"}, GOOD]
    model = ScriptedModel(arguments=[{"thought": "Racers.", "calls": calls}, {"calls": []}])
    question = asked("Hire the racers tomorrow for 3 hours", model, results=FOUND)
    assert [call.arguments["bike_id"] for call in (await choose_calls(question)).calls] == ["K2", "K4"]
    assert (await choose_calls(question)).calls == []


async def test_a_null_or_a_made_up_identifier_is_left_out_but_composed_text_is_not():
    call = await filled(
        "Hire a bike tomorrow", ScriptedModel(arguments=GOOD | {"hours": None, "note": "Enjoy"})
    )
    assert (call.arguments.keys(), call.left_out, call.removed) == (
        {"date", "note"},
        ("bike_id",),
        ("hours",),
    )
    assert call.origins["note"].source == "nowhere"


async def test_a_rows_name_stands_for_its_id_unless_several_rows_have_it():
    model = ScriptedModel(arguments=[GOOD | {"bike_id": "racer"}, GOOD | {"bike_id": "Tandem"}])
    call = await filled("Hire one tomorrow for 3 hours", model, results=FOUND)
    assert (call.arguments["bike_id"], call.origins["bike_id"].step) == ("K1", "find")
    assert "K2, K3, K4" in model.prompts[1].messages[-1].text


async def test_a_name_never_stands_for_the_id_of_another_kind_of_thing():
    riders = StepResult(
        step="who", tool="list_riders", arguments={}, value=[{"id": "R7", "name": "Blue Kim"}]
    )
    open_call = asked("Hire blue", ScriptedModel(arguments=GOOD | {"bike_id": "blue"}), results=(riders,))
    briefing = replace(open_call.briefing, tools=[HIRE, ToolSpec(name="find_bikes", effect="read")])
    (call,) = (await choose_calls(replace(open_call, briefing=briefing))).calls
    assert (call.arguments["bike_id"], call.doubtful) == ("blue", ("bike_id",))


@pytest.mark.parametrize(
    ("where", "bikes"),
    [
        ("kind = 'Racer' AND left > 0", ["K2", "K4"]),
        ("ready_time < '09:30'", ["K1"]),
        ("ORDER BY price DESC LIMIT 1", ["K1"]),
        ("WHERE price = (SELECT min(price) FROM items)", ["K3"]),
        ("kind != null", ["K1", "K2", "K3", "K4"]),
        ("bike_id IN (K1, K4)", ["K1", "K4"]),
        ("price > 99", []),
    ],
)
async def test_code_makes_a_call_for_each_row_that_a_where_fits(where, bikes):
    model = ScriptedModel(arguments=GOOD | {"bike_id": {"where": where}})
    chosen = await choose_calls(asked("Hire them tomorrow for 3 hours", model, results=FOUND))
    assert [call.arguments["bike_id"] for call in chosen.calls] == bikes
    assert chosen.formulas[0].endswith(f"fits {len(bikes)} of 4 rows")


@pytest.mark.parametrize("where", ["kind != 'tandems'", "colour = 'red'", "1; DROP TABLE items"])
async def test_a_where_that_is_misspelt_makes_no_call(where):
    model = ScriptedModel(arguments=lambda prompt: GOOD | {"bike_id": {"where": where}})
    with pytest.raises(ModelError, match="no usable arguments"):
        await choose_calls(asked("Hire all but the tandems tomorrow for 3 hours", model, results=FOUND))


@pytest.mark.parametrize(
    ("only_if", "calls"), [("7 < 0", 0), ("7 < 0 = true", 0), ("wind < 9", 1), ("dry = false", 0)]
)
async def test_code_and_not_the_model_decides_a_condition(only_if, calls):
    weather = StepResult(step="sky", tool="weather", arguments={}, value={"wind": 7, "dry": True})
    model = ScriptedModel(arguments={"only_if": only_if, "calls": [GOOD]})
    chosen = await choose_calls(
        asked("Hire K2 tomorrow for 3 hours if it is fine", model, results=(weather,))
    )
    assert (len(chosen.calls), len(chosen.formulas)) == (calls, 1)


async def test_the_rows_of_an_exception_get_no_call():
    model = ScriptedModel(arguments=GOOD | {"bike_id": {"except": "price < 15", "where": "true"}})
    chosen = await choose_calls(
        asked("Hire all but the cheap ones tomorrow for 3 hours", model, results=FOUND)
    )
    assert [call.arguments["bike_id"] for call in chosen.calls] == ["K1", "K4"]


@pytest.mark.parametrize(
    "reply",
    [{"only_if": "90 < 100", "calls": [GOOD]}, GOOD | {"bike_id": {"where": "kind = 'racer'"}, "fee": 12}],
)
async def test_no_call_rests_on_an_invented_number_or_on_another_rows_amount(reply):
    model = ScriptedModel(arguments=lambda prompt: reply)
    with pytest.raises(ModelError, match="no usable arguments"):
        await choose_calls(asked("Hire the racers tomorrow for 3 hours, if under 100", model, results=FOUND))


@pytest.mark.parametrize(
    ("before", "kept"), [("Hire K2 for 3 hours", {"date"}), ("Hire it", {"date", "bike_id"})]
)
async def test_old_values_that_the_model_repeats_against_new_words_are_freed(before, kept):
    open_call = asked("Hire K4 for 5 hours", ScriptedModel(values=GOOD))
    assert (await reworded_values(open_call, GOOD, Step(id="hire", text=before))).keys() == kept


async def test_calls_under_a_condition_that_the_model_calls_false_are_sent_back():
    model = ScriptedModel(arguments=[{"only_if": False, "calls": calls} for calls in ([GOOD], [])])
    assert (await choose_calls(asked("Hire K2 tomorrow for 3 hours if it is dry", model))).calls == []


async def test_calls_under_a_condition_that_code_cannot_work_out_are_sent_back():
    model = ScriptedModel(arguments=[{"only_if": "it is dry", "calls": [GOOD]}, {"calls": []}])
    assert (await choose_calls(asked("Hire K2 tomorrow for 3 hours if it is dry", model))).calls == []


async def test_before_any_look_up_a_name_in_place_of_an_id_is_in_doubt():
    model = ScriptedModel(arguments=[GOOD | {"bike_id": "tandem"}, GOOD])
    assert (await filled("Hire the tandem tomorrow for 3 hours", model)).doubtful == ("bike_id",)
    assert (await filled("Hire K2 tomorrow for 3 hours", model)).doubtful == ()


async def test_a_wrong_formula_is_sent_back_and_a_right_one_is_the_values_origin():
    wrong, right = ({"formulas": [f"12 * 3 = {fee}"], "calls": [GOOD | {"fee": fee}]} for fee in (39, 36))
    model = ScriptedModel(arguments=[wrong, right])
    chosen = await choose_calls(asked("Hire K2 tomorrow for 3 hours", model, results=FOUND))
    assert "12 * 3 = 36" in model.prompts[1].messages[-1].text
    assert (chosen.formulas, chosen.calls[0].origins["fee"].formula) == (("12 * 3 = 36",), "12 * 3")


async def test_no_call_rests_on_a_comparison_that_stays_wrong():
    model = ScriptedModel(arguments=lambda prompt: {"formulas": ["12 < 10 = true"], "calls": [GOOD]})
    with pytest.raises(ModelError, match="12 < 10 = false"):
        await filled("Hire K2 tomorrow for 3 hours if it is under 10", model, results=FOUND)


@pytest.mark.parametrize(
    ("source", "is_kept"),
    [
        ({"quote": "cuarenta y siete"}, True),
        ({"formula": "12 + 35 = 47"}, True),
        ({"quote": "forty-seven"}, False),
        ({"formula": "40 + 7 = 47"}, False),
        ({"formula": "777 - 730 + 3 - 3 = 47"}, False),
        ({}, False),
    ],
)
async def test_an_amount_that_no_source_spells_needs_peoples_words_or_a_formula(source, is_kept):
    model = ScriptedModel(arguments=GOOD | {"fee": 47}, source=source)
    call = await filled("K2 tomorrow, 3 horas, pago cuarenta y siete", model, results=FOUND)
    assert ("fee" in call.arguments, call.left_out) == (is_kept, () if is_kept else ("fee",))


async def test_a_values_confidence_is_that_of_its_least_likely_token():
    pieces = {'{"calls": [{"bike_id": "': 0.1, "K": 0.9, "2": 0.6, '"}]}': 0.2}
    tokens = [Token(text=text, logprob=math.log(odds), alternatives={}) for text, odds in pieces.items()]
    call = await filled("Hire K2", ScriptedModel(arguments=Reply(text="".join(pieces), tokens=tokens)))
    assert call.origins["bike_id"].confidence == pytest.approx(0.6)


async def test_a_plan_shows_only_values_that_people_gave_for_all_its_calls():
    calls = [
        {"bike_id": "tandem", "hours": 3, "date": day, "fee": 99} for day in ("2026-03-03", "2026-03-06")
    ]
    question = asked("The tandem for 3 hours, tomorrow and on Friday", ScriptedModel(values={"calls": calls}))
    assert await known_values(question) == {"hours": 3}


@pytest.mark.parametrize(
    ("replies", "values"),
    [([GOOD | {"hours": 5, "fee": 8}], GOOD | {"hours": 5}), ([], {"bike_id": "K2"})],
)
async def test_a_reworded_step_never_keeps_a_value_that_is_in_doubt(replies, values):
    open_call = asked("Hire K2 for 5 hours", ScriptedModel(values=replies))
    assert await reworded_values(open_call, GOOD) == values


@pytest.mark.parametrize(
    ("words", "replies", "wanted"),
    [
        ("Use wipe instead.", [], "wipe"),
        ("use wipe: all of March", [], "wipe"),
        ("Make it 11:00. Never use wipe.", [], "hire_bike"),
        ("clear it all out", [{"tool": "wipe"}], "wipe"),
        ("clear it all out", [{"tool": "unheard_of"}], "hire_bike"),
    ],
)
async def test_only_the_model_or_the_whole_command_changes_a_tool(words, replies, wanted):
    briefing = asked("Hire K2", ScriptedModel(tool=replies)).briefing
    assert (await tool_wanted(words, HIRE, [HIRE, ToolSpec(name="wipe")], briefing)).name == wanted
