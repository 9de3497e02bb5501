"""The group template, with simulated participants and no language model."""

import re
import time
from collections import Counter

import pytest

from ropeteam.room.log import Log
from ropeteam.store.participants import seated_in
from ropeteam.study.conductor import Conductor
from ropeteam.study.dashboard import visits_of
from ropeteam.study.design_file import FaultyDesign, load_design, new_study
from ropeteam.study.enrolment import arrive, preview, wait_in_lobby
from ropeteam.study.records import collected
from ropeteam.study.simulation import _Rooms, simulate
from ropeteam.study.study import Study
from ropeteam.study.tasks.kind import Backstage
from tests.study.test_plan_template import rewrite, trials

ANSWERS = {"comprehension": {"0": "My group choosing the best site", "1": "no"}, "brief": {"0": "Eastgate"}}
SKILLS = dict.fromkeys(("negotiating", "bookkeeping", "writing", "organising"), 0.7)


def without_practice(folder):
    file = folder / "study.yaml"
    file.write_text(re.sub(r"(?s)  - kind: tutorial.*?(?=  - kind: lobby)", "", file.read_text()))


@pytest.fixture
def folder(tmp_path):
    new_study(tmp_path / "study", "group")
    without_practice(tmp_path / "study")
    return tmp_path / "study"


class Group:
    """People at a study's screens, on a clock that the test moves."""

    def __init__(self, folder, monkeypatch):
        self.study, self.ahead, real = Study(folder), 0, time.time
        monkeypatch.setattr(time, "time", lambda: real() + self.ahead)
        self.rooms = _Rooms(self.study)
        self.conductor = Conductor(self.study, self.rooms, time.time)
        self.people = []

    async def look(self):
        for _ in range(3):
            self.places = [await self.conductor.place(each) for each in self.people]
            if self.places[0].room:
                self.rooms.wake(self.places[0].room.id)
            await self.rooms.settle()
        self.handles = [each.room and each.room.for_member(each.participant.name) for each in self.places]
        self.state = self.places[0].room and Backstage(self.places[0].room).state

    async def go_to(self, phase):
        while True:
            await self.look()
            behind = [p for p in self.places if not (p.screen.is_in_room and p.screen.phase == phase)]
            if not behind:
                return
            for each in behind:
                fields = ANSWERS.get(each.screen.phase or each.screen.stage.kind, {})
                await self.conductor.submit(each.participant.id, each.participant.position, fields)

    async def wait(self, minutes):
        """Their pages stay open meanwhile."""
        for _ in range(minutes):
            self.ahead += 61
            await self.look()

    async def wait_it_out(self, at_most):
        for _ in range(at_most):
            await self.wait(0 if self.places[0].may_go_on else 1)
        assert self.places[0].may_go_on

    async def talk_until_the_ballot(self):
        while not self.state.ballots.open:
            for each in self.handles:
                await each.facilitation.ready()
            await self.look()

    async def rank(self, *firsts):
        for each, first in zip(self.handles, firsts, strict=False):
            await each.ballots.vote(self.state.ballots.open[0].id, ranking=[first])
        await self.look()

    def measures(self, phase):
        place = self.places[0]
        return place.screen.trial.kind.measures(self.state, place.sitting, phase, place.participant.name)


@pytest.fixture(params=["false", "true"], ids=["unaided", "facilitated"])
async def group(request, folder, monkeypatch):
    rewrite(
        folder,
        *((f"{{facilitator: {old}}}", f"{{facilitator:  {request.param}}}") for old in ("false", "true")),
    )
    group = Group(folder, monkeypatch)
    group.people = [arrive(group.study, {}, time.time())[0].id for _ in range(3)]
    await group.go_to("decision")
    return group


def test_groups_that_share_choose_well_and_the_unaided_hear_nothing_from_the_teammate(folder):
    study, rows = trials(folder, 6, "skill=1", "trust=0", "facilitated:trust=1")
    found = {(row["support"], row["choice"], row["correct"], row["hidden_shared"]) for row in rows}
    assert found == {("unaided", "Eastgate", 0, 0), ("facilitated", "Millbrook", 1, 1)}
    assert all(row["steps_accepted"] == 1 and 1 <= row["evaluation"] <= 5 for row in rows)
    for record in collected(study, time.time()):
        row = record.trials[0].row
        assert (record.row["live_calls"], record.row["bonus"]) == (0, row["correct"])
        speakers = {each.speaker for each in Log(study.database, row["room"]).catch_up().discussion.messages}
        assert ("teammate" in speakers) == (row["support"] == "facilitated")


def test_each_practises_alone_before_the_lobby_and_it_makes_no_trial(tmp_path):
    new_study(tmp_path / "study", "group")
    study = simulate(tmp_path / "study", 3, traits=["attention=1"])
    for record in collected(study, time.time()):
        rooms = [Log(study.database, each.room).catch_up() for each in visits_of(study, record).values()]
        assert [len(each.people) for each in rooms] == [1, 3]
        assert rooms[1].team.profiles[record.participant.name].declared.keys() >= SKILLS.keys()
        assert (record.row["status"], len(record.trials)) == ("finished", 1)


async def test_with_no_model_the_board_gets_the_facts_that_members_share(group):
    for each in group.handles:
        await each.discussion.say("Mine says that it floods there. I like trains.")
    await group.look()
    board = group.state.discussion.board
    found = [(board.note(note.under).text, note.kind, note.text) for note in board.notes[4:]]
    told = [("Eastgate", "against", "Mine says that it floods there.")]
    assert found == (told if group.state.facilitation.is_facilitator else [])


def test_with_dropouts_all_others_finish_and_the_conditions_stay_level(folder):
    study = simulate(folder, 15, dropout=0.4, traits=["attention=1"])
    records = collected(study, time.time())
    assert {record.row["status"] for record in records} == {"finished", "dropped"}
    finished = [record.trials[0].row for record in records if record.row["status"] == "finished"]
    assert min(row["members"] for row in finished) < 3 and all(row["evaluation"] for row in finished)
    groups = Counter({row["group"]: row["support"] for row in finished}.values())
    assert abs(groups["unaided"] - groups["facilitated"]) <= 1


async def test_an_idle_member_holds_no_step_up_for_long(group):
    await group.wait(11)
    assert group.state.facilitation.phase == "sharing"
    await group.wait(1)
    await group.rank("Millbrook", "Millbrook")
    assert not group.places[0].may_go_on
    await group.wait_it_out(6)
    await group.go_to("delegation")
    assert group.measures("decision")["correct"] == 1
    for each in group.handles[:2]:
        await each.team.declare(SKILLS)
    await group.wait_it_out(6)
    await group.go_to("evaluation")
    assert group.measures("delegation")["assignment_fit"] == 0.7
    [ballot] = group.state.ballots.open
    await group.handles[0].ballots.vote(ballot.id, scores=dict.fromkeys(ballot.terms.criteria, 4))
    await group.wait(3)
    assert group.places[0].may_go_on and group.measures("evaluation")["evaluation"] == 4


async def test_a_tie_gets_one_more_vote_and_is_never_broken(group):
    for _ in range(2):
        assert not group.places[0].may_go_on
        await group.talk_until_the_ballot()
        await group.rank("Eastgate", "Millbrook", "Northfield")
    measures = group.measures("decision")
    assert group.places[0].may_go_on
    assert (measures["choice"], measures["correct"], measures["ballots"]) == (None, 0, 2)


async def test_members_who_leave_amid_a_ballot_and_amid_the_steps_are_done_without(group):
    await group.talk_until_the_ballot()
    await group.rank("Millbrook", "Millbrook")
    await group.conductor.withdraw(group.people.pop())
    await group.wait_it_out(5)
    await group.go_to("delegation")
    for each in group.handles:
        await each.team.declare(SKILLS)
    await group.look()
    group.people.pop()
    await group.wait(2)
    for task in group.state.team.tasks:
        await group.handles[0].team.accept(task.id)
    await group.go_to("evaluation")
    assert (group.measures("decision")["correct"], group.measures("delegation")["own_hours"]) == (1, 18)


async def test_a_withdrawal_before_the_room_opens_leaves_it_to_the_others(folder, monkeypatch):
    group = Group(folder, monkeypatch)
    study, conductor = group.study, group.conductor
    gone, *others = people = [arrive(study, {}, time.time())[0].id for _ in range(3)]
    for each in people:
        for position, stage in enumerate(study.design.stages[:3]):
            await conductor.submit(each, position, ANSWERS.get(stage.kind, {}))
    wait_in_lobby(study, collected(study, time.time())[0].participant, study.design.lobby, time.time())
    await conductor.withdraw(gone)
    group.people = others
    await group.go_to("brief")
    with study.database.reading() as connection:
        assert {each.id for each in seated_in(connection, group.places[0].room.id)} == set(others)
    await group.rooms.close()


async def test_the_ballot_has_the_tasks_options_whatever_was_done_to_the_board(group):
    first = group.handles[0].discussion
    await first.say("How about Westport?")
    await first.add_note("option", "Southbank", under="n1")
    await first.remove_note("n3")
    await first.change_note("n2", text="Millbrook")
    await group.look()
    await group.talk_until_the_ballot()
    options = {each.id: each.text for each in group.state.ballots.open[0].subject.options}
    assert options == {"n2": "Eastgate", "n3": "Millbrook", "n4": "Northfield"}


async def test_a_hidden_fact_counts_in_its_holders_own_words_only(group):
    for each in group.handles[1:]:
        await each.discussion.say("Does anyone know about flooding?")
    await group.look()
    assert group.measures("decision")["hidden_shared"] == 0
    group.places.sort(key=lambda each: each.participant.name)
    holder = group.places[0].room.for_member(group.places[0].participant.name)
    await holder.discussion.say("mine says it floods there")
    await group.look()
    assert group.measures("decision")["hidden_shared"] == round(1 / 9, 3)


@pytest.mark.parametrize("condition", ["unaided", "facilitated"])
async def test_a_preview_can_decide_alone_and_skip_the_rest(folder, monkeypatch, condition):
    group = Group(folder, monkeypatch)
    group.people = [preview(group.study, condition, time.time())[0].id]
    await group.go_to("decision")
    assert [len(each.splitlines()) for each in group.state.facilitation.briefs.values()] == [15]
    await group.talk_until_the_ballot()
    await group.rank("Northfield")
    await group.go_to("evaluation")
    assert "Northfield" in group.state.ballots.open[0].subject.text


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("size: 3\n", "size: 4\n", "the lobby's is 4"),
        ("[flood, underwater]", "[water]", "none of its own key words"),
        ("[flood, underwater]", "[flood, parking]", "is also in"),
        ("Northfield is cramped.", "It is cramped.", "must name Northfield"),
        ("cons:\n              - Millbrook", "  - Millbrook", "facts alone favour Millbrook"),
        ("after: [1, 5]", "after: [6]", "step 6 can wait only"),
        ("uses_model: false", "uses_model: true", "live_calls"),
    ],
)
def test_check_tells_what_is_wrong_with_a_decision(folder, old, new, words):
    rewrite(folder, (old, new))
    with pytest.raises(FaultyDesign, match=words):
        load_design(folder)
