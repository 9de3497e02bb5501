import copy
import json

import pytest

from ropeteam.values.errors import BadInput
from ropeteam.values.tool import Call, Preview
from ropeteam.worlds.catalogue import WORLD_NAMES, find_world
from ropeteam.worlds.tasks import study_tasks
from ropeteam.worlds.world import WorldCopy

CARD = "4980981092312345"
PAY = Call(
    tool="pay_card", arguments={"card_number": CARD, "account_number": "6212345678900011", "amount": 12000}
)
UNDOABLE = [
    ("cards", Call(tool="freeze_card", arguments={"card_number": CARD})),
    ("cards", Call(tool="unfreeze_card", arguments={"card_number": "5425233430109903"})),
    ("repairs", study_tasks()[2].correct_calls()[-1]),
    (
        "repairs",
        Call(tool="move_repair", arguments={"reservation_number": "r7302", "date": "Oct 5", "time": "9am"}),
    ),
    ("alarms", Call(tool="set_alarm", arguments={"day": "weekdays", "time": "7:30 AM"})),
    ("alarms", Call(tool="cancel_alarm", arguments={"day": "Sunday", "time": "10:05"})),
    ("flights", Call(tool="book_flight", arguments={"flight_id": "TB0213"})),
    ("trips", Call(tool="book_hotel", arguments={"hotel_id": "H-11", "check_in": "Oct 5", "nights": 2})),
]
ALL_TOOLS = [tool for name in WORLD_NAMES for tool in find_world(name).tools]


@pytest.mark.parametrize(
    ("given", "name"),
    [("Card", "cards"), ("credit-cards", "cards"), ("currency", "exchange"), ("hotels", "trips")],
)
def test_a_world_is_found_by_an_obvious_name(given, name):
    assert find_world(given).name == name


def test_an_unknown_world_lists_the_known_ones():
    with pytest.raises(BadInput, match="exchange, cards, repairs, alarms, flights, trips"):
        find_world("pizza")


def test_tool_names_are_unique_across_worlds():
    assert len({tool.name for tool in ALL_TOOLS}) == len(ALL_TOOLS)


@pytest.mark.parametrize("name", WORLD_NAMES)
async def test_tools_are_fully_described(name):
    tools = await WorldCopy(find_world(name)).open()
    assert 4 <= len(tools) <= 7
    for tool in tools:
        assert (tool.home, tool.effect_basis) == (f"world:{name}", "declared")
        assert tool.description
        assert tool.returns
        assert all(schema["description"] for schema in tool.properties.values())
        assert set(tool.requires) <= {each.name for each in tools}


async def test_a_call_replaces_the_state_and_touches_no_other_copy():
    mine, other = WorldCopy(find_world("cards")), WorldCopy(find_world("cards"))
    old = mine.state
    await mine.call(PAY)
    assert mine.state != old
    assert old == other.state == find_world("cards").first_state()


async def test_a_state_survives_being_stored_as_json():
    first = WorldCopy(find_world("cards"))
    await first.call(PAY)
    second = WorldCopy(find_world("cards"), json.loads(json.dumps(first.state)))
    result = await second.call(Call(tool="get_debt", arguments={"card_number": CARD}))
    assert result.value == {"debt": 0}


@pytest.mark.parametrize(
    ("name", "call", "lines"),
    [
        ("cards", PAY, ("savings 90,325.40 → 78,325.40", "debt on card …2345 12,000.00 → 0.00")),
        ("cards", Call(tool="get_debt", arguments={"card_number": CARD}), ()),
        ("alarms", study_tasks()[3].correct_calls()[-1], ("+ alarm Thursday 20:00",)),
        (*UNDOABLE[5], ("− alarm Sunday 10:05",)),
        ("exchange", study_tasks()[0].correct_calls()[0], ("+ logged in to account 54321",)),
    ],
)
async def test_a_preview_words_the_change(name, call, lines):
    assert await WorldCopy(find_world(name)).preview(call) == Preview(changes=lines)


async def test_a_preview_gives_the_error_that_the_call_meets():
    world = WorldCopy(find_world("cards"))
    await world.call(PAY)
    preview, result = await world.preview(PAY), await world.call(PAY)
    assert result.is_error
    assert preview == Preview(error=result.value)


@pytest.mark.parametrize("password", ["PWD2023", "PWD2024", ["PWD2023"]])
async def test_a_password_is_never_echoed_or_stored(password):
    world = WorldCopy(find_world("exchange"))
    call = Call(tool="log_in", arguments={"account": "54321", "password": password})
    assert "PWD" not in str([await world.preview(call), await world.call(call), world.state])


@pytest.mark.parametrize("task", study_tasks(), ids=lambda task: task.id)
async def test_previews_change_nothing_and_show_every_effect(task):
    world = WorldCopy(find_world(task.world))
    for call in task.correct_calls():
        before = copy.deepcopy(world.state)
        preview = await world.preview(call)
        assert world.state == before
        await world.call(call)
        assert bool(preview.changes) == (world.state != before)


@pytest.mark.parametrize(("name", "call"), UNDOABLE)
async def test_an_inverse_restores_the_world(name, call):
    world = WorldCopy(find_world(name))
    before = world.world.facts(world.state)
    result = await world.call(call)
    assert world.world.facts(world.state) != before
    await world.call(await world.inverse(call, result.value))
    assert world.world.facts(world.state) == before


def test_those_are_all_the_tools_with_an_inverse():
    assert {tool.name for tool in ALL_TOOLS if tool.has_inverse} == {call.tool for _, call in UNDOABLE}


async def test_there_is_no_inverse_of_a_payment_or_of_a_lost_result():
    world = WorldCopy(find_world("cards"))
    assert await world.inverse(PAY, (await world.call(PAY)).value) is None
    assert await world.inverse(UNDOABLE[0][1], None) is None
