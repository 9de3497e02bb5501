import re
from pathlib import Path


def test_what_no_log_could_hold_is_refused_with_its_cause(serve):
    served = serve()
    room = served.open(request="Launch the site", purpose="group")
    before = served.api.get(f"/api/rooms/{room}/history.json").text
    for path, body, cause in [
        ("team/steps", '{"text": "half an emoji \\ud83d"}', "not valid Unicode"),
        ("team/profiles", '{"name": "Dee", "skills": {"\\ud83d": 1}}', "not valid Unicode"),
        ("invitations", '{"name": "Ana", "days": NaN}', "nan, which is not a number"),
        ("ballots", f'{{"about": "answer", "text": "Go", "quorum": {10**400}}}', "number that is too long"),
        ("discussion/messages", "[" * 100_000, "nested too deep"),
    ]:
        headers = {"Content-Type": "application/json"}
        refused = served.api.post(f"/api/rooms/{room}/{path}", content=body, headers=headers)
        assert (refused.status_code, cause in refused.json()["error"]) == (400, True), refused.text
    assert served.api.get(f"/api/rooms/{room}/history.json").text == before

    missing = served.api.get(f"/api/rooms/{room}/advice/questions/q9/image")
    assert missing.json() == {"error": "There is no such question with an image."}


def test_a_decision_with_an_empty_id_decides_nothing(serve):
    served = serve()
    room = served.open("How much?", planning="review")
    refused = served.api.post(f"/api/rooms/{room}/decisions", json={"id": "", "decision": "accept"})
    assert (refused.status_code, served.view(room)["waiting"][0]["kind"]) == (400, "plan")


def test_rooms_are_listed_a_page_at_a_time(serve):
    served = serve()
    newest_first = [served.open(request=f"Goal {number}", purpose="group") for number in range(3)][::-1]

    def listed(**query):
        return [each["room"] for each in served.api.get("/api/rooms", params=query).json()["rooms"]]

    assert [listed(), listed(limit=2), listed(limit=2, offset=2)] == [
        newest_first,
        newest_first[:2],
        newest_first[2:],
    ]
    assert served.api.get("/api/rooms?limit=0").status_code == 400


def test_the_manual_names_the_routes_that_there_are(serve):
    manual = (Path(__file__).parents[2] / "docs" / "http-api.md").read_text(encoding="utf-8")
    named = set()
    for cell in re.findall(r"^\|[^|]*\| (`[A-Z]+ [^|]+)\|", manual, re.MULTILINE):
        method = None
        for written, path in re.findall(r"`(?:([A-Z]+) )?([^`]+)`", cell):
            method = written or method
            named.add((method.lower(), "/api" + path.replace("…", "/rooms/{room}")))
    of_parts = re.compile(
        r"/api/(lessons|rooms/\{room\}/(advice|discussion|facilitation|team|ballots))|/healthz"
    )
    paths = serve().api.get("/openapi.json").json()["paths"]
    assert named == {(method, path) for path in paths if not of_parts.match(path) for method in paths[path]}
