"""What is kept of a model's reading of a message or an objection."""

from datetime import date

import pytest

from ropeteam import ScriptedModel
from ropeteam.group import Task
from ropeteam.group.delegation.claims import Claim, read_claims
from ropeteam.group.delegation.days import days_meant
from ropeteam.group.delegation.objections import asked_for
from ropeteam.values.board import Turn
from tests.room.test_narrow_lessons import narrow

TODAY = date(2027, 4, 28)
TASKS = [
    Task(id="t1", text="Order slates", duration=1),
    Task(id="t2", text="Roof", duration=1, after=("t1",)),
]


async def test_a_claim_must_quote_its_message():
    made_up = {"words": "I am a welder", "kind": "can", "work": ["welding"]}
    quoted = {"words": "SOY techador", "kind": "can", "work": ["roofing", " ", "••••••"]}
    model = ScriptedModel(claims=lambda prompt: {"claims": [made_up, quoted]})
    claims = await read_claims("Bueno, soy techador.", TODAY, model)
    assert claims == [Claim(kind="can", quote="soy techador", skill="roofing")]
    assert '"I am a welder" is not in the message' in model.prompts[1].messages[-1].text


async def test_nothing_is_guessed_without_a_reading():
    assert await read_claims("I'm good at Python", TODAY, ScriptedModel()) == []


async def test_days_are_read_beside_a_calendar_and_must_run_forwards():
    backwards, sound = (
        {"days": [{"first": "2027-05-03", "last": last}]} for last in ("2027-05-01", "2027-05-09")
    )
    model = ScriptedModel(days=[backwards, sound])
    assert await days_meant("all next week", TODAY, model) == ((date(2027, 5, 3), date(2027, 5, 9)),)
    assert "Thu 29, Fri 30 April, Sat 1, Sun 2 May\nNext week: Mon 3," in model.prompts[0].messages[-1].text


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"kind": "off", "step": 1, "member": "Ben"}, "Ben is not on step 1"),
        ({"kind": "on", "step": 1, "member": "Zed"}, "the members are Ana, Ben"),
        ({"kind": "on", "step": 0, "member": "Ben"}, "there is no step 0"),
        ({"kind": "wait", "step": 1}, 'needs "days"'),
        ({"kind": "weekday", "step": 2, "weekday": "Caturday"}, "weekday"),
    ],
)
async def test_a_change_that_the_assignment_does_not_allow_is_asked_again_and_then_dropped(change, complaint):
    model = ScriptedModel(objection=lambda prompt: {"changes": [change]})
    objection = Turn(speaker="Ana", text="No")
    assert await asked_for(objection, TASKS, {"t1": ["Ana"]}, {}, ["Ana", "Ben"], model) == []
    assert complaint in model.prompts[1].messages[-1].text


@pytest.mark.parametrize(
    ("step", "changed"),
    [(1, ("t1", {"wait_days": 3})), (2, ("t1", {"wait_days": 3})), (3, ("t3", {"day": date(2027, 5, 1)}))],
)
async def test_a_wait_delays_the_work_whichever_step_is_named(step, changed):
    model = ScriptedModel(objection={"changes": [{"kind": "wait", "step": step, "days": 3}]})
    tasks = [*TASKS, Task(id="t3", duration=1)]
    [change] = await asked_for(Turn(speaker="Ana", text="Too soon"), tasks, {}, {"t3": TODAY}, ["Ana"], model)
    assert (change.task, change.fields) == changed


async def test_a_weekly_absence_blocks_those_days_for_half_a_year():
    model = ScriptedModel(days={"days": [{"every": ["Mon", "Tue"], "first": None, "last": None}]})
    days = await days_meant("never on Mondays or Tuesdays", TODAY, model)
    assert days[:2] == ((date(2027, 5, 3), date(2027, 5, 4)), (date(2027, 5, 10), date(2027, 5, 11)))
    assert days[-1] == (date(2027, 10, 25), date(2027, 10, 26))


@pytest.mark.parametrize(("kind", "is_away", "kinds"), [("other", True, ["away"]), ("away", False, [])])
async def test_a_small_model_is_asked_about_an_absence_by_itself(kind, is_away, kinds):
    model = narrow(claims={"claims": [{"words": "on Friday", "kind": kind}]}, is_away=is_away)
    assert [each.kind for each in await read_claims("on Friday", TODAY, model)] == kinds
