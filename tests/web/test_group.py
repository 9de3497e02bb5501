"""A whole group on the room page: three people, each in a browser of their own."""

from itertools import islice

from playwright.sync_api import expect

from tests.group.facilitation.talking import group_model
from tests.web.on_page import press, status_of
from tests.web.serving import events_in

GOAL = "Where should we hold the offsite: Lisbon or Porto?"
STEPS = [
    {"text": "Book the venue", "skill": "logistics", "hours": 2, "after": []},
    {"text": "Design the invitation", "skill": "design", "hours": 2, "after": [1]},
]
SKILLS = {"owner": {"logistics": 0.5}, "Ana": {"logistics": 0.9, "design": 0.5}, "Ben": {"design": 0.9}}


def say(page, text):
    page.get_by_label("Your message").fill(text)
    press(page, "Send")
    expect(page.locator("#messages")).to_contain_text(text)


def test_three_people_go_from_a_goal_through_ballots_to_finished_work(serve, visit):
    served = serve(group_model(split_goal=[{"steps": STEPS}]))
    room = served.open(request=GOAL, purpose="group")
    tokens = [served.token, served.invite(room, "Ana"), served.invite(room, "Ben")]
    for token, (name, skills) in zip(tokens, SKILLS.items(), strict=True):
        served.client(token).put(f"/api/rooms/{room}/team/profiles/{name}", json={"skills": skills})
    owner, ana, ben = pages = [visit(served, f"/rooms/{room}", token) for token in tokens]
    expect(ben.locator("#teammate-role")).to_contain_text("facilitator. It takes no side.")

    say(owner, "I prefer Porto because the venue is great")
    say(ana, "I vote Lisbon because the flights are cheap")
    press(ben, "I have nothing to add")
    for page, fact in zip(pages, ("", "", "The Lisbon hall is closed in May"), strict=True):
        form = page.locator("#position")
        form.get_by_label("Where do you stand").fill("Undecided")
        form.get_by_label("What do you know").fill(fact)
        press(form, "Keep it private")
    expect(ana.locator("#phases [aria-current]")).to_have_text("Share")
    assert "hall is closed" not in ana.content() + owner.content()
    press(ben, "Share")
    expect(ana.locator("#beside")).to_contain_text("The Lisbon hall is closed in May")
    for page in pages:
        press(page, "I have nothing to add")
    expect(ana.locator("#messages")).to_contain_text("The Lisbon hall is closed in May (only Ben)")
    for page in pages:
        press(page, "These are the options")

    for page, first in zip(pages, ("Porto", "Lisbon", "Porto"), strict=True):
        page.locator("#vote-b1").get_by_label(first).select_option("1")
        page.locator("#cast-b1").click()
    for page in pages:
        page.locator("#vote-b2").get_by_label("Approve").check()
        page.locator("#cast-b2").click()
    expect(ben.locator("#record")).to_contain_text("Ana preferred “Lisbon”")

    press(owner, "Share out the work")
    for page in (owner, ana):
        page.locator("#to-team").click()
    venue, invitation = (owner.locator(f"#task-{step} .meta b") for step in ("t1", "t2"))
    expect(invitation).to_have_text("Ben")
    ana.locator("#decline-t1").click()
    expect(venue).to_have_text("You")
    press(ben, "Leave the room")
    press(ben, "Leave")
    expect(invitation).to_have_text("Ana")
    owner.locator("#accept-t1").click()
    ana.locator("#accept-t2").click()
    expect(owner.locator("#team-head")).to_contain_text("2 accepted")
    press(owner, "Start the work")
    owner.locator("#finish-t1").click()
    ana.locator("#finish-t2").click()
    expect(status_of(owner)).to_have_text("Done")
    assert served.client(tokens[2]).get(f"/api/rooms/{room}").status_code == 401


def test_private_input_is_in_no_page_stream_or_export_of_another_member(serve):
    served = serve()
    room = served.open(request=GOAL, purpose="group")
    ana, ben = (served.client(served.invite(room, name)) for name in ("Ana", "Ben"))
    ana.put(f"/api/rooms/{room}/facilitation/position", json={"text": "quokkas", "facts": "quokkas bite"})
    served.send(f"rooms/{room}/facilitation/briefs", member="Ana", text="quokkas swim")
    served.send(f"rooms/{room}/facilitation/phase", "PUT", phase="sharing")
    pages = [f"/rooms/{room}/{tab}" for tab in ("discussion", "history")]
    records = [f"/api/rooms/{room}{path}" for path in ("", "/history.json", "/history.md")]

    def readings(client):
        yield from (client.get(path).raise_for_status().text for path in (*pages, *records))
        for path in (f"/rooms/{room}/live?tab=discussion", f"/api/rooms/{room}/stream"):
            with client.stream("GET", path) as response:
                yield str(list(islice(events_in(response), 2)))

    assert all("quokkas" in text for text in readings(ana))
    assert not any("quokkas" in text for client in (ben, served.api) for text in readings(client))


def test_the_page_names_an_option_that_the_ballot_lacks(serve):
    served = serve(group_model())
    room = served.open(request=GOAL, purpose="group")
    served.invite(room, "Ana")
    served.send(f"rooms/{room}/facilitation/phase", "PUT", phase="weighing")
    assert "late-option" not in served.api.get(f"/rooms/{room}").text
    served.send(f"rooms/{room}/ballots/b1/revision", options=["Porto", "Faro"])
    assert "not on this ballot: “Lisbon”." in served.api.get(f"/rooms/{room}").text
