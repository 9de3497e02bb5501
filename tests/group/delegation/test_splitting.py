"""From a goal to tasks, and from objections to changes."""

import pytest

from ropeteam import ModelError, ScriptedModel, load_model
from ropeteam.group import Schedule, Task, split_goal
from ropeteam.group.delegation.objections import asked_for
from ropeteam.group.delegation.work import Assignment, in_order
from ropeteam.values.board import Turn


async def test_a_sloppy_reply_is_mended():
    steps = [
        {"text": "Book the venue", "skill": "logistics", "hours": "3 hours", "after": [1, 4], "tool": "hack"},
        {"text": "Book the venue.", "skill": "logistics", "hours": 3},
        {"skill": "nothing"},
        {"text": "Carry chairs", "skill": None, "hours": 1e9, "after": 2, "people": 2},
    ]
    venue, chairs = await split_goal("Hold a party", ScriptedModel(split_goal=["Sure!", {"steps": steps}]))
    assert (venue.duration, venue.after, venue.tool) == (3, (), None)
    assert (chairs.id, chairs.needs, chairs.after, chairs.duration) == ("t2", {"anyone": 2}, ("t1",), 400)


async def test_a_small_model_orders_steps_by_phase():
    phases = {"Shop": 1, "Book": 1, "Cook": 3, "Serve": 4}
    model = ScriptedModel(split_goal=[[{"phase": phase, "text": text} for text, phase in phases.items()]])
    model.small = True
    assert [task.after for task in await split_goal("Dine", model)] == [(), (), ("t1", "t2"), ("t3",)]


async def test_no_usable_reply_is_an_error():
    with pytest.raises(ModelError, match="add the steps yourself"):
        await split_goal("Hold a party", ScriptedModel(split_goal=["No.", "No."]))


@pytest.mark.local_model
async def test_the_local_model_splits_a_goal():
    tasks = await split_goal("Hold a bake sale", load_model("local"))
    assert len(in_order(tasks)) >= 2
    assert all(task.duration and task.needs for task in tasks)


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("I can't do the logo", [("t1", "Ana", "off")]),
        ("Ben should draw the logo, not me", [("t1", "Ben", "on")]),
        ("Ben isn't right for the venue", [("t2", "Ben", "off")]),
        ("I'd like the venue", [("t2", "Ana", "on")]),
        ("I don't want the venue", None),
        ("I can't do the logo, Ben should", [("t1", "Ana", "off"), ("t1", "Ben", "on")]),
        ("This is unfair to Ben", "load"),
        ("It ends too late", "finish"),
        ("Hmm, no", None),
    ],
)
def test_an_objection_becomes_a_change(text, asked):
    tasks = [
        Task(id="t1", text="Draw the logo", duration=1),
        Task(id="t2", text="Book the venue", duration=1),
    ]
    held = [
        Assignment(task=t, start=0, end=1, members={name: ""}) for t, name in (("t1", "Ana"), ("t2", "Ben"))
    ]
    schedule = Schedule(makespan=1, assignments=held)
    assert asked_for(Turn(speaker="Ana", text=text), tasks, schedule, ["Ana", "Ben"]) == asked
