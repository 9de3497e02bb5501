"""Many participants at once: at one address, in a lobby, and on two servers with one database."""

import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from ropeteam.room.log import Log
from ropeteam.study.records import Records, records_of
from ropeteam.study.tasks.chat import stand_in_model
from ropeteam.web import rates
from tests.study.small_study import DESIGN, IN_GROUPS, written
from tests.web.serving import PATIENCE_SECONDS, events_in, until
from tests.web.study_serving import ServedStudy, go_on

WITH_A_TRIAL = DESIGN.replace(
    "  - kind: comp",
    """  - kind: tasks
    task: advice
    tasks: [{id: sum, question: "What is 3 + 4?", answer: 7, advice: {wrong: {answer: 8}}}]
  - kind: comp""",
)


def serve(running, folder, design):
    running.append(ServedStudy(written(folder, design)))
    return running[-1]


def past_the_check(client):
    assert go_on(client, 0).is_success and go_on(client, 1, "4").is_success
    return client


def following(client):
    """The stream that their page names."""
    [path] = re.findall(r'data-live="([^"]+)"', client.get("/study/").text)
    return client.stream("GET", path.replace("&amp;", "&"))


def also_at(served, client):
    """The same browser, sent to another server."""
    other = served.client()
    other.headers["Origin"], other.cookies = served.url, client.cookies
    return other


def test_an_arrival_costs_its_address_one_request(running, tmp_path, monkeypatch):
    monkeypatch.setattr(rates, "STRANGERS_BURST", 4)
    monkeypatch.setattr(rates, "REQUESTS_A_SECOND", 0)
    served = serve(running, tmp_path / "study", DESIGN)
    people = [past_the_check(served.participant()) for _ in range(3)]
    made_up = [{"Cookie": f"ropeteam_small=rs_{number}"} for number in range(2)]
    assert [served.client().get("/study/?back", headers=each).status_code for each in made_up] == [400, 429]
    assert all(each.get("/study/").is_success for each in people)


def test_those_who_come_too_late_go_back_to_prolific_with_their_code(running, tmp_path):
    design = f"per_condition: 1\n{DESIGN}".replace("CNO", "CNO, full: CFULL")
    served = serve(running, tmp_path / "study", design)
    people = [served.participant(PROLIFIC_PID=f"p{number}") for number in range(4)]
    pages = [past_the_check(each).get("/study/").text for each in people]
    pages.append(served.participant(PROLIFIC_PID="last").get("/study/").text)
    onward = "url=https://app.prolific.com/submissions/complete?cc=CFULL"
    assert [onward in page for page in pages] == [False, False, False, True, True]


def test_a_lobby_that_times_out_sends_its_page_back_to_prolific(running, tmp_path):
    served = serve(running, tmp_path / "study", IN_GROUPS.replace("CNO", "CNO, no_group: CALONE"))
    client = past_the_check(served.participant(PROLIFIC_PID="abc"))
    with following(client) as response:
        events = events_in(response)
        assert "1 of 2 are here" in next(events)[1]
        served.server.site.conductor.clock = lambda: time.time() + 61
        served.server.site.pulse.beat()
        assert next(events)[0] == "closed"
    assert "url=https://app.prolific.com/submissions/complete?cc=CALONE" in client.get("/study/").text
    assert served.api.get("/dashboard/bonus.csv").text == "abc,0.50\n"


def test_the_dashboards_records_follow_each_change(running, tmp_path):
    served = serve(running, tmp_path / "study", DESIGN)
    moving, failing, _ = (served.participant() for _ in range(3))
    go_on(failing, 0)
    reader, now = Records(served.study), time.time()
    before = reader.latest(now)
    go_on(moving, 0)
    go_on(failing, 1, "3")
    assert [new is old for new, old in zip(reader.latest(now), before, strict=True)] == [False, False, True]
    assert reader.latest(now + 3_600) == records_of(served.study, now + 3_600)


def test_two_servers_form_each_group_once_and_keep_the_balance(postgres_url, running, tmp_path):
    servers = [serve(running, tmp_path / "study", IN_GROUPS) for _ in range(2)]
    first = past_the_check(servers[0].participant())
    with following(first) as response, ThreadPoolExecutor(11) as pool:
        events = events_in(response)
        assert "1 of 2 are here" in next(events)[1]
        others = [servers[1], *servers * 5]
        assert all(
            pool.map(lambda each: past_the_check(each.participant()).get("/study/").is_success, others)
        )
        assert "closed" in (name for name, _ in events)
    people = [each.participant for each in records_of(servers[0].study, time.time())]
    assert set(Counter(each.group_id for each in people).values()) == {2}
    assert Counter((each.condition, each.rank) for each in people) == {
        (condition, rank): 2 for condition in ("warm", "cold", "dry") for rank in (0, 1)
    }


def test_a_trial_goes_on_across_two_servers_and_is_erased_from_both(postgres_url, running, tmp_path):
    one = serve(running, tmp_path / "study", WITH_A_TRIAL)
    one.api.get("/dashboard/preview?condition=dry")
    two = serve(running, tmp_path / "study", WITH_A_TRIAL)
    assert "This is a preview" in one.api.get("/study/").text
    here = one.participant()
    go_on(here, 0)
    there = also_at(two, here)
    with ThreadPoolExecutor(2) as pool:
        pages = list(pool.map(lambda client: client.get("/study/").text, (here, there)))
    [path] = set(re.findall(r"/study/api/rooms/\w+/advice/questions/q1/answers", "".join(pages)))
    with following(here) as response:
        events = events_in(response)
        assert there.post(path, json={"stage": "first", "answer": "6"}).json() == {"plan_version": 0}
        assert "Your final answer" in next(html for name, html in events if name == "page")
        assert here.post(path, json={"stage": "final", "answer": "8"}).is_success
        assert [go_on(client, 1).status_code for client in (there, here)] == [200, 409]
        assert "closed" in (name for name, _ in events)
    [record] = records_of(one.study, time.time())
    assert [record.trials[0].row[name] for name in ("initial", "final")] == [6, 8]
    assert there.post("/study/api/withdraw", json={}).is_success
    assert one.api.get(f"/api/rooms/{record.trials[0].row['room']}").status_code == 404
    amended = serve(running, tmp_path / "study", WITH_A_TRIAL.replace("Thanks.", "Bye."))
    assert also_at(amended, one.api).get("/study/?back").status_code == 400


def test_the_teammate_begins_though_the_stream_that_opened_its_room_closed(running, tmp_path, monkeypatch):
    chat = "  - {kind: tasks, task: chat, tasks: [{id: chair, scenario: furniture}]}\n  - kind: comp"
    design = "live_calls: 9\n" + DESIGN.replace("  - kind: comp", chat)
    running.append(served := ServedStudy(written(tmp_path / "study", design), stand_in_model()))
    began, may_go_on, is_open, begin = threading.Event(), threading.Event(), threading.Event(), Log.begin

    def begin_slowly(*given):
        began.set()
        may_go_on.wait(PATIENCE_SECONDS)
        begin(*given)
        is_open.set()

    monkeypatch.setattr(Log, "begin", begin_slowly)
    client = served.participant()
    assert go_on(client, 0).is_success
    with client.stream("GET", "/study/live?position=0"):  # The last page's stream, as the browser leaves it.
        assert began.wait(PATIENCE_SECONDS)
    until(lambda: not served.server.site.pulse.listeners)
    may_go_on.set()
    assert is_open.wait(PATIENCE_SECONDS)
    until(lambda: "talk-teammate" in client.get("/study/").text)
