"""The plan-then-execute template in a real browser."""

import time

from playwright.sync_api import expect

from ropeteam.study.design_file import new_study
from ropeteam.study.records import collected
from tests.study.test_plan_template import rewrite
from tests.web.study_serving import ServedStudy
from tests.web.study_walk import walk_through


def served_with(folder, running, *changes):
    new_study(folder, "plan-then-execute")
    rewrite(folder, *changes)
    running.append(ServedStudy(folder))
    return running[-1]


def test_a_participant_mends_a_plan_and_finishes(tmp_path, running, blank_page):
    served = served_with(
        tmp_path / "study",
        running,
        ("AP: {planning: auto}", "AP: {planning: review}"),
        ("AE: {execution: auto}", "AE: {execution: review}"),
        (
            "{id: study-1}, {id: study-2}, {id: study-3}, {id: study-4}, {id: study-5}, {id: study-6}",
            "{id: study-3}",
        ),
    )
    page, received = blank_page(), []
    page.goto(f"{served.url}/study/")

    def in_room(page):
        page.locator("#go-on, .card.waiting").first.wait_for()
        if page.locator("#delete-number").count():
            page.locator("#delete-number").click()
            expect(page.locator("#step-number")).to_have_count(0)
            page.reload()
            expect(page.locator(".step")).to_have_count(3)
        while (waiting := page.locator("#go-on, [id^=accept-]").first).get_attribute("id") != "go-on":
            received.append(page.content())
            accepted = waiting.get_attribute("id")
            page.locator(f"#{accepted}").click()
            expect(page.locator(f"#{accepted}")).to_have_count(0)
        received.append(page.content())

    walk_through(page, served, in_room)
    expect(page.locator("#code")).to_have_text(served.study.design.prolific.codes["finished"])
    [record] = collected(served.study, time.time())
    row = record.trials[0].row
    assert (row["initial_plan_quality"] < 5, row["plan_quality"], row["execution_accuracy"]) == (True, 5, 1)
    assert (record.row["status"], record.row["live_calls"], record.row["bonus"]) == ("finished", 0, 0.1)
    for secret in (record.row["condition"], "study-3", "duplicate", "from the request", "What would change"):
        assert not any(secret in each for each in received)


def test_a_participant_reaches_only_their_own_room_and_task(tmp_path, running):
    served = served_with(tmp_path / "study", running, ("UP: {planning: review}", "UP: {planning: auto}"))
    clients = [served.participant() for _ in range(2)]
    for client in clients:
        for position in range(6):
            if "Your request" not in client.get("/study/").text:
                answers = {"0": "Trusting it only when it is right", "1": "no"}
                client.post("/study/api/next", json={"position": position, "answers": answers})
    rooms = [each["room"] for each in served.api.get("/api/rooms").json()["rooms"]]
    for client, (own, other) in zip(clients, (rooms[::-1], rooms), strict=True):
        assert client.post(f"/study/api/rooms/{other}/plan", json={"change": "undo"}).status_code == 404
        assert client.post(f"/study/api/rooms/{own}/plan", json={"change": "undo"}).status_code == 403
        assert client.post(f"/study/api/rooms/{own}/say", json={"text": "Hello"}).status_code == 403
        for path in ("api/rooms/{}", "api/rooms/{}/history.json", "rooms/{}/settings"):
            assert client.get(f"/study/{path.format(own)}").status_code == 403
            assert client.get(f"/{path.format(own)}").status_code == 401
