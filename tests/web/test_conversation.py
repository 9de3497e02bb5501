"""A room as a conversation, a card with several calls, and budgets, over HTTP and on the page."""

import json

import pytest
from playwright.sync_api import expect

from ropeteam import ScriptedModel
from ropeteam.values.model import Reply, Usage
from tests.room.bank import step
from tests.web.on_page import card_of, press, status_of

REQUEST = "Pay 30 to water, 70 to power and 5 to [tips](https://example.com)"
PAYING = {"steps": [{"tool": "pay", "text": "Pay the bills"}]}
NOTING = {"steps": [{"tool": "save_note", "text": "Save the note"}]}
NO_WORK = {"steps": []}
PAYMENTS = [("water", 30), ("power", 70), ("[tips](https://example.com)", 5)]
THREE_CALLS = {
    "calls": [{"to": to, "amount": amount} for to, amount in PAYMENTS],
    "formulas": ["30 + 70 + 5 = 105"],
}
COSTLY_PLAN = Reply(text=json.dumps(PAYING), usage=Usage(read=1000, written=200), cost=0.01)


@pytest.fixture
def start(serve):
    def started(body=None, **replies):
        served = serve(ScriptedModel(**{"plan": PAYING, "arguments": THREE_CALLS, **replies}))
        return served, served.open(request=REQUEST, **body or {})

    return started


def say(page, text):
    page.get_by_label("Your message").fill(text)
    page.keyboard.press("Enter")


def test_members_speak_and_leave_calls_out_and_observers_do_neither(start, bank):
    served, room = start(plan=[PAYING, NO_WORK], answer=["Paid two.", "Power was left out."])
    member = served.client(served.invite(room, "Ann"))
    observer = served.client(served.invite(room, "Bo", observer=True))
    url = f"/api/rooms/{room}"
    assert observer.post(f"{url}/say", json={"text": "Hello"}).status_code == 403
    assert member.post(f"{url}/say", json={"text": " "}).status_code == 400
    assert 'name="leave_out"' not in observer.get(f"/rooms/{room}").text
    stranger = {"id": "w1", "decision": "accept", "leave_out": ["a9"]}
    assert member.post(f"{url}/decisions", json=stranger).status_code == 400
    served.decide(room, "accept", leave_out=["a2"])
    view = member.post(f"{url}/say?wait=60", json={"text": "Which was left out?"}).json()
    assert view["talk"] == [{"by": "Ann", "text": "Which was left out?", "reply": "Power was left out."}]
    assert bank.paid == [PAYMENTS[0], PAYMENTS[2]]


def test_a_budget_pauses_the_room_and_each_limit_is_changed_by_itself(start):
    served, room = start({"budget": 2, "token_budget": 1000}, plan=COSTLY_PLAN)
    view = served.view(room)
    assert (view["status"], view["usage"]["cost"]) == ("paused", 0.01)
    assert served.api.patch(f"/api/rooms/{room}/settings", json={"budget": -1}).status_code == 400
    view = served.send(f"rooms/{room}/settings", "PATCH", token_budget=0)
    assert (view["status"], view["budget"]) == ("waiting", {"dollars": 2, "tokens": None})


def test_an_unfinished_room_is_listed_and_shown_as_such(start):
    served, room = start(outcome={"met": False}, next_steps=NO_WORK, answer="Not all.")
    served.decide(room, "accept")
    assert [each["room"] for each in served.api.get("/api/rooms?status=unfinished").json()["rooms"]] == [room]
    assert "Not all of it is done" in served.api.get(f"/rooms/{room}").text


def test_an_edit_keeps_the_models_choice_of_calls(start):
    served, room = start({"planning": "review"})
    edit = {"change": "edit", "step": "pay", "tool": "pay", "fields": {"amount": "5"}, "when": ""}
    assert served.send(f"rooms/{room}/plan", **edit)["plan"]["steps"][0]["chooses"]


def test_a_reply_hides_no_finding(serve):
    served = serve(ScriptedModel(intent={"intent": "talk"}, answer="It pays twice."))
    twice = [step(name, "pay", {"to": "water", "amount": 30}) for name in ("once", "again")]
    room = served.open(*twice, request="Pay 30 to water", planning="review")
    assert served.send(f"rooms/{room}/say", text="What does it do?")["answer"] == "It pays twice."
    assert 'class="finding"' in served.api.get(f"/rooms/{room}").text


def test_all_worlds_are_named_so(serve):
    served = serve(world="all")
    room = served.open({"id": "ask", "text": "Which card?"})
    assert "All worlds, simulated" in served.api.get(f"/rooms/{room}").text


def test_a_conversation_on_the_page(start, visit, bank):
    served, room = start(
        plan=[COSTLY_PLAN, NO_WORK, NOTING],
        arguments=[THREE_CALLS, {"text": "Power is open"}],
        answer=["I paid **two** bills.", "Power was left out.", "I saved it."],
    )
    page = visit(served, f"/rooms/{room}")
    expect(page.locator("#usage")).to_contain_text("1,000 tokens read, 200 written, $0.0100")
    expect(card_of(page)).to_have_count(1)
    expect(card_of(page)).to_contain_text("30 + 70 + 5 = 105")
    expect(page.locator("#call-a2")).to_contain_text("balance 1000 → 930")
    page.get_by_label("Send a2").uncheck()
    served.invite(room, "Ann")  # An update leaves the ticks alone.
    expect(page.locator(".news").last).to_contain_text("invited Ann")
    press(page, "Accept the ticked calls")
    expect(page.locator("#answer .lead")).to_have_text(
        "Only a part was done. The rest was turned down. I paid two bills."
    )
    expect(page.locator("#answer h4")).to_have_text(["Done", "Not done"])
    expect(page.locator("#answer a")).to_have_count(0)
    assert bank.paid == [PAYMENTS[0], PAYMENTS[2]]

    say(page, "Which was left out?")
    expect(page.locator(".turn").last).to_contain_text("Power was left out.")
    say(page, "Save the note 'Power is open'")
    press(page, "Accept")
    expect(page.locator("#answer")).to_contain_text("I saved it.")
    expect(status_of(page)).to_have_text("Done")
    in_order = [
        "Pay 30",
        *["Pay the bills"] * 3,
        "two bills",
        "Which was",
        "Power was",
        "Save the",
        "a4",
        "saved it",
    ]
    expect(page.locator("#conversation > :is(.turn, .card)")).to_contain_text(in_order)
    expect(page.locator(".action").first).to_have_id("action-a1")
    expect(page.locator("#answer-1 ol")).to_be_hidden()
    page.get_by_text("Its plan").click()
    expect(page.locator("#answer-1 ol")).to_contain_text("Pay the bills")


def test_one_call_of_a_card_is_overridden_on_the_page(start, visit, bank):
    served, room = start(answer="Paid.")
    page = visit(served, f"/rooms/{room}")
    press(page, "Override a1")
    page.locator("#override-a1").get_by_label("Amount").fill("31")
    press(page, "Accept the ticked calls")
    expect(page.locator("#notices")).to_contain_text("Accepting would leave out your change")
    press(page, "Run my call instead")
    expect(card_of(page)).to_contain_text("Actions a2, a3")
    assert bank.paid == [("water", 31)]


def test_the_settings_page_sets_and_lifts_a_budget(start, visit):
    served, room = start({"token_budget": 5000})
    page = visit(served, f"/rooms/{room}/settings")
    page.get_by_label("US dollars").fill("0.5")
    page.locator("[name=token_budget]").fill("")
    press(page, "Save the budget")
    expect(page.locator("#budget")).to_contain_text("Saved.")
    assert served.view(room)["budget"] == {"dollars": 0.5, "tokens": None}
