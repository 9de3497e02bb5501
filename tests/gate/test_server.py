"""The gate as an MCP server in this process, in front of real servers."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters, types
from typer.testing import CliRunner

import ropeteam
from ropeteam.cli.main import app
from ropeteam.gate.server import server_for
from ropeteam.room.gate.sessions import Sessions
from tests.web.serving import PATIENCE_SECONDS, bank_file, until

SERVERS = Path(__file__).parents[1] / "servers"
GYM = {"to": "gym", "amount": 40}


@asynccontextmanager
async def gate(mcp, **options):
    sessions = Sessions(mcp=mcp, **{"hold": 0, **options})
    await sessions.open()
    try:
        yield server_for(sessions)
    finally:
        await sessions.close()


def the_room():
    (summary,) = ropeteam.rooms()
    return ropeteam.show(summary.room)


def status(result):
    return (result.meta or {}).get("ropeteam/status")


async def test_tools_and_results_are_unchanged_and_a_repeat_is_marked(tmp_path):
    mcp = bank_file(tmp_path)
    direct = StdioServerParameters(**json.loads(mcp.read_text())["mcpServers"]["bank"])
    async with Client(direct, mode="legacy") as bank, gate(mcp) as server, Client(server) as client:
        *offered, own = (await client.list_tools()).tools
        assert offered == (await bank.list_tools()).tools and own.name == "propose_plan"
        assert ropeteam.rooms() == []
        for name in ("get_balance", "list_payees", "get_statement"):
            ours, theirs = await client.call_tool(name), await bank.call_tool(name)
            parts = {"content", "structured_content", "is_error"}
            assert ours.model_dump(include=parts) == theirs.model_dump(include=parts)

        assert status(held := await client.call_tool("pay", GYM)) == "pending" and held.is_error
        the_room().decide("accept")
        assert not (tmp_path / "ledger").exists()
        first, again = await client.call_tool("pay", GYM), await client.call_tool("pay", GYM)
        assert again.meta["ropeteam/repeat"] and again.content[0].text.startswith("Repeat")
        assert (again.content[1:], again.structured_content) == (first.content, first.structured_content)

        await client.call_tool("pay_and_die", GYM)
        the_room().decide("accept")
        assert [status(await client.call_tool("pay_and_die", GYM)) for _ in range(2)] == ["unknown"] * 2
        assert (await client.call_tool("get_balance")).structured_content == {"result": 920}

        await client.call_tool("pay", {"to": "pool", "amount": 50})
        the_room().decide("override", the_room().waiting[-1].id, arguments={"to": "pool", "amount": 5})
        changed = await client.call_tool("pay", {"to": "pool", "amount": 50})
        assert changed.is_error and '"amount": 5}' in changed.content[0].text


@pytest.mark.parametrize("protocol", ["2025", "2026"])
async def test_a_servers_question_goes_to_a_person_and_never_to_the_client(protocol, tmp_path):
    journal, asked, notices = tmp_path / "journal", [], []
    entry = {"command": sys.executable, "args": [str(SERVERS / "asking.py"), protocol, str(journal)]}
    (mcp := tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"my.shop": entry, "other": entry}}))
    question = {"message": "Sure?", "requestedSchema": {"type": "object", "properties": {}}}

    async def hook(context, params):
        asked.append(params)
        return types.ElicitResult(action="accept", content={})

    async def on_progress(progress, total, message):
        notices.append(message)

    async with (
        gate(mcp, hold=PATIENCE_SECONDS) as server,
        Client(server, elicitation_callback=hook) as client,
    ):
        calling = client.call_tool("my_shop_cancel_order", {"ask": question}, progress_callback=on_progress)
        calling = asyncio.create_task(calling)
        await asyncio.to_thread(until, lambda: any("#wait-w1" in each for each in notices))
        the_room().decide("accept")
        await asyncio.to_thread(until, lambda: [each for each in the_room().waiting if each.form])
        the_room().decide("answer", text="yes")
        assert [each.text for each in (await calling).content] == ["cancelled"]
    assert asked == [] and journal.read_text().count("call") == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "--mcp"),
        (["--mcp", "x.json", "--hold", "-1"], "hold"),
        (["--mcp", "missing.json"], "missing.json"),
    ],
)
def test_bad_input_names_its_cause_and_stays_off_the_wire(options, cause, monkeypatch):
    monkeypatch.setattr("ropeteam.monitoring.log_output.log_to_stderr", lambda: None)
    result = CliRunner().invoke(app, ["gate", *options])
    assert (result.exit_code, result.stdout) == (2, "") and cause in result.stderr
