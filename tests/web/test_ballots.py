import time

from playwright.sync_api import expect

from ropeteam import ScriptedModel
from tests.group.facilitation.talking import OFFSITE, group_model
from tests.reliance.advisers import CAPITAL, adviser
from tests.room.bank import NOTE, RENT
from tests.web.on_page import press, tab_to
from tests.web.serving import until
from tests.web.test_accessibility import flaws_of


def test_a_deadline_outlasts_its_server_and_starts_the_plan_with_nobody_looking(serve, bank, monkeypatch):
    first = serve()
    room = first.open(RENT, planning="review", execution="auto")
    first.invite(room, "Ana")
    first.send(f"rooms/{room}/ballots", about="plan", quorum=1, seconds=3600)
    view = first.send(f"rooms/{room}/ballots/b1/votes", stance="approve")
    first.close()
    assert (view["ballots"]["holding_plan"], bank.paid) == ("b1", [])
    serve()
    monkeypatch.setattr("time.time", lambda now=time.time: now() + 3600)
    assert until(lambda: bank.paid) == [("landlord", 600)]


def test_two_people_object_revise_rank_and_score_on_the_page(serve, visit):
    served = serve(ScriptedModel(revise_text="We meet on Tuesday."))
    room = served.open(RENT, planning="review")
    path, api = f"/rooms/{room}/ballots", f"rooms/{room}/ballots"
    owner, ana = visit(served, path), visit(served, path, served.invite(room, "Ana"))
    press(owner, "A statement")
    form = owner.locator("#weigh-statement")
    form.get_by_label("Statement").fill("We meet on <b>Monday</b>.")
    form.get_by_label("Veto").check()
    press(form, "Open the ballot")
    ana.get_by_label("Object", exact=True).check()
    ana.locator("#vote-b1").get_by_label("Reason").fill("A zebra holiday")
    press(ana, "Vote")
    expect(owner.locator("#voters-b1")).to_contain_text("1 of 2 voted")
    assert "zebra" not in owner.content()
    owner.locator("#vote-b1").get_by_label("Approve").check()
    press(owner, "Vote")
    expect(ana.locator("#b2 > .ballot-text ins")).to_contain_text("Tuesday")
    expect(owner.locator("#since-b2")).to_contain_text("A zebra holiday")

    served.send(api, about="options", options=["Oslo", "Rome"])
    served.send(f"{api}/b3/votes", ranking=[["Oslo", "Rome"]])
    ana.locator("#vote-b3").get_by_label("Rome").focus()
    ana.keyboard.type("1")
    tab_to(ana, "Abstain")
    ana.keyboard.press("Shift+Tab")
    ana.keyboard.press("Enter")
    expect(owner.locator("#result-b3")).to_contain_text("“Rome” was chosen.")

    served.send(api, about="plan", criteria=["fit: cost"])
    ana.locator("#vote-b4").get_by_label("4", exact=True).check()
    press(ana.locator("#b4"), "Vote")
    expect(ana.locator("#sealed-b4")).to_contain_text("fit: cost 4")
    assert flaws_of(ana) == []


def test_the_page_offers_the_rooms_answer_and_advice_for_a_ballot(serve):
    served = serve(adviser(0.9))
    room = served.open(NOTE, execution="auto")
    served.send(f"rooms/{room}/advice/questions", text=CAPITAL.text, choices=CAPITAL.choices)
    page = served.api.get(f"/rooms/{room}/ballots").text
    assert 'id="open-weigh-final"' in page
    assert "Canberra" in page.partition('<form id="weigh-advice"')[2].partition("</form>")[0]


def test_a_ballot_that_has_settled_its_question_offers_no_rewording(serve):
    served = serve(group_model())
    room = served.send("rooms", request=OFFSITE, purpose="group")["room"]
    served.invite(room, "Ana")
    served.send(f"rooms/{room}/facilitation/phase", "PUT", phase="weighing")
    served.send(f"rooms/{room}/ballots/b1/votes", ranking=["Porto"])
    assert "reword-b1" in served.api.get(f"/rooms/{room}/ballots").text
    served.send(f"rooms/{room}/facilitation/phase", "PUT", phase="deciding", option="Porto")
    page = served.api.get(f"/rooms/{room}/ballots").text
    assert "reword-b1" not in page and "reword-b2" in page
