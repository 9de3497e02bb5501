"""Ways for a room to grow long. Each gives how to open one, and the commands of its nth turn."""

import itertools
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ropeteam import ChangeStep, Room, ScriptedModel, Step
from ropeteam.reliance.advice.advice import Advice
from ropeteam.reliance.advice.question import Question

TOOLS = Path(__file__).with_name("long_room_tools.py")
MODEL = ScriptedModel(**dict.fromkeys(("reading", "reply"), lambda prompt: "{}"))
REMARKS = (
    "Lisbon is cheaper, by about {} euros.",
    "Why would Porto suit {} people better?",
    "The train takes {} minutes, which is a risk.",
    "I disagree, the hotel has only {} rooms.",
)

_numbers = itertools.count()


class Order(NamedTuple):
    """One command, for the library and for the HTTP API."""

    call: Callable[[Room], object]
    path: str
    body: dict
    member: str = "owner"


class Kind(NamedTuple):
    opening: dict
    turn: Callable[[int], list[Order]]
    guests: tuple[str, ...] = ()


def paying(tool: str, **more: str) -> dict:
    steps = [{"id": "bills", "text": "List the bills", "tool": "list_bills"}]
    for month in range(12):
        arguments = {"month": month, "bill": "{{item}}", **more}
        steps.append(
            {"id": f"m{month}", "text": "Pay", "tool": tool, "arguments": arguments, "for_each": "bills"}
        )
    return {
        "request": "Pay the bills",
        "plan": steps,
        "tools": TOOLS,
        "execution": "review",
        "hide": ["findings"],
    }


def accept(turn: int) -> list[Order]:
    wait = f"w{turn + 1}"
    return [Order(lambda room: room.decide("accept", wait), "decisions", {"id": wait, "decision": "accept"})]


def edit(turn: int) -> list[Order]:
    """It changes a value, since new words would be a question for the model."""
    values = {"month": 12 + turn, "bill": "{{item}}"}
    step = Step(id="m0", text="Pay", tool="pay", arguments=values, for_each="bills")
    body = {"change": "edit", "step": step.id, "fields": {name: str(each) for name, each in values.items()}}
    return [Order(lambda room: room.edit(ChangeStep(step=step.id, new=step)), "plan", body)]


def say(members: tuple[str, ...], turn: int) -> list[Order]:
    # No two rooms get the same words, or the later one would find their embedding in the cache.
    text, member = REMARKS[turn % len(REMARKS)].format(next(_numbers)), members[turn % len(members)]
    return [Order(lambda room: room.discussion.say(text), "discussion/messages", {"text": text}, member)]


def trial(turn: int) -> list[Order]:
    text, choices, id = f"Is {turn} lucky?", ["yes", "no"], f"q{turn + 1}"
    given = {"answer_first": True, "truth": "yes", "intervention": "control"}
    advice = Advice(answer="yes", explanation="Most numbers are.", confidence=0.8)
    body = {"text": text, "choices": choices, "advice": advice.model_dump(), **given}

    def answer(member: str, stage: str) -> Order:
        body = {"stage": stage, "answer": "no", "confidence": 0.6}
        return Order(
            lambda room: room.advice.answer(id, **body), f"advice/questions/{id}/answers", body, member
        )

    return [
        Order(
            lambda room: room.advice.ask(Question.of(text, choices), advice=advice, **given),
            "advice/questions",
            body,
        ),
        *(answer(member, stage) for member in ("owner", "Ana", "Ben", "Cy") for stage in ("first", "final")),
    ]


def ballot(turn: int) -> list[Order]:
    id, text = f"b{turn + 1}", f"We meet on day {turn}."
    vote = (lambda room: room.ballots.vote(id, "approve"), f"ballots/{id}/votes", {"stance": "approve"})
    return [
        Order(
            lambda room: room.ballots.open("statement", text=text),
            "ballots",
            {"about": "statement", "text": text},
        ),
        *(Order(*vote, member) for member in ("owner", "Ana", "Ben")),
    ]


REVIEWED = paying("pay") | {"planning": "review", "model": MODEL}
TRIP = "Choose between Lisbon and Porto for our offsite"
KINDS = {
    "Actions": Kind(paying("pay") | {"planning": "auto"}, accept),
    "Actions with a secret": Kind(
        paying("pay_by_card", password="tulip-4471") | {"planning": "auto"}, accept
    ),
    "Plan edits": Kind(REVIEWED, edit),
    "Chat": Kind({"request": TRIP, "purpose": "chat", "model": MODEL}, partial(say, ("owner",))),
    "Group": Kind(
        {"request": TRIP, "purpose": "group", "model": MODEL},
        partial(say, ("owner", "Ana", "Ben")),
        ("Ana", "Ben"),
    ),
    "Ballots": Kind(REVIEWED, ballot, ("Ana", "Ben")),
    "Advice": Kind(REVIEWED, trial, ("Ana", "Ben", "Cy")),
}
