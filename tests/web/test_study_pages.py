"""What a participant's browser gets, in any study."""

import re

import pytest

from tests.study.small_study import DESIGN, written
from tests.web.study_serving import ServedStudy


@pytest.fixture
def served(tmp_path, running):
    running.append(ServedStudy(written(tmp_path / "study")))
    return running[-1]


def go_on(client, position, *answers):
    body = {"position": position, "answers": {str(place): text for place, text in enumerate(answers)}}
    return client.post("/study/api/next", json=body)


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
    go_on(client, 1, "3")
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
