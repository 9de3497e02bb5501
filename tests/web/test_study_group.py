"""The group template in real browsers."""

import time

import pytest
from playwright.sync_api import expect

from ropeteam.study.design_file import new_study
from ropeteam.study.records import collected
from tests.study.test_group_template import without_practice
from tests.study.test_plan_template import rewrite
from tests.web.study_serving import ServedStudy
from tests.web.study_walk import answer_and_go_on, overhear, walk_through


@pytest.mark.parametrize("facilitator", ["false", "true"])
def test_a_group_decides_shares_out_and_scores_and_no_brief_leaks(tmp_path, running, blank_page, facilitator):
    new_study(folder := tmp_path / "study", "group")
    without_practice(folder)
    rewrite(
        folder,
        ("size: 3", "size: 2"),
        ("unaided: {facilitator: false}", f"secret_one: {{facilitator: {facilitator}}}"),
        ("facilitated: {facilitator: true}", f"secret_two: {{facilitator: {facilitator}}}"),
        ("support: facilitated", "support: secret_two"),
    )
    running.append(served := ServedStudy(folder))
    pages = [blank_page() for _ in range(2)]
    received = [overhear(page) for page in pages]
    for page in pages:
        page.goto(f"{served.url}/study/")
        walk_through(page, served, None, until="#lobby, #brief, :text('has a facilitator')")
    for page in pages:
        expect(page.locator("#lobby")).to_have_count(0)
        walk_through(page, served, lambda page: None, until="#discussion")
    briefs = [set(page.locator("#brief li").all_text_contents()) for page in pages]

    def each_clicks(button):
        for page in pages:
            page.locator(button).click()

    def each_goes_on():
        for page in pages:
            page.locator("#go-on").wait_for()
            assert not page.locator("a[href^='/rooms']").count()
            answer_and_go_on(page, served)

    if facilitator == "true":
        each_clicks("#ready")
        each_clicks("#pass")
        expect(pages[0].locator("#unsaid")).to_be_visible()
    pages[0].locator("#say textarea").fill("Eastgate floods, so I prefer Millbrook.")
    pages[0].keyboard.press("Enter")
    pages[1].reload()
    expect(pages[1].locator("#messages")).to_contain_text("so I prefer Millbrook")
    each_clicks("#ready")
    for page in pages:
        page.get_by_role("combobox", name="Millbrook").select_option("1")
        page.locator("#cast-b1").click()
    for page in pages if facilitator == "true" else ():
        page.get_by_role("radio", name="Approve").check()
        page.locator("#cast-b2").click()
    assert bool(pages[0].locator(".talk-teammate").count()) == (facilitator == "true")
    each_goes_on()

    for page, level in zip(pages, ("Good", "Expert"), strict=True):
        for radio in page.get_by_role("radio", name=level).all():
            radio.check()
        page.locator("#declare").click()
    for page in pages:
        page.locator("#team-list").wait_for()
        for button in [each.get_attribute("id") for each in page.locator("[id^=accept-]").all()]:
            page.locator(f"#{button}").click()
    each_goes_on()
    for page in pages:
        for radio in page.get_by_role("radio", name="4").all():
            radio.check()
        page.locator("[id^=cast-]").click()
    each_goes_on()
    for page in pages:
        walk_through(page, served, None)

    for record in collected(served.study, time.time()):
        row = record.trials[0].row
        assert (record.row["status"], record.row["live_calls"]) == ("finished", 0)
        assert (row["correct"], row["hidden_shared"], row["steps_accepted"], row["evaluation"]) == (
            1,
            0.111,
            1,
            4,
        )
    for heard, own, others in zip(received, briefs, briefs[::-1], strict=True):
        everything = " ".join(heard)
        assert all(fact in everything for fact in own) and len(others - own) >= 4
        assert not [each for each in (*(others - own), "secret_", "hidden_") if each in everything]


def test_a_newcomer_practises_all_four_parts_alone(tmp_path, running, blank_page):
    new_study(folder := tmp_path / "study", "group")
    running.append(served := ServedStudy(folder))
    (page := blank_page()).goto(f"{served.url}/study/")
    walk_through(page, served, lambda page: None, until="#discussion")
    expect(page.locator("h1")).to_contain_text("Practice")
    page.locator("#ready").click()
    page.get_by_role("combobox", name="The cafe").select_option("1")
    page.locator("#cast-b1").click()
    answer_and_go_on(page, served)
    page.get_by_role("radio", name="Good").check()
    page.locator("#declare").click()
    page.locator("[id^=accept-]").click()
    answer_and_go_on(page, served)
    page.get_by_role("radio", name="4").check()
    page.locator("[id^=cast-]").click()
    answer_and_go_on(page, served)
    expect(page.locator("#lobby")).to_be_visible()
