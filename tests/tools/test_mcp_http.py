import asyncio
import os
import socket
import subprocess
import threading

import pytest

from ropeteam.values.errors import OutcomeUnknown, ToolUnavailable
from ropeteam.values.tool import Call
from tests.servers.odd import http_server

RIGHT = {"Authorization": "Bearer right-token"}


@pytest.fixture
def odd_http():
    server = http_server()
    server.url = f"http://127.0.0.1:{server.server_port}/mcp?key=hunter-two"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(("kind", "path"), [("streamable-http", "mcp"), ("sse", "sse")])
async def test_a_real_server_answers_and_then_dies(connect, bank, ledger, kind, path):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [bank["command"], *bank["args"], kind, str(port)]
    process = subprocess.Popen(command, env=os.environ | bank["env"], stderr=subprocess.DEVNULL)
    try:
        while process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            await asyncio.sleep(0.05)
        box = connect(bank={"type": kind, "url": f"http://127.0.0.1:{port}/{path}"})
        payment = {"to": "Ana", "amount": 5}
        assert (await box.call(Call(tool="pay", arguments=payment))).value["receipt"] == 1
        assert (await box.call(Call(tool="get_statement"))).is_error
        with pytest.raises(OutcomeUnknown, match="gave no result for 'pay_and_die'"):
            await box.call(Call(tool="pay_and_die", arguments=payment))
        process.wait()
        with pytest.raises(ToolUnavailable):
            await box.call(Call(tool="pay", arguments=payment))
        with pytest.raises(ToolUnavailable, match=rf"127\.0\.0\.1:{port} failed.*Check that it is running"):
            await box.open()
        assert len(ledger.read_text().splitlines()) == 2
    finally:
        process.kill()
        process.wait()


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        ("drop", OutcomeUnknown),
        (500, OutcomeUnknown),
        (504, OutcomeUnknown),
        (202, OutcomeUnknown),
        (401, ToolUnavailable),
        (429, ToolUnavailable),
    ],
)
async def test_http_trouble_is_never_a_tool_error_and_never_sent_again(connect, odd_http, answer, error):
    box = connect(odd={"url": odd_http.url, "headers": RIGHT})
    with pytest.raises(error) as raised:
        await box.call(Call(tool="state", arguments={"http": answer}))
    assert odd_http.odd.calls == ["state"] and "hunter" not in str(raised.value)
    assert "hunter" not in repr(await box.open())
    assert not (await box.call(Call(tool="state"))).is_error


async def test_wrong_credentials_are_named_but_not_shown(connect, odd_http):
    with pytest.raises(ToolUnavailable, match=r"HTTP 401\. Check the credentials") as raised:
        await connect(odd={"url": odd_http.url, "headers": {"Authorization": "Bearer hunter-one"}}).open()
    assert "hunter" not in str(raised.value)
