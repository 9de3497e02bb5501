"""People and services hear of a wait. Every service here is this test's own server, on loopback."""

import json
import logging
from base64 import b64encode
from types import SimpleNamespace

import pytest
import standardwebhooks
from playwright.sync_api import expect

from ropeteam import BadInput
from ropeteam.room.notifying import notifier
from ropeteam.store import rooms
from tests.models.servers import Answer, serving
from tests.room.bank import DEBT, GYM, RENT, step
from tests.web.on_page import press
from tests.web.serving import until

SECRET = "maple-4242"
OLD_KEY, NEW_KEY = (f"whsec_{b64encode(bytes([fill]) * 32).decode()}" for fill in (1, 2))


@pytest.fixture
def service(monkeypatch):
    """It takes every post, but for as many as `refusals` says of those to a path with `flaky` in it."""
    monkeypatch.setattr(notifier, "_DELAYS_SECONDS", (0, 0, 0))
    ours = SimpleNamespace(posts=[], refusals=0)

    def respond(request):
        ours.posts.append(request)
        if "flaky" in request.path and ours.refusals:
            ours.refusals -= 1
            return Answer({}, 500)
        return Answer(b"ok" if "slack" in request.path else {"ok": True})

    with serving(respond) as ours.url:
        ours.host = ours.url.removeprefix("http://")
        ours.ntfy = f"ntfy://{ours.host}/topic?mode=private"
        yield ours


def test_a_message_says_what_waits_with_secrets_masked_and_no_token(serve, service):
    served = serve(notify=[service.ntfy])
    login = step("login", "log_in", {"user": "me", "password": SECRET}, text=f"Log in with {SECRET}")
    room = served.open(login, request="Log in")
    body = until(lambda: service.posts)[0].body
    assert body["title"] == "Ropeteam is waiting for a decision"
    assert body["message"].splitlines() == [
        f"{served.url}/rooms/{room}/plan#wait-w1",
        "Request: Log in",
        "Action: Log in with ••••••",
        "Call: log_in (user: me, password: ••••••)",
    ]


def test_a_plan_and_a_question_are_told_once_each_and_a_secret_in_a_result_is_masked(serve, service, bank):
    bank.memo = f"password: {SECRET}"
    served = serve(notify=[service.ntfy])
    ask = {"id": "ask", "kind": "question", "text": "Which card?"}
    debt, note = step("debt", "get_debt", {"card": "1"}), step("note", "save_note", {"text": "{{debt.memo}}"})
    room = served.open(ask, debt, note, planning="review")
    for told, (decision, text) in enumerate([("accept", ""), ("answer", "1"), ("accept", "")], 1):
        until(lambda told=told: len(service.posts) == told)
        served.decide(room, decision, text=text)
    until(lambda: len(service.posts) == 4)
    plan, question, _, action = (each.body["message"] for each in service.posts)
    assert "/plan#plan\n" in plan and "Plan: Which card?; Do debt; Do note" in plan
    assert "Question: Which card?" in question
    assert "Call: save_note (text: password: ••••••)" in action and SECRET not in action


def test_others_text_is_no_markup_mention_or_link_in_slack_or_telegram(serve, service, monkeypatch):
    from apprise.plugins import slack, telegram

    monkeypatch.setattr(slack.NotifySlack, "webhook_url", f"{service.url}/slack")
    monkeypatch.setattr(telegram.NotifyTelegram, "notify_url", f"{service.url}/telegram")
    served = serve(notify=["slack://T1/B2/c3", "tgram://123456789:abcdefg_hijklmnop/100"])
    words = "<!channel> @ana <b>*now*</b> [pay](https://pay.example) _x_\nCall: none"
    room = served.open(step("note", "save_note", {"text": words}))
    until(lambda: len(service.posts) == 2)
    to_slack, to_telegram = (each.body for each in sorted(service.posts, key=lambda each: each.path))
    link = f"{served.url}/rooms/{room}/plan#wait-w1"
    for text in (to_slack["attachments"][0]["text"], to_telegram["text"]):
        others = text.partition(link)[2]
        assert "＠ana" in others and not set(others) & set("<>@*[]/") and "pay.example" not in others
        assert sum(line.startswith("Call:") for line in others.splitlines()) == 1


def test_a_failing_channel_is_tried_alone_and_its_url_is_not_logged(serve, service, caplog):
    service.refusals = 3
    caplog.set_level(logging.INFO)
    served = serve(notify=[service.ntfy, f"json://{service.host}/flaky/{SECRET}"])
    served.open(RENT)
    until(lambda: "not delivered receiver=2 (JSON)" in caplog.text)
    until(lambda: len(service.posts) == 4)
    assert sum("flaky" in each.path for each in service.posts) == 3 and SECRET not in caplog.text


def test_no_channel_hears_a_participants_words(serve, service, monkeypatch):
    served = serve(notify=[service.ntfy], webhook=f"{service.url}/hook")
    with monkeypatch.context() as patch:
        patch.setattr(rooms, "study_of", lambda database, room: "pilot")
        served.open(RENT, request="A participant's words")
        until(lambda: service.posts)
    served.open(GYM, request="The owner's words")
    until(lambda: "The owner's words" in str(service.posts))
    assert "participant" not in str(service.posts)


def test_each_try_of_a_post_is_signed_by_each_secret_under_one_id(serve, service):
    service.refusals = 1
    room = serve(webhook=f"{service.url}/flaky", webhook_secrets=[OLD_KEY, NEW_KEY]).open(RENT)
    until(lambda: len(service.posts) == 2)
    assert len({each.headers["webhook-id"] for each in service.posts}) == 1
    for post in service.posts:
        for key in (OLD_KEY, NEW_KEY):
            assert standardwebhooks.Webhook(key).verify(json.dumps(post.body), post.headers)["room"] == room
        with pytest.raises(standardwebhooks.WebhookVerificationError):
            standardwebhooks.Webhook(NEW_KEY).verify(json.dumps(post.body | {"room": "x"}), post.headers)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"notify": ["json://127.0.0.1", f"slak://{SECRET}"]}, "URL 2 of --notify"),
        ({"notify": [f"tgram://{SECRET}"]}, "URL 1 of --notify"),
        ({"webhook": "http://127.0.0.1/", "webhook_secrets": [f"whsec_{SECRET}"]}, "24 to 64 random bytes"),
        ({"webhook_secrets": [NEW_KEY]}, "Give that too"),
    ],
)
def test_a_bad_setting_is_named_and_not_quoted(serve, options, cause):
    with pytest.raises(BadInput, match=cause) as refusal:
        serve(**options)
    assert SECRET not in str(refusal.value)


def test_on_a_phone_the_link_leads_through_signing_in_to_the_card_and_decides_nothing(
    serve, service, blank_page, bank
):
    served = serve(notify=[service.ntfy])
    room = served.open(DEBT, step("bills", "get_bills"), RENT, execution="adaptive")
    page = blank_page()
    page.set_viewport_size({"width": 375, "height": 667})
    assert page.goto(until(lambda: service.posts)[0].body["message"].split()[0]).status == 401
    page.get_by_label("paste that link").fill("wrong")
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("opens nothing here")
    page.get_by_label("paste that link").fill(f"{served.url}/enter/{served.invite(room, 'Ana')}")
    press(page, "Sign in")
    expect(page.locator("#title-w1")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert (bank.paid, served.view(room)["status"]) == ([], "waiting")
    press(page, "Accept")
    assert until(lambda: bank.paid) == [("landlord", 600)]
