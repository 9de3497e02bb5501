"""One member of a group withdraws, or misses its decision."""

import asyncio
import random
import time

import pytest

from ropeteam import ScriptedModel
from ropeteam.room.erasing import WITHDRAWN, Quotations
from ropeteam.room.log import Log
from ropeteam.room.refusals import NoSuchRoom, NotAllowed
from ropeteam.study.dashboard import visits_of
from ropeteam.study.enrolment import arrive
from ropeteam.study.export import export
from ropeteam.study.records import collected
from ropeteam.study.simulation import Person, read_traits
from ropeteam.study.study import Response, respond
from ropeteam.study.tasks import group_steering as steering
from ropeteam.study.tasks.group import GroupKind
from tests.agency.partner.models import point, reader, says
from tests.study.test_group_template import SKILLS, Group, folder, group
from tests.study.test_plan_template import rewrite

__all__ = ["folder", "group"]

THEIRS = "Millbrook is good because my aunt Zenobia keeps bees there."
TRACES = ("zenobia", "quokka", "xylophon", "marzipan", "yodel", "wombat")


def stored(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).lower().decode("latin-1")


def traces_in(text):
    return [each for each in TRACES if each in text.lower()]


def record_of(group, pseudonym):
    return next(each for each in collected(group.study, time.time()) if each.participant.id == pseudonym)


async def talk(group):
    """The first member leaves a trace in every way that there is."""
    leaver, second, third = (each.discussion for each in group.handles)
    await second.say("Eastgate is bad because the gutters leak.")
    await group.look()
    await leaver.say(THEIRS)
    await leaver.add_note("for", "A quokka lives nearby", under="n3")
    await leaver.add_note("option", "Xylophone Hall", under="n1")
    await second.add_note("stance", "", under=group.places[0].room.view.discussion.board[-1].id)
    await leaver.change_note("n2", text="Yodel Yard")
    await group.look()
    await second.add_note("against", "The gate sticks", under="n2")
    await second.say('You said "my aunt Zenobia", so you know it well.')
    await third.say(f"{THEIRS} That settles it for me.")
    await third.say("@teammate can you sum up?")
    await group.look()


async def vote(group):
    await group.talk_until_the_ballot()
    ballot = group.state.ballots.open[0].id
    for each, first in zip(group.handles, ("Eastgate", "Millbrook", "Millbrook"), strict=True):
        await each.ballots.vote(
            ballot, ranking=[first], reason="For the marzipan" if first == "Eastgate" else ""
        )
    await group.look()


async def finish(group):
    for _ in range(2):
        for each in group.handles if group.state.ballots.open else ():
            await each.ballots.vote(group.state.ballots.open[0].id, "approve")
        await group.look()
    await group.go_to("delegation")
    for each in group.handles:
        await each.team.declare(SKILLS)
    await group.look()
    await share_out_and_score(group)


async def share_out_and_score(group):
    for task in group.state.team.tasks:
        [holder] = group.state.team.holders(task.id)
        await group.places[0].room.for_member(holder).team.accept(task.id)
    await group.go_to("evaluation")
    [ballot] = group.state.ballots.open
    for score, each in enumerate(group.handles, 2):
        await each.ballots.vote(ballot.id, scores=dict.fromkeys(ballot.terms.criteria, score))
    await group.look()
    for each in group.people:
        await to_the_end(group, each)


async def to_the_end(group, pseudonym):
    person = Person(read_traits(["attention=1"], group.study.design), random.Random(0), 0)
    while screen := (place := await group.conductor.place(pseudonym)).screen:
        await group.conductor.submit(pseudonym, place.participant.position, person.answers(screen.items, ()))


@pytest.mark.parametrize("quoting", ["> {}\nTrue.", "It's '{}', isn't it?", "‘{}’", "`{}`", "«{}»"])
@pytest.mark.parametrize("words", ["my aunt Zenobia", "Zenobia", "My  Aunt ... keeps bees!"])
def test_a_quotation_goes_however_it_is_marked(quoting, words):
    quotations = Quotations()
    quotations.keep(["Millbrook"])
    quotations.lose([THEIRS])
    quotations.keep(["Someone repeats that my aunt Zenobia keeps bees"])
    assert quotations.removed_from(quoting.format(words)) == quoting.format(WITHDRAWN)
    assert quotations.removed_from(quoting.format("Millbrook")) == quoting.format("Millbrook")


async def test_a_quotation_in_anothers_answer_goes(group, home):
    await talk(group)
    leaver, other, _ = group.people
    with group.study.database.writing() as connection:
        respond(connection, other, 0, Response(seconds=1, answers={"more": 'Who is "my aunt Zenobia"?'}))
    await group.conductor.withdraw(leaver)
    assert record_of(group, other).responses[0].answers == {"more": f'Who is "{WITHDRAWN}"?'}
    assert traces_in(stored(home)) == []


async def test_only_their_part_of_a_finished_group_goes(group, home, tmp_path):
    await talk(group)
    await vote(group)
    room, name = group.places[0].room.id, group.places[0].participant.name
    await finish(group)
    leaver, *others = group.people
    rows = [record_of(group, each).trials[0].row for each in others]
    [visit] = visits_of(group.study, record_of(group, leaver)).values()
    foreseen = " ".join(each.quote for each in visit.at_stake)
    assert (
        THEIRS in foreseen
        and "marzipan" in foreseen
        and "said"
        not in [each.deed for each in visit.at_stake if "gutters" in each.quote and each.actor != "teammate"]
    )
    assert len(traces_in(stored(home))) == 5

    await group.conductor.withdraw(leaver)
    assert traces_in(stored(home)) == []
    recounted = {"evaluation": 3.5, "evaluation_spread": 0.5}
    assert [record_of(group, each).trials[0].row for each in others] == [row | recounted for row in rows]
    state = Log(group.study.database, room).catch_up()
    assert [each.text for each in state.discussion.messages if each.speaker != "teammate"] == [
        "Eastgate is bad because the gutters leak.",
        WITHDRAWN,
        f'You said "{WITHDRAWN}", so you know it well.',
        f"{WITHDRAWN} That settles it for me.",
        "@teammate can you sum up?",
    ]
    assert "The gate sticks" in [note.text for note in state.discussion.board.notes]
    assert (
        name not in [note.by for note in state.discussion.board.notes]
        and not state.team.profiles[name].declared
    )
    assert {len(each.result.votes) for each in state.ballots.rounds.values()} == {2}
    assert steering.evaluation(state).result.standings[0].spread.low == 3 and state.status != "working"
    if state.facilitation.is_facilitator:
        assert state.discussion.messages[0].text.startswith("The goal") and state.facilitation.record.choice
    events = export(group.study, collected(group.study, time.time()), tmp_path / "out")[
        "events.jsonl"
    ].read_text()
    assert "gutters" in events and "member_withdrew" in events and not traces_in(events)

    for each in others:
        assert Log(group.study.database, room).catch_up()
        await group.conductor.withdraw(each)
    with pytest.raises(NoSuchRoom):
        Log(group.study.database, room).catch_up()


async def test_a_group_goes_on_when_one_withdraws_after_the_vote(group, home):
    await talk(group)
    await vote(group)
    leaver, elsewhere = group.handles[0], Log(group.study.database, group.places[0].room.id)
    elsewhere.catch_up()
    await group.conductor.withdraw(group.people.pop(0))
    with pytest.raises(NotAllowed):
        await leaver.discussion.say("A late wombat.")
    assert not traces_in(repr(elsewhere.catch_up()) + repr(elsewhere.entries("teammate")))
    await group.look()
    assert all("We choose" in each.subject.text for each in group.state.ballots.open)
    await finish(group)
    assert traces_in(stored(home)) == []
    row = record_of(group, group.people[0]).trials[0].row
    assert (row["choice"], row["members"], row["steps_accepted"]) == ("Millbrook", 3, 1)


async def test_the_steps_of_one_who_withdraws_go_to_the_others(group):
    await vote(group)
    for each in group.handles if group.state.ballots.open else ():
        await each.ballots.vote(group.state.ballots.open[0].id, "approve")
    await group.go_to("delegation")
    for each in group.handles:
        await each.team.declare(SKILLS)
    await group.look()
    name = group.places[0].participant.name
    task = next(each.id for each in group.state.team.tasks if name in group.state.team.holders(each.id))
    await group.handles[0].team.decline(task, reason="My wombat is ill")
    await group.look()
    await group.conductor.withdraw(group.people.pop(0))
    await group.look()
    assert not traces_in(repr(group.state)) and name not in repr(group.state.team.schedule)
    await share_out_and_score(group)


async def with_a_model(folder, monkeypatch, model):
    settings = ("{facilitator: false}", "{facilitator: true }"), ("uses_model: false", "uses_model: true")
    rewrite(folder, *settings, ("# live_calls", "live_calls"))
    monkeypatch.setattr(GroupKind, "simulated_model", lambda self: model)
    group = Group(folder, monkeypatch)
    group.people = [arrive(group.study, {}, time.time())[0].id for _ in range(3)]
    await group.go_to("decision")
    return group


async def test_what_the_model_wrote_from_their_words_goes_with_them(folder, monkeypatch, home):
    readings = {
        "Mind the roof.": says(point("bad", "Eastgate", "Mind the roof")),
        THEIRS: says(point("good", "Millbrook", "my aunt Zenobia keeps bees there")),
        "Good point.": says(point("wants", "Zenobia", "Good point", topic="Zenobia's hives")),
    }
    model = ScriptedModel(reading=reader(readings), facilitate=lambda _: "An aunt, Zenobia, is a beekeeper.")
    group = await with_a_model(folder, monkeypatch, model)
    for member, text in (
        (1, "Mind the roof."),
        (0, THEIRS),
        (1, "Good point."),
        (2, "@teammate who has hives?"),
    ):
        await group.handles[member].discussion.say(text)
        await group.look()
    assert "beekeeper" in stored(home) and "zenobia's hives" in stored(home)
    await group.conductor.withdraw(group.people.pop(0))
    await group.look()
    assert traces_in(stored(home)) == []
    assert [note.text for note in group.state.discussion.board.notes if note.quote] == ["Mind the roof"]


async def test_a_facilitator_goes_on_without_a_model_that_hangs(folder, monkeypatch):
    class Hanging(ScriptedModel):
        async def generate(self, prompt, on_text=None):
            asked.set()
            await asyncio.Event().wait()

    asked = asyncio.Event()
    group = await with_a_model(folder, monkeypatch, Hanging())
    await group.handles[0].discussion.say("Eastgate is bad because the gutters leak.")
    working = asyncio.create_task(group.places[0].room.advance())
    await asked.wait()
    group.ahead += steering.MODEL_SECONDS + 1
    await group.conductor.place(group.people[0])
    await working
    await vote(group)
    assert (group.measures("decision")["was_cut_short"], group.state.facilitation.phase) == (1, "deciding")


async def test_one_who_returns_after_the_group_has_finished_made_no_decision(group):
    away, room = group.people.pop(), group.places[0].room
    await group.wait(3)
    await group.talk_until_the_ballot()
    await group.rank("Millbrook", "Millbrook")
    await finish(group)
    seq = Log(group.study.database, room.id).catch_up().seq
    await to_the_end(group, away)
    assert Log(group.study.database, room.id).catch_up().seq == seq

    def seen(pseudonym):
        record = record_of(group, pseudonym)
        trial = [
            record.trials[0].row[name] for name in ("members", "missed_decision", "correct", "evaluation")
        ]
        return [*trial, record.row["bonus"], record.row["excluded"] == "missed_decision"]

    assert seen(away) == [2, 1, None, None, 0, True]
    assert seen(group.people[0]) == [2, 0, 1, 2.5, 1, False]
