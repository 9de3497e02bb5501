"""The commands, with no terminal."""

import json
import os
import shlex
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from ropeteam.cli import render

RUN = ("run", "--plan", "plan.json", "--tools", "tools.py")
BANK = Path(__file__).parents[1] / "servers" / "bank.py"


def test_a_room_waits_with_exit_3_and_a_decision_from_elsewhere_finishes_it(process, payments, monkeypatch):
    waiting = process(*RUN, "--json")
    room, wait = waiting.json["room"], waiting.json["waiting"][0]
    assert (waiting.code, waiting.json["status"], wait["kind"], payments()) == (3, "waiting", "action", [])
    assert f"ropeteam decide {room} {wait['id']} accept" in waiting.err
    assert "a tool that talks" in waiting.err
    monkeypatch.chdir("/")
    done = process("decide", room, wait["id"], "accept", "--json")
    assert (done.code, done.json["status"], payments()) == (0, "done", ["4411 120"])
    assert done.json["actions"][1].items() >= {"step": "pay", "tool": "pay_card", "status": "done"}.items()


def test_rooms_show_and_resume_print_the_room(cli):
    first = cli(*RUN, "--json").json
    assert cli("rooms", "--json").json == {"rooms": [{"room": first["room"], "status": "waiting"}]}
    assert cli("show", first["room"], "--json").json == cli("resume", first["room"], "--json").json == first
    assert "It is irreversible" in cli("show", first["room"]).out
    assert cli("show", first["room"], "--history", "--json").json["events"][0]["actor"] == "owner"


def test_a_repeated_decision_says_so_and_pays_once(cli, payments):
    decision = ("decide", cli(*RUN, "--json").json["room"], "w1", "accept")
    cli(*decision)
    again = cli(*decision)
    assert (again.code, "already logged" in again.err, payments()) == (0, True, ["4411 120"])


def test_a_printed_plan_can_be_edited_and_put_back(cli, folder, payments):
    room = cli(*RUN, "--planning", "review", "--hide", "findings", "--json").json
    room["plan"]["steps"][1]["arguments"]["amount"] = 100
    (folder / "new.json").write_text(json.dumps(room["plan"]))
    assert cli("decide", room["room"], "w1", "override", "--plan", "new.json").code == 0
    assert payments() == ["4411 100"]


@pytest.mark.parametrize(
    ("change", "steps"),
    [
        ("move 2 1", ["pay", "debt"]),
        ("move debt 2", ["pay", "debt"]),
        ("delete 1", ["pay"]),
        ("add 1 Which card?", ["which", "debt", "pay"]),
        ("split 1 Which card? | Which day?", ["which", "which_2", "pay"]),
    ],
)
def test_edit_changes_the_plan_and_undo_takes_it_back(cli, change, steps):
    def ids(result):
        return [step["id"] for step in result.json["plan"]["steps"]]

    room = cli(*RUN, "--planning", "review", "--hide", "findings", "--json").json["room"]
    assert ids(cli("edit", room, *change.split(), "--json")) == steps
    assert ids(cli("edit", room, "undo", "--json")) == ["debt", "pay"]


def test_a_value_is_set_in_the_type_that_its_tool_takes(cli):
    room = cli(*RUN, "--json").json["room"]
    cli("edit", room, "set 2 card=0042")
    edited = cli("edit", room, "set 2 amount=7", "--json").json
    assert edited["plan"]["steps"][1]["arguments"] == {"card": "0042", "amount": 7}


def test_results_cannot_style_or_redraw_the_terminal(cli):
    shown = cli(*RUN, "--execution", "auto").out
    assert "[red]markup[/red]" in shown
    assert "paid \\x1b[2J" in shown


def test_tools_lists_names_and_effects(cli):
    listed = cli("tools", "--tools", "tools.py", "--json").json["tools"]
    assert [(each["name"], each["effect"]) for each in listed] == [
        ("card_debt", "read"),
        ("pay_card", "irreversible"),
    ]


def test_check_exits_1_with_findings(cli, folder):
    assert cli("check", "plan.json", "--tools", "tools.py").code == 0
    plan = json.loads((folder / "plan.json").read_text())
    plan["steps"].append({**plan["steps"][1], "id": "again"})
    (folder / "plan.json").write_text(json.dumps(plan))
    checked = cli("check", "plan.json", "--tools", "tools.py", "--json")
    assert (checked.code, [each["step"] for each in checked.json["findings"]]) == (1, ["again"])


def test_permissions_are_granted_listed_and_revoked(cli):
    granted = cli(
        "allow", cli(*RUN, "--json").json["room"], "a2", "--everywhere", "--up-to", "amount=200", "--json"
    )
    assert cli(*RUN).code == 0
    assert "amount up to 200" in cli("permissions").out
    cli("revoke", granted.json["id"])
    assert cli(*RUN).code == 3


def test_a_token_acts_as_its_member_and_never_as_the_owner(cli, monkeypatch):
    room = cli(*RUN, "--json").json["room"]
    monkeypatch.setenv("ROPETEAM_TOKEN", cli("invite", room, "reviewer", "--json").json["token"])
    assert cli(*RUN).code == 2
    cli("decide", room, "w1", "accept")
    events = cli("show", room, "--history", "--json").json["events"]
    assert [event["actor"] for event in events if event["type"] == "decided"] == ["reviewer"]


def test_a_new_process_says_that_it_restarted_a_stdio_server_and_keeps_no_secret(
    process, folder, home, monkeypatch
):
    monkeypatch.setenv("BANK_KEY", "key-from-the-environment")
    env = {"BANK_LEDGER": str(folder / "ledger.txt"), "KEY": "${BANK_KEY}", "OTHER": "key-in-the-file"}
    servers = {"bank": {"command": sys.executable, "args": [str(BANK)], "env": env}}
    (folder / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    (folder / "pay.yaml").write_text("steps:\n- {tool: pay, arguments: {to: gym, amount: 5}}")
    first = process("run", "--plan", "pay.yaml", "--mcp", "mcp.json", "--hide", "findings", "--json")
    second = process("decide", first.json["room"], "w1", "accept")
    assert ("Restarted" in first.err, "Restarted the stdio servers (bank)" in second.err) == (False, True)
    assert not any(b"key-" in path.read_bytes() for path in home.iterdir())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("run", "--plan", "absent.json", "--world", "cards"), "absent.json can't be read"),
        (("run", "--plan", "broken.json", "--world", "cards"), "not valid JSON"),
        (("run", "--plan", "plan.json", "--world", "cards"), "no tool named 'card_debt'"),
        (("run", "Hi", "--mcp", "broken.json"), "not valid JSON"),
        (("run", "Hi", "--mcp", "dead.json"), "no-such-program"),
        (("run", "Hi", "--world", "moon"), "cards"),
        (("run", "Hi"), "--world, --mcp or --tools"),
        (("run", "--world", "cards"), "Say what you want done"),
        (("run", "x" * 20_001, "--world", "cards"), "limit of 20,000"),
        ((*RUN, "--policy", "broken.json"), "not valid TOML"),
        ((*RUN, "--model", "absent.gguf"), "absent.gguf"),
        (("show", "nowhere"), "no room 'nowhere'"),
        (("decide", "room", "w1", "override", "--arguments", "[1]"), "must be a JSON object"),
    ],
)
def test_bad_input_exits_2_with_its_cause_and_opens_no_room(cli, folder, arguments, cause):
    (folder / "broken.json").write_text('{"steps": [')
    (folder / "dead.json").write_text('{"mcpServers": {"dead": {"command": "no-such-program"}}}')
    result = cli(*arguments)
    assert (result.code, cause in result.err) == (2, True), result.err
    assert cli("rooms", "--json").json == {"rooms": []}


def test_a_model_that_cannot_be_reached_pauses_the_room(cli):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        result = cli("run", "Pay my card", "--tools", "tools.py", "--model", url, "--json")
    assert (result.code, result.json["status"]) == (1, "paused")
    assert f"ropeteam resume {result.json['room']}" in result.err


def test_help_loads_nothing_heavy():
    code = "import sys, ropeteam.cli.main; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split())
    assert "typer" in loaded
    assert not loaded & {"sqlalchemy", "pydantic", "numpy", "mcp", "xllamacpp", "onnxruntime", "fastapi"}
    assert "rich" not in loaded


def test_show_loads_neither_the_teammate_nor_what_it_works_with(cli):
    room = cli(*RUN, "--json").json["room"]
    command = [sys.executable, "-X", "importtime", "-m", "ropeteam", "show", room]
    shown = subprocess.run(command, capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in shown.stderr.splitlines()}
    assert (shown.returncode, "sqlalchemy" in loaded) == (3, True)
    assert not loaded & {"alembic", "numpy", "mcp", "jsonschema", "fastapi", "ropeteam.room.teammate.moves"}


@pytest.mark.local_model
@pytest.mark.demo
def test_the_demo_runs_on_the_local_model_and_marks_where_it_would_have_asked(process):
    demo = process("demo", "--json")
    assert (demo.code, demo.json["status"]) == (0, "done")
    assert len(demo.json["plan"]["steps"]) >= 3
    assert demo.json["actions"][-1]["result"]["debt_left"] == 0
    assert demo.err.count("would have asked") >= 2


def test_a_pause_holds_an_observer_only_looks_and_a_deleted_room_is_gone(cli, payments, monkeypatch):
    room = cli("run", "--plan", "plan.json", "--tools", "tools.py", "--planning", "review", "--json").json[
        "room"
    ]
    cli("pause", room)
    assert cli("decide", room, "w1", "accept", "--json").json["status"] == "paused"
    token = cli("invite", room, "Guest", "--observer", "--json").json["token"]
    with monkeypatch.context() as guest:
        guest.setenv("ROPETEAM_TOKEN", token)
        assert "## History" in cli("show", room, "--markdown").out
        assert [cli(command, room).code for command in ("resume", "stop", "delete")] == [2, 2, 2]
    assert payments() == []
    assert cli("resume", room, "--json").json["actions"][0]["status"] == "done"
    assert cli("uninvite", room, "Guest").code == cli("delete", room).code == 0
    assert cli("rooms", "--json").json == {"rooms": []}


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_room_goes_on_when_the_reader_of_its_output_has_gone(stream, payments):
    """As with `ropeteam run … | head`."""
    reader, writer = os.pipe()
    os.close(reader)
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL) | {stream: writer}
    command = [sys.executable, "-m", "ropeteam", *RUN, "--planning", "auto", "--execution", "auto"]
    code = subprocess.run(command, **streams, timeout=120).returncode
    os.close(writer)
    assert (code, payments()) == (0, ["4411 120"])


def test_on_windows_a_hint_holds_nothing_that_a_shell_would_act_on(cli, monkeypatch):
    values = {"card": """Ana's "5%" & $(calc) | C:\\""", "amount": 120}
    monkeypatch.setattr(render, "sys", SimpleNamespace(platform="win32"))
    name, document = shlex.split(render.arguments_option(json.dumps(values)))
    assert not set(document) & set('"%$')
    room = cli(*RUN, "--json").json
    done = cli("decide", room["room"], room["waiting"][0]["id"], "override", name, document, "--json")
    assert done.json["actions"][-1]["arguments"] == values
