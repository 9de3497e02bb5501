import asyncio
import json
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from ropeteam import ScriptedModel
from ropeteam.cli.main import app
from ropeteam.room.async_room import AsyncRoom
from ropeteam.values.errors import BadInput
from ropeteam.values.tool import Call, InputNeeded
from tests.web.serving import InThread

SCRIPT = str(Path(__file__).parents[1] / "servers" / "asking.py")


def form(required=(), **fields):
    schema = {"type": "object", "properties": fields, "required": list(required)}
    return {"message": "Refund <b>it</b> too?", "requestedSchema": schema}


REFUND = form(refund={"type": "boolean"})
DETAILS = form(
    ["way", "days"],
    way={
        "type": "string",
        "oneOf": [{"const": "card", "title": "To the card"}, {"const": "cash", "title": "Cash"}],
    },
    days={"type": "integer", "maximum": 9, "default": 3},
    pin={"type": "string"},
)


def plan(tool="cancel_order", ask=REFUND, **more):
    return [{"id": "it", "text": "Cancel the order", "tool": tool, "arguments": {"ask": ask, **more}}]


@pytest.fixture
def journal(ledger):
    return lambda: [json.loads(line) for line in ledger.read_text().splitlines()]


@pytest.fixture
def shop(mcp_file, ledger):
    return lambda era: mcp_file(shop={"command": sys.executable, "args": ["-S", SCRIPT, era, str(ledger)]})


@pytest.fixture
async def asked(shop):
    """Opens a room, and lets it work until the server asks."""
    rooms = []

    async def opened(era, *args, **more):
        rooms.append(
            room := await AsyncRoom.create(
                plan=plan(*args, **more),
                mcp=shop(era),
                model=ScriptedModel(),
                planning="auto",
                execution="auto",
            )
        )
        await room.advance()
        assert [wait.kind for wait in room.waiting] == ["question"] and room.status == "waiting"
        return room

    yield opened
    for room in rooms:
        await room.close()


@pytest.mark.parametrize("era", ["2025", "2026"])
async def test_a_question_waits_for_a_fitting_answer_and_the_call_is_made_once(asked, journal, era):
    room = await asked(era, ask=DETAILS)
    assert "'shop' asks" in room.waiting[0].reasons[0] and "card = To the card" in room.waiting[0].reasons[1]
    for wrong, why in [({"way": "cheque"}, "way"), ({"way": "card", "days": 10}, "days"), ({}, "required")]:
        with pytest.raises(BadInput, match=why):
            await room.decide("answer", arguments=wrong)
    await room.decide("answer", text='{"way": "cash", "pin": "80417733"}', advance=True)
    assert (room.status, [each.result for each in room.view.actions]) == ("done", ["cancelled"])
    assert journal() == ["call", {"way": "cash", "days": 3, "pin": "80417733"}]
    shown = json.dumps(room.history())
    assert "cash" in shown and "80417733" not in shown and "opaque-7" not in shown


@pytest.mark.parametrize("era", ["2025", "2026"])
async def test_a_declined_question_is_told_to_the_server(asked, journal, era):
    room = await asked(era)
    await room.decide("reject", advance=True)
    assert (room.status, room.view.actions[0].result, journal()) == ("failed", "left alone", ["call"])


async def test_an_address_is_shown_whole_and_takes_a_yes(asked, journal):
    url = "https://shop.example/confirm?order=7"
    room = await asked("2025", ask={"mode": "url", "message": "Confirm", "url": url, "elicitationId": "e"})
    assert room.waiting[0].reasons[1].endswith(url)
    with pytest.raises(BadInput, match="yes or no"):
        await room.decide("answer", text="later")
    await room.decide("answer", text="yes", advance=True)
    assert journal() == ["call", "accept"]


def test_a_restart_resumes_a_2026_call_and_leaves_a_2025_one_to_a_person(shop, journal, ledger, tmp_path):
    def cli(*arguments):
        done = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
        return done.exit_code, json.loads(done.stdout)

    def run(era):
        options = ["--planning", "auto", "--execution", "auto", "--mcp", shop(era)]
        code, view = cli("run", "--plan", tmp_path / "plan.json", *options)
        assert (code, view["waiting"][0]["kind"]) == (3, "question")
        return view["room"], *cli("decide", view["room"], "w1", "answer", "--text", "yes")

    (tmp_path / "plan.json").write_text(json.dumps({"steps": plan()}))
    assert run("2026")[1] == 0 and journal() == ["call", {"refund": True}]

    ledger.unlink()
    room, code, view = run("2025")
    assert (code, view["waiting"][0]["kind"], journal()) == (3, "unknown", ["call"])
    assert cli("resume", room)[0] == 3 and journal() == ["call"]
    assert cli("decide", room, "w2", "retry")[0] == 0
    assert journal() == ["call", "call", {"refund": True}]


async def test_a_read_is_sent_again_after_a_restart(asked):
    room = await asked("2025", "get_order")
    await room.close()
    await room.decide("answer", text="no", advance=True)
    assert [each.status for each in room.view.actions] == ["unknown", "done"]


async def test_a_server_that_stops_waiting_has_its_result_logged(asked, journal):
    room = await asked("2025", patience=0.5)
    async with asyncio.timeout(20):
        while room.waiting:
            await asyncio.sleep(0.02)
    await room.advance()
    assert (room.status, journal()) == ("done", ["call", "unanswered"])


async def test_an_expired_state_is_an_unknown_outcome(asked, journal):
    room = await asked("2026", patience=0)
    await room.decide("answer", text="yes", advance=True)
    assert (room.waiting[0].kind, journal()) == ("unknown", ["call"])


async def test_a_stop_sends_no_answer(asked, journal):
    room = await asked("2026")
    with pytest.raises(BadInput, match="Settle w1 first"):
        await room.return_to_plan()
    await room.stop()
    await room.advance()
    assert (room.status, room.view.actions[0].status, journal()) == ("stopped", "unknown", ["call"])


async def test_a_dry_run_that_asks_gives_no_preview_and_does_nothing(connect, ledger, journal):
    box = connect(
        shop={"command": sys.executable, "args": ["-S", SCRIPT, "2025", str(ledger)], "trusted": True}
    )
    assert await box.preview(Call(tool="cancel_order", arguments={"ask": REFUND})) is None
    assert journal() == ["call"]


async def test_a_question_that_fits_two_calls_goes_to_neither(connect, ledger):
    box = connect(shop={"command": sys.executable, "args": ["-S", SCRIPT, "2025", str(ledger)]})
    await box.open()
    calls = [box.call(Call(tool="cancel_order", arguments={"ask": REFUND})) for _ in range(2)]
    first, _ = await asyncio.gather(*calls, return_exceptions=True)
    assert not isinstance(first, InputNeeded) and first.value == "left alone"


def test_the_page_shows_a_form_and_takes_its_fields(shop, journal):
    served = InThread(None, mcp=[shop("2025")])
    try:
        room = served.open(*plan(ask=DETAILS), execution="auto")
        page = served.api.get(f"/rooms/{room}").text
        assert "Refund &lt;b&gt;it" in page and '<select name="fields.way" required>' in page
        assert (
            served.decide(room, "answer", fields={"way": "card", "days": "5", "pin": ""})["status"] == "done"
        )
        assert "answered the question in a1" in served.api.get(f"/rooms/{room}").text
    finally:
        served.close()
    assert journal() == ["call", {"way": "card", "days": 5}]
