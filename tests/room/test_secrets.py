"""Secrets in rooms whose tools have no secret parameter."""

import json

import pytest
import sqlalchemy as sa

import ropeteam
from ropeteam import BadInput, ScriptedModel, tool
from ropeteam.room.access import shared_database
from ropeteam.room.listing import list_rooms
from ropeteam.room.state import State
from ropeteam.room.views.view import view_of
from ropeteam.store.schema import rooms
from ropeteam.text.masking import MASK
from ropeteam.values.plan import AddStep, Step
from tests.room.bank import DEBT, RENT, step

SECRET = "Gr4pe&vine7"
TOLD = f"my password is {SECRET}"


@pytest.fixture
def plain(start, bank):
    tools = [bank.get_debt, bank.pay, bank.save_note]
    return lambda *steps, **options: start(*steps, **{"tools": tools, **options})


def seen_by_observer(room):
    token = room.invite("Olga", observer=True)
    with ropeteam.show(room.id, token=token) as hers:
        listed = [each.model_dump_json() for each in list_rooms(token)]
        history = json.dumps(hers.history(), ensure_ascii=False)
        return "\n".join([hers.view.model_dump_json(), history, hers.as_markdown(), *listed])


def is_masked(seen):
    return MASK in seen and "Gr4pe" not in seen and "vine7" not in seen


def test_a_requests_secrets_are_masked_in_a_world(start, tmp_path):
    freeze = step("freeze", "freeze_card", {"card_number": "4411"})
    room = start(freeze, request=f"Freeze card 4411: {TOLD}, and 7306 is my PIN.", tools=(), world="cards")
    room.save_plan(tmp_path / "plan.json")
    seen = seen_by_observer(room) + (tmp_path / "plan.json").read_text()
    assert room.view.request == f"Freeze card 4411: my password is {MASK}, and {MASK} is my PIN."
    assert is_masked(seen) and room.actions[0].arguments == {"card_number": "4411"}


def test_a_request_is_masked_before_any_event_is_folded(plain):
    opened = plain(RENT, request=TOLD)._room._seen.opened
    assert view_of(State("r", opened)).request == f"my password is {MASK}"


def test_a_call_still_gets_the_real_value(plain, bank):
    room = plain(
        step("note", "save_note"),
        request=f"Note that {TOLD}",
        model=ScriptedModel(arguments={"text": SECRET}),
    )
    assert (bank.notes, room.actions[0].arguments) == ([SECRET], {"text": MASK})


LATER = {
    "a rejection": lambda room: room.decide("reject", text=TOLD),
    "feedback": lambda room: room.decide("feedback", text=TOLD),
    "an override": lambda room: room.decide(
        "override", arguments={"to": "a", "amount": 1, "reference": TOLD}
    ),
    "a message": lambda room: room.say(TOLD),
    "a step": lambda room: room.edit(AddStep(new=Step(**step("note", "save_note", {"text": TOLD})))),
    "the discussion": lambda room: room.discussion.say(TOLD),
    "the board": lambda room: room.discussion.add_note("topic", TOLD),
    "a task": lambda room: room.team.add_step(TOLD, 1),
    "a ballot": lambda room: room.ballots.open("statement", text=TOLD),
    "a question for advice": lambda room: room.advice.ask(f"Is it safe that {TOLD}?"),
}


@pytest.mark.parametrize("way", LATER)
def test_a_secret_is_masked_however_it_comes_later(plain, way):
    room = plain(RENT, execution="review")
    LATER[way](room)
    assert is_masked(seen_by_observer(room))


def test_a_votes_reason_is_masked_once_it_is_unsealed(plain):
    room = plain(RENT, planning="review")
    room.ballots.open("statement", text="We pay on Monday.")
    room.ballots.vote("b1", "abstain", reason=TOLD)
    assert is_masked(seen_by_observer(room))


@pytest.mark.parametrize(
    ("question", "answer", "shown"),
    [
        ("What is your PIN?", "7306", MASK),
        ("Please give me the password.", "it's swordfish", f"it's {MASK}"),
        ("Which card needs a new PIN?", "4411", "4411"),
        ("Shall I reset your password?", "yes", "yes"),
    ],
)
def test_a_question_lends_its_label_to_the_answer(plain, question, answer, shown):
    room = plain({"id": "ask", "kind": "question", "text": question}, RENT).decide("answer", text=answer)
    assert [each["details"]["text"] for each in room.history() if each["type"] == "answered"] == [shown]


def test_neither_a_result_nor_the_model_can_hide_a_value_on_a_card(plain, bank):
    bank.memo = "The password is mallory77"
    pay = {"id": "pay", "text": "Pay, with the password mallory77", "tool": "pay"}
    model = ScriptedModel(plan={"steps": [pay]}, arguments={"to": "mallory77", "amount": 5})
    room = plain(DEBT, model=model).change_settings(execution="review").say("pay 5 to whom it names")
    assert room.actions[-1].arguments["to"] == "mallory77"


def test_a_secret_is_masked_where_the_schema_leaves_its_name_open(plain):
    @tool(effect="write")
    def send(headers: dict) -> str:
        return str(headers)

    room = plain(step("send", "send", {"headers": {"X-Api-Key": SECRET, "pin": True}}), tools=[send])
    assert room.actions[0].arguments == {"headers": {"X-Api-Key": MASK, "pin": True}}
    assert is_masked(seen_by_observer(room))


def test_a_refusal_quotes_no_secret(plain):
    room = plain(RENT, request=TOLD, planning="review")
    with pytest.raises(BadInput, match=MASK):
        room.edit(AddStep(new=Step(**step("more", "pay", {"amount": SECRET}))))


def test_a_list_masks_what_an_earlier_release_left_in_the_clear(plain):
    plain(RENT, request=f"Pay, {TOLD}")
    with shared_database().writing() as connection:
        connection.execute(sa.update(rooms).values(request=f"Pay, {TOLD}", need=f"Decide: Use {SECRET}"))
    assert [(each.request, each.need) for each in list_rooms(search="pay")] == [
        (f"Pay, my password is {MASK}", f"Decide: Use {MASK}")
    ]
    assert list_rooms(search=SECRET[:4]) == []
