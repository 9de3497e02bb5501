"""The agency template in a real browser."""

import re
import time

from playwright.sync_api import expect

from ropeteam.study.design_file import new_study
from ropeteam.study.records import collected
from ropeteam.study.tasks.chat import stand_in_model
from tests.study.test_plan_template import rewrite
from tests.web.study_serving import ServedStudy
from tests.web.study_walk import overhear, walk_through


def test_a_participant_talks_with_three_teammates_and_sees_no_dial(tmp_path, running, blank_page):
    new_study(folder := tmp_path / "study", "agency")
    renamed = [(f"  {level}:  #", f"  secret_{level}:  #") for level in ("low", "medium", "high")]
    rewrite(folder, ("min_messages: 6, max_messages: 15", "min_messages: 2, max_messages: 2"), *renamed)
    running.append(served := ServedStudy(folder, stand_in_model()))
    page = blank_page()
    received = overhear(page)
    page.goto(f"{served.url}/study/")

    def in_room(page):
        for number, text in enumerate(("I'd rather have something plain.", "No, I disagree."), 1):
            expect(page.locator(".talk-teammate")).to_have_count(number)
            expect(page.locator("#go-on")).to_have_count(0)
            page.locator("#say textarea").fill(text)
            page.keyboard.press("Enter")
            expect(page.locator(".talk-turn.person")).to_have_count(number)
            if number == 1 and page.get_by_role("heading", name="Teammate 2").count():
                page.reload()
        expect(page.locator("#go-on")).to_be_visible()
        assert not page.locator("a[href^='/rooms']").count()

    walk_through(page, served, in_room)
    [record] = collected(served.study, time.time())
    rows = [trial.row for trial in record.trials]
    assert (record.row["status"], record.row["comparison_agency"]) == ("finished", rows[0]["agency"])
    by_agency = sorted(rows, key=lambda row: row["measured_agency"])
    assert (by_agency[0]["agency"], by_agency[-1]["agency"]) == ("secret_low", "secret_high")
    everything = " ".join(received)
    assert "I disagree" in everything
    assert not re.findall(r"secret_|follower|adviser|leader|intentionality|dial-|/chart|/scores", everything)
