"""What a participant's browser gets, in any study."""

import html
import json
import re
from dataclasses import replace

import pytest

from ropeteam.study import enrolment
from ropeteam.study.conductor import Place
from ropeteam.study.tasks.chat import stand_in_model
from ropeteam.web.study.journey import mark_of
from tests.models.servers import dead_address
from tests.study.small_study import DESIGN, opened, written
from tests.web.serving import events_in, until
from tests.web.study_serving import ServedStudy, go_on


@pytest.fixture
def served(tmp_path, running):
    running.append(ServedStudy(written(tmp_path / "study")))
    return running[-1]


def test_a_second_tab_and_another_browser_find_the_same_place(served):
    client = served.participant(PROLIFIC_PID="abc", STUDY_ID="s1", SESSION_ID="x1")
    assert [go_on(client, 0).status_code for _ in range(2)] == [200, 409]
    page = served.participant(PROLIFIC_PID="abc").get("/study/").text
    assert "What is 2 + 2?" in page


def test_each_outcome_goes_back_to_prolific_with_its_code(served):
    client = served.participant(PROLIFIC_PID="abc")
    assert client.post("/study/api/refuse", json={}).is_success
    assert "url=https://app.prolific.com/submissions/complete?cc=CNO" in client.get("/study/").text
    client = served.participant(PROLIFIC_PID="def")
    go_on(client, 0)
    assert "wrong" in go_on(client, 1, "3").json()["error"]
    assert "wrong" in go_on(client, 1, "3").json()["error"]  # A double tap.
    [sent] = re.findall(r'api/next[^>]*data-body="([^"]+)"', client.get("/study/").text)
    client.post("/study/api/next", json=json.loads(html.unescape(sent)) | {"answers": {"0": "3"}})
    assert "cc=COUT" in client.get("/study/").text


def test_someone_who_withdraws_goes_back_with_the_latest_code(served, tmp_path, running):
    served.participant(PROLIFIC_PID="abc")
    running.append(ServedStudy(written(tmp_path / "study", DESIGN.replace("CNO", "CNO, withdrawn: CGONE"))))
    client = running[-1].participant(PROLIFIC_PID="abc")
    assert client.post("/study/api/withdraw", json={}).is_success
    assert "url=https://app.prolific.com/submissions/complete?cc=CGONE" in client.get("/study/").text
    assert running[-1].api.get("/dashboard/bonus.csv").text == ""


def test_a_participant_reaches_nothing_of_the_researchers(served):
    client = served.participant()
    for path in ("/dashboard", "/api/rooms", "/api/offer", "/study/api/rooms", "/study/api/lessons"):
        assert (path, client.get(path).status_code in (401, 403, 404)) == (path, True)
    assert client.post("/study/api/rooms", json={"request": "Pay"}).status_code == 404


def test_without_cookies_a_visitor_is_told_so(served):
    client = served.client()
    onward = client.get("/study/").headers["location"]
    client.cookies.clear()
    assert "needs cookies" in client.get(onward).text


def test_a_link_with_no_id_in_it_is_explained(served):
    page = served.client().get("/study/", params={"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"})
    assert page.status_code == 400 and "from Prolific" in page.text and "Sign out" not in page.text


def test_the_dashboard_finds_someone_by_their_prolific_id(served):
    go_on(served.participant(PROLIFIC_PID="abc"), 0)
    found = served.api.get("/dashboard/find", params={"prolific_id": " ABC"}, follow_redirects=True)
    assert "They got this far" in found.text
    assert served.api.get("/dashboard/find", params={"prolific_id": "abd"}).status_code == 400


def test_the_researcher_learns_that_the_teammate_was_stopped(tmp_path, running):
    design = DESIGN.replace(
        "  - kind: comp", "  - {kind: tasks, task: plan, tasks: [study-4]}\n  - kind: comp"
    )
    served = ServedStudy(written(tmp_path / "study", design))
    running.append(served)
    served.api.headers["Origin"] = served.url
    served.api.get("/dashboard/preview?condition=dry")
    person, pages = served.participant(), []
    for client in (person, served.api):
        go_on(client, 0)
        until(lambda client=client: "go-on" in client.get("/study/").text)
        [path] = set(re.findall(r"/study/api/rooms/\w+/plan", client.get("/study/").text))
        # A command lifts a fault's pause for one more try, so only a room at rest is surely paused.
        assert client.post(f"{path}?wait=30", json={"change": "say", "text": "Make it shorter."}).is_success
        pages.append(client.get("/study/").text)
    assert all("not your fault" in page for page in pages)
    assert ["used up" in page for page in pages] == [False, True]
    assert [go_on(person, position).status_code for position in (1, 2)] == [200, 200]
    assert "stopped the teammate in 1 trial." in served.api.get("/dashboard").text
    served.api.get("/dashboard/preview/end")
    assert served.api.get("/study/?back").status_code == 400


def test_the_dashboard_shows_the_funnel_a_replay_and_previews(served):
    client = served.participant()
    go_on(client, 0)
    go_on(client, 1, "4")
    page = served.api.get("/dashboard").text
    [replay] = re.findall(r'href="(/dashboard/participants/\w+)"', page)
    assert "Funnel" in page and "What is 2 + 2?" in served.api.get(replay).text
    assert (
        "This is a preview" in served.api.get("/dashboard/preview?condition=dry", follow_redirects=True).text
    )
    assert served.api.delete(replay.replace("/dashboard", "/api")).is_success
    assert "You have withdrawn" in client.get("/study/").text


def test_a_full_chat_takes_no_message_from_a_second_tab(tmp_path, running):
    chat = "  - {kind: tasks, task: chat, tasks: [{id: chair, scenario: furniture}]}\n  - kind: comp"
    limits = "live_calls: 20\nsettings: {min_messages: 1, max_messages: 2}\n"
    design = limits + DESIGN.replace("  - kind: comp", chat)
    running.append(served := ServedStudy(written(tmp_path / "study", design), stand_in_model()))
    client = served.participant()
    go_on(client, 0)
    [path] = set(re.findall(r"/study/api/rooms/\w+/discussion/messages", client.get("/study/").text))
    replies = [client.post(path, json={"text": text}) for text in ("Oak?", "Or birch?", "Or steel?")]
    assert [each.status_code for each in replies] == [200, 200, 400]
    assert "no more messages" in replies[-1].json()["error"]
    assert "Or steel?" not in client.get("/study/").text
    until(lambda: go_on(client, 1).is_success)


def test_a_page_is_sent_again_when_only_its_continue_button_has_changed(tmp_path):
    study = opened(tmp_path / "study")
    participant, _ = enrolment.arrive(study, {}, 0)
    place = Place(participant, study.screens_of(participant))
    assert mark_of(place) == mark_of(replace(place)) != mark_of(replace(place, may_go_on=False))


def test_a_tab_that_was_opened_for_someone_else_sends_nothing(served):
    client = served.participant(PROLIFIC_PID="abc")
    pages = [client.get("/study/").text, go_on(client, 0) and client.get("/study/").text]
    paths = set(re.findall(r'data-send="POST ([^"]+)"', "".join(pages)))
    client.get("/study/", params={"PROLIFIC_PID": "def"})
    assert [client.post(path, json={"position": 0}).status_code for path in paths] == [409] * 3
    assert "May we?" in client.get("/study/").text


def test_the_researcher_sees_a_dead_model_and_the_warnings_before_anyone_comes(tmp_path, running, caplog):
    design = "live_calls: 9\n" + DESIGN.replace("May we?", "[Before launching, say who you are.]")
    with dead_address() as url:
        running.append(served := ServedStudy(written(tmp_path / "study", design), f"{url}/v1"))
        with served.api.stream("GET", "/dashboard/live") as response:
            page = next(each for _, each in events_in(response) if "The model isn’t ready" in each)
    assert "Participants would see the note" in page and "Model not ready" in caplog.text
