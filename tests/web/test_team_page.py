"""The Team tab, in a browser."""

from playwright.sync_api import expect

from ropeteam import ScriptedModel
from tests.room.test_team import STEPS
from tests.room.test_team_talk import DANCE, MONDAY, READING, SAID, on
from tests.web.on_page import press
from tests.web.test_accessibility import flaws_of


def test_a_goal_is_shared_out_edited_and_done_on_the_page(serve, visit):
    served = serve(ScriptedModel(split_goal={"steps": STEPS}))
    room = served.open(request="Launch the site", purpose="group")
    path = f"/rooms/{room}/team"
    owner, ana = visit(served, path), visit(served, path, served.invite(room, "Ana"))
    ana.locator("#team-first-skills [name=skills]").fill("design, <b>React.js</b>, Node.js: 0.4")
    press(ana, "Add my skills")
    expect(owner.locator("#profile-Ana")).to_contain_text("<b>React.js</b>")
    node = ana.locator("#profile-Ana details", has_text="Node.js")
    node.locator("summary").click()
    press(node, "Correct")
    expect(node.locator("summary")).to_contain_text("0.70")

    press(owner, "Split and assign")
    expect(ana.locator("#task-t1")).to_contain_text("Ana has design at 0.7")
    expect(owner.locator("#task-t2")).to_contain_text("It needs 1 person with writing")
    owner.click("#take-t2")
    ana.click("#accept-t1")
    expect(owner.locator("#task-t1")).to_contain_text("Accepted")
    press(owner, "Edit step 3")
    owner.locator("#change-t3 [name=needs]").fill("")
    owner.locator("#change-t3").get_by_label("1. Draw the logo").uncheck()
    press(owner.locator("#change-t3"), "Save the step")
    expect(owner.locator("#task-t3")).to_contain_text("no special skill")

    owner.click("#team-start")
    ana.click("#finish-t1")
    owner.click("#rate-t1-5")
    expect(ana.locator("#profile-Ana")).to_contain_text("rated “Draw the logo” 5 of 5")
    assert served.view(room)["plan"]["steps"][2]["after"] == ["t2"]
    assert "Draw the logo (Ana)" in served.api.get(f"/api{path}/assignments.ics?member=Ana").text
    assert flaws_of(ana) == []


def test_people_and_steps_load_from_pasted_cells(serve):
    served = serve()
    room = served.open(request="Fix the shed", purpose="group")
    tables = {
        "team": "Name\tSkills\nDee\twelding\n",
        "tasks": "Task\tHours\tNeeds\nWeld the door\t2\twelding\n",
    }
    assert served.send(f"rooms/{room}/team/tables", **tables)["team"]["steps"][0]["members"] == {
        "Dee": "welding"
    }
    assert "Accept for Dee" in served.api.get(f"/rooms/{room}/team").text
    refused = served.api.put(f"/api/rooms/{room}/team/profiles/Dee", json={"away": "next week"})
    assert "2027-01-04" in refused.json()["error"]
    weekly = "Tue and Thu from 2099-01-06 until 2099-06-25"
    served.send(f"rooms/{room}/team/profiles/Dee", "PUT", away=weekly)
    assert f'name="away" value="{weekly}"' in served.api.get(f"/rooms/{room}/team").text
    served.send(f"rooms/{room}/team/profiles/Dee", "DELETE")
    assert "Weld the door" in served.api.get(f"/api/rooms/{room}/team/assignments.csv").text
    assert served.view(room)["team"]["gaps"][0]["missing"] == {"welding": 1}


def test_the_page_shows_a_room_in_which_a_step_on_offer_was_removed(serve):
    served = serve()
    room = served.open(request="Fix the shed", purpose="group")
    ana, steps = served.client(served.invite(room, "Ana")), f"rooms/{room}/team/steps"
    for step, member in (("t1", "owner"), ("t2", "Ana")):
        served.send(steps, text=f"Paint wall {step}")
        served.send(f"{steps}/{step}/pin", member=member)
    ana.post(f"/api/{steps}/t2/accept", json={}).raise_for_status()
    assert served.send(f"{steps}/t1/swap", other="t2")["team"]["offers"]
    served.send(f"rooms/{room}/pause")
    served.send(f"{steps}/t1", "DELETE")
    assert "offered to swap" not in ana.get(f"/rooms/{room}/team").raise_for_status().text


def test_what_was_said_is_confirmed_and_the_days_are_chosen_on_the_page(serve, visit):
    steps = [*DANCE[:2], {"text": "Weld the rail", "skill": "welding", "after": [1]}]
    served = serve(ScriptedModel(split_goal={"steps": steps}, has_skill="false", **READING))
    room = served.open(request="Hold a barn dance", purpose="group")
    path, token = f"/rooms/{room}/team", served.invite(room, "Ana")
    served.send(f"rooms/{room}/facilitation/role", "PUT", role="silent")
    for name in ("Ana", "Ben"):
        sent = served.client(token).post(
            f"/api/rooms/{room}/discussion/messages", json={"text": SAID[name][0]}
        )
        sent.raise_for_status()
    owner, ana = visit(served, path), visit(served, path, token)
    owner.locator("#team-first-skills [name=skills]").fill("no welding")
    press(owner, "Add my skills")
    press(owner, "Split and assign")
    wiring, books = (ana.locator("#team-claims li", has_text=SAID[name][0]) for name in ("Ana", "Ben"))
    expect(wiring).to_contain_text("Can do: electrical")
    expect(owner.locator("#profile-owner")).to_contain_text("“no welding” is not counted as welding")
    expect(owner.locator("#team-claims").get_by_role("button")).to_have_count(0)
    expect(ana.locator("#asked-t3")).to_contain_text("Could you take it?")
    assert flaws_of(ana) == []
    press(wiring, "That’s right")
    expect(wiring).to_have_count(0)
    press(books, "Not so")
    expect(owner.locator("#team-claims")).to_have_count(0)
    expect(owner.locator("#task-t2")).to_contain_text("Nobody can do it")
    ana.click("#decline-t3")
    expect(ana.locator("#asked-t3")).to_contain_text("Asked, as the nearest")

    press(owner, "Start and working days")
    owner.locator("#team-calendar [name=start]").fill(str(MONDAY))
    owner.locator("#team-calendar").get_by_label("Mon").uncheck()
    owner.locator("#team-calendar").get_by_label("Sat").check()
    press(owner, "Plan by these days")
    expect(ana.locator("#task-t1")).to_contain_text(on(1))
    press(owner, "Edit step 1")
    owner.locator("#change-t1 [name=wait_days]").fill("4")
    press(owner.locator("#change-t1"), "Save the step")
    expect(ana.locator("#task-t1")).to_contain_text("then a wait of 4 days")
    expect(ana.locator("#task-t3")).to_contain_text(on(5))
