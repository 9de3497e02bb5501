import asyncio
import json

import pytest

import ropeteam
from ropeteam import ScriptedModel
from ropeteam.room.access import shared_database
from ropeteam.room.discussion.events import Said
from ropeteam.room.log import Log
from ropeteam.values.errors import BadInput, ModelError
from tests.agency.partner.models import point, says
from tests.group.facilitation.talking import OFFSITE, group_model, on


class Group:
    """The owner, Ana and Ben, each with their own hold on one room."""

    def __init__(self, model=None, goal=OFFSITE, **options):
        self.model = model or group_model()
        self.owner = ropeteam.start(goal, purpose="group", model=self.model, **options)
        self.rooms = [self.owner]
        self.ana, self.ben = self.join("Ana"), self.join("Ben")

    def join(self, name, **options):
        token = self.owner.invite(name, **options)
        self.rooms.append(ropeteam.show(self.owner.id, token=token, model=self.model))
        return self.rooms[-1]

    @property
    def view(self):
        return ropeteam.show(self.owner.id).view

    @property
    def phase(self):
        return self.view.facilitation.phase

    @property
    def said(self):
        return [each.text for each in self.view.discussion.messages if each.speaker == "teammate"]

    def confirm(self):
        assert self.view.facilitation.is_confirming
        for room in self.rooms:
            room.facilitation.ready()

    def rank(self, *firsts, rooms=None):
        ballot = self.view.facilitation.ballot
        for room, first in zip(rooms or self.rooms, firsts, strict=False):
            room.ballots.vote(ballot, ranking=[first])

    def approve(self, *objections, rooms=None):
        ballot = self.view.facilitation.ballot
        for room, reason in zip(rooms or self.rooms, objections, strict=False):
            room.ballots.vote(ballot, "object" if reason else "approve", reason=reason)


def test_a_group_goes_from_its_goal_to_a_record_that_keeps_the_minority():
    group = Group(group_model(revise_text=["We choose Porto, within 100 euros a night."]))
    assert "I take no side" in group.said[0]
    group.owner.discussion.say("I prefer Porto because the venue is great")
    group.ana.discussion.say("I vote Lisbon because the flights are cheap")
    assert (group.phase, group.view.facilitation.awaited) == ("framing", ("Ben",))
    group.ben.facilitation.ready()
    group.owner.facilitation.give_position("Porto")
    group.ana.facilitation.give_position("Lisbon")
    group.ben.facilitation.ready()
    assert group.said[-1].startswith("Owner, Ana, Ben: what do you know that the others may not?")
    for room in group.rooms:
        room.discussion.say("Nothing to add")
    assert "• Lisbon\n  For: the flights are cheap (only Ana)" in group.said[-1]
    group.confirm()
    group.rank("Porto", "Lisbon", "Porto")
    group.approve("", "", "Cap the hotel at 100 euros")
    assert group.phase == "deciding"
    group.approve("", "I still want Lisbon", "")

    record = group.view.facilitation.record
    assert (record.choice, record.is_approved, group.view.status) == ("Porto", True, "done")
    assert record.statement.startswith("We choose Porto, within 100 euros a night.")
    assert "Minority view: Ana preferred “Lisbon”: the flights are cheap." in record.statement
    assert [(each.speaker, each.text) for each in record.objections] == [("Ana", "I still want Lisbon")]
    assert [note.kind for note in group.view.discussion.board][-1] == "decision"
    assert "recorded the group's decision" in ropeteam.show(group.owner.id).as_markdown()


def test_a_revision_never_swaps_the_choice():
    group = Group(group_model(revise_text=["We choose Lisbon."]))
    group.owner.discussion.say("I vote Porto")
    group.owner.facilitation.go_to("deciding", "porto")
    group.approve("", "It must be Lisbon", "")
    first, *_, last = group.view.ballots.ballots[-1].subject.text.splitlines()
    assert (first, last) == ("We choose “Porto”.", "Raised by Ana: It must be Lisbon")


def test_only_an_objection_that_the_revision_leaves_unmet_is_added_to_it():
    """The replies are model-written."""
    revised = "We choose Porto, with rooms at no more than 100 euros a night."
    group = Group(group_model(revise_text=[revised], objection_met=[True, False]))
    group.owner.discussion.say("I vote Porto")
    group.owner.facilitation.go_to("deciding", "porto")
    group.approve("", "Cap the rooms at 100 a night", "I can't travel in May")
    first, *rest = group.view.ballots.ballots[-1].subject.text.splitlines()
    assert first == revised
    assert [line for line in rest if line.startswith("Raised")] == ["Raised by Ben: I can't travel in May"]


def test_the_statement_has_the_reasons_given_with_votes_on_both_sides():
    group = Group()
    group.owner.discussion.say("I vote Porto")
    group.ana.discussion.say("I vote Lisbon")
    group.owner.facilitation.go_to("weighing")
    ballot = group.view.facilitation.ballot
    votes = ("Porto", ""), ("Lisbon", "My sister lives there"), ("Porto", "The hall is\nfree")
    for room, (first, reason) in zip(group.rooms, votes, strict=True):
        room.ballots.vote(ballot, ranking=[first], reason=reason)
    lines = group.view.ballots.ballots[-1].subject.text.splitlines()
    assert "Our reasons: The hall is free (Ben)." in lines
    assert [line for line in lines if "sister" in line] == [
        "Minority view: Ana preferred “Lisbon”: My sister lives there."
    ]


def test_a_tie_is_reported_and_left_to_the_owner():
    group = Group()
    group.owner.facilitation.go_to("weighing")
    group.rank("Porto", "Lisbon")
    group.ben.leave()
    group.owner.resume()
    assert group.view.facilitation.is_stuck
    assert "A tie between" in group.said[-1]
    with pytest.raises(BadInput, match="No option is ahead"):
        group.owner.facilitation.skip()
    group.owner.facilitation.go_to("deciding", "Lisbon").skip()
    record = group.view.facilitation.record
    assert (record.how, record.is_approved, record.absent) == (
        "The owner picked it.",
        False,
        ("owner", "Ana"),
    )


def test_a_statement_that_keeps_failing_ends_in_no_decision():
    group = Group()
    group.owner.facilitation.go_to("deciding", "Porto")
    for number in range(3):
        group.approve("", f"Too far, I say {number}", "Too costly")
    assert group.view.facilitation.is_stuck
    assert group.view.facilitation.record is None


def test_only_the_owner_skips_or_returns_and_returning_withdraws_the_ballot():
    group = Group()
    with pytest.raises(BadInput, match="Only the room's owner"):
        group.ana.facilitation.skip()
    group.owner.facilitation.skip().skip().skip()
    group.rank("Porto")
    group.owner.facilitation.go_to("sharing")
    assert [(each.status, each.result) for each in group.view.ballots.ballots] == [("withdrawn", None)]
    group.owner.facilitation.go_to("decided", "Porto").go_to("sharing")
    assert group.view.facilitation.record is None
    assert "decision" not in {note.kind for note in group.view.discussion.board}


def test_a_latecomer_is_brought_up_to_date_and_nobody_waits_for_one_who_left():
    group = Group()
    group.owner.facilitation.go_to("sharing").ready()
    group.ana.discussion.say("I vote Lisbon because the flights are cheap")
    group.join("Eye", observer=True)
    cho = group.join("Cho").resume()
    assert group.said[-1].startswith("Welcome, Cho. So far:\n• Lisbon: backed by Ana.")
    group.ana.facilitation.ready()
    cho.facilitation.ready()
    assert (group.view.status, group.view.facilitation.awaited) == ("waiting", ("Ben",))
    group.ben.leave()
    group.owner.resume()
    assert group.view.facilitation.is_confirming
    with pytest.raises(BadInput, match="no longer in this room"):
        group.ben.discussion.say("Wait")
    with pytest.raises(BadInput, match="owner can't leave"):
        group.owner.leave()


def test_private_input_reaches_no_other_member_and_no_prompt_until_it_is_shared():
    replies = {"facilitate": "Nobody has said.", "joint_statement": "Porto it is."}
    group = Group(group_model(**{name: lambda prompt, reply=reply: reply for name, reply in replies.items()}))
    watcher = group.join("Eye", observer=True)
    group.owner.facilitation.brief("Ana", "The zebrawood hall is booked")
    group.ana.facilitation.give_position("Lisbon, for the quokkas", "Porto has a xylophone strike")
    group.owner.facilitation.go_to("sharing")
    group.ben.discussion.say("I vote Porto").say("@teammate what does Ana know?")
    assert "Porto has a xylophone strike" in group.ana.resume().facilitation.view.own.unsaid
    group.owner.facilitation.go_to("deciding", "Porto")
    group.approve("", "Not in May", "")
    group.approve("", "", "")
    group.owner.facilitation.set_role("member")
    group.ben.discussion.say("What does Ana think of Lisbon?")

    def seen_by_others():
        rooms = [group.owner.resume(), group.ben.resume(), ropeteam.show(watcher.id, token=token)]
        shown = [(room.view.model_dump(mode="json"), room.history(), room.as_markdown()) for room in rooms]
        return json.dumps([shown, [prompt.model_dump() for prompt in group.model.prompts]])

    token = group.owner.invite("Eye", observer=True)
    assert {prompt.purpose for prompt in group.model.prompts} >= {*replies, "revise_text"}
    assert not [word for word in ("zebrawood", "quokkas", "xylophone") if word in seen_by_others()]
    group.ana.discussion.say("Porto has a xylophone strike")
    assert "xylophone" in seen_by_others()


def test_a_silent_teammate_says_nothing_and_briefs_still_arrive():
    group = Group()
    group.owner.facilitation.set_role("silent").brief("Ana", "Porto is full")
    before = group.said
    group.ana.discussion.say("I vote Lisbon").say("@teammate, are you there?")
    assert (group.said, group.model.prompts) == (before, [])
    assert (group.ana.facilitation.view.own.brief, group.ana.facilitation.view.own.reminder) == (
        "Porto is full",
        "",
    )


def test_a_group_decides_with_no_owner_and_no_model():
    group = Group(owner_takes_part=False)
    group.owner.facilitation.set_role("facilitator", uses_model=False)
    members = [group.ana, group.ben]
    for option in ("Lisbon", "Porto"):
        group.ana.discussion.add_note("option", option, under="n1")
    for room in members * 3:
        room.facilitation.ready()
    group.rank("Porto", "Porto", rooms=members)
    group.approve("", "Book early", rooms=members)
    group.approve("", "", rooms=members)
    assert (group.view.facilitation.record.members, group.model.prompts) == (("Ana", "Ben"), [])


def test_any_room_can_be_facilitated(start):
    room = start({"id": "thank", "text": "Thank them", "kind": "answer"}, request="Tea or Coffee?")
    with pytest.raises(BadInput, match="not facilitating"):
        room.facilitation.skip()
    room.facilitation.set_role("facilitator")
    assert [note.text for note in room.view.discussion.board] == ["Tea or Coffee?"]


def test_sharing_ends_by_itself_once_the_talk_has_run_dry():
    group = Group()
    group.owner.facilitation.go_to("sharing")
    for room in group.rooms * 2:
        assert group.phase == "sharing"
        room.discussion.say("hm")
    group.confirm()
    assert group.phase == "weighing"


def test_options_that_are_put_indirectly_are_confirmed_before_the_vote():
    readings = {
        "I'd wondered about a pond": says(on("wants", "pond")),
        "Our twins adore swings": says(on("wants", "swings")),
        "A hedge is the thing. It could go by the gate": says(
            on("wants", "hedge"), point("wants", "by the gate", topic="place")
        ),
    }
    group = Group(group_model(readings), "What do we spend the grant on?")
    group.owner.facilitation.go_to("sharing")
    for room, text in zip(group.rooms, readings, strict=True):
        room.discussion.say(text)
        room.facilitation.ready()
    assert "• pond\n• swings\n• hedge\n" in group.said[-1]
    assert group.view.ballots is None
    group.ana.discussion.say("Yes")
    assert group.view.facilitation.awaited == ("owner", "Ben")
    group.ben.discussion.add_note("option", "beehives", under="n1")
    assert group.view.facilitation.awaited == ("owner", "Ana", "Ben")
    group.confirm()
    ballot = group.view.ballots.ballots[0]
    assert [each.text for each in ballot.subject.options] == ["pond", "swings", "hedge", "beehives"]


@pytest.mark.parametrize("winner", ["Porto in June", "Faro"])
def test_a_reworded_ballot_settles_its_question_and_then_stays_settled(winner):
    group = Group()
    group.owner.facilitation.go_to("weighing")
    group.ana.ballots.revise("b1", options=["Lisbon", "Porto in June", "Faro"])
    group.rank(winner, winner, "Lisbon")
    assert group.phase == "deciding"
    group.approve("", "", "")
    for ballot, wording in (("b2", {"options": ["Lisbon", "Braga"]}), ("b3", {"text": "We choose Braga."})):
        with pytest.raises(BadInput, match="has settled its question"):
            group.ben.ballots.revise(ballot, **wording)
    assert group.view.facilitation.record.choice == winner


def test_the_record_and_its_export_call_the_owner_by_name():
    ropeteam.rename_person("owner", "Maya")
    group = Group()
    group.owner.discussion.say("I prefer Porto because the venue is great")
    group.owner.facilitation.go_to("weighing")
    group.rank("Porto", "Lisbon", "Lisbon")
    group.approve("", "", "")
    exported = group.owner.resume().as_markdown()
    assert "Maya preferred “Porto”" in exported
    assert "owner" not in exported.lower()


def test_options_that_change_are_confirmed_again_and_work_waits_for_the_vote():
    group = Group()
    group.owner.facilitation.go_to("sharing")
    group.ana.discussion.say("I vote Lisbon because the flights are cheap")
    for room in group.rooms:
        room.facilitation.ready()
    group.ana.facilitation.ready()
    group.owner.discussion.add_note("option", "Faro", under=group.view.discussion.board[0].id)
    group.owner.resume()
    assert "“Faro”. Please confirm them again." in group.said[-1]
    assert "Ana" in group.view.facilitation.awaited
    group.confirm()
    with pytest.raises(BadInput, match="still voting"):
        group.owner.team.share_out()


@pytest.mark.parametrize(
    ("wording", "keeps_reasons"),
    [("The capital", True), ("Lisbon in May", True), ("Faro", False), ("Anywhere but Lisbon", False)],
)
def test_a_reworded_option_keeps_its_reasons_and_another_gets_none(wording, keeps_reasons):
    group = Group(group_model(reworded=keeps_reasons))
    group.owner.facilitation.go_to("sharing")
    group.ana.discussion.say("I vote Lisbon because the flights are cheap")
    group.owner.discussion.say("I prefer Porto because the venue is great")
    group.owner.facilitation.go_to("weighing")
    group.owner.ballots.revise(group.view.facilitation.ballot, options=["Porto", wording])
    board = group.view.discussion.board
    option = next(each.id for each in board if each.text == wording)
    assert any(each.kind == "for" and each.under == option for each in board) == keeps_reasons


def comparisons(group):
    return sum(prompt.purpose == "reworded" for prompt in group.model.prompts)


def test_only_a_line_that_may_be_an_old_one_is_put_to_the_model():
    group = Group()
    group.owner.facilitation.go_to("weighing")
    assert group.ana.ballots.revise("b1", options=["Lisbon", "Porto", "Faro"]).next_round == "b2"
    assert comparisons(group) == 0


@pytest.mark.parametrize("uses_model", [False, True])
def test_with_no_model_to_ask_an_option_with_added_words_keeps_its_place(uses_model):
    def down(prompt):
        raise ModelError("It is down.")

    group = Group(group_model(reworded=down))
    group.owner.facilitation.go_to("weighing").set_role("facilitator", uses_model=uses_model)
    before = [each.id for each in group.owner.ballots.get("b1").subject.options]
    group.ana.ballots.revise("b1", options=["Lisbon", "Porto in June"])
    assert [each.id for each in group.owner.ballots.get("b2").subject.options] == before
    assert comparisons(group) == uses_model


def reword_without_advancing(group):
    group.owner.facilitation.go_to("weighing")
    asyncio.run(group.ana._room.ballots.revise("b1", options=["Porto", "The capital"]))


def test_rewording_returns_before_the_model_compares_and_no_vote_overtakes_it():
    group = Group(group_model(reworded=True))
    reword_without_advancing(group)
    assert (comparisons(group), group.ana.ballots.get("b1").is_being_revised) == (0, True)
    with pytest.raises(BadInput, match="is being reworded"):
        group.ben.ballots.revise("b1", options=["Porto", "Faro"])
    for room in group.rooms:
        asyncio.run(room._room.ballots.vote("b1", ranking=["Porto"]))
    group.owner.advance()
    assert (comparisons(group), group.phase) == (1, "weighing")
    assert {each.text for each in group.owner.ballots.get("b2").subject.options} == {"Porto", "The capital"}


def test_a_rewording_is_dropped_if_the_owner_has_gone_on_meanwhile():
    group = Group(group_model(reworded=True))
    reword_without_advancing(group)
    asyncio.run(group.ben._room.ballots.vote("b1", ranking=["Porto"]))
    group.owner.facilitation.go_to("deciding", "Porto")
    ballot = group.owner.ballots.get("b1")
    assert (ballot.next_round, ballot.is_being_revised, ballot.is_final) == (None, False, True)
    assert "b1 was not reworded" in group.view.notes[-1]


def test_a_message_is_read_once_though_another_comes_meanwhile():
    texts = []

    def reading(prompt):
        texts.append(prompt.messages[-1].text.rpartition(": ")[2])
        if texts.count("First") == 1 == len(texts):
            Log(shared_database(), group.owner.id).commit(lambda state: [Said(text="Second")], actor="Ben")
        return {}

    group = Group(ScriptedModel(reading=reading))
    group.owner.discussion.add_note("option", "Porto", under=group.view.discussion.board[0].id)
    group.ana.discussion.say("First")
    assert texts == ["First", "Second"]
