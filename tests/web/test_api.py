"""The commands over HTTP, and how the server carries rooms on."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

import ropeteam
from ropeteam import ScriptedModel
from ropeteam.models import readiness
from ropeteam.models.progress import ProgressBar
from ropeteam.room.hosting import room_cache
from tests.room.bank import DEBT, GYM, NOTE, RENT, step
from tests.web.serving import PATIENCE_SECONDS, StallingModel, bank_file, events_in, until

SECRET = "maple-4242"
LOGIN = step("login", "log_in", {"user": "me", "password": SECRET}, text=f"Log in with {SECRET}")
PLANNED = {"steps": [{"id": "bills", "text": "List the bills", "tool": "get_bills"}]}


@pytest.fixture
def webhook():
    """A URL of this test's own, and the bodies that it has received."""
    received = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", received
        server.shutdown()


def texts(view):
    return [each["text"] for each in view["plan"]["steps"]]


def test_a_decision_sent_twice_pays_once_and_a_late_one_is_told(serve, bank):
    served = serve()
    room = served.open(RENT)
    for _ in range(2):
        assert served.send(f"rooms/{room}/decisions", id="w1", decision="accept")["status"] == "done"
    late = served.api.post(f"/api/rooms/{room}/decisions", json={"id": "w1", "decision": "reject"})
    assert (late.status_code, bank.paid) == (409, [("landlord", 600)])
    assert "already decided: accept, by owner" in late.json()["error"]


def test_an_edit_of_an_older_plan_is_told(serve):
    served = serve()
    room = served.open(RENT, GYM, planning="review")
    version = served.view(room)["plan_version"]
    served.send(f"rooms/{room}/plan", change="delete", step="gym", version=version)
    stale = {"change": "edit", "step": "gym", "text": "Pay the club", "version": version}
    assert served.api.post(f"/api/rooms/{room}/plan", json=stale).status_code == 409
    assert texts(served.send(f"rooms/{room}/plan", change="undo")) == ["Do rent", "Do gym"]


def test_an_edit_takes_typed_values_and_keeps_a_secret_that_was_left_alone(serve, bank):
    served = serve()
    room = served.open(LOGIN, RENT, planning="review", execution="auto")
    shown = served.view(room)["plan"]["steps"][0]["arguments"]
    served.send(f"rooms/{room}/plan", change="edit", step="login", fields={**shown, "user": "4411"})
    view = served.send(
        f"rooms/{room}/plan",
        change="edit",
        step="rent",
        fields={"to": "gym", "amount": "5"},
        details="A\n  b",
    )
    assert view["plan"]["steps"][1]["details"] == [{"text": "A", "details": ["b"]}]
    served.decide(room, "accept")
    assert (bank.logins, bank.paid) == ([("4411", SECRET)], [("gym", 5)])


@pytest.mark.parametrize("has_secret_parameter", [True, False])
def test_secrets_are_masked_wherever_a_room_is_read(serve, bank, has_secret_parameter):
    served = serve() if has_secret_parameter else serve(tools=[bank.save_note, bank.pay])
    first = LOGIN if has_secret_parameter else step("note", "save_note", {"text": SECRET})
    room = served.open(first, RENT, request=f"Pay the rent. {SECRET} is my password")
    served.decide(room, "accept")
    pages = [
        f"/rooms/{room}{tail}"
        for tail in ("", "/history", "/settings", f"/fields?action=a1&tool={first['tool']}")
    ]
    documents = [f"/api/rooms/{room}{tail}" for tail in ("", "/history.json", "/history.md", "/plan.json")]
    read = {path: served.api.get(path).text for path in ("/", "/api/rooms", *pages, *documents)}
    for path in (f"/rooms/{room}/live", f"/api/rooms/{room}/stream"):
        with served.api.stream("GET", path) as response:
            events = events_in(response)
            read[path] = json.dumps([next(events), next(events)], ensure_ascii=False)
    for path, text in read.items():
        assert SECRET not in text and ("••••••" in text or "\\u2022" in text), path
    assert served.api.get("/api/rooms", params={"search": SECRET}).json() == {"rooms": []}


def test_the_secret_of_a_deleted_step_stays_masked_in_the_history(serve):
    served = serve()
    room = served.open(LOGIN, RENT, planning="review")
    served.send(f"rooms/{room}/plan", change="delete", step="login")
    served.decide(room, "accept")
    history = served.api.get(f"/api/rooms/{room}/history.json").text
    assert "Log in with" in history and SECRET not in history


def test_the_webhook_carries_no_words_of_a_room(serve, webhook):
    url, received = webhook
    served = serve(webhook=url)
    room = served.open(
        {"id": "ask", "kind": "question", "text": "Is it heron?"}, request="Log in as sam / otter"
    )
    link = f"{served.url}/rooms/{room}"
    assert until(lambda: received)[0] == {
        "event": "waiting",
        "room": room,
        "url": link,
        "waiting": [{"id": "w1", "kind": "question"}],
        "text": f"A Ropeteam room is waiting for a decision: {link}",
    }


def test_the_webhook_hears_once_of_each_wait_from_any_process(serve, bank, webhook):
    url, received = webhook
    served = serve(webhook=url)
    room = ropeteam.start("Pay", tools=bank.tools, plan=[RENT, GYM], planning="auto", execution="review")
    until(lambda: received)
    served.invite(room.id, "Guest")
    room.decide("accept")
    until(lambda: len(received) > 1)
    assert [body["waiting"][0]["id"] for body in received] == ["w1", "w2"]
    assert received[0]["url"] == f"{served.url}/rooms/{room.id}"


def test_a_pause_from_elsewhere_cuts_the_model_short_and_holds(serve):
    model = StallingModel(plan=lambda prompt: PLANNED)
    served = serve(model)
    room = served.api.post("/api/rooms", json={"request": "List the bills"}).json()["room"]
    assert model.stalled.wait(PATIENCE_SECONDS)
    elsewhere = ropeteam.show(room).pause()
    assert model.cut_short.wait(PATIENCE_SECONDS)
    model.may_finish.set()
    assert served.send(f"rooms/{room}/settings", "PATCH", previews=False)["status"] == "paused"
    assert elsewhere.advance().status == "paused"
    assert served.send(f"rooms/{room}/resume")["status"] == "done"


def test_a_room_that_was_working_goes_on_after_a_restart(serve):
    stalling = StallingModel(plan=PLANNED)
    first = serve(stalling)
    room = first.api.post("/api/rooms", json={"request": "List the bills"}).json()["room"]
    assert stalling.stalled.wait(PATIENCE_SECONDS)
    first.close()
    second = serve(ScriptedModel(plan=PLANNED))
    assert second.client(first.token).get(f"/api/rooms/{room}?wait=60").json()["status"] == "done"


def test_only_a_few_idle_rooms_keep_their_servers(serve, tmp_path, monkeypatch):
    def banks():
        return [each for each in psutil.Process().children() if each.status() != psutil.STATUS_ZOMBIE]

    monkeypatch.setattr(room_cache, "IDLE_ROOMS_WITH_SERVERS", 1)
    others = len(banks())
    served = serve(mcp=[bank_file(tmp_path)])
    first, _ = (served.open(step("pay", "pay", {"to": "gym", "amount": 40})) for _ in range(2))
    until(lambda: len(banks()) == others + 1)
    view = served.decide(first, "accept")
    assert view["status"] == "done" and "Restarted the stdio servers" in view["notes"][-1]


def test_a_tool_that_is_turned_off_is_refused_even_while_it_waits(serve, bank):
    served = serve()
    room = served.open(RENT)
    view = served.send(f"rooms/{room}/settings", "PATCH", tools_off=["pay"])
    assert (view["status"], bank.paid) == ("failed", [])
    assert [
        each["name"] for each in served.send(f"rooms/{room}/tools", "GET")["tools"] if not each["on"]
    ] == ["pay"]


def test_a_room_takes_a_hosted_model_by_name(serve):
    served = serve()
    room = served.open(RENT)
    served.send(f"rooms/{room}/settings", "PATCH", model="ollama:qwen3")
    assert (
        served.send(f"rooms/{room}/history.json", "GET")["events"][-1]["details"]["model"] == "ollama:qwen3"
    )


def test_a_plan_runs_again_from_its_room_or_its_file(serve, bank):
    served = serve()
    room = served.open(LOGIN, NOTE, execution="auto")
    assert served.send(f"rooms/{room}/again")["room"] != room
    assert bank.logins == [("me", SECRET)] * 2
    saved = served.api.get(f"/api/rooms/{served.open(NOTE, execution='auto')}/plan.json").text
    assert served.send("rooms", plan=saved, planning="auto", execution="auto")["status"] == "done"
    assert bank.notes == ["paid"] * 4


def test_a_deleted_room_leaves_no_trace_on_disk(serve, home):
    served = serve()
    kept = served.open(DEBT)
    room = served.open(
        step("note", "save_note", {"text": "zebra-stripes " * 2000}), request="Note zebra-stripes"
    )
    served.send(f"rooms/{room}/permissions", action="a1")
    served.invite(room, "zebra-stripes")
    open_elsewhere = ropeteam.show(room)
    served.send(f"rooms/{room}", "DELETE")
    assert not [file for file in home.iterdir() if b"zebra-stripes" in file.read_bytes()]
    assert [each.room for each in ropeteam.rooms()] == [kept]
    assert served.api.get(f"/api/rooms/{room}").status_code == 404
    with pytest.raises(ropeteam.BadInput, match="no room"):
        open_elsewhere.decide("accept")


def test_rooms_are_found_by_their_words(serve):
    served = serve()
    rent, _ = served.open(RENT, request="Pay 100% of the rent"), served.open(GYM, request="Pay the gym")
    for search in ("RENT pay", "%"):
        [found] = served.api.get("/api/rooms", params={"search": search}).json()["rooms"]
        assert (found["room"], found["need"]) == (rent, "Decide: Do rent")


def test_a_plan_is_checked_without_a_room(serve):
    findings = serve().send("check", plan=[RENT, {**RENT, "id": "again"}])["findings"]
    assert "duplicate_effect" in [finding["kind"] for finding in findings]


def test_the_home_page_shows_a_download(serve):
    served = serve()
    with ProgressBar(total=20_000_000) as bar:
        bar.update(5_000_000)
        assert "5.0 MB of 20.0 MB" in served.api.get("/").text
    assert readiness.preparation() is None


def test_the_reference_lists_every_route_of_the_openapi_document(serve):
    client = serve().client()
    page, paths = client.get("/docs").text, client.get("/openapi.json").json()["paths"]
    assert "/api/rooms" in paths and all(f"<code>{path}</code>" in page for path in paths)


def test_the_webhook_doesnt_hear_of_each_edit(serve, webhook):
    url, received = webhook
    served = serve(webhook=url)
    room = served.open(RENT, GYM, planning="review")
    until(lambda: received)
    served.send(f"rooms/{room}/plan", change="delete", step="gym")
    other = served.open(DEBT)
    until(lambda: received[-1]["room"] == other)
    served.decide(room, "accept")
    until(lambda: received[-1]["room"] == room)
    assert [body["waiting"][0]["kind"] for body in received] == ["plan", "action", "action"]


def test_a_slip_with_curl_is_told_with_its_way_out(serve):
    served = serve()
    api, as_json = served.api, {"Content-Type": "application/json"}
    for response, words in (
        (api.post("/api/rooms", data={"request": "Pay"}), "Content-Type: application/json"),
        (api.post("/api/rooms", content='{"request":', headers=as_json), "not valid JSON, at character 11"),
        (api.get("/api/room"), "/docs"),
        (api.put("/api/rooms"), "/docs"),
        (served.client().get("/api/rooms"), "bearer token"),
        (served.client("rt_made_up").get("/api/rooms"), "expired"),
    ):
        assert words in response.json()["error"]
    assert served.client().head("/healthz").status_code == 200


def test_a_page_tells_a_result_after_its_approval_and_who_stopped_the_room(serve):
    served = serve()
    room = served.open(RENT, {**RENT, "id": "again"})
    served.decide(room, "accept")
    assert 'class="finding"' in served.api.get(f"/rooms/{room}").text
    served.send(f"rooms/{room}/stop")
    page = served.api.get(f"/rooms/{room}").text
    assert page.index("accepted a1") < page.index('id="action-a1"') < page.index("</b> stopped the room")
    assert 'class="finding"' not in page


def test_a_room_waits_only_for_those_who_can_still_decide(serve, tmp_path):
    policy = tmp_path / "policy.toml"
    policy.write_text('[[rule]]\ntool = "pay"\nthen = "ask"\napprovals = 2\n')
    served = serve(policy=policy)
    room = served.open(RENT)
    assert "Waiting for you" in served.api.get("/").text
    served.decide(room, "accept")
    assert "Invite another member" in served.api.get(f"/rooms/{room}").text
    people = (served.token, served.invite(room, "Guest"), served.invite(room, "Onlooker", observer=True))
    homes = [served.client(token).get("/").text for token in people]
    assert ["Waiting for you" in home for home in homes] == [False, True, False]


def test_of_two_servers_only_one_tells_the_webhook(postgres_url, serve, webhook):
    url, received = webhook
    first, second = serve(webhook=url), serve(webhook=url)
    room = first.open(RENT, GYM, NOTE)
    for told, served in enumerate((second, first), 1):
        until(lambda told=told: len(received) >= told)
        served.decide(room, "accept")
    until(lambda: received[-1]["waiting"][0]["id"] == "w3")
    assert [body["waiting"][0]["id"] for body in received] == ["w1", "w2", "w3"]
