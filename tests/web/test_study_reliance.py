"""The reliance template in a real browser."""

import re
import time

from playwright.sync_api import expect

from ropeteam.study.design_file import new_study
from ropeteam.study.records import collected
from ropeteam.study.tasks.advice_task import AdviceTask
from tests.study.test_plan_template import rewrite
from tests.web.study_serving import ServedStudy
from tests.web.study_walk import overhear, walk_through

CONDITIONS = ("control", "disclaimer", "highlight", "implicit")


def answer(page, estimate, sure, button):
    if page.locator(".advice-choices").count():
        page.locator(".advice-choices input").first.check()
    else:
        page.locator("#question input[name=answer]").fill(estimate)
    page.locator(".advice-scale").get_by_label(sure).check()
    page.get_by_role("button", name=button).click()


def test_a_participant_answers_twice_and_gets_neither_truth_nor_condition(tmp_path, running, blank_page):
    new_study(folder := tmp_path / "study", "reliance")
    all_implicit = [(f"{{intervention: {name}}}", "{intervention: implicit}") for name in CONDITIONS]
    rewrite(
        folder,
        *all_implicit,
        *((f"file: {name}", f"draw: 1\n    file: {name}") for name in ("logic", "jars")),
    )
    running.append(served := ServedStudy(folder))
    page = blank_page()
    received = overhear(page)
    page.goto(f"{served.url}/study/")

    def in_room(page):
        assert not page.locator(".advice, #go-on").count()
        assert "The last step is left" not in " ".join(received[seen[-1] :])
        answer(page, "1,000", "2", "Answer and see the advice")
        expect(page.locator(".advice")).to_contain_text("The last step is left to you.")
        if page.locator("#question img").count():
            page.reload()
            expect(page.locator("#q1-answers")).to_contain_text("2 of 5")
            assert page.locator("#question img").evaluate("image => image.naturalWidth") == 440
        answer(page, "900", "5", "Give final answer")
        expect(page.locator("#go-on")).to_be_visible()
        seen.append(len(received))

    seen = [0]
    walk_through(page, served, in_room)
    [record] = collected(served.study, time.time())
    logic, jar = (trial.row for trial in record.trials)
    assert (record.row["status"], record.row["live_calls"], logic["final"]) == ("finished", 0, "A")
    assert [jar[name] for name in ("initial", "final", "confidence_before", "confidence_after")] == [
        1000,
        900,
        2,
        5,
    ]
    assert jar["seconds_before"] > 0 and jar["seconds_after"] > 0
    task = AdviceTask.model_validate(record.trials[0].trial.task)
    conclusion = task.advice[logic["advice_level"]].explanation[-25:]
    secrets = [*CONDITIONS, "truth", jar["task"], "very_low", "very_high", "about_right"]
    texts = " ".join(received)
    assert conclusion not in texts
    assert not re.findall(rf"(?<![\w.-])(?:{'|'.join(secrets)}|{jar['truth']}|{jar['advice']})\b", texts)
