"""Scripted visits that take rooms of every purpose through every route. Generated requests go in between."""

import base64
import io
from typing import Any, NamedTuple

from PIL import Image

ROOM = "/api/rooms/{room}"
OWNER, ANA, BEN, OBSERVER, STRANGER = PEOPLE = ("owner", "Ana", "Ben", "Olga", "stranger")


class Stop(NamedTuple):
    who: str
    operation: str
    body: Any
    ids: dict[str, str]


def at(who, operation, body=None, **ids):
    """`…` stands for the room's path. `$wait` and the like stand for the newest such id."""
    return Stop(who, operation.replace("…", ROOM), body, ids)


def _picture():
    Image.new("RGB", (4, 4)).save(file := io.BytesIO(), "PNG")
    return base64.b64encode(file.getvalue()).decode()


def _opening(request, **more):
    people = ({"name": name, "observer": name == OBSERVER, "days": 7} for name in (ANA, BEN, OBSERVER))
    return [
        at(OWNER, "POST /api/rooms", {"request": request, "toolset": "cards", **more}),
        *(at(OWNER, "POST …/invitations", each) for each in people),
    ]


def _decide(decision, **more):
    return at(ANA, "POST …/decisions", {"id": "$wait", "decision": decision, **more})


def _change(change, **more):
    return at(ANA, "POST …/plan", {"change": change, **more})


def _vote(who, **vote):
    return at(who, "POST …/ballots/{ballot}/votes", vote, ballot="$ballot")


def _on_ballot(action, body=None):
    return at(OWNER, f"POST …/ballots/{{ballot}}/{action}", body, ballot="$ballot")


def _on_question(who, action, question, body=None):
    return at(who, f"POST …/advice/questions/{{question}}/{action}", body, question=question)


def _on_step(who, action, step, **body):
    return at(who, f"POST …/team/steps/{{step}}/{action}", body, step=step)


_CARD = {"card_number": "{{find.card_number}}"}
_PAYMENT = {"card_number": "4556737586894411", "account_number": "6212345678900011", "amount": 20}
PLAN = {
    "request": "Freeze my card ending in 4411, and pay 20 from account 6212345678900011 by next Friday",
    "steps": [
        {"id": "find", "text": "Find the card", "tool": "find_card", "arguments": {"last_digits": "4411"}},
        {"id": "freeze", "text": "Freeze it", "tool": "freeze_card", "arguments": _CARD},
        {
            "id": "sum",
            "text": "How much should I pay?",
            "details": [{"text": "In dollars", "details": ["US"]}],
        },
        {"id": "pay", "text": "Pay", "tool": "pay_card", "arguments": _PAYMENT | {"amount": "{{sum}}"}},
        {"id": "bills", "tool": "list_bills", "arguments": _CARD | {"days": 60}, "when": "sum > 5"},
        {"id": "each", "text": "Get each debt", "tool": "get_debt", "arguments": _CARD, "for_each": "bills"},
    ],
}

TOURS = {
    "planning": [
        at(OWNER, "POST /api/check", {"plan": PLAN, "toolset": "cards"}),
        *_opening("", plan=PLAN, planning="review", execution="review"),
        _change(
            "edit", step="bills", text="List bills", details="a\n b", fields={"days": "30"}, when="sum > 1"
        ),
        _change("add", text="Look up the debt and then freeze the card", before="pay"),
        _change("fix", finding=0),
        _change("split", step="each", parts=["Get the debt", "Tell me the debt"]),
        _change("move", step="sum", before="freeze"),
        _change("edit", step="freeze", tool="unfreeze_card", for_each=""),
        _change("delete", step="freeze"),
        _change("undo"),
        at(BEN, "POST …/ballots", {"about": "plan", "veto": True}),
        _vote(ANA, stance="object", reason="Don't pay anything"),
        _on_ballot("close"),
        _on_ballot("withdraw"),
        _change("say", text="Never pay more than 100"),
        _decide("override", plan="- Find the card ending in 4411\n- Tell me its debt\n"),
        at(OWNER, "PATCH …/settings", {"execution": "auto", "tools_off": ["pay_card"], "model": "scripted"}),
        _decide("accept"),
        at(OWNER, "POST …/again"),
    ],
    "acting": [
        *_opening("", plan=PLAN, planning="auto", execution="review"),
        _decide("accept"),
        _decide("override", tool="freeze_card", fields={"card_number": _PAYMENT["card_number"]}),
        at(OWNER, "POST …/permissions", {"action": "a3", "any_value": ["card_number"], "everywhere": False}),
        at(ANA, "POST …/pause"),
        at(ANA, "POST …/resume"),
        _decide("answer", text="$20"),
        at(OWNER, "POST …/permissions", {"action": "a4", "up_to": {"amount": 50}}),
        at(ANA, "GET /rooms/{room}/fields", {"action": "a4", "tool": "pay_card"}),
        _decide("override", tool="pay_card", arguments=_PAYMENT | {"amount": 25.5}),
        at(ANA, "POST …/undo", {"action": "a3"}),
        _decide("feedback", text="Look 90 days ahead"),
        _decide("reject", text="Never list bills"),
        _change("reopen"),
        at(OWNER, "GET /api/people"),
        at(OWNER, "PUT /api/people/{person}", {"name": "Maya"}, person="owner"),
        at(OWNER, "GET /api/permissions"),
        at(OWNER, "DELETE /api/permissions/{permission}", permission="$permission"),
        at(ANA, "POST …/stop"),
    ],
    "advice": [
        *_opening("How many legs has a spider?", purpose="advice"),
        at(ANA, "POST …/advice/questions", {
            "text": "Which is nearer?", "choices": ["Mars", "Venus"], "image": _picture(),
            "answer_first": True, "intervention": "highlight", "advice": {
                "answer": "Venus", "explanation": "It is", "confidence": {"value": 0.8},
                "tokens": [["It", -0.1], [" is", -3.0]],
            },
        }),
        at(BEN, "GET …/advice/questions/{question}/image", question="q2"),
        _on_question(BEN, "start", "q2"),
        _on_question(BEN, "answers", "q2", {"stage": "first", "answer": "Mars", "confidence": 0.6}),
        _on_question(BEN, "answers", "q2", {"stage": "final", "answer": "B", "confidence": 0.9}),
        _on_question(ANA, "truth", "q2", {"truth": "Venus"}),
        at(ANA, "POST …/advice/questions", {
            "text": "How many beans?", "kind": "number", "answer_first": True, "advice": {"answer": 120},
            "truth": 100, "passage": "A jar of 2 litres.",
        }),
        _on_question(BEN, "answers", "q3", {"stage": "first", "answer": 80}),
        _on_question(BEN, "answers", "q3", {"stage": "final", "answer": 110.5}),
        _on_question(ANA, "truth", "q3", {"truth": 90, "sealed": False}),
        _on_question(ANA, "close", "q3"),
        at(ANA, "POST …/advice/questions", {"text": "Which is red?", "choices": ["Mars", "Venus"]}),
        at(STRANGER, "GET /enter/{token}", token="$token"),
        at(BEN, "POST …/leave"),
    ],
    "chat": [
        *_opening("Design a reading chair", purpose="chat"),
        at(ANA, "POST …/discussion/scenario", {"name": "furniture"}),
        at(OWNER, "PATCH …/discussion/dials", {"preset": "leader", "motivation": "low"}),
        at(ANA, "POST …/discussion/messages", {
            "text": "I prefer oak. My budget is 300 euros. I am good at design.",
        }),
        at(ANA, "PATCH …/discussion/beliefs/{belief}", {"text": "Ash is better"}, belief="$belief"),
        at(ANA, "POST …/discussion/messages", {
            "text": "No, never book anything before 9. Let's use walnut.",
        }),
        at(ANA, "DELETE …/discussion/beliefs/{belief}", belief="$belief"),
        at(ANA, "POST …/discussion/notes", {"kind": "option", "text": "Bamboo", "under": "n1"}),
        at(ANA, "POST …/discussion/notes", {"kind": "decision", "under": "n2"}),
        at(BEN, "POST …/discussion/notes", {"kind": "task", "text": "Look up the debt"}),
        at(ANA, "PATCH …/discussion/notes/{note}", {"text": "Frame", "by": BEN}, note="n1"),
        at(ANA, "DELETE …/discussion/notes/{note}", note="n3"),
        at(ANA, "GET …/discussion/chart", {"me": ANA}),
        at(ANA, "POST …/discussion/confirmation", {"is_decided": True}),
        at(ANA, "POST …/discussion/plan"),
        at(ANA, "POST /api/lessons", {"text": "Never pay more than 500 before 9:30"}),
        at(ANA, "GET /api/lessons"),
        at(ANA, "DELETE /api/lessons/{lesson}", lesson="$lesson"),
        at(ANA, "POST /api/lessons", {"text": "Never pay on Sundays"}),
        at(ANA, "GET /api/lessons"),
        at(ANA, "POST /api/lessons/{lesson}/undo", lesson="$lesson"),
        at(OWNER, "DELETE …/invitations/{name}", name=BEN),
    ],
    "group": [
        *_opening("Choose a city: Porto or Lisbon", purpose="group"),
        at(OWNER, "PUT …/facilitation/role", {"role": "facilitator", "uses_model": False}),
        at(OWNER, "POST …/facilitation/briefs", {"member": ANA, "text": "Porto is cheap.\nLisbon is far."}),
        at(OWNER, "PUT …/facilitation/phase", {"phase": "positions"}),
        at(ANA, "PUT …/facilitation/position", {"text": "Porto", "facts": "Porto has a cheap hotel."}),
        at(OWNER, "POST …/facilitation/skip", {}),
        at(BEN, "POST …/discussion/messages", {"text": "What about Lisbon? It has 300 days of sun."}),
        at(BEN, "POST …/facilitation/ready", {}),
        at(ANA, "POST …/ballots", {
            "about": "options", "options": ["Porto", "Lisbon", "Faro"], "seconds": 600,
        }),
        _vote(ANA, ranking=["Porto", ["Lisbon", "Faro"]]),
        _vote(BEN, ranking={"Lisbon": 1, "Porto": 2}),
        _on_ballot("revision", {"options": ["Porto", "Braga"]}),
        _on_ballot("close"),
        at(ANA, "POST …/ballots", {
            "about": "answer", "text": "Go in May", "criteria": ["cost"], "quorum": 1,
        }),
        _vote(BEN, scores={"cost": 4}),
        _on_ballot("close"),
        at(OWNER, "PUT …/facilitation/phase", {"phase": "deciding", "option": "Porto"}),
        at(OWNER, "PUT …/facilitation/phase", {"phase": "decided", "option": "Porto"}),
        at(OWNER, "DELETE …"),
    ],
    "team": [
        *_opening("Launch the site", purpose="group"),
        at(ANA, "PUT …/team/profiles/{name}", {
            "skills": {"design": 0.9}, "hours": 40, "wants": ["design"],
        }, name=ANA),
        at(BEN, "PUT …/team/profiles/{name}", {"skills": "writing: 0.8", "away": "2027-01-04"}, name=BEN),
        at(OWNER, "POST …/team/profiles", {
            "name": "Dee", "skills": "welding", "level": 0.5, "avoids": "design",
        }),
        at(ANA, "POST …/team/goal", {"goal": "Launch the site"}),
        at(OWNER, "POST …/team/tables", {
            "team": "name,skills\nEve,python\n", "tasks": "task,hours\nSweep,2\n",
        }),
        at(ANA, "POST …/team/steps", {
            "text": "Weld", "hours": 2.5, "needs": {"welding": 1}, "after": ["t1"],
        }),
        at(ANA, "PUT …/team/steps/{step}", {"hours": 4, "needs": "python: 1", "tool": "get_debt"}, step="t3"),
        at(ANA, "PUT …/team/priorities", {"order": ["fit", "finish"]}),
        _on_step(BEN, "decline", "t2", reason="I am away"),
        _on_step(BEN, "pin", "t3"),
        at(BEN, "DELETE …/team/steps/{step}/pin", step="t3"),
        _on_step(ANA, "pin", "t1"),
        _on_step(BEN, "pin", "t2"),
        at(ANA, "DELETE …/team/steps/{step}", step="t4"),
        _on_step(ANA, "swap", "t1", other="t2"),
        _on_step(ANA, "accept", "t2"),
        at(ANA, "GET …/team/assignments.ics", {"member": ANA}),
        at(OWNER, "POST …/team/start"),
        _on_step(ANA, "finish", "t2", result="It is done"),
        _on_step(BEN, "rate", "t2", score=4),
        at(OWNER, "DELETE …/team/profiles/{name}", name="Dee"),
    ],
}  # fmt: skip
