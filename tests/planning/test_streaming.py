import pytest

from ropeteam.models.scripted import ScriptedModel
from ropeteam.planning.planner import write_plan
from ropeteam.planning.written_plan import step_reader
from tests.planning.kitchen import TOOLS, briefing


@pytest.mark.parametrize(
    "reply",
    [
        '{"steps": [{"id": "a", "text": "Say \\"é\\"", "details": [{"text": "no"}]}, {"text": "Pay"',
        '<think>{"steps": ["no"]}</think>[1]\n```json\n[{"text": "Say \\"é\\"", "id": "a"}, "Pay", "Half',
    ],
)
def test_each_whole_text_of_a_written_plan_is_told_once(reply):
    told = []
    read = step_reader(told.append)
    for char in reply:
        read(char)
    assert told == [['Say "é"'], ['Say "é"', "Pay"]]


@pytest.mark.parametrize(
    "reply", ['{"steps": 3, "a"', '{"declined": "No."}', '{"steps" "x"', '{"a": "\ud800"']
)
def test_what_is_no_plan_tells_nothing(reply):
    told = []
    step_reader(told.append)(reply)
    assert told == []


async def test_a_plan_is_told_step_by_step_as_it_is_written():
    steps = [{"tool": "count_eggs", "text": "Count the eggs"}, {"tool": "buy_eggs", "text": "Buy 6"}]
    model, told = ScriptedModel(plan={"thought": "Top up.", "steps": steps}), []
    await write_plan(briefing(model), TOOLS, on_steps=told.append)
    assert told == [["Count the eggs"], ["Count the eggs", "Buy 6"]]
