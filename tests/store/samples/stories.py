"""The rooms of a sample. Between them they should log every type of event."""

import asyncio
import json
import tempfile
from datetime import date
from unittest.mock import patch

import ropeteam
from ropeteam import OutcomeUnknown, Reply, ScriptedModel
from ropeteam.group.facilitation.facts import KnownFact
from ropeteam.reliance import Advice
from ropeteam.room.access import shared_database
from ropeteam.room.discussion.events import DecisionDenied
from ropeteam.room.erasing import erased
from ropeteam.room.facilitation.events import FactsListed
from ropeteam.room.log import Log
from ropeteam.room.team.events import MentionRead
from ropeteam.values.errors import ToolUnavailable
from ropeteam.values.model import Usage
from ropeteam.values.tool import InputNeeded, Inquiry, ServerQuestion, ToolResult, ToolSpec
from tests.agency.partner.models import RATHER, partner_model, says
from tests.group.facilitation.talking import OFFSITE, group_model
from tests.room.bank import DEBT, GYM, NOTE, RENT, Bank, step
from tests.room.shop import Shop, plan_of, removing

YEAR = 365
AUTO = {"planning": "auto", "execution": "auto"}
TASKS = [
    {"text": "Draw the logo", "skill": "design", "hours": 3, "after": []},
    {"text": "Write the copy", "skill": "writing", "hours": 2, "after": []},
    {"text": "Build the site", "skill": "frontend", "hours": 5, "after": [1, 2]},
]


def play_all():
    """Each room's id by its story's name, and a member's token for some."""
    rooms, tokens = {}, {}
    ropeteam.rename_person("owner", "Zoë")
    for story in (
        done,
        waiting,
        waiting_in_a_world,
        unknown,
        advice,
        chat,
        group,
        tie,
        team,
        claims,
        namesakes,
        conversation,
        loop,
        restored,
        withdrawn,
        gate,
        asked_by_a_server,
    ):
        room, token = story()
        rooms[story.__name__] = room.id
        tokens |= {room.id: token} if token else {}
    return rooms, tokens


def done():
    asked = {"id": "ask", "text": "Which month?", "kind": "question"}
    steps = [DEBT, asked, {**RENT, "when": "{{debt.amount}} > 100"}, GYM, NOTE]
    model = ScriptedModel(
        revision={"steps": steps},
        arguments=lambda _: {"text": "Bezahlt: 600 € ✓"},
        lessons=lambda _: {"lessons": [{"quote": "Never pay the gym before the rent", "about": "bills"}]},
    )
    room = ropeteam.start(
        "Pay Zoë's bills", tools=Bank().tools, plan=steps, model=model, planning="review", execution="review"
    )
    room.decide("feedback", text="Check it once more").decide("accept").decide("accept")
    room.decide("answer", text="May").decide("accept")
    room.allow(room.actions[1].id, everywhere=True, up_to={"amount": 700})
    room.decide("reject", text="Never pay the gym before the rent").decide("accept")
    room.decide("retry", room.actions[-1].id).decide("accept").undo(room.actions[1].id)
    ropeteam.add_lesson("Never book before 9")
    return room, None


def waiting():
    room = ropeteam.start(
        "Pay the rent", tools=Bank().tools, plan=[RENT], planning="auto", execution="review"
    )
    asyncio.run(room._room.turn_off_tools(["fetch"]))
    return room.pause().resume(), _invite(room, "Ana")


def waiting_in_a_world():
    plan = [step("wake", "set_alarm", {"day": "Friday", "time": "06:45"})]
    plan += [step("lie_in", "set_alarm", {"day": "Saturday", "time": "09:00"})]
    room = ropeteam.start("Set two alarms", world="alarms", plan=plan, planning="auto", execution="review")
    return room.decide("accept"), None


def unknown():
    faults = [ToolUnavailable("The line is busy."), OutcomeUnknown("The line went dead.")]
    with patch("ropeteam.tools.functions.FunctionSource.call", side_effect=faults):
        room = ropeteam.start(
            "Pay the gym", tools=Bank().tools, plan=[GYM], planning="auto", execution="auto"
        )
        return room.resume(), None


def advice():
    room = ropeteam.start("A quiz", purpose="advice", model=ScriptedModel())
    token = _invite(room, "Ana")
    given = Advice(answer=900, explanation="Nine layers of about 100.")
    asked = room.advice.ask("How many beans?", advice=given, intervention="control", answer_first=True).id
    ana = ropeteam.show(room.id, token=token)
    ana.advice.start(asked)
    ana.advice.answer(asked, "first", 500, 0.4)
    ana.advice.answer(asked, "final", 800, 0.7)
    room.advice.enter_truth(asked, 1000)
    room.advice.close_question(asked)
    return room, token


def chat():
    needy = {"I need a high seat.": says(speaker=[{"kind": "need", "words": "a high seat"}])}
    room = ropeteam.start("Design a chair", purpose="chat", model=partner_model(needy))
    room.discussion.set_dials("leader", hidden=True).say("I need a high seat.").say(RATHER)
    oak = next(note for note in room.discussion.view.board if note.text == "oak")
    room.discussion.add_note("decision", under=oak.id).make_plan()
    return room, None


def group():
    model = group_model(revise_text=["We choose Porto, within 100 euros a night."])
    room, (ana, ben), token = _gathered(OFFSITE, model)
    room.facilitation.brief("Ana", "The Porto hall is closed in May")
    room.discussion.say("I prefer Porto because the venue is great")
    ana.discussion.say("I vote Lisbon because the flights are cheap")
    ben.facilitation.ready()
    room.facilitation.give_position("Porto")
    ana.facilitation.give_position("Lisbon", facts="The Porto hall is closed in May")
    ben.facilitation.ready()
    for each in (room, ana, ben):
        each.discussion.say("Nothing to add")
    for each in (room, ana, ben):
        each.facilitation.ready()
    ballot = ben.facilitation.view.ballot
    for each, first in ((room, "Porto"), (ana, "Lisbon"), (ben, "Porto")):
        each.ballots.vote(ballot, ranking=[first])
    for objection in ("Cap the hotel at 100 euros", ""):
        ballot = ben.facilitation.view.ballot
        room.ballots.vote(ballot, "approve")
        ana.ballots.vote(ballot, "approve")
        ben.ballots.vote(ballot, "object" if objection else "approve", reason=objection)
    return room, token


def tie():
    room, (ana, ben), token = _gathered(OFFSITE, group_model())
    room.discussion.say("Porto is cheaper").say("@teammate, what are the options?")
    ballot = room.facilitation.go_to("weighing").view.ballot
    room.invite("Cy")
    room.uninvite("Cy")
    room.ballots.vote(ballot, ranking=["Porto"])
    ana.ballots.vote(ballot, ranking=["Lisbon"])
    ben.leave()
    room.resume().ballots.withdraw(room.ballots.open("statement", text="We toss a coin.").id)
    ana.ballots.vote(room.ballots.open("statement", text="We meet online.").id, "approve")
    return room, token


def team():
    room, (ana, ben), token = _gathered("Launch the site", ScriptedModel(split_goal={"steps": TASKS}))
    ana.team.declare({"design": 0.9, "writing": 0.4})
    ben.team.declare({"frontend": 0.9, "design": 0.5, "writing": 0.9})
    room.team.share_out().prioritise(["fit", "finish", "load"])
    ballot = room.ballots.open("assignment", veto=True).id
    room.ballots.vote(ballot, "approve")
    ana.ballots.vote(ballot, "approve")
    ben.ballots.vote(ballot, "object", reason="It feels rushed")
    room.ballots.withdraw(room.ballots.get().id)
    ben.team.accept("t2").pin("t3")
    ana.team.swap("t1", "t2")
    room.team.start()
    ana.team.finish("t1", "It is in the folder")
    ben.team.rate("t1", 5).decline("t2", "No time")
    return room, token


def claims():
    words = "I have drawn logos for years"
    model = ScriptedModel(
        split_goal={"steps": TASKS},
        claims=lambda _: {"claims": [{"words": words, "kind": "can", "work": ["design"]}]},
    )
    room, (ana, _), token = _gathered("Launch the shop", model)
    ana.discussion.say(words)
    room.team.set_calendar(date(2030, 1, 7)).share_out()
    ana.resume().team.confirm(room.team.view.claims[0].id)
    # These come only of long talks and of studies, so they are logged as they would be.
    rare = [
        MentionRead(member="Ben", phrase="no frontend for me", skill="frontend", is_claimed=False),
        DecisionDenied(),
        FactsListed(facts=(KnownFact(text="The hall is free", option="Porto", side="good"),)),
    ]
    Log(shared_database(), room.id).commit(lambda state: rare)
    return room, token


def conversation():
    plan = Reply(text=json.dumps(plan_of("remove_item")), usage=Usage(read=90, written=10))
    model = ScriptedModel(
        plan=[plan, {"steps": []}],
        arguments=[{"item_id": "it_99"}, removing("milk", "eggs")],
        lookup={"tool": "list_items"},
        answer=["They are off the list.", "Gladly."],
    )
    room = ropeteam.start("Take the milk and the eggs off", tools=Shop().tools, model=model, **AUTO)
    asyncio.run(room.say("Thanks!")._room.set_reviewer("ollama:qwen3"))
    return room, None


def loop():
    each = step(
        "each", "pay", {"to": "{{item.to}}", "amount": 5}, for_each="bills", when="the item is a large bill"
    )
    steps, model = (
        [step("bills", "get_bills"), each],
        ScriptedModel(condition=[{"holds": False}, {"holds": True}]),
    )
    return ropeteam.start("Pay the large bills", tools=Bank().tools, plan=steps, model=model, **AUTO), None


def namesakes():
    room = ropeteam.start("Who brings what?", purpose="advice", model=ScriptedModel())
    for lesson in ("Always book an aisle seat", "Never book after 17:00"):
        ropeteam.add_lesson(lesson, token=(token := room.invite("राहुल", days=YEAR)))
    room.uninvite("राहुल")
    return room, token


def restored():
    """It was deleted after its backup."""
    model = ScriptedModel()
    room = ropeteam.start(
        "Pay the gym",
        tools=Bank().tools,
        plan=[GYM],
        model=model,
        planning="auto",
        execution="review",
        budget=5,
    )
    with tempfile.TemporaryDirectory() as folder:
        ropeteam.backup(f"{folder}/backup.zip")
        ropeteam.delete(room.decide("accept").id)
        ropeteam.restore(f"{folder}/backup.zip")
    return ropeteam.resume(room.id, tools=Bank().tools, model=model).decide("happened"), None


def withdrawn():
    room, (ana, ben), token = _gathered("Which day suits us: Monday or Friday?", ScriptedModel())
    room.facilitation.set_role("facilitator", uses_model=False)
    ben.discussion.say("I prefer Friday because I teach on Mondays")
    ana.discussion.say("I prefer Monday because the hall is free")
    ben.facilitation.ready()
    Log(shared_database(), room.id).rewrite("Ben", lambda entries: erased(entries, "Ben"))
    return room, token


def gate():
    """No approval is left unused, since it would expire before the sample is read."""
    bank, gym = Bank(), {"to": "gym", "amount": 40}
    with ropeteam.Gate(bank.tools, hold=0, caller="an agent") as gated:
        call = {each.__name__: each for each in gated.tools}

        def room():
            return ropeteam.show(gated.room, tools=bank.tools)

        room().say("Pay 120 for card 4411")
        for decision, to in (("accept", call["get_debt"]("4411")["holder"]), ("reject", "mallory")):
            call["pay"](to, 120)
            room().decide(decision, text="Not to them" if decision == "reject" else "")
            call["pay"](to, 120)
        gated.propose_plan([{"tool": "pay", "arguments": gym | {"amount": 400}}])
        room().decide("reject", text="Too much")
        gated.propose_plan([{"tool": "pay", "arguments": gym}])
        with patch("ropeteam.room.gate.expiry.PLAN_SECONDS", 0):
            room().decide("accept")
        return room(), None


def asked_by_a_server():
    form = ToolSpec(name="bank", parameters={"type": "object", "properties": {"memo": {"type": "string"}}})
    inquiry = Inquiry(questions={"memo": ServerQuestion(message="What is it for?", form=form)}, state="begun")
    outcomes = [InputNeeded(inquiry), ToolResult(value={"receipt": 1})]
    with patch("ropeteam.tools.functions.FunctionSource.call", side_effect=outcomes):
        room = ropeteam.start("Pay the gym", tools=Bank().tools, plan=[GYM], **AUTO)
        return room.decide("answer", text="May's fee"), None


def _invite(room, name):
    """The same person in every room."""
    known = {each.name: each.id for each in ropeteam.people()}
    return room.invite(name, person=known.get(name), days=YEAR)


def _gathered(goal, model):
    room = ropeteam.start(goal, purpose="group", model=model, execution="auto")
    tokens = [_invite(room, name) for name in ("Ana", "Ben")]
    return room, [ropeteam.show(room.id, token=each, model=model) for each in tokens], tokens[0]
