"""Real clients, `ropeteam gate` as a process, the published filesystem and git servers, and a browser."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2
import psutil
import pytest
from playwright.sync_api import expect

import ropeteam
from benchmarks.environments import python_with_agents
from benchmarks.gating.wire import HELLO, READY, call
from benchmarks.real_servers import NOTES, git, install_servers, prepare
from tests.models.servers import Answer, serving
from tests.web.on_page import press
from tests.web.serving import PATIENCE_SECONDS, bank_file, until

pytestmark = pytest.mark.clients

CLIENTS = Path(__file__).with_name("clients")
GATE = [sys.executable, "-m", "ropeteam", "gate"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}


@contextmanager
def process(command, **options):
    with subprocess.Popen(command, **PIPES, **options) as started:
        try:
            yield started
            started.stdin.close()
            if "--port" in command:
                started.terminate()
            assert started.wait(PATIENCE_SECONDS) == 0
        finally:
            started.kill()


def waiting():
    return [wait for each in ropeteam.rooms() for wait in ropeteam.show(each.room).waiting]


@pytest.fixture
def repository(tmp_path):
    if not (shutil.which("npm") and shutil.which("git")) and not os.environ.get("ROPETEAM_NO_SKIP"):
        pytest.skip("the published servers need npm and git")
    return prepare(tmp_path, trusted=True)


@pytest.fixture
def client():
    """Starts a client and its gate. Gives a function that sends a call, and one that reads its answer."""

    def started(name, transport, options):
        ours = {key: value for key, value in os.environ.items() if key.startswith(("ROPETEAM_", "PYTHON"))}
        gate = {"command": GATE[0], "args": [*GATE[1:], *options], "env": ours}
        if transport == "http":
            told = stack.enter_context(process([*GATE, *options, "--port", "0", "--json"])).stdout
            address = json.loads("".join(told.readline() for _ in range(4)))
            gate = {"url": address["url"], "headers": {"Authorization": f"Bearer {address['token']}"}}
        runner = (
            "node" if name.endswith(".cjs") else python_with_agents() if "agent" in name else sys.executable
        )
        env = {**os.environ, "NODE_PATH": str(install_servers() / "node_modules")}
        agent = stack.enter_context(process([runner, CLIENTS / name, json.dumps(gate)], env=env))

        def ask(tool, arguments, seconds=2 * PATIENCE_SECONDS):
            print(json.dumps([tool, arguments, seconds]), file=agent.stdin, flush=True)
            return lambda: json.loads(agent.stdout.readline())

        return ask, gate

    with ExitStack() as stack:
        yield started


@pytest.mark.parametrize(
    ("name", "transport"),
    [
        ("python_sdk.py", "stdio"),
        ("python_sdk.py", "http"),
        ("typescript_sdk.cjs", "stdio"),
        ("typescript_sdk.cjs", "http"),
        ("pydantic_ai_agent.py", "stdio"),
    ],
)
def test_an_edit_is_approved_from_its_diff_and_another_is_rejected(
    name, transport, client, repository, serve, visit
):
    (folder, mcp_file), served = repository, serve()
    ask, gate = client(name, transport, ["--mcp", str(mcp_file), "--hold", "600", "--public-url", served.url])
    notes, repo = folder / "notes.txt", {"repo_path": str(folder)}
    edit = {"path": str(notes), "edits": [{"oldText": "400 euros", "newText": "450 euros"}]}

    while not waiting():
        assert "greenhouse" in ask("read_text_file", {"path": str(notes)})()
        assert ask("edit_file", edit, seconds=1)() is None
    assert "nothing to commit" in ask("git_status", repo)()
    page = visit(served, f"/rooms/{ropeteam.rooms()[0].room}")
    expect(page.locator("#wait-w1 .diff ins", has_text="450 euros")).to_be_visible()
    press(page, "Accept")
    expect(page.locator("#action-a2, article", has_text="Waits for the agent")).to_be_visible()
    assert notes.read_text() == NOTES
    assert "450 euros" in ask("edit_file", edit)() and "450 euros" in notes.read_text()

    answer = ask("write_file", {"path": str(notes), "content": "Nothing happened."})
    press(page, "Reject")
    page.locator("#wait-w2").get_by_label("Why?").fill("Keep the minutes")
    press(page, "Reject the action")
    assert "Keep the minutes" in answer()

    calls = {"git_add": {**repo, "files": ["notes.txt"]}, "git_commit": {**repo, "message": "Mend the cost"}}
    answer = ask(
        "propose_plan", {"steps": [{"tool": tool, "arguments": each} for tool, each in calls.items()]}
    )
    press(page, "Accept the plan")
    assert "accepted" in answer()
    for tool, arguments in (*calls.items(), ("git_commit", calls["git_commit"])):
        assert "Pending" not in ask(tool, arguments)()
    assert git(folder, "log", "--format=%s").splitlines() == ["Mend the cost", "Add the notes"]
    assert "450 euros" in git(folder, "show", "HEAD:notes.txt")

    if transport == "http":
        owner = {"Authorization": f"Bearer {served.token}"}
        for url, headers in (
            (gate["url"], {}),
            (gate["url"], owner),
            (f"{served.url}/api/rooms", gate["headers"]),
        ):
            assert httpx2.get(url, headers=headers, trust_env=False).status_code == 401


def test_over_http_an_agent_that_has_gone_is_sent_nothing_and_people_are_told(tmp_path):
    """In the 2025 protocols a disconnect is no cancellation."""
    posts = []
    with serving(lambda post: posts.append(post) or Answer({"ok": True})) as service, ExitStack() as stack:
        options = ["--mcp", bank_file(tmp_path), "--notify", f"ntfy{service[4:]}/topic?mode=private"]
        told = stack.enter_context(process([*GATE, *options, "--port", "0", "--json"])).stdout
        address = json.loads("".join(told.readline() for _ in range(4)))
        headers = {
            "Authorization": f"Bearer {address['token']}",
            "Accept": "application/json, text/event-stream",
        }
        http = stack.enter_context(httpx2.Client(headers=headers, timeout=PATIENCE_SECONDS, trust_env=False))
        http.headers["Mcp-Session-Id"] = http.post(address["url"], json=HELLO).headers["Mcp-Session-Id"]
        http.post(address["url"], json=READY)
        with http.stream("POST", address["url"], json=call(1, "pay", to="gym", amount=40)):
            assert "Call: bank․pay" in until(lambda: posts)[0].body["message"]
        assert "1000" in http.post(address["url"], json=call(2, "get_balance")).text
        ropeteam.show(ropeteam.rooms()[0].room).decide("accept")
        for number in range(3, 13):
            assert "1000" in http.post(address["url"], json=call(number, "get_balance")).text
        assert "Repeat" not in http.post(address["url"], json=call(13, "pay", to="gym", amount=40)).text


@pytest.mark.parametrize("ending", ["disconnect", signal.SIGTERM, signal.SIGKILL])
def test_a_call_in_flight_outlives_its_client_and_is_never_sent_again(ending, tmp_path):
    command, ledger = [*GATE, "--mcp", bank_file(tmp_path)], tmp_path / "ledger"
    messages = (HELLO, READY, call(1, "pay_slowly", to="gym", amount=40, seconds=600 if ending == 9 else 2))
    with subprocess.Popen(command, **PIPES) as first:
        print(*map(json.dumps, messages), sep="\n", file=first.stdin, flush=True)
        until(waiting)
        ropeteam.show(ropeteam.rooms()[0].room).decide("accept")
        until(ledger.exists)
        if ending == "disconnect":
            first.stdout.close()
        else:
            first.send_signal(ending)
            first.wait(PATIENCE_SECONDS)
    assert first.returncode == (-9 if ending == signal.SIGKILL else 0)
    with process(command) as second:
        print(*map(json.dumps, messages), sep="\n", file=second.stdin, flush=True)
        answer = next(each for each in map(json.loads, second.stdout) if each.get("id") == 1)["result"]
    assert answer["content"][0]["text"].startswith("Unknown" if ending == signal.SIGKILL else "Repeat")
    assert len(ledger.read_text().splitlines()) == 1


@pytest.mark.parametrize("options", [[], ["--port", "0"]])
def test_a_signal_while_a_server_starts_stops_that_server_too(options, tmp_path):
    mute = {"command": sys.executable, "args": ["-c", "import time; time.sleep(600)"], "start_timeout": 600}
    (file := tmp_path / "mute.json").write_text(json.dumps({"mcpServers": {"mute": mute}}))
    with subprocess.Popen([*GATE, "--mcp", file, *options], **PIPES) as gate:
        servers = until(psutil.Process(gate.pid).children)
        gate.terminate()
        gate.wait(PATIENCE_SECONDS)
    _, left = psutil.wait_procs(servers, 0)
    for each in left:
        each.kill()
    assert (gate.returncode, left) == (0, [])


def test_a_signal_amid_requests_ends_the_gate_cleanly(tmp_path):
    listings = [{"jsonrpc": "2.0", "id": number, "method": "tools/list"} for number in range(1, 500)]
    with subprocess.Popen([*GATE, "--mcp", bank_file(tmp_path)], stderr=subprocess.PIPE, **PIPES) as gate:
        print(json.dumps(HELLO), file=gate.stdin, flush=True)
        gate.stdout.readline()
        gate.send_signal(signal.SIGSTOP)  # So that it meets the requests and the signal at once.
        print(*map(json.dumps, (READY, *listings)), sep="\n", file=gate.stdin, flush=True)
        gate.terminate()
        gate.send_signal(signal.SIGCONT)
        gate.stdout.read()
        assert "traceback" not in gate.stderr.read().lower()
    assert gate.returncode == 0


def test_the_recipes_for_python_agents_hold():
    page = Path(__file__).parents[2] / "docs" / "gate.md"
    # LangGraph would otherwise follow the environment and upload traces.
    env = {
        name: value for name, value in os.environ.items() if not name.startswith(("LANGSMITH", "LANGCHAIN"))
    }
    printed = subprocess.check_output(
        [python_with_agents(), CLIENTS / "recipes.py", page], text=True, env=env
    )
    assert printed.splitlines() == ["pydantic-ai", "LangGraph", "OpenAI Agents SDK"]
