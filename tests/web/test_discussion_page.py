from playwright.sync_api import expect

from tests.agency.partner.models import small_model
from tests.web.test_accessibility import flaws_of


def test_a_person_talks_sets_a_dial_and_corrects_the_board(serve, visit):
    served = serve(small_model())
    room = served.send("rooms", request="Design a chair", purpose="chat")["room"]
    page = visit(served, f"/rooms/{room}")
    page.click("#preset-leader")
    expect(page.locator("#self_efficacy-high")).to_have_attribute("aria-pressed", "true")
    page.fill("#say textarea", "No, I'd rather have <b>steel</b>. My budget is $300.")
    page.press("#say textarea", "Enter")
    expect(page.locator("#message-2")).to_contain_text("oak")
    expect(page.locator("#board")).to_contain_text("<b>steel</b>")
    expect(page.locator("#beliefs")).to_contain_text("budget is $300")
    expect(page.locator("#agency circle")).to_have_count(3)
    page.get_by_role("button", name="Correct: oak").click()
    page.locator("#edit-n3 input").fill("red oak")
    page.locator("#edit-n3 input").press("Enter")
    page.get_by_role("button", name="Decide: red oak").click()
    expect(page.locator("#note-n3")).to_contain_text("Decided")
    assert flaws_of(page) == []


def test_hidden_dials_are_on_no_page_of_a_members(serve):
    served = serve(small_model())
    room = served.send("rooms", request="Design a chair", purpose="chat")["room"]
    ana = served.client(served.invite(room, "Ana"))
    assert 'id="dials"' in ana.get(f"/rooms/{room}").text
    served.send(f"rooms/{room}/discussion/dials", "PATCH", preset="leader", hidden=True)
    pages = [ana.get(f"/rooms/{room}{tab}").text.lower() for tab in ("", "/history")]
    assert not any("leader" in page or 'id="agency"' in page for page in pages)
    assert ana.get(f"/api/rooms/{room}/discussion/scores").json() == {"turns": []}
    assert ana.patch(f"/api/rooms/{room}/discussion/dials", json={"preset": "equal"}).status_code == 403
