import pytest

from ropeteam.models.embedder import default_embedder
from ropeteam.planning.planner import write_plan
from ropeteam.planning.streaming import step_reader
from tests.planning.kitchen import TODAY, TOOLS, small_model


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


async def test_a_draft_s_first_step_is_told_before_the_model_is_asked_about_the_next():
    model, told = small_model(), []

    def note(steps):
        told.append((steps, len(model.prompts)))

    request = "Count the eggs, then get rid of my soup"
    await write_plan(request, TOOLS, model, default_embedder(), today=TODAY, on_steps=note)
    assert told[0] == (["Count the eggs"], 0) and model.prompts


@pytest.mark.parametrize(
    "request_",
    [
        "Order the cheapest pasta dish, then email Ana",
        "Cancel my order. It is order A17.",
        "Email Ana. If there are fewer than 6 eggs in stock, buy 12 eggs.",
    ],
)
async def test_being_watched_changes_no_draft_and_its_steps_are_the_last_told(request_):
    told = []
    unwatched, watched = [
        await write_plan(request_, TOOLS, small_model(), default_embedder(), today=TODAY, on_steps=on_steps)
        for on_steps in (None, told.append)
    ]
    assert watched == unwatched and told[-1] == [step.text for step in watched.steps]
