"""The gate as an MCP server in this process, in front of real servers."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager, nullcontext
from functools import partial
from pathlib import Path
from subprocess import PIPE, Popen
from types import SimpleNamespace

import pytest
from mcp import Client, StdioServerParameters, types
from typer.testing import CliRunner

import ropeteam
from benchmarks.gating import wire
from ropeteam.cli.main import app
from ropeteam.gate.server import server_for
from ropeteam.room.access import shared_database
from ropeteam.room.gate.sessions import Sessions
from ropeteam.room.log import Log
from ropeteam.room.notifying.channel import message_for
from ropeteam.store.notifications import unsent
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


def mcp_file(folder, *args, **entry):
    entry |= {"command": sys.executable, "args": args, "cwd": str(SERVERS.parents[1])}
    (mcp := folder / "mcp.json").write_text(json.dumps({"mcpServers": {"it": entry}}))
    return mcp


async def test_a_client_that_gives_up_on_a_slow_read_and_asks_again_gets_its_whole_result(tmp_path):
    program = "from tests.servers.gated_bank import gated; gated.run()"
    mcp = mcp_file(tmp_path, "-c", program, env={"BANK_LEDGER": str(tmp_path / "ledger")})
    (hold := tmp_path / "hold reading").touch()
    waits = asyncio.Event()

    async def on_progress(*notice):
        waits.set()

    async with gate(mcp) as server, Client(server) as client:
        first = asyncio.create_task(client.call_tool("get_balance"))
        await asyncio.to_thread(until, lambda: ropeteam.rooms() and the_room().actions)
        first.cancel()
        again = asyncio.create_task(client.call_tool("get_balance", progress_callback=on_progress))
        await waits.wait()
        hold.unlink()
        assert ((await again).is_error, again.result().structured_content) == (False, {"result": 1000})
    assert (tmp_path / "passed").read_text() == "reading\n"


async def test_a_read_takes_up_a_change_that_its_server_has_announced(tmp_path):
    reads = [{"name": "get_state", "inputSchema": {"type": "object"}}]
    mcp = mcp_file(tmp_path, str(SERVERS / "odd.py"), "plain", env={"ODD_TOOLS": json.dumps(reads)})
    async with gate(mcp) as server, Client(server) as client:
        await client.call_tool("grow")
        the_room().decide("accept")
        await client.call_tool("grow")
        await client.call_tool("get_state")
    assert "it.get_more" in Log(shared_database(), the_room().id).catch_up().tools


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_new_tool_is_announced_and_can_be_called_and_instructions_are_passed_on(mode, tmp_path):
    program = """
from mcp.server.mcpserver import Context, MCPServer
server = MCPServer("it", instructions="Use metric units.")
@server.tool()
async def get_state(context: Context) -> str:
    server.add_tool(lambda: "new", "get_more")
    await context.session.send_tool_list_changed()
    return "old"
server.run()
"""
    is_announced = asyncio.Event()

    async def on_message(message):
        if isinstance(message, types.ToolListChangedNotification):
            is_announced.set()

    async with (
        gate(mcp_file(tmp_path, "-c", program)) as server,
        Client(server, mode=mode, message_handler=on_message) as client,
        client.listen(tools_list_changed=True) if mode == "auto" else nullcontext() as changes,
    ):
        assert "The server 'it' says: Use metric units." in client.instructions
        await client.call_tool("get_state")
        await asyncio.wait_for(anext(aiter(changes)) if changes else is_announced.wait(), PATIENCE_SECONDS)
        assert (await client.call_tool("get_more")).content[0].text == "new"
        assert "Did you mean 'get_more'?" in (await client.call_tool("get_mor")).content[0].text


async def test_an_approved_edit_asks_again_if_its_diff_has_changed(tmp_path):
    program = """
import difflib, pathlib, sys
from mcp.server.mcpserver import MCPServer
server, path = MCPServer("it"), pathlib.Path(sys.argv[1])
@server.tool()
def edit_file(old: str, new: str, dry_run: bool = False) -> str:
    before, after = path.read_text(), path.read_text().replace(old, new, 1)
    if not dry_run:
        path.write_text(after)
    return "".join(difflib.unified_diff(before.splitlines(True), after.splitlines(True), "a", "b"))
server.run()
"""
    (path := tmp_path / "notes").write_text("a\n")
    async with (
        gate(mcp_file(tmp_path, "-c", program, str(path), trusted=True)) as server,
        Client(server) as client,
    ):
        edit = partial(client.call_tool, "edit_file", {"old": "a", "new": "b"})
        await edit()
        the_room().decide("accept")
        path.write_text("cat\na\n")
        assert status(await edit()) == "pending" and path.read_text() == "cat\na\n"
        assert "since its diff was shown" in " ".join(the_room().waiting[0].reasons)
        assert "+cbt" in the_room().actions[-1].preview.diff
        the_room().decide("accept")
        assert status(await edit()) is None and path.read_text() == "cbt\na\n"


async def test_it_tells_its_own_receivers_of_each_wait_and_leaves_a_server_to_tell_too(tmp_path):
    told = asyncio.Queue()

    async def send(news):
        await told.put(message_for(news).splitlines()[1:])
        return True

    async with (
        gate(bank_file(tmp_path), receivers=[SimpleNamespace(name="ours", send=send)]) as server,
        Client(server, client_info=types.Implementation(name="helper", version="1")) as client,
    ):
        await client.call_tool("pay", GYM)
        assert await told.get() == ["Agent: helper", "Call: bank․pay (to: gym, amount: 40)"]
        await client.call_tool("pay", GYM)
        step = {"text": "Check the balance", "tool": "pay", "arguments": GYM | {"amount": 900}}
        await client.call_tool("propose_plan", {"steps": [step]})
        _, plan, *_, call = await told.get()
        assert (plan, call) == ("Plan: 1 call", "Call: bank․pay (to: gym, amount: 900)")
    assert told.empty() and len(unsent(shared_database(), None, "asked", 0)) == 2


@pytest.mark.parametrize("stdout", ["pipe", "file"])
def test_over_stdio_it_answers_a_long_call_and_says_why_it_stops(stdout, tmp_path):
    mcp = mcp_file(tmp_path, "-m", "benchmarks.gating.texts", trusted=True)
    command, path = [sys.executable, "-m", "ropeteam", "gate", "--mcp", str(mcp)], tmp_path / "out"
    messages = [wire.HELLO, wire.READY, wire.call(1, "get_note", title="long " * 20_000, size=500_000)]
    with (
        path.open("wb") as file,
        Popen(command, stdin=PIPE, stdout=PIPE if stdout == "pipe" else file, stderr=PIPE, text=True) as it,
    ):
        print(*map(json.dumps, messages), sep="\n", file=it.stdin, flush=True)
        if not it.stdout:
            until(lambda: path.read_text().count("\n") > 1)
        lines = it.stdout or path.read_text().splitlines()
        answer = next(each for each in map(json.loads, lines) if each.get("id") == 1)
        assert len(answer["result"]["content"][0]["text"]) == 500_000
        assert "its client has closed stdin" in it.communicate()[1] and it.returncode == 0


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
        (["--mcp", "x.json", "--caller", ""], "--caller"),
        (["--mcp", "x.json", "--host", "localhost"], "--port"),
        (["--mcp", "missing.json"], "missing.json"),
    ],
)
def test_bad_input_names_its_cause_and_stays_off_the_wire(options, cause, monkeypatch):
    monkeypatch.setattr("ropeteam.monitoring.log_output.log_to_stderr", lambda: None)
    result = CliRunner().invoke(app, ["gate", *options])
    assert (result.exit_code, result.stdout) == (2, "") and cause in result.stderr
