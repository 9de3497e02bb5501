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


@pytest.mark.parametrize(
    ("span", "first", "last"),
    [
        ({"first": "next Mon", "last": "next Sun"}, "2027-05-03", "2027-05-09"),
        ({"first": "today", "last": "31"}, "2027-04-28", "2027-04-30"),
        ({"first": "today + 1", "back": "Thu"}, "2027-04-29", "2027-05-05"),
        ({"first": "Fri", "last": "Tue"}, "2027-04-30", "2027-05-04"),
        ({"first": "10", "days": 3}, "2027-05-10", "2027-05-12"),
        ({"first": "1 Apr", "last": "2 May"}, "2027-04-01", "2027-05-02"),
        ({"first": "24 Dec", "last": "1 January"}, "2027-12-24", "2028-01-01"),
        ({"first": "week 2", "last": "week 3"}, "2028-01-10", "2028-01-23"),
    ],
)
async def test_code_counts_the_days_of_a_formula(span, first, last):
    days = await days_meant("…", TODAY, ScriptedModel(days={"days": [span]}))
    assert days == ((date.fromisoformat(first), date.fromisoformat(last)),)


@pytest.mark.parametrize("day", ["Easter", "0", "32 May", "week 99", "today + x", "2027-02-30", "9999-12-31"])
async def test_a_day_in_no_known_form_blocks_nothing(day):
    model = ScriptedModel(days=lambda prompt: {"days": [{"first": day, "days": 2}]})
    assert await days_meant("…", TODAY, model) == ()


async def test_days_must_run_forwards():
    backwards, sound = (
        {"days": [{"first": "2027-05-03", "last": last}]} for last in ("2027-05-01", "2027-05-09")
    )
    model = ScriptedModel(days=[backwards, sound])
    assert await days_meant("all next week", TODAY, model) == ((date(2027, 5, 3), date(2027, 5, 9)),)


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


async def test_a_small_model_fills_in_a_form_and_is_asked_about_an_absence_by_itself():
    form = {"good_at": "roofing, slating", "not_for_them": "driving", "already_done": "words nobody said"}
    model = narrow(own_work=form, is_away=True)
    claims = await read_claims("Roofer, no licence, off on Friday", TODAY, model)
    assert [(each.kind, each.skill) for each in claims] == [
        ("avoids", "driving"),
        ("can", "roofing"),
        ("can", "slating"),
        ("away", ""),
    ]
