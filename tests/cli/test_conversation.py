"""A person at a real terminal."""

import json
import signal
import sys
from functools import partial

import pytest

import ropeteam
from ropeteam.cli import keyboard

pexpect = pytest.importorskip("pexpect")


@pytest.fixture
def terminal():
    opened = []

    def spawn(*options):
        arguments = ["-m", "ropeteam", "run", "--plan", "plan.json", "--tools", "tools.py", *options]
        heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # Background jobs ignore it.
        opened.append(
            pexpect.spawn(sys.executable, arguments, encoding="utf-8", timeout=120, preexec_fn=heed_ctrl_c)
        )
        return opened[-1]

    yield spawn
    for each in opened:
        each.close(force=True)


def reply(child, *lines, to="> "):
    for line in lines:
        child.expect_exact(to)
        child.sendline(line)


def exit_code(child):
    child.expect(pexpect.EOF)
    return child.wait()


def test_review_with_an_edit_a_return_to_the_plan_and_an_override(terminal, payments):
    child = terminal("--planning", "review", "--execution", "review", "--hide", "findings")
    reply(child, "set 2 amount=50", "nonsense", "a", "a", "plan", "accept", "", "o")
    reply(child, "", "", "75", to="]: ")
    reply(child, "")
    assert (exit_code(child), payments()) == (0, ["4411 75"])


def test_one_key_applies_a_fix(terminal, folder, payments):
    plan = json.loads((folder / "plan.json").read_text())
    plan["steps"].append({**plan["steps"][1], "id": "again"})
    (folder / "plan.json").write_text(json.dumps(plan))
    child = terminal()
    child.expect_exact("Press 1")
    child.expect_exact("> ")
    child.send("1")
    reply(child, "a")
    assert (exit_code(child), payments()) == (0, ["4411 120"])


def test_keys_typed_ahead_approve_nothing_and_leaving_keeps_the_room_waiting(terminal, payments):
    child = terminal("--hide", "findings")
    child.sendline("a")
    reply(child, "q")
    child.expect_exact("ropeteam decide")
    assert (exit_code(child), payments()) == (3, [])


def test_ctrl_c_at_a_question_loses_nothing(terminal, cli):
    child = terminal("--hide", "findings")
    child.expect_exact("> ")
    child.sendintr()
    assert exit_code(child) == 130
    assert "Traceback" not in child.before
    assert cli("rooms", "--json").json["rooms"][0]["status"] == "waiting"


def test_a_decision_made_elsewhere_ends_the_question(terminal, payments):
    child = terminal("--planning", "auto", "--hide", "findings")
    child.expect_exact("> ")
    ropeteam.show(ropeteam.rooms()[0].room).decide("accept")
    child.expect_exact("decided somewhere else")
    assert (exit_code(child), payments()) == (0, ["4411 120"])


def test_ctrl_d_at_a_hidden_prompt_leaves_as_at_any_other(monkeypatch):
    def end_of_input(prompt):
        raise EOFError

    monkeypatch.setattr(keyboard, "getpass", end_of_input)
    with pytest.raises(keyboard.Left):
        keyboard.read_secret("password: ")
