from ropeteam import ScriptedModel
from tests.room.bank import RENT

SUNDAYS = "Never pay on Sundays"


def learning():
    return ScriptedModel(
        lessons={"lessons": [{"quote": SUNDAYS, "about": "<i>days</i>"}]},
        replaces={"lessons": [1]},
        arguments=lambda _: {"to": "landlord", "amount": 600},
    )


def test_everyone_reads_and_forgets_only_their_own_lessons(serve):
    served = serve(learning())
    room = served.open(RENT)
    owner, guest = served.api, served.client(served.invite(room, "Guest"))
    kept = owner.post("/api/lessons", json={"text": "Never <b>shout</b>"}).json()["lesson"]
    reason = {"id": "w1", "decision": "feedback", "text": SUNDAYS}
    assert guest.post(f"/api/rooms/{room}/decisions?wait=10", json=reason).is_success

    assert owner.get("/api/lessons").json() == {"lessons": [kept]}
    assert [each["text"] for each in guest.get("/api/lessons").json()["lessons"]] == [reason["text"]]
    assert "Never &lt;b&gt;shout" in owner.get("/").text and "shout" not in guest.get("/").text
    assert guest.delete(f"/api/lessons/{kept['id']}").is_client_error
    assert guest.post(f"/api/lessons/{kept['id']}/undo").is_client_error
    assert owner.delete(f"/api/lessons/{kept['id']}").is_success
    assert owner.get("/api/lessons").json() == {"lessons": []}


def test_a_lesson_is_undone_with_one_click_in_its_room(serve, visit):
    served = serve(learning())
    served.send("lessons", text="Pay on any day")
    room = served.open(RENT)
    served.decide(room, "feedback", text=SUNDAYS)
    page = visit(served, f"/rooms/{room}")
    page.get_by_text("(for: <i>days</i>) It takes the place of “Pay on any day”").wait_for()
    page.locator("[id^=undo-lesson]").click()
    page.get_by_text("“Pay on any day” holds again").wait_for()
    assert page.locator("[id^=undo-lesson]").count() == 0
    assert [each["text"] for each in served.send("lessons", "GET")["lessons"]] == ["Pay on any day"]


def test_a_lesson_that_was_cancelled_in_words_comes_back_with_one_click(serve, visit):
    cancelling = "Forget the Sunday rule"
    model = ScriptedModel(
        lessons={"lessons": [{"quote": cancelling}]},
        replaces={"lessons": [1]},
        only_cancels=True,
        arguments=lambda _: {"to": "landlord", "amount": 600},
    )
    served = serve(model)
    served.send("lessons", text=SUNDAYS)
    room = served.open(RENT)
    served.decide(room, "feedback", text=cancelling)
    page = visit(served, f"/rooms/{room}")
    page.locator("[id^=undo-lesson]").click()
    page.get_by_text(f"“{SUNDAYS}” holds again").wait_for()
    assert page.locator("[id^=undo-lesson]").count() == 0
    assert [each["text"] for each in served.send("lessons", "GET")["lessons"]] == [SUNDAYS]
