import pytest

import ropeteam
from ropeteam.room.hosting.offer import Offer
from ropeteam.worlds.catalogue import WORLD_NAMES, find_world
from ropeteam.worlds.tasks import study_tasks
from ropeteam.worlds.world import TODAY, WorldCopy


def test_all_has_each_worlds_tools_unchanged():
    assert find_world("all").tools == tuple(tool for name in WORLD_NAMES for tool in find_world(name).tools)


async def test_each_world_behaves_in_all_as_it_does_alone():
    together = WorldCopy(find_world("all"))
    for task in study_tasks():
        alone = WorldCopy(find_world(task.world))
        for call in task.correct_calls():
            assert await together.preview(call) == await alone.preview(call)
            assert (result := await together.call(call)) == await alone.call(call)
            assert await together.inverse(call, result.value) == await alone.inverse(call, result.value)
        assert together.state[task.world] == alone.state


def test_no_two_worlds_have_a_tool_of_one_name_or_differ_on_the_date():
    names = [tool.name for tool in find_world("all").tools]
    assert len(set(names)) == len(names)
    assert {find_world(name).today for name in WORLD_NAMES} == {find_world("all").today}


def test_a_room_works_across_worlds_and_is_taken_up_again():
    plan = [
        {"tool": "log_in", "arguments": {"account": "54321", "password": "PWD2023"}},
        {"tool": "set_alarm", "arguments": {"day": "Thursday", "time": "7 AM"}},
        {"tool": "get_holding", "arguments": {"currency": "EUR"}},
    ]
    with ropeteam.start(plan=plan, world="all", planning="auto", execution="auto", hide=["findings"]) as room:
        assert [action.status for action in room.actions] == ["done"] * 3
        assert "PWD2023" not in str(room.history())
        assert TODAY.isoformat() in str(room.history()[0])
    with ropeteam.resume(room.id) as room:
        room.undo(room.actions[1].id)
        assert room.actions[1].status == "undone"


@pytest.mark.parametrize(("world", "toolsets"), [(None, 1 + len(WORLD_NAMES)), ("all", 1)])
def test_all_is_offered_first_with_one_example_of_each_world(world, toolsets):
    offer = Offer.of(world=world, models=[ropeteam.ScriptedModel()])
    assert (offer.toolset(None).world, len(offer.toolsets)) == ("all", toolsets)
    assert sum(len(each.examples) for each in offer.toolsets.values()) == len(WORLD_NAMES)
