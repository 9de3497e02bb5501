import asyncio
import json
import subprocess
import sys
import time

import psutil
import pytest

from ropeteam.tools.results import MAX_RESULT_BYTES
from ropeteam.values.errors import BadInput, OutcomeUnknown, ToolUnavailable
from ropeteam.values.tool import Call


def call(tool, **arguments):
    return Call(tool=tool, arguments=arguments)


def text(words):
    return {"type": "text", "text": words}


async def test_a_real_server_lists_pays_refuses_and_dies(connect, bank, ledger):
    box = connect(bank={**bank, "trusted": True})
    specs = {spec.name: spec for spec in await asyncio.create_task(box.open())}
    assert (specs["bank.get_balance"].effect, specs["bank.pay"].effect) == ("read", "irreversible")
    assert specs["bank.list_payees"].returns["type"] == "array"
    assert (await box.call(call("pay", to="Ana", amount=40))).value == {
        "receipt": 1,
        "to": "Ana",
        "amount": 40,
    }
    assert (await box.call(call("bank.get_balance"))).value == 960
    assert (await box.call(call("list_payees"))).value == ["Ana"]
    refused = await box.call(call("pay", to="Ana", amount=5000))
    assert refused.is_error and "too low" in refused.value
    assert await box.preview(call("pay")) is None and await box.inverse(call("pay"), None) is None

    with pytest.raises(OutcomeUnknown, match=r"(?s)it exited.*on fire"):
        await box.call(call("pay_and_die", to="Bo", amount=1))
    with pytest.raises(ToolUnavailable, match="was not sent"):
        await box.call(call("pay", to="Cy", amount=1))
    assert len(ledger.read_text().splitlines()) == 2


async def test_a_call_that_times_out_still_reports_its_result(connect, bank, ledger):
    box, late = connect(bank={**bank, "timeout": 0.2}), asyncio.Queue()
    with pytest.raises(OutcomeUnknown, match=r"within 0\.2 s"):
        await box.call(call("pay_slowly", to="Ana", amount=1, seconds=0.6), late.put)
    assert (await asyncio.wait_for(late.get(), 20)).value["receipt"] == 1
    assert len(ledger.read_text().splitlines()) == 1


@pytest.mark.parametrize("manner", ["plain", "modern", "banner"])
async def test_every_page_is_listed_and_an_empty_cursor_is_followed(connect, odd, manner):
    names = [spec.bare_name for spec in await connect(odd=odd(manner)).open()]
    assert names == ["echo", "state", "hang", "big", "grow", "login", "wipe"]


async def test_a_server_without_tools_does_not_block_the_others(connect, odd):
    assert {spec.server for spec in await connect(prompts=odd("toolless"), odd=odd()).open()} == {"odd"}


@pytest.mark.parametrize(("key", "typo"), [("excludeTools", "odd.wpie"), ("enabled_tools", "wype*")])
async def test_a_filter_that_matches_nothing_is_bad_input_every_time(connect, odd, key, typo):
    box = connect(odd=odd(**{key: ["echo", typo]}))
    for _ in range(2):
        with pytest.raises(BadInput, match=f"in its '{key}'. Did you mean 'wipe'"):
            await box.call(call("state"))


async def test_results_keep_all_that_the_server_sent(connect, odd):
    box = connect(odd=odd())
    image = {"type": "image", "data": "AAAA", "mimeType": "image/png"}
    for result, value in [
        ({"content": [text("a"), text("b")]}, "a\nb"),
        ({"content": [text('{"n": 1}'), text('{"n": 2}')]}, [{"n": 1}, {"n": 2}]),
        ({"content": [text("see"), image]}, ["see", image]),
        ({"content": [text("3")], "structuredContent": {"result": 3}}, 3),
        ({"content": [], "structuredContent": {"result": 3, "unit": "m"}}, {"result": 3, "unit": "m"}),
    ]:
        assert (await box.call(call("echo", response={"result": result}))).value == value


async def test_errors_are_results_and_are_never_sent_again(connect, odd):
    box = connect(odd=odd("modern"))
    for response, message in [
        ({"error": {"code": -32000, "message": "No such account"}}, "No such account"),
        ({"error": {"code": -32020, "message": "Header mismatch"}}, "Header mismatch"),
        ({"result": {"resultType": "complete", "content": [], "isError": True}}, "gave no reason"),
    ]:
        result = await box.call(call("echo", response=response))
        assert result.is_error and message in result.value
    assert (await box.call(call("state"))).value["calls"] == ["echo"] * 3 + ["state"]


async def test_a_breakdown_is_unknown_in_an_effect_and_an_error_in_a_read(connect, odd):
    reader = {"name": "get_echo", "inputSchema": {"type": "object"}}
    box = connect(odd=odd(env={"ODD_TOOLS": json.dumps([reader])}))
    texts = ["Error executing tool pay", "MCP error -32603: oops", "read ECONNRESET", "The bank timed out."]
    responses = [{"error": {"code": code, "message": "Oops"}} for code in (-32603, 0, 504)]
    responses += [{"error": {"code": -32000, "message": "Error POSTing to endpoint (HTTP 504)"}}]
    responses += [{"result": {"content": [text(words)], "isError": True}} for words in texts]
    for response in responses:
        with pytest.raises(OutcomeUnknown, match="may have taken effect"):
            await box.call(call("echo", response=response))
        assert (await box.call(call("get_echo", response=response))).is_error
    for words in ("Error executing tool pay: 500 is over the limit", "timeout must be a number"):
        refusal = {"result": {"content": [text(words)], "isError": True}}
        result = await box.call(call("echo", response=refusal))
        assert (result.value, result.is_error) == (words, True)


async def test_a_server_that_wants_what_it_cannot_have_leaves_an_effect_unknown(connect, odd):
    box = connect(odd=odd("modern"))
    roots = {"resultType": "input_required", "inputRequests": {"where": {"method": "roots/list"}}}
    with pytest.raises(OutcomeUnknown, match="for roots"):
        await box.call(call("echo", response={"result": roots}))
    assert (await box.call(call("state"))).value["calls"] == ["echo", "state"]


async def test_a_server_that_announces_no_changes_is_asked_again_after_an_effect(connect, odd):
    box = connect(odd=odd("quiet"))
    await box.call(call("grow", quietly=True))
    assert (await box.open())[-1].name == "odd.get_more"


async def test_an_unreadable_answer_is_an_unknown_outcome(connect, odd):
    with pytest.raises(OutcomeUnknown, match="not valid MCP"):
        await connect(odd=odd()).call(call("echo", response={"result": {"content": 7}}))


async def test_a_result_over_the_limit_is_cut_and_is_no_error(connect, odd):
    result = await connect(odd=odd()).call(call("big", size=MAX_RESULT_BYTES + 1))
    assert not result.is_error and "over the limit of 20,000,000" in result.value
    assert len(result.value) < 200_000


async def test_open_is_idle_until_the_server_dies_or_its_tools_change(connect, odd):
    box = connect(odd=odd())
    first, second = await asyncio.gather(box.open(), box.open())
    assert first is second
    await box.call(call("grow"))
    assert (await box.open())[-1].name == "odd.get_more"
    pid = (await box.call(call("state"))).value["pid"]
    assert box.sources[0].starts == 1

    psutil.Process(pid).kill()
    while psutil.pid_exists(pid):
        await asyncio.sleep(0.02)
    await asyncio.sleep(0.1)
    with pytest.raises(ToolUnavailable, match="was not sent"):
        await box.call(call("state"))
    assert await box.open() == first
    assert (await box.call(call("state"))).value["calls"] == ["state"]
    assert box.sources[0].starts == 2


async def test_close_ends_a_hung_server(connect, odd):
    box = connect(odd=odd())
    pid = (await box.call(call("state"))).value["pid"]
    hung = asyncio.create_task(box.call(call("hang")))
    await asyncio.sleep(0.1)
    began = time.monotonic()
    await box.close()
    assert time.monotonic() - began < 6 and not psutil.pid_exists(pid)
    with pytest.raises(OutcomeUnknown):
        await hung


@pytest.mark.parametrize(
    ("manner", "seconds", "cause"),
    [
        ("silent", 0.3, r"no answer within 0\.3 s"),
        ("junk", 1.5, r"(?s)'Welcome to odd!', which is not MCP.*noise"),
        ("flood", 30, "only prints other text"),
        ("endless", 30, "limit of 2,000 tools"),
        ("circular", 30, "never ends"),
    ],
)
async def test_a_server_that_misbehaves_at_start_is_named(connect, odd, manner, seconds, cause):
    with pytest.raises(ToolUnavailable, match=cause):
        await connect(odd=odd(manner, start_timeout=seconds)).open()


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"command": "no-such-program"}, "'no-such-program' was not found"),
        ({"command": "no-such-program -y"}, "takes the program alone"),
        ({"command": sys.executable, "cwd": "no-such-folder"}, "no-such-folder doesn't exist"),
    ],
)
async def test_a_command_that_cannot_run_is_named(connect, entry, cause):
    with pytest.raises(ToolUnavailable, match=cause):
        await connect(broken=entry).open()


async def test_a_crash_shows_stderr_without_secrets(connect, odd, monkeypatch):
    monkeypatch.setenv("WHO", "hunter-1")
    args = ["${WHO}", "--api-key", "hunter-2", "--token=hunter-3", "postgres://me:hunter-4@db/x"]
    with pytest.raises(ToolUnavailable, match=r"(?s)it exited\. Check its command.*bad key \*\*\*") as raised:
        await connect(odd=odd("crash", *args, env={"ODD_KEY": "hunter-5"})).open()
    assert "hunter" not in str(raised.value) and "\x1b" not in str(raised.value)


async def test_secrets_reach_the_server_but_not_its_specs(connect, odd, monkeypatch):
    monkeypatch.setenv("KEY", "hunter-two")
    box = connect(odd=odd(env={"ODD_KEY": "${KEY}"}, excludeTools=["hang"]))
    specs = {spec.bare_name: spec for spec in await box.open()}
    assert "hunter" not in repr(specs) + repr(box.sources[0].server) and "hang" not in specs
    assert specs["login"].secrets == ("api_key",)
    assert specs["wipe"].effect == "irreversible"
    environment = (await box.call(call("state"))).value["env"]
    assert environment["ODD_KEY"] == "••••••" and "KEY" not in environment


async def test_a_result_or_error_loses_the_servers_secrets_and_keeps_its_settings(connect, odd):
    box = connect(odd=odd(env={"SHOP_TOKEN": "otter-91", "SHOP_REGION": "europe-north"}))
    await box.open()
    text = {"type": "text", "text": "Signed in to europe-north with otter-91"}
    result = await box.call(call("echo", response={"result": {"content": [text]}}))
    assert result.value == "Signed in to europe-north with ••••••"
    error = await box.call(call("echo", response={"result": {"content": [text], "isError": True}}))
    assert error.is_error and "otter" not in error.value


def test_nothing_spills_into_the_terminal_and_the_sdk_loads_late(mcp_file, odd):
    script = (
        "import asyncio, sys\n"
        "from ropeteam.tools.mcp_file import read_mcp_file\n"
        "from ropeteam.tools.toolbox import Toolbox\n"
        "box = Toolbox(read_mcp_file(sys.argv[1]))\n"
        "print('mcp' in sys.modules, len(asyncio.run(box.open())))\n"
    )
    command = [sys.executable, "-c", script, mcp_file(odd=odd("banner"))]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("False 7\n", "")
