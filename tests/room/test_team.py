"""From a goal to finished work, shared out among members and the teammate."""

import asyncio
import random
from contextlib import ExitStack, suppress
from datetime import date, datetime, timedelta
from functools import partial

import pytest

import ropeteam
from ropeteam import AsyncRoom, BadInput, DeleteStep, ScriptedModel, ToolError, tool
from ropeteam.room.access import shared_database
from ropeteam.room.discussion.events import Heard, Said
from ropeteam.room.log import Log
from ropeteam.room.team.tasks import is_over
from ropeteam.tables import Upload
from tests.room.bank import RENT

STEPS = [
    {"text": "Draw the logo", "skill": "design", "hours": 3, "after": []},
    {"text": "Write the copy", "skill": "writing", "hours": 2, "after": []},
    {"text": "Build the site", "skill": "frontend", "hours": 5, "after": [1, 2]},
]
PUBLISH = {"text": "Publish the site", "skill": "devops", "hours": 1, "after": [3], "tool": "publish"}
SKILLS = {
    "Ana": {"design": 0.9, "writing": 0.4},
    "Ben": {"React": 0.9, "design": 0.5, "devops": 0.5},
    "Cy": {"writing": 0.9, "frontend": 0.4},
}


class Group:
    """A room's owner and members. Each handle is opened afresh, as by another process."""

    def __init__(self, stack, steps, skills, tools, **replies):
        self.model = ScriptedModel(split_goal={"steps": steps}, **replies)
        self._stack, self._given = stack, {"tools": tools, "model": self.model}
        room = stack.enter_context(
            ropeteam.start("Launch the site", purpose="group", execution="auto", **self._given)
        )
        known = {each.name: each.id for each in ropeteam.people()}
        self.id = room.id
        self._tokens = {"owner": None} | {name: room.invite(name, person=known.get(name)) for name in SKILLS}
        for name, levels in skills.items():
            self[name].team.declare(levels)

    def __getitem__(self, name):
        return self._stack.enter_context(ropeteam.resume(self.id, token=self._tokens[name], **self._given))

    def says(self, name, text):
        """Past the discussion's own reader, and with the teammate yet to move."""
        log = Log(shared_database(), self.id)
        log.commit(lambda state: [Said(text=text)], name)
        log.commit(lambda state: [Heard(message=len(state.discussion.messages) - 1)])

    @property
    def team(self):
        return self["owner"].team

    @property
    def who(self):
        return [", ".join(step.members) for step in self.team.steps]

    def skills_of(self, name):
        return {
            s.skill: s for profile in self.team.view.profiles if profile.name == name for s in profile.skills
        }


@pytest.fixture
def gather():
    with ExitStack() as stack:

        def gathered(steps=STEPS, skills=SKILLS, tools=(), **replies):
            group = Group(stack, steps, skills, tools, **replies)
            group.team.share_out()
            return group

        yield gathered


def publisher(calls, works=True):
    @tool(effect="write")
    def publish() -> str:
        """Publish the site."""
        calls.append("publish")
        if not works:
            raise ToolError("The host is down.")
        return "live"

    return [publish]


def test_people_and_the_teammate_finish_a_goal_together(gather):
    calls = []
    group = gather([*STEPS, PUBLISH], tools=publisher(calls))
    assert group.who == ["Ana", "Cy", "Ben", "teammate"]
    assert "React, which counts as frontend" in group.team.steps[2].reason
    assert [step.status for step in group.team.start().steps] == ["due", "due", "pending", "pending"]
    with pytest.raises(BadInput, match="not the turn"):
        group["Ben"].team.finish("t3")
    group["Ana"].team.finish("t1")
    group["Cy"].team.finish("t2", "It is in the folder")
    assert calls == []
    group["Ben"].team.finish("t3")
    assert (calls, group["owner"].status) == (["publish"], "done")


@pytest.mark.parametrize(
    ("reading", "holder"), [({"does_step": "true"}, "teammate"), ({"does_step": "false"}, "Ben"), ({}, "Ben")]
)
def test_an_added_step_goes_to_the_teammate_only_if_the_model_says_that_a_tool_does_it(
    gather, reading, holder
):
    group = gather(tools=publisher([]), **reading)
    group.team.add_step("Publish the site", 1, {"devops": 1}).add_step("Buy biscuits", 1, {"design": 1})
    assert group.who[-2:] == [holder, "Ana"]


def test_adding_and_loading_steps_leave_the_model_to_the_teammate(gather):
    asked = []
    group = gather(tools=publisher([]), does_step=lambda prompt: asked.append(prompt) or "true")

    async def add():
        async with await AsyncRoom.open(group.id) as room:
            await room.team.add_step("Publish the site", 1, {"devops": 1})
            await room.team.load(tasks=Upload("tasks.csv", b"task,duration,needs\nBuy biscuits,1,design\n"))
            return room.status, [step.text for step in room.team.steps[-2:]]

    assert asyncio.run(add()) == ("working", ["Publish the site", "Buy biscuits"])
    assert not asked
    assert group.who[-2:] == ["teammate", "Ana"]


def test_a_step_that_the_teammate_fails_goes_to_a_person_and_counts_against_it(gather):
    for holder in ("teammate", "teammate", "Ben"):
        group = gather([PUBLISH | {"after": []}], {"Ben": SKILLS["Ben"]}, publisher([], works=False))
        assert group.who == [holder]
        group.team.start()
        assert (group.who, group.team.steps[0].status) == (["Ben"], "due")
    assert "done badly with publish" in group.team.steps[0].reason


def test_declining_and_leaving_move_only_what_they_must(gather):
    group = gather()
    group["Ben"].team.accept("t3")
    group["Cy"].team.decline("t2", "No time")
    assert group.who == ["Ana", "Ana", "Ben"]
    assert (group.team.steps[1].was, group.team.steps[2].accepted_by) == (("Cy",), ("Ben",))
    group.team.start()
    group["Ana"].team.finish("t1").leave()
    assert group.who == ["Ana", "", "Ben"]
    assert "Cy declined" in group.team.view.gaps[0].reason
    group["Ben"].team.pin("t2")
    room = group["owner"]
    assert ([wait.members for wait in room.waiting], room.view.plan_version) == ([("Ben",)], 1)


def test_a_swap_with_someone_who_accepted_needs_their_consent(gather):
    group = gather()
    group["Cy"].team.accept("t2")
    group["Ana"].team.swap("t1", "t2")
    assert group.who == ["Ana", "Cy", "Ben"]
    group["Cy"].team.swap("t2", "t1")
    assert [step.accepted_by for step in group.team.steps] == [("Cy",), ("Ana",), ()]
    assert group.team.view.offers == ()


def test_nobody_answers_for_another_member(gather):
    group = gather()
    group["Ana"].team.accept("t1")
    group["Cy"].team.decline("t2")
    ben, owner = group["Ben"].team, group.team
    for attempt in (
        lambda: ben.accept("t2"),
        lambda: ben.decline("t1", member="Ana"),
        lambda: ben.pin("t1"),
        lambda: ben.start(),
        lambda: ben.leave("Ana"),
        lambda: owner.pin("t2", "Cy"),
        lambda: owner.declare({"design": 0}, member="Ana"),
    ):
        with pytest.raises(BadInput):
            attempt()
    assert group.who == ["Ana", "Ana", "Ben"]


def test_steps_can_be_edited_before_and_after_the_start(gather):
    group = gather()
    team = group.team
    with pytest.raises(BadInput, match="cycle"):
        team.edit_step("t1", after=["t3"])
    team.add_step("Weld the sign", 2, {"welding": 1}, after=["t3"]).remove_step("t3")
    assert (team.view.gaps[0].missing, team.steps[-1].after) == ({"welding": 1}, ("t1", "t2"))
    team.start().edit_step("t4", text="Paint the sign", needs={"design": 1})
    room = group["owner"]
    assert (room.plan.step("t4").text, room.plan.step("t4").by) == ("Paint the sign", ("Ana",))
    room.edit(DeleteStep(step="t2")).decide("accept")
    assert [step.id for step in group.team.steps] == ["t1", "t4"]


def test_a_profile_learns_and_outlives_the_room_without_quoting_it(gather):
    read = {"words": "good at design for project Osprey", "kind": "can", "work": ["design"]}
    group = gather(STEPS[:1], {}, claims={"claims": [read]})
    assert group.who == [""]
    group.says("Ana", "I'm good at design for project Osprey")
    assert group.who == ["Ana"]
    group["Ana"].team.confirm(group.team.view.claims[0].id)
    said = group.skills_of("Ana")["design"]
    assert "Osprey" in said.evidence[0].note
    group.team.start().finish("t1").rate("t1", 2).rate("t1", 5)
    with pytest.raises(BadInput, match="own work"):
        group["Ana"].team.rate("t1", 5)
    later = gather(STEPS[:1], {})
    rated = later.skills_of("Ana")["design"]
    assert (rated.level > said.level, len(rated.evidence)) == (True, 2)
    assert "Osprey" not in str(later["owner"].history())
    later["Ana"].team.declare({"design": None})
    assert later.who == [""]


def test_availability_and_priorities_change_the_assignment(gather):
    group = gather()
    group["Ana"].team.declare(away=[(date.today(), date.today() + timedelta(days=14))])
    assert group.who[0] == "Ben"
    assert "is away then" in group.team.steps[0].reason
    group.team.prioritise("fit")
    assert group.who[0] == "Ana"


def test_spreadsheets_load_whole_or_not_at_all(gather):
    team = gather(STEPS[:1]).team
    people = Upload("people.csv", b"name,skills\nDee,welding\nana,baking\n")
    with pytest.raises(BadInput, match="cycle"):
        team.load(people, Upload("tasks.csv", b"task,duration,after\na,1,b\nb,1,a\n"))
    assert "Dee" not in [profile.name for profile in team.view.profiles]
    team.load(people, Upload("tasks.csv", b"task,duration,needs\nWeld,1,welding\nBake,1,baking\n"))
    assert [list(step.members) for step in team.accept("t2", "Dee").steps[1:]] == [["Dee"], ["Ana"]]
    assert team.as_icalendar("Dee").count(b"BEGIN:VEVENT") == 1
    assert b"Weld" in team.as_csv()


def test_starting_brings_no_rejected_plan_back(start, bank):
    room = start(RENT, planning="review").decide("reject")
    room.team.add_step("Sweep the floor", 1).start()
    room.decide("accept").team.finish("t1")
    assert ([step.id for step in room.plan.steps], room.status, bank.paid) == (["t1"], "done", [])


@pytest.mark.parametrize("seed", range(2))
def test_any_run_of_commands_leaves_plan_and_assignment_in_step(gather, seed):
    draw = random.Random(seed)
    group = gather([*STEPS, PUBLISH], tools=publisher([], works=seed % 2))
    rooms = {name: group[name] for name in ("owner", *SKILLS)}
    for _ in range(50):
        name = draw.choice(["owner", *rooms])
        room, team = rooms[name], rooms[name].team
        step, other = (f"t{draw.randint(1, 5)}" for _ in range(2))
        command, *arguments = draw.choice(
            [
                (team.accept, step), (team.decline, step), (team.swap, step, other), (team.unpin, step),
                (team.pin, step, draw.choice([*rooms, "teammate"])), (team.finish, step),
                (team.rate, step, draw.randint(1, 5)), (team.start,), (team.prioritise, "load"),
                (team.finish, other),
                (partial(team.edit_step, needs={"design": draw.randint(0, 2)}, after=[other]), step),
                (partial(team.declare, hours=draw.randint(0, 9)),), (team.add_step, "Sweep", 0.5, {}, [step]),
                (room.decide, draw.choice(["accept", "reject"])), (room.edit, DeleteStep(step=step)),
                draw.choice([(team.leave,), (team.remove_step, step), (room.return_to_plan,)]),
            ]
        )  # fmt: skip
        with suppress(BadInput):
            command(*arguments)
        state = Log(shared_database(), group.id).catch_up()
        assert state.status not in ("working", "paused"), state.paused
        for task in state.team.tasks if state.team.is_started else ():
            planned = state.plan.step(task.id)
            if not is_over(state, task.id):
                assert set(planned.by or ["teammate"] * bool(planned.tool)) == set(
                    state.team.holders(task.id)
                )
                assert set(task.declined).isdisjoint(planned.by)


def test_work_with_no_start_date_is_not_planned_for_a_time_that_has_passed(gather):
    before = datetime.now()
    group = gather()
    workdays = Log(shared_database(), group["owner"].id).catch_up().team.workdays
    assert workdays.moments(0, 0)[0] >= before


def test_a_schedule_that_is_started_late_moves_to_the_next_morning(gather, monkeypatch):
    today = date.today()
    with monkeypatch.context() as earlier:
        earlier.setattr("ropeteam.room.team.moves.next_morning", lambda now: today - timedelta(days=14))
        group = gather()
        group["Ana"].team.declare(away=[(today, today + timedelta(days=7))])
        group["Ana"].team.accept("t1")
    group.team.start()
    team = Log(shared_database(), group.id).catch_up().team
    assert team.workdays.first_day >= today
    assert (group.who, group.team.steps[0].accepted_by) == (["Ana", "Cy", "Ben"], ("Ana",))
    assert team.workdays.day_of(team.schedule.of("t1").start) > today + timedelta(days=7)
    assert [step.status for step in group.team.steps] == ["due", "due", "pending"]


def test_a_start_date_that_someone_chose_stays_when_it_has_passed(gather):
    chosen = date.today() - timedelta(days=14)
    group = gather()
    group.team.set_calendar(chosen).start()
    assert Log(shared_database(), group.id).catch_up().team.workdays.first_day == chosen
