"""Who may reach what, and the checks that come before any route."""

import re
import sqlite3
from collections import defaultdict
from pathlib import Path

import pytest
from fastapi.routing import iter_route_contexts

import ropeteam
from ropeteam import BadInput
from ropeteam.room.events import Paused
from ropeteam.room.log import Log
from ropeteam.web import guard, rates, streams
from tests.room.bank import RENT, step
from tests.web.serving import bank_file, events_in, until

PUBLIC = {"/healthz", "/docs", "/openapi.json", "/static/{file:path}", "/sign-out"}
OF_ANYONE_SIGNED_IN = {"GET /", "GET /live", "GET /api/rooms", "GET /api/lessons"}
OWN_LESSONS = {"POST /api/lessons", "DELETE /api/lessons/{lesson}", "POST /api/lessons/{lesson}/undo"}
LEAVING = {"POST /api/rooms/{room}/leave", "DELETE /api/rooms/{room}/team/profiles/{name:path}"}
OF_MEMBERS = {
    "GET /rooms/{room}/fields",
    *(
        f"POST /api/rooms/{{room}}/{name}"
        for name in ("say", "decisions", "plan", "undo", "pause", "resume", "stop")
    ),
}
PARTS = ("advice", "discussion", "facilitation", "team", "ballots")
OWNERS_IN_PARTS = (
    *(f"/facilitation/{name}" for name in ("role", "skip", "phase", "briefs")),
    *(f"/team/{name}" for name in ("profiles", "tables", "start")),
)


def is_for_members(route):
    in_part = any(f"/api/rooms/{{room}}/{part}" in route for part in PARTS) and not route.startswith("GET")
    return route in OF_MEMBERS or (in_part and not route.endswith(OWNERS_IN_PARTS))


def walk(served, token, room, without=()):
    """The status of every route that isn't public. A new route is walked without being listed here."""
    client, statuses = served.client(token), {}
    for route in iter_route_contexts(served.server.config.app.routes):
        for method in () if route.path in PUBLIC else route.methods or ():
            if f"{method} {route.path}" in without:
                continue
            known = {"room": room, "name": "Guest", "permission": "p1", "token": "rt_unknown"}
            path = route.path_format.format_map(defaultdict(lambda: "1", known))
            with client.stream(method, path, json={}) as response:
                statuses[f"{method} {route.path}"] = response.status_code
    assert len(statuses) > 30
    return statuses


@pytest.fixture
def served(serve):
    return serve()


@pytest.fixture
def room(served):
    return served.open(RENT)


@pytest.mark.parametrize("token", [None, "rt_made_up"])
def test_a_stranger_is_turned_away_from_every_route(served, room, token):
    assert set(walk(served, token, room).values()) == {401}


def test_an_observer_only_reads(served, room):
    token = served.invite(room, "Guest", observer=True)
    before = served.send(f"rooms/{room}/history.json", "GET")
    for route, status in walk(served, token, room, without=LEAVING | OWN_LESSONS).items():
        reads = route.startswith("GET") and "{room}" in route and route not in OF_MEMBERS
        expected = 200 if reads or route in OF_ANYONE_SIGNED_IN else 401 if "/enter/" in route else 403
        downloads = ("/image", "/files/{number}", "/assignments.csv", "/assignments.ics")
        is_empty = route.endswith(downloads) and status in (400, 404)
        assert is_empty or (route, status) == (route, expected)
    assert served.send(f"rooms/{room}/history.json", "GET") == before


def test_a_member_does_nothing_that_is_the_owners(served, room):
    for route, status in walk(served, served.invite(room, "Guest"), room, LEAVING | OWN_LESSONS).items():
        if not route.startswith("GET") or route in OF_MEMBERS:
            assert (route, status == 403) == (route, not is_for_members(route))


def test_a_member_of_another_room_learns_nothing_of_this_one(served, room):
    other = served.open(RENT, request="Another matter")
    token = served.invite(other, "Guest")
    for route, status in walk(served, token, room, without=OWN_LESSONS).items():
        outside = 200 if route in OF_ANYONE_SIGNED_IN else 401 if "/enter/" in route else 403
        assert (route, status) == (route, 404 if "{room}" in route else outside)
    guest = served.client(token)
    assert [each["room"] for each in guest.get("/api/rooms").json()["rooms"]] == [other]
    assert room not in guest.get("/").text
    assert served.view(room)["status"] == "waiting"


def test_a_revoked_invitation_cuts_its_stream_and_its_terminal(served, room):
    token = served.invite(room, "Guest")
    handle = ropeteam.show(room, token=token)
    with served.client(token).stream("GET", f"/api/rooms/{room}/stream") as response:
        events = events_in(response)
        assert {next(events)[0], next(events)[0]} == {"activity", "room"}
        served.send(f"rooms/{room}/invitations/Guest", "DELETE")
        served.decide(room, "accept")
        assert [name for name, _ in events] == ["closed"]
    with pytest.raises(BadInput, match="no longer in this room"):
        handle.return_to_plan()


def test_an_invitation_expires(served, room):
    token = served.invite(room, "Guest", days=0.3 / 86_400)
    until(lambda: served.client(token).get(f"/api/rooms/{room}").status_code == 401)
    assert "has expired" in served.client().get(f"/enter/{token}").text


def test_a_link_sets_a_guarded_cookie_and_no_token_is_stored(served, room, home):
    token = ropeteam.show(room).invite("Guest")
    response = served.client().get(f"/enter/{token}")
    assert response.headers["location"] == f"/rooms/{room}"
    assert {"httponly", "samesite=lax"} <= set(response.headers["set-cookie"].lower().split("; "))
    connection = sqlite3.connect(home / "ropeteam.db")
    stored = "".join(connection.iterdump())
    connection.close()
    assert token not in stored and served.token not in stored


def test_other_hosts_and_origins_are_refused(served, room):
    browser, stop = served.client(), f"/api/rooms/{room}/stop"
    browser.get(f"/enter/{served.token}")
    assert browser.get("/", headers={"Host": "elsewhere.example"}).status_code == 400
    for origin in ({"Origin": "https://elsewhere.example"}, {"Origin": "null"}, {}):
        assert browser.post(stop, headers=origin).status_code == 403
    assert browser.post(stop, headers={"Origin": served.url}).json()["status"] == "stopped"


def test_a_public_url_is_answered_to_and_linked_to(serve):
    served = serve(public_url="https://team.example")
    room = served.open(RENT)
    link = served.send(f"rooms/{room}/invitations", name="Guest")["link"]
    response = served.client().get(
        link.removeprefix("https://team.example"), headers={"Host": "team.example"}
    )
    assert "secure" in response.headers["set-cookie"].lower().split("; ")


def test_pages_allow_nothing_inline_or_remote(served):
    for path in ("/", "/docs", "/nothing"):
        policy = served.api.get(path).headers["content-security-policy"]
        assert policy.startswith("default-src 'none'") and "unsafe" not in policy and "http" not in policy


def test_a_large_body_is_refused_with_or_without_a_length(served):
    piece = b" " * (guard.MAX_BODY_BYTES // 2 + 1)
    for content in (piece * 2, iter([piece, piece])):
        response = served.api.post(
            "/api/rooms", content=content, headers={"Content-Type": "application/json"}
        )
        assert response.status_code == 413


def test_too_many_requests_from_strangers_are_refused_whatever_tokens_they_make_up(serve, monkeypatch):
    monkeypatch.setattr(rates, "STRANGERS_BURST", 3)
    monkeypatch.setattr(rates, "REQUESTS_A_SECOND", 0)
    client = serve().client()
    made_up = [{"Cookie": "ropeteam=rt_1"}, {"Authorization": "Bearer rt_2"}, {}, {"Cookie": "ropeteam=rt_3"}]
    assert [client.get("/", headers=each).status_code for each in made_up] == [401, 401, 401, 429]
    monkeypatch.setattr(rates, "REQUESTS_A_SECOND", 100)
    until(lambda: client.get("/healthz").status_code == 200)


def test_people_at_one_address_each_have_one_allowance(serve, monkeypatch):
    for name, value in (("BURST", 4), ("STRANGERS_BURST", 2), ("REQUESTS_A_SECOND", 0)):
        monkeypatch.setattr(rates, name, value)
    served = serve()
    room = ropeteam.show(served.open(RENT))
    guests = [served.client(room.invite(name)) for name in ("Ana", "Ben", "Cy")]
    for guest in guests:
        assert [guest.get("/api/rooms").status_code for _ in range(5)] == [200, 200, 200, 200, 429]
    # Another cookie beside the same token gets past only on the strangers' allowance, and uses it up.
    tries = [guests[0].get("/api/rooms", headers={"Cookie": f"other={number}"}) for number in range(3)]
    assert [each.status_code for each in tries] == [200, 200, 429]
    assert served.api.get("/api/rooms").status_code == 200


def test_a_pages_files_are_kept_for_as_long_as_they_stay_the_same(served):
    [path] = re.findall(r'src="(/static/\w+/main.js)"', served.api.get("/").text)
    replies = [served.client().get(each) for each in (path, "/static/main.js", "/static/older/main.js")]
    assert [each.headers["cache-control"] for each in replies] == [
        "max-age=31536000, immutable",
        "no-cache",
        "no-cache",
    ]
    assert {each.headers["content-type"] for each in replies} == {"text/javascript; charset=utf-8"}
    assert served.client().get("/static/assets.py").status_code == 404


def test_streams_are_limited_and_a_closed_one_frees_its_place(served, monkeypatch):
    monkeypatch.setattr(streams, "MOST_STREAMS", 1)
    with served.api.stream("GET", "/live") as response:
        events = events_in(response)
        next(events)
        assert served.api.get("/live").status_code == 429
    until(lambda: served.server.site.pulse.listeners == 0)


@pytest.mark.parametrize(
    "choice",
    [
        {"model": "/tmp/model.gguf"},
        {"model": "http://127.0.0.1:1/v1"},
        {"model": "ollama:http://127.0.0.1:1"},
        {"model": "hf:some/repo"},
        {"toolset": "tools.py"},
        {"mcp": {"mcpServers": {"own": {"command": "echo"}}}},
        {"plan": "examples/plan.json"},
    ],
)
def test_a_request_names_only_what_is_on_offer(served, choice):
    assert served.api.post("/api/rooms", json={"request": "Pay", **choice}).status_code == 400
    assert served.send("rooms", "GET") == {"rooms": []}


def test_the_history_names_files_without_their_folders(serve, tmp_path):
    tools, model = tmp_path / "greeter.py", tmp_path / "own.gguf"
    tools.write_text("import ropeteam\n@ropeteam.tool(effect='read')\ndef greet() -> str:\n    return 'Hi'\n")
    model.write_bytes(b"GGUF")
    served = serve(str(model), tools=[tools], mcp=[bank_file(tmp_path)])
    room = served.open(step("greet", "greet"))
    Log(served.server.site.database, room).commit(lambda state: [Paused(reason=f"{tools} is gone.")])
    observer = served.client(served.invite(room, "Guest", observer=True))
    history = observer.get(f"/api/rooms/{room}/history.json").text
    assert all(name in history for name in ("file:greeter.py", "mcp.json", "own.gguf", "greeter.py is gone"))
    assert str(tmp_path) not in history and str(Path.cwd()) not in history
    for path in (f"/rooms/{room}", f"/rooms/{room}/history", f"/api/rooms/{room}/history.md"):
        text = observer.get(path).text
        assert "greeter.py is gone" in text and tmp_path.name not in text
    assert str(tools) in served.api.get(f"/rooms/{room}").text
