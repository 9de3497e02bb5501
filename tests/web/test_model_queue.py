from playwright.sync_api import expect

from ropeteam.models.fair_queue import QueuedModel
from tests.room.bank import DEBT
from tests.web.serving import StallingModel, events_in


def test_a_room_s_place_shows_on_its_page_and_in_its_stream(serve, visit):
    model = StallingModel(plan=lambda prompt: {"steps": [DEBT, DEBT]})
    served = serve(QueuedModel(model, "pages", 1))

    def start(expected):
        room = served.api.post("/api/rooms", json={"request": "What do I owe?"}).json()["room"]
        with served.api.stream("GET", f"/api/rooms/{room}/stream") as response:
            activities = (data for name, data in events_in(response) if name == "activity")
            assert any(each and expected(each) for each in activities)
        return room

    first = start(lambda activity: activity["steps"])
    second = start(lambda activity: activity["doing"] == "Waiting for the model: 1 room ahead")
    page = visit(served, f"/rooms/{start(lambda activity: 'ahead' in activity['doing'])}")
    expect(page.locator(".activity")).to_have_text("Waiting for the model: 2 rooms ahead…")
    served.send(f"rooms/{second}/stop")
    expect(page.locator(".activity")).to_have_text("Waiting for the model: 1 room ahead…")
    served.send(f"rooms/{first}/stop")
    expect(page.locator(".activity p")).to_have_text("Writing a plan…")
    expect(page.locator(".draft li").first).to_have_text("Do debt")
