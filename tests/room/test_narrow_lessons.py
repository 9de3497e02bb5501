"""Lessons on a model that wants narrow questions."""

import math

import pytest

import ropeteam
from ropeteam import Reply, ScriptedModel, add_lesson
from ropeteam.lessons.learning import lasting_in
from ropeteam.lessons.verdicts import MOST_ONE_BY_ONE, bearing_on
from ropeteam.models.embedder import default_embedder
from ropeteam.values.model import Profile, Token
from tests.room.test_narrow_questions import Garden, call


def narrow(**replies):
    model = ScriptedModel(**replies)
    model.profile = Profile(
        context_tokens=8192, output_tokens=2048, binds_schema=True, wants_narrow_questions=True
    )
    return model


def verdict(chance):
    """It says "once", whatever its odds."""
    token = Token(text="once", logprob=math.log(1 - chance), alternatives={"rule": math.log(chance)})
    return Reply(text='{"gist": "flowers", "label": "once"}', tokens=(token,))


@pytest.mark.parametrize(("chance", "quotes"), [(0.02, []), (0.9, ["No lilies, ever"])])
async def test_the_odds_decide_what_lasts(chance, quotes):
    model = narrow(lasts=verdict(chance), lessons={"lessons": [{"quote": "no lilies, ever."}]})
    assert [each.quote for each in await lasting_in("Roses today. No lilies, ever", model)] == quotes


async def test_words_that_last_are_kept_whole_where_the_model_cannot_quote_them():
    model = narrow(lasts={"label": "rule"}, lessons=lambda _: {"lessons": [{"quote": "Avoid lilies"}]})
    assert [each.quote for each in await lasting_in("No lilies, ever", model)] == ["No lilies, ever"]


async def test_of_many_lessons_only_the_nearest_are_asked_about():
    wanted = add_lesson("Book me an aisle seat on planes")
    for number in range(20):
        add_lesson(f"Water flower bed {number} at night")
    model = narrow(bears=lambda prompt: "true" if "aisle" in prompt.messages[-1].text else "false")
    found = await bearing_on("Request: a flight to Rome", ropeteam.lessons(), model, default_embedder())
    assert (found, len(model.prompts)) == ([wanted], MOST_ONE_BY_ONE)


@pytest.mark.parametrize(
    ("tool", "order"),
    [("list_plants", ["list_plants", "book_gardener"]), ("set_heater", ["book_gardener", "set_heater"])],
)
def test_a_lesson_adds_its_step(tool, order):
    add_lesson("When you book the gardener, see to the rest: 18 degrees")
    garden = Garden()
    garden.run(
        "Book the gardener for 2 hours",
        changes=call("book_gardener", hours=2),
        adds_step="true",
        rows="UPDATE heaters SET celsius = 18;",
        added_step={"tool": tool},
        arguments=lambda prompt: call(
            prompt.subject, **{"hours": 2} if "book" in prompt.subject else {"celsius": 18}
        ),
    )
    tools = [each.tool for each in ropeteam.show(ropeteam.rooms()[0].room).actions]
    assert [each for each in tools if each != "get_heater"] == order


@pytest.mark.parametrize(
    ("statement", "left"),
    [
        ("SELECT id FROM plants LIMIT 1;", ["Fig", "Rose"]),
        ("SELECT id FROM plants ORDER BY cm DESC LIMIT 1;", ["Fig", "Mint"]),
        ("DELETE FROM plants WHERE kind = 'Fig';", ["Mint", "Rose"]),
    ],
)
def test_a_lesson_chooses_only_among_rows_that_the_request_leaves_open(statement, left):
    add_lesson("Leave fruit trees alone")
    garden = Garden()
    garden.run(
        "Dig one up",
        changes=call("remove_plant", plant_id="x"),
        rows=statement,
        row={"option": 2},
        breaks=lambda prompt: "true" if "Fig" in prompt.messages[-1].text else "false",
    )
    assert list(garden.heights) == left


@pytest.mark.parametrize(
    ("field", "value", "changed"),
    [
        ("hours", 4, {"hours": 4}),
        ("email", "made@up.example", {}),
        ("hall", "Oak", {}),
        ("hours", "many", {}),
    ],
)
def test_a_call_that_breaks_a_lesson_gets_one_change_that_nobody_ruled_out(field, value, changed):
    @ropeteam.tool(effect="write")
    def book(hall: int, hours: int, email: str = "") -> str:
        return "Booked."

    add_lesson("My classes take 4 hours")
    first = {"hall": 7, "hours": 1}
    model = narrow(
        arguments=lambda _: call("book", **first),
        breaks=lambda _: "true",
        mend={"field": field, "value": value},
    )
    plan = [{"id": "s", "text": "Book hall 7", "tool": "book"}]
    room = ropeteam.start("Book hall 7", tools=[book], plan=plan, planning="auto", model=model)
    assert room.actions[0].arguments == first | changed
