"""What goes wrong in a study that is under way, and what its researcher then sees and does."""

import asyncio
import csv
import re
import time

import pytest
from playwright.sync_api import expect

from ropeteam import ScriptedModel
from ropeteam.study.analysis.study_source import of_study
from ropeteam.study.conductor import PATIENCE_SECONDS, Conductor
from ropeteam.study.design_file import new_study
from ropeteam.study.export import export
from ropeteam.study.records import collected
from ropeteam.values.errors import ModelError
from tests.study.small_study import DESIGN, written
from tests.study.test_group_template import without_practice
from tests.web.serving import until
from tests.web.study_serving import ServedStudy, go_on
from tests.web.test_study_crowd import also_at

WRITER = '{id: who, question: "Who wrote it?", answer: Jane Austen, advice: {right: {answer: Jane Austen}}}'
JAR = '{id: jar, question: "How many beans?", answer: 900, jar: a, advice: {low: {answer: 600}}}'
HEIGHT = '{id: peak, question: "How high is it?", answer: 5895, advice: {low: {answer: 5000}}}'


@pytest.fixture
def serve(running, tmp_path):
    def served(stage, more="", model=None):
        design = more + DESIGN.replace("  - kind: comp", f"  - {{kind: tasks, {stage}}}\n  - kind: comp")
        running.append(ServedStudy(written(tmp_path / "study", design), model))
        return running[-1]

    return served


def path_in(client, ending):
    return re.search(rf"/study/api/rooms/\w+/[\w/]*{ending}", client.get("/study/").text)[0]


def in_the_trial(served, **ids):
    client = served.participant(**ids)
    go_on(client, 0)
    return client


def answering(served, first, final, **ids):
    client = in_the_trial(served, **ids)
    path = path_in(client, "answers")
    for stage, answer in (("first", first), ("final", final)):
        assert client.post(path, json={"stage": stage, "answer": answer, "confidence": 0}).is_success
    assert go_on(client, 1).is_success
    return client


def records(served):
    return collected(served.study, time.time())


def exported_trials(served, tmp_path):
    file = export(served.study, records(served), tmp_path / "out")["trials.csv"]
    return [*csv.DictReader(file.read_text("utf-8-sig").splitlines())]


def later(served, seconds):
    served.server.site.conductor.clock = lambda: time.time() + seconds


@pytest.mark.parametrize(
    ("error", "cause"), [(KeyError("my words"), "KeyError"), (ModelError("No."), "Status 503")]
)
def test_every_servers_dashboard_shows_an_error_and_who_it_holds_up(serve, monkeypatch, error, cause):
    async def fail(*_):
        raise error

    served, other = (serve(f"task: advice, tasks: [{WRITER}]") for _ in range(2))
    client = served.participant()
    with monkeypatch.context() as broken:
        broken.setattr(Conductor, "submit", fail)
        assert go_on(client, 0).status_code >= 500
    page = until(lambda: "1 server error" in (page := other.api.get("/dashboard").text) and page)
    assert f"{cause} at <code>POST /study/api/next" in page and "my words" not in page
    assert "The server failed them on this screen" in page
    assert go_on(also_at(other, client), 0).is_success and "stuck" not in other.api.get("/dashboard").text


def test_someone_who_has_one_screen_open_for_long_may_be_stuck(serve):
    served = serve(f"task: advice, tasks: [{WRITER}]")
    client = in_the_trial(served)
    later(served, 20 * 60)
    client.get("/study/")
    assert "this screen open for 20 minutes" in served.api.get("/dashboard").text


class Hanging(ScriptedModel):
    async def generate(self, prompt, on_text=None):
        self.prompts.append(prompt)
        await asyncio.Event().wait()


@pytest.mark.parametrize(
    ("stage", "route", "body", "screens"),
    [
        ("task: chat, tasks: [{id: chair, scenario: furniture}]", "messages", {"text": "Why is that?"}, 1),
        ("task: plan, tasks: [study-4]", "plan", {"change": "say", "text": "Make it shorter."}, 2),
    ],
    ids=["chat", "plan"],
)
def test_a_model_that_hangs_traps_nobody(serve, stage, route, body, screens):
    served = serve(stage, "live_calls: 30\n", model := Hanging())
    client = in_the_trial(served)
    path = until(lambda: f"/{route}" in client.get("/study/").text and path_in(client, route))
    assert client.post(path, json=body).is_success
    until(lambda: model.prompts)
    assert go_on(client, 1).status_code == 400
    later(served, PATIENCE_SECONDS + 1)
    page = client.get("/study/").text
    assert "taking too long" in page and 'id="go-on"' in page
    assert "The teammate keeps them waiting" in served.api.get("/dashboard").text
    assert all(go_on(client, position + 1).is_success for position in range(screens))
    assert records(served)[0].trials[0].row["was_cut_short"] == 1


@pytest.mark.parametrize(
    ("task", "typed", "words", "retyped", "meant"),
    [
        (JAR, "1.200", "Write 1200.", "1,200", 1200),
        (JAR, "0", "from 1 up", "about 80", 80),
        (JAR, "12.5", "whole number", "1.2k", 1200),
        (HEIGHT, "5.900", "Write 5900, or for a decimal 5.9.", "5900", 5900),
        (HEIGHT, "about 3.142 km", "for a decimal 3.1420.", "3.1420", 3.142),
    ],
)
def test_a_number_in_doubt_is_asked_back(serve, task, typed, words, retyped, meant):
    served = serve(f"task: advice, tasks: [{task}]")
    client = in_the_trial(served)
    refused = client.post(path_in(client, "answers"), json={"stage": "first", "answer": typed})
    assert refused.status_code == 400 and words in refused.json()["error"]
    answering(served, retyped, retyped)
    assert records(served)[1].trials[0].row["initial"] == meant


def test_an_open_answer_is_rescored_for_all_who_gave_it(serve, visit, tmp_path):
    served = serve(f"task: advice, tasks: [{WRITER}]")
    for final in ("austen", "Austen", "Emily Brontë"):
        answering(served, "No idea", final)
    assert {(row["correct"], row["outcome"]) for row in exported_trials(served, tmp_path)} == {("0", "ns")}
    page = visit(served, "/dashboard")
    page.get_by_role("link", name="Score open answers").click()
    page.locator("#answer-1 select").select_option("Jane Austen")
    page.locator("#answer-1 button").click()
    expect(page.locator("#answer-1")).to_contain_text("given 2 times, 2 rescored")
    rows = exported_trials(served, tmp_path)
    assert [(row["correct"], row["outcome"], row["overridden"]) for row in rows] == [
        ("1", "pl", "final: austen → Jane Austen"),
        ("1", "pl", "final: Austen → Jane Austen"),
        ("0", "ns", ""),
    ]
    assert "set a measure in 2 of 3 trials" in of_study(served.study, records(served)).notes[0]

    page.goto(f"{served.url}/dashboard/participants/{rows[0]['participant']}")
    expect(page.locator("#screen-1 .pairs")).to_contain_text("Jane Austen Overridden was austen")
    told = page.locator("#screen-1 .history").text_content()
    assert told.count("gave a first answer") == 1 and "No idea (confidence 1 of 5)" in told
    page.locator("#override-1final select").select_option("")
    page.locator("#override-1final button").click()
    expect(page.get_by_text("Overridden")).to_have_count(0)


def test_without_aids_a_card_gives_no_hint_and_an_override_is_marked(serve, tmp_path):
    aids = "findings: false, origins: false, previews: false, confidence: false"
    served = serve(
        "task: plan, tasks: [study-3]", f"settings: {{planning: review, execution: review, {aids}}}\n"
    )
    client = in_the_trial(served)
    until(lambda: go_on(client, 1).is_success)
    [room] = re.findall(
        r"/study(/api/rooms/\w+)/decisions",
        until(lambda: "/decisions" in (page := client.get("/study/").text) and page),
    )[:1]
    while waiting := served.api.get(room, params={"wait": 30}).json()["waiting"]:
        assert set(waiting[0]["reasons"]) <= {"You review every action.", "Its tool counts as irreversible."}
        client.post(f"/study{room}/decisions?wait=30", json={"id": waiting[0]["id"], "decision": "accept"})
    assert go_on(client, 2).is_success
    [row] = exported_trials(served, tmp_path)
    path, body = (
        f"/api/participants/{row['participant']}/overrides",
        {"room": row["room"], "measure": "plan_quality"},
    )
    assert [served.api.post(path, json=body | {"value": each}).status_code for each in (6, "2")] == [400, 200]
    assert re.search(
        r"<dd>2 .*Overridden", served.api.get(f"/dashboard/participants/{row['participant']}").text
    )
    assert exported_trials(served, tmp_path)[0]["overridden"] == f"plan_quality: {row['plan_quality']} → 2"


def test_a_withdrawal_reaches_a_group_on_another_server(postgres_url, running, tmp_path):
    new_study(tmp_path / "study", "group")
    without_practice(tmp_path / "study")
    one, two = servers = [ServedStudy(tmp_path / "study") for _ in range(2)]
    running += servers
    people = [one.participant() for _ in range(3)]
    steps = [(), (), ("My group choosing the best site", "no"), None, (), ("Eastgate",)]
    for position, answers in enumerate(steps):
        for each in people:
            assert (each.get("/study/") if answers is None else go_on(each, position, *answers)).is_success
    leaver, stayer = people[0], also_at(two, people[1])
    for client, text in ((leaver, "My iguana prefers Eastgate."), (stayer, "I know the area.")):
        assert client.post(path_in(client, "messages"), json={"text": text}).is_success
    assert "iguana" in stayer.get("/study/").text
    pseudonym = records(one)[0].participant.id
    assert "iguana" in one.api.get(f"/dashboard/participants/{pseudonym}").text.partition('id="at-stake"')[2]
    assert one.api.delete(f"/api/participants/{pseudonym}").is_success
    page = stayer.get("/study/").text
    assert "iguana" not in page and "[withdrawn]" in page and "I know the area." in page
    assert stayer.post(path_in(stayer, "messages"), json={"text": "Still here."}).is_success
