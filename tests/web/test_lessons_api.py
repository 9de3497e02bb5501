from tests.room.bank import RENT


def test_everyone_reads_and_forgets_only_their_own_lessons(serve):
    served = serve()
    room = served.open(RENT)
    owner, guest = served.api, served.client(served.invite(room, "Guest"))
    kept = owner.post("/api/lessons", json={"text": "Never <b>shout</b>"}).json()["lesson"]
    reason = {"id": "w1", "decision": "reject", "text": "Never pay on Sundays"}
    assert guest.post(f"/api/rooms/{room}/decisions", json=reason).is_success

    assert owner.get("/api/lessons").json() == {"lessons": [kept]}
    assert [each["text"] for each in guest.get("/api/lessons").json()["lessons"]] == [reason["text"]]
    assert "Never &lt;b&gt;shout" in owner.get("/").text and "shout" not in guest.get("/").text
    assert guest.delete(f"/api/lessons/{kept['id']}").is_client_error
    assert owner.delete(f"/api/lessons/{kept['id']}").is_success
    assert owner.get("/api/lessons").json() == {"lessons": []}
