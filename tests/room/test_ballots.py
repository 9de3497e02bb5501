import asyncio
import json
from datetime import date, timedelta

import pytest

import ropeteam
from ropeteam import AsyncRoom, BadInput, ScriptedModel
from ropeteam.room.refusals import NotAllowed, Outdated
from ropeteam.values.plan import DeleteStep
from tests.room.bank import GYM, NOTE, RENT, kinds, step

STATEMENT = "We meet on Monday in the library."
CITIES = ["Lisbon", "Oslo", "Rome"]


@pytest.fixture
def group(start, bank):
    """The owner, Ana and Ben, each with a handle on one room whose plan waits."""

    def opened(*steps, model=None, **options):
        model = model or ScriptedModel()
        owner = start(*(steps or [RENT, GYM]), model=model, **{"planning": "review", **options})
        tokens = [owner.invite(name) for name in ("Ana", "Ben")]
        return owner, *(ropeteam.show(owner.id, tools=bank.tools, model=model, token=each) for each in tokens)

    return opened


def vote_all(people, ballot, *stances):
    for person, stance in zip(people, stances, strict=False):
        stance, _, reason = stance.partition(": ")
        shown = person.ballots.vote(ballot, stance, reason=reason)
    return shown


def all_that_is_seen_by(person):
    person.advance()
    return person.view.model_dump_json() + json.dumps(person.history()) + person.as_markdown()


def test_a_vote_is_sealed_from_everyone_else_until_the_ballot_closes(group):
    owner, ana, ben = group()
    owner.ballots.open("statement", text=STATEMENT)
    assert ana.ballots.vote("b1", "object", reason="zebra crossing").own_vote.reason == "zebra crossing"
    assert owner.ballots.get().voted == ("Ana",)
    assert "zebra" not in all_that_is_seen_by(owner) + all_that_is_seen_by(ben) + ana.as_markdown()
    closed = vote_all([owner, ben], "b1", "approve", "approve")
    assert (closed.verdict, closed.result.dissent) == ("Approved: 2 for, 1 against.", ("Ana",))
    assert "zebra" in owner.advance().as_markdown()


def test_only_a_members_last_vote_counts_or_is_ever_seen(group):
    owner, ana, ben = group()
    owner.ballots.open("statement", text=STATEMENT)
    closed = vote_all([ana, ana, ben, owner], "b1", "object: zebra", "approve", "approve", "abstain")
    assert closed.verdict == "Approved: 2 for, 0 against, 1 abstaining."
    assert "zebra" not in all_that_is_seen_by(owner)
    with pytest.raises(Outdated, match="has closed"):
        ana.ballots.vote("b1", "abstain")


def test_a_newcomer_is_awaited_and_one_who_leaves_is_not_though_their_vote_stands(group):
    owner, ana, _ = group()
    owner.ballots.open("statement", text=STATEMENT)
    owner.invite("Chen")
    observer = ropeteam.show(owner.id, token=owner.invite("Olga", observer=True))
    assert vote_all([ana, owner], "b1", "approve", "approve").awaited == ("Ben", "Chen")
    with pytest.raises(NotAllowed):
        observer.ballots.vote("b1", "approve")
    for name in ("Ana", "Ben", "Chen"):
        owner.uninvite(name)
    assert owner.advance().ballots.get().verdict == "Approved: 2 for, 0 against."


@pytest.mark.parametrize(
    ("stances", "terms", "outcome"),
    [
        (["approve", "object: no"], {}, "tie"),
        (["approve"], {}, "too_few"),
        (["approve", "approve"], {"quorum": 3}, "too_few"),
        (["abstain", "abstain"], {}, "too_few"),
    ],
)
def test_an_undecided_plan_ballot_says_so_and_leaves_the_plan_to_a_person(
    group, bank, stances, terms, outcome
):
    owner, *others = group()
    owner.ballots.open("plan", **terms)
    vote_all(others, "b1", *stances)
    with pytest.raises(NotAllowed):
        others[0].ballots.close("b1")
    closed = owner.ballots.close("b1")
    assert closed.result.outcome == outcome
    assert "Nothing was decided" in closed.verdict
    assert (kinds(owner), bank.paid) == (["plan"], [])
    assert owner.decide("accept").status == "done"


def test_a_plan_waits_for_its_ballot_and_starts_when_approved(group, bank):
    people = group()
    shown = people[0].ballots.open("plan").subject.text
    assert "1. Do rent [pay]\n    to: landlord\n    amount: 600" in shown
    with pytest.raises(BadInput, match="on ballot b1"):
        people[1].advance().decide("accept")
    vote_all(people, "b1", "approve", "approve")
    assert bank.paid == []
    people[2].ballots.vote("b1", "approve")
    assert (people[2].status, bank.paid) == ("done", [("landlord", 600), ("gym", 40)])


def test_a_ballot_halts_a_plan_under_way_and_replacing_the_plan_is_no_way_round(group, bank):
    owner, ana, _ = group(planning="auto", execution="review")
    assert kinds(owner) == ["action"]
    owner.ballots.open("plan")
    assert kinds(owner) == ["plan"]
    ana.advance().decide("override", plan=[NOTE])
    assert (kinds(ana), bank.notes, ana.view.ballots.holding_plan) == (["plan"], [], "b2")


def test_changing_the_plan_voids_its_votes_and_marks_the_change(group, bank):
    owner, ana, ben = group()
    owner.ballots.open("plan")
    vote_all([owner, ana], "b1", "approve", "object: zebra")
    ben.advance().edit(DeleteStep(step="gym"))
    old, new = ben.view.ballots.ballots
    assert (old.status, old.result, new.status, new.voted, new.round) == ("void", None, "open", (), 2)
    assert "Do gym" in "".join(mark.text for mark in new.changes if mark.change == "removed")
    assert "zebra" not in all_that_is_seen_by(owner)
    with pytest.raises(Outdated, match="b2"):
        ben.ballots.vote("b1", "approve")


def test_a_veto_holds_the_plan_until_the_owner_sets_it_aside(group, bank):
    owner, ana, ben = people = group()
    ana.ballots.open("plan", veto=True, revise=False)
    closed = vote_all(people, "b1", "approve", "approve", "object: Too dear")
    assert closed.verdict == "Vetoed by Ben: 2 for, 1 against."
    for way_round in (lambda: ana.advance().decide("accept"), lambda: ana.ballots.open("plan")):
        with pytest.raises(BadInput, match="objected"):
            way_round()
    with pytest.raises(NotAllowed):
        ana.ballots.withdraw("b1")
    owner.ballots.withdraw("b1")
    assert bank.paid == []
    assert ben.advance().decide("accept").status == "done"


@pytest.mark.parametrize("is_small", [False, True])
def test_objections_to_a_plan_ask_for_its_revision(group, is_small):
    model = ScriptedModel(revision={"steps": [{"id": "rent", "text": "Do rent", "tool": "pay"}]})
    model.small = is_small
    people = group(model=model)
    people[0].ballots.open("plan")
    closed = vote_all(people, "b1", "approve", "object: Leave out the gym", "object: Leave out the gym")
    assert (closed.result.outcome, closed.next_round) == ("rejected", "b2")
    vote_all(people, "b2", "approve", "approve", "approve")
    assert [action.step for action in people[2].actions] == ["rent"]


def test_objections_to_a_statement_go_into_a_revision_for_three_rounds(group):
    model = ScriptedModel(
        revise_text=["We meet on Tuesday in the library.", "We meet on Tuesday in the library."]
    )
    people = group(model=model)
    people[0].ballots.open("statement", text=STATEMENT, veto=True)
    vote_all(people, "b1", "approve", "approve", "object: Monday is a holiday")
    changed = [(m.change, m.text) for m in people[0].ballots.get("b2").changes if m.change != "kept"]
    assert changed == [("removed", " Monday"), ("added", " Tuesday")]
    assert "Monday is a holiday" in model.prompts[0].messages[-1].text
    vote_all(people, "b2", "approve", "approve", "object: Too loud there")
    assert people[0].ballots.get("b3").subject.text.endswith("Not all agree: Too loud there")
    assert vote_all(people, "b3", "approve", "approve", "object: Still no").next_round is None
    assert people[1].ballots.revise("b3", "We meet online.").next_round == "b4"


def test_a_ranking_takes_ties_and_unranked_options_in_any_spelling(group):
    owner, ana, ben = group()
    owner.ballots.open("options", options=CITIES)
    owner.ballots.vote("b1", ranking=["oslo ", ["Lisbon", "o3"]])
    ana.ballots.vote("b1", ranking="Oslo = Rome")
    closed = ben.ballots.vote("b1", ranking={"Rome": 1, "Lisbon": 5})
    assert closed.verdict == "A tie between “Oslo” and “Rome”. Nothing was decided."
    assert [(each.option, each.place) for each in closed.result.standings] == [
        ("o2", 1),
        ("o3", 1),
        ("o1", 3),
    ]


def test_scores_show_their_spread_and_an_answer_that_changes_voids_them(group):
    people = group(planning="auto")
    assert people[0].ballots.open("answer", method="score").subject.text == people[0].answer
    assert people[0].status == "waiting"
    for person, (relevance, fit) in zip(people, [(5, 4), (4, 5), (1, 2)], strict=True):
        closed = person.ballots.vote("b1", scores={"Relevance": relevance, "fit to the goal": fit})
    assert (closed.verdict, closed.result.dissent) == ("Scored 3.5 of 5, from 1.5 to 4.5.", ("Ben",))
    assert closed.result.standings[0].criteria["relevance"].low == 1
    assert people[0].advance().undo("a2").ballots.get("b1").status == "void"


@pytest.mark.parametrize(
    ("ballot", "vote", "told"),
    [
        ("b1", {"stance": "object"}, "needs a reason"),
        ("b1", {"stance": "maybe"}, "stance"),
        ("b1", {"ranking": CITIES}, "takes approve"),
        ("b2", {"ranking": ["Paris"]}, "'Paris' is not on this ballot"),
        ("b2", {"ranking": "Oslo > o2"}, "ranked twice"),
        ("b3", {"scores": {"Oslo": 6}}, "from 1 to 5"),
        ("b3", {"scores": {"Oslo": {"cost": 3}}}, "Score Lisbon for cost too"),
        ("b4", {"stance": "approve"}, "no ballot 'b4'"),
    ],
)
def test_a_vote_that_does_not_fit_is_refused(start, ballot, vote, told):
    ballots = start(RENT).ballots
    ballots.open("statement", text=STATEMENT)
    ballots.open("options", options=CITIES)
    ballots.open("options", options=CITIES, criteria=["cost"])
    with pytest.raises(BadInput, match=told):
        ballots.vote(ballot, **vote)


def test_a_ballot_that_makes_no_sense_is_refused(start):
    ballots = start(RENT).ballots
    for about, terms, told in [
        ("statement", {}, "Give the text"),
        ("options", {"options": ["Oslo", " oslo"]}, "each different"),
        ("options", {"options": CITIES, "veto": True}, "only an `approve` ballot"),
        ("plan", {"method": "rank"}, "needs options"),
        ("plan", {"quorum": 0}, "quorum"),
        ("plan", {"quorum": 9}, "A quorum of 9 can't be met"),
        ("plan", {"seconds": float("nan")}, "seconds"),
    ]:
        with pytest.raises(BadInput, match=told):
            ballots.open(about, **terms)


def test_a_plans_secrets_stay_masked_on_its_ballot(group):
    owner, ana, _ = group(step("in", "log_in", {"user": "kim", "password": "hunter2-x"}))
    owner.ballots.open("plan", quorum=1)
    ana.ballots.vote("b1", "abstain", reason="I saw hunter2-x somewhere")
    owner.ballots.close("b1")
    assert "hunter2-x" not in all_that_is_seen_by(ana)


def test_a_deadline_holds_though_no_process_woke_for_it(group, monkeypatch):
    owner, ana, ben = group()
    closes_at = owner.ballots.open("statement", text=STATEMENT, seconds=600).closes_at.timestamp()
    owner.ballots.open("statement", text="Later.", seconds=1200)
    vote_all([owner, ana], "b1", "approve", "approve")
    monkeypatch.setattr("time.time", lambda: closes_at + 1)
    with pytest.raises(Outdated, match="has closed"):
        ben.ballots.vote("b1", "object", reason="Late")
    assert (ben.ballots.get("b1").result.absent, ben.ballots.get("b2").status) == (("Ben",), "open")
    monkeypatch.setattr("time.time", lambda: closes_at + 601)
    changed_at = ropeteam.rooms()[0].changed_at.timestamp()
    assert changed_at == pytest.approx(closes_at + 601, abs=0.01)
    assert ben.ballots.get("b2").result.outcome == "too_few"


def test_stopping_a_room_withdraws_its_open_ballots(group):
    owner, *_ = group()
    owner.ballots.open("plan", seconds=600)
    assert (owner.stop().status, owner.ballots.get().status) == ("stopped", "withdrawn")


def test_the_boards_options_are_voided_only_by_a_change_to_one_of_them(group):
    owner, ana, _ = group()
    owner.discussion.add_note("topic", "The city")
    for city in CITIES:
        owner.discussion.add_note("option", city, under="n1")
    owner.ballots.open("options")
    ana.ballots.vote("b1", ranking=["Oslo"])
    owner.discussion.add_note("option", "Bern", under="n1")
    assert owner.ballots.get().voted == ("Ana",)
    owner.discussion.remove_note("n3")
    again = owner.ballots.get()
    assert (again.voted, [option.text for option in again.subject.options]) == ((), ["Lisbon", "Rome"])
    owner.discussion.remove_note("n2")
    assert owner.ballots.get().status == "withdrawn"


def test_an_assignment_waits_for_its_ballot_and_objections_move_its_steps(group):
    model = ScriptedModel(
        split_goal={"steps": [{"text": "Design the logo", "skill": "design", "hours": 2, "after": []}]},
        objection={"changes": [{"kind": "off", "step": 1, "member": "Ana"}]},
    )
    owner, ana, ben = people = group(model=model, planning="auto")
    ana.team.declare(skills={"design": 0.9})
    ben.team.declare(skills={"design": 0.6})
    owner.team.share_out("Launch the site")
    assert "Design the logo: Ana" in owner.ballots.open("assignment", veto=True).subject.text
    with pytest.raises(BadInput, match="ballot"):
        owner.team.start()
    vote_all(people, "b1", "approve", "object: I can't do the logo", "approve")
    changes = [(m.change, m.text) for m in owner.ballots.get("b2").changes if m.change != "kept"]
    assert changes == [("removed", " Ana"), ("added", " Ben")]
    assert not vote_all(people, "b2", "approve", "approve", "approve").is_holding


def test_approving_an_assignment_accepts_your_own_steps():
    owner = ropeteam.start("Launch the site", purpose="group", model=ScriptedModel())
    people = [owner, *(ropeteam.show(owner.id, token=owner.invite(name)) for name in ("Ana", "Ben"))]
    owner.team.add_step("Draw", 1).add_step("Write", 1).pin("t1", "Ana").pin("t2", "Ben")
    owner.ballots.open("assignment")
    vote_all(people, "b1", "approve", "approve", "abstain")
    assert "Accept or decline their steps: Ben" in owner.advance().view.needs


def test_objections_count_though_the_assignment_changes_as_its_ballot_closes():
    model = ScriptedModel(
        split_goal={"steps": [{"text": "Design the logo", "skill": "anyone", "hours": 2, "after": []}]},
        objection={"changes": [{"kind": "hours", "step": 1, "hours": 5}]},
    )
    owner = ropeteam.start("Launch the site", purpose="group", model=model)
    owner.team.share_out()
    owner.ballots.open("assignment")
    later = date.today() + timedelta(days=30)

    async def at_once():
        async with await AsyncRoom.open(owner.id, model=model) as room:
            await room.ballots.vote("b1", "object", reason="It takes five hours")
            await room.team.set_calendar(later)

    asyncio.run(at_once())
    assert owner.resume().team.steps[0].hours == 5
