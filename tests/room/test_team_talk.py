"""Work is shared out by what the group said, and objections change it."""

from contextlib import ExitStack
from datetime import date, timedelta

import pytest

import ropeteam
from ropeteam import BadInput, ScriptedModel
from ropeteam.group.facilitation.statement import Record
from ropeteam.room.access import shared_database
from ropeteam.room.erasing import erased
from ropeteam.room.facilitation.events import DecisionRecorded
from ropeteam.room.log import Log
from ropeteam.room.team.events import AssignmentObjected
from ropeteam.values.board import Turn
from tests.room import test_team
from tests.room.test_team import STEPS, Group

gather = test_team.gather

MONDAY = date.today() + timedelta(days=14 - date.today().weekday())
LEAVE = MONDAY, MONDAY + timedelta(days=20)
SAID = {
    "Ana": ("Twelve years a sparks, me", {"kind": "can", "work": ["electrical"]}),
    "Ben": ("Ich mache die Buchhaltung", {"kind": "can", "work": ["bookkeeping"]}),
    "Cy": ("I'm on leave for three weeks", {"kind": "away"}),
    "owner": ("The barn is hired already", {"kind": "done"}),
}
DANCE = [
    {"text": "Wire the stage", "skill": "electrical", "hours": 4},
    {"text": "Set the ticket price", "skill": "accounting", "hours": 4},
    {"text": "Put out the chairs", "skill": "anyone", "hours": 4},
]
READING = {
    "claims": lambda prompt: {
        "claims": [
            {"words": text, **read} for text, read in SAID.values() if text == prompt.messages[-1].text
        ]
    },
    "days": lambda prompt: {"days": [{"first": str(LEAVE[0]), "last": str(LEAVE[1])}]},
}


def on(days):
    day = MONDAY + timedelta(days=days)
    return f"{day:%a} {day.day} {day:%b}"


def asked(group, purpose):
    return [each.messages[-1].text for each in group.model.prompts if each.purpose == purpose]


@pytest.fixture
def talked():
    with ExitStack() as stack:
        group = Group(stack, DANCE, {}, (), **READING)
        for name, (text, _) in SAID.items():
            group.says(name, text)
        discussion = group["owner"].discussion
        discussion.add_note("option", "A barn dance")
        discussion.add_note("decision", under=discussion.view.board[-1].id)
        assert not asked(group, "claims")
        group.team.set_calendar(MONDAY).share_out()
        yield group


def test_steps_carry_out_the_decision_by_what_members_said(talked):
    [prompt] = asked(talked, "split_goal")
    assert "Decided: A barn dance" in prompt and "Already done: The barn is hired already" in prompt
    assert "Team's skills: electrical, bookkeeping" in prompt
    assert talked.who == ["Ana", "Ben", "owner"]
    assert talked.skills_of("Ana")["electrical"].evidence[0].note == SAID["Ana"][0]
    assert talked.team.pin("t3", "Cy").steps[2].when.startswith(on(21))
    assert len(asked(talked, "claims")) == len(SAID)


def test_only_what_a_member_confirms_outlives_the_room(talked, gather):
    claims = {each.member: each.id for each in talked.team.view.claims}
    with pytest.raises(BadInput, match="Only Ana"):
        talked.team.confirm(claims["Ana"])
    talked["Cy"].team.confirm(claims["Cy"])
    talked["Ana"].team.confirm(claims["Ana"], is_right=False)
    assert talked.who[:2] == ["", "Ben"]
    with pytest.raises(BadInput, match="settled already"):
        talked["Ana"].team.confirm(claims["Ana"])
    later = {each.name: each for each in gather(DANCE, {}).team.view.profiles}
    assert (later["Cy"].away, later["Ana"].skills, later["Ben"].skills) == ((LEAVE,), (), ())


def test_a_members_own_entry_replaces_what_was_read(talked):
    talked["Cy"].team.declare(away=[])
    talked["Ben"].team.declare({"Bookkeeping": None})
    assert [each.member for each in talked.team.view.claims] == ["Ana", "owner"]
    assert talked.who[1] == ""


def test_a_withdrawal_takes_what_was_read_from_their_words(talked):
    log = Log(shared_database(), talked.id)
    log.catch_up()
    log.rewrite("Cy", lambda entries: erased(entries, "Cy"))
    team = log.catch_up().team
    assert ([each.member for each in team.claims.values()], team.unread) == (["Ana", "Ben", "owner"], ())


def test_a_group_that_does_without_the_model_has_nothing_read():
    model = ScriptedModel(**READING)
    with ropeteam.start("Dance", purpose="group", model=model) as room:
        room.facilitation.set_role("silent", uses_model=False)
        room.discussion.say(SAID["Ana"][0])
        room.team.declare({"no electrical work": 0.7}).add_step("Wire the stage", 1, {"electrical": 1})
        assert (room.team.steps[0].members, model.prompts) == ({}, [])


def objecting(group, **texts):
    objections = tuple(Turn(speaker=name, text=text) for name, text in texts.items())
    Log(shared_database(), group.id).commit(lambda state: [AssignmentObjected(objections=objections)])
    return [step.when for step in group.team.steps]


def changing(gather, *changes, **replies):
    group = gather(objection=[{"changes": [each] if each else []} for each in changes], **replies)
    group.team.set_calendar(MONDAY)
    assert (group.who, group.team.steps[2].when) == (["Ana", "Cy", "Ben"], f"{on(0)} 12:00–17:00")
    return group


def test_an_objection_moves_a_person_or_is_shown(gather):
    group = changing(gather, {"kind": "off", "step": 1, "member": "Ana"}, None)
    objecting(group, Ana="Logos sind nichts für mich", Cy="Meh")
    assert group.who == ["Ben", "Cy", "Ben"]
    assert [each.text for each in group.team.view.unmet_objections] == ["Meh"]


def test_a_wait_changes_the_schedule_and_nobody(gather):
    group = changing(gather, {"kind": "wait", "step": 1, "days": 7})
    assert objecting(group, Ben="the proofs take a week to come")[2] == f"{on(7)} 12:00–17:00"
    assert (group.who, group.team.steps[0].declined) == (["Ana", "Cy", "Ben"], {})


@pytest.mark.parametrize("cause", [1, 2])
def test_a_wait_follows_the_step_that_causes_it(gather, cause):
    group = changing(gather, {"kind": "wait", "step": 3, "after": cause, "days": 7})
    objecting(group, Ben="the proofs take a week to come")
    assert [number for number, step in enumerate(group.team.steps, 1) if step.wait_days] == [cause]


def test_a_step_moves_to_a_day_off_and_no_other_follows_it_there(gather):
    group = changing(gather, {"kind": "weekday", "step": 2, "weekday": "Sat"})
    when = objecting(group, Cy="any chance of Saturday?")
    assert when[1:] == [f"{on(5)} 09:00–11:00", f"{on(7)} 09:00–14:00"]
    assert group.who == ["Ana", "Cy", "Ben"]
    assert f"{MONDAY + timedelta(days=5)} 09:00".encode() in group.team.as_csv()


def test_a_day_off_that_comes_too_soon_is_taken_a_week_later(gather):
    group = changing(
        gather, {"kind": "wait", "step": 1, "days": 7}, {"kind": "weekday", "step": 3, "weekday": "Sat"}
    )
    assert objecting(group, Ana="proofs take a week", Ben="Saturday suits me")[2] == f"{on(12)} 09:00–14:00"
    assert group.team.steps[2].misses_its_day


@pytest.mark.parametrize("change", [{"kind": "away"}, {"kind": "date", "step": 3}])
def test_an_absence_or_a_date_keeps_the_person(gather, change):
    first = MONDAY + timedelta(days=0 if change["kind"] == "away" else 3)
    days = {"days": [{"first": str(first), "last": str(max(first, MONDAY + timedelta(days=2)))}]}
    group = changing(gather, change, days=days)
    assert objecting(group, Ben="not before Thursday")[2] == f"{on(3)} 09:00–14:00"
    assert group.who == ["Ana", "Cy", "Ben"]


def test_a_group_can_work_at_weekends_from_a_date(gather):
    team = gather().team.set_calendar(MONDAY, [5, 6]).edit_step("t3", hours=7)
    assert team.steps[2].when == f"{on(5)} 12:00 – {on(6)} 11:00"
    for bad, cause in (((MONDAY, []), "working day"), ((MONDAY, [7]), "working day"), ((date.max,), "years")):
        with pytest.raises(BadInput, match=cause):
            team.set_calendar(*bad)
    with pytest.raises(BadInput, match="has started"):
        team.start().set_calendar()


def test_a_step_that_nobody_fits_is_put_to_the_nearest(gather):
    skills = {"Ana": {"welding": 0}, "Ben": {"metalwork": 0.2, "soldering": 0.8}, "Cy": {"poetry": 0.9}}
    group = gather([{"text": "Weld the gate", "skill": "welding"}], skills)
    group["Cy"].team.declare(wants=["welding"])
    assert group.team.steps[0].asked == ("Cy", "Ben")
    assert "Accept or decline their steps: Cy, Ben" in group["owner"].view.needs
    with pytest.raises(BadInput, match="not assigned"):
        group["Ana"].team.accept("t1")
    assert group["Cy"].team.decline("t1").steps[0].asked == ("Ben", "owner")
    assert group["Ben"].team.accept("t1").steps[0].accepted_by == ("Ben",)


@pytest.mark.parametrize(
    ("reading", "holder"), [({"has_skill": "false"}, ""), ({}, ""), ({"has_skill": "true"}, "Ana")]
)
def test_a_phrase_counts_as_a_skill_only_if_it_is_read_as_a_claim(gather, reading, holder):
    group = gather(STEPS[:1], {"Ana": {"anything but design": 0.9}}, **reading)
    assert group.who == [holder]
    profile = next(each for each in group.team.prioritise("load").view.profiles if each.name == "Ana")
    assert profile.not_counted == (() if holder else (("anything but design", "design"),))
    assert len(asked(group, "has_skill")) == 1


def test_a_facilitated_decision_is_carried_out_and_private_input_is_not_read():
    with ExitStack() as stack:
        group = Group(stack, DANCE, {}, (), **READING)
        group["Ana"].facilitation.give_position("Secretly I am a welder")
        group.says("Ana", SAID["Ana"][0])
        record = Record(
            goal="Mark the jubilee",
            choice="A barn dance",
            how="",
            statement="We dance in June.",
            is_approved=True,
            verdict="",
            minority=(),
            objections=(),
            members=(),
            absent=(),
        )
        Log(shared_database(), group.id).commit(lambda state: [DecisionRecorded(record=record)])
        group.team.share_out(record.work)
        assert (
            "We dance in June.\nGoal: Mark the jubilee\nDecided: A barn dance\n"
            in asked(group, "split_goal")[0]
        )
        assert (asked(group, "claims"), group.who[0]) == ([SAID["Ana"][0]], "Ana")
