"""A person at a real terminal."""

import io
import json
import signal
import sys
from functools import partial
from types import SimpleNamespace

import pytest

import ropeteam
from ropeteam.cli import keyboard
from ropeteam.cli.terminal import terminal as shown
from tests.cli.scripts import OPTIONS, PAYING, REQUEST, THREE_CALLS

pexpect = pytest.importorskip("pexpect")

WITH_SCRIPT = """
import ropeteam.cli.main, ropeteam.models.spec
model = ropeteam.ScriptedModel(**{!r})
ropeteam.models.spec.load_model = lambda spec=None: model
ropeteam.cli.main.main()
"""


@pytest.fixture
def terminal():
    opened = []

    def spawn(*options, scripted=None):
        arguments = ["-m", "ropeteam", "run", "--plan", "plan.json", "--tools", "tools.py", *options]
        if scripted:
            arguments = ["-c", WITH_SCRIPT.format(scripted), "run", "--tools", "tools.py", *options]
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


def leave(child):
    reply(child, "", to="You: ")
    return exit_code(child)


def test_review_with_an_edit_a_return_to_the_plan_and_an_override(terminal, payments):
    child = terminal("--planning", "review", "--execution", "review", "--hide", "findings")
    reply(child, "set 2 amount=50", "nonsense", "a", "a", "plan", "accept", "", "o")
    reply(child, "", "", "75", to="]: ")
    reply(child, "")
    assert (leave(child), payments()) == (0, ["4411 75"])


def test_one_key_applies_a_fix(terminal, folder, payments):
    plan = json.loads((folder / "plan.json").read_text())
    plan["steps"].append({**plan["steps"][1], "id": "again"})
    (folder / "plan.json").write_text(json.dumps(plan))
    child = terminal()
    child.expect_exact("Press 1")
    child.expect_exact("> ")
    child.send("1")
    reply(child, "a")
    assert (leave(child), payments()) == (0, ["4411 120"])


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
    assert (leave(child), payments()) == (0, ["4411 120"])


def test_one_card_with_a_call_left_out_and_then_a_question_and_another_request(terminal, payments):
    script = {
        "plan": [PAYING, {"steps": []}, PAYING],
        "arguments": [THREE_CALLS, {"card": "7", "amount": 5}],
        "answer": ["I paid two.", "Card 2 was left out.", "I paid card 7."],
    }
    child = terminal(REQUEST, *OPTIONS, scripted=script)
    child.expect_exact("Actions a1, a2, a3")
    for typed in ("", "a9", "a2"):  # Neither nothing nor a stranger sends anything.
        reply(child, "leave")
        assert payments() == []
        reply(child, typed, to="The rest are sent. ")
    child.expect_exact("I paid two.")
    reply(child, "Which was left out?", to="You: ")
    child.expect_exact("Card 2 was left out.")
    reply(child, "Pay 5 to card 7", to="You: ")
    reply(child, "accept")
    child.expect_exact("I paid card 7.")
    reply(child, "quit", to="You: ")
    assert (exit_code(child), payments()) == (0, ["1 10", "3 30", "7 5"])


def test_a_question_at_a_card_gets_a_reply_and_decides_nothing(terminal, payments):
    script = {
        "plan": PAYING,
        "arguments": THREE_CALLS,
        "intent": {"intent": "talk"},
        "answer": ["They are the cards that you named.", "I paid them."],
    }
    child = terminal(REQUEST, *OPTIONS, scripted=script)
    reply(child, "why these three?")
    child.expect_exact("They are the cards that you named.")
    assert payments() == []
    reply(child, "accept")
    assert (leave(child), len(payments())) == (0, 3)


def test_one_call_of_a_card_is_overridden_and_the_rest_are_asked_about_again(terminal, payments):
    script = {"plan": PAYING, "arguments": THREE_CALLS, "answer": "Paid."}
    child = terminal(REQUEST, *OPTIONS, scripted=script)
    reply(child, "override")
    reply(child, "a1", to="Which of a1, a2, a3? ")
    reply(child, "", "", "11", to="]: ")
    child.expect_exact("Actions a2, a3")
    reply(child, "reject")
    reply(child, "", to="(optional) ")
    child.expect_exact("You: ")
    child.sendeof()
    assert (exit_code(child), payments()) == (0, ["1 11"])


def test_ctrl_d_at_a_hidden_prompt_leaves_as_at_any_other(monkeypatch):
    def end_of_input(prompt):
        raise EOFError

    monkeypatch.setattr(keyboard, "getpass", end_of_input)
    with pytest.raises(keyboard.Left):
        keyboard.read_secret("password: ")


def test_on_windows_too_keys_that_were_typed_ahead_answer_nothing(monkeypatch):
    typed = list("a\r")
    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(kbhit=typed.__len__, getwch=typed.pop))
    monkeypatch.setattr(keyboard, "sys", SimpleNamespace(platform="win32"))
    keyboard.forget_typed_ahead()
    assert typed == []


def test_on_windows_output_that_goes_to_a_file_keeps_every_letter(monkeypatch):
    file = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    windows = SimpleNamespace(platform="win32", stdout=file, stderr=file, stdin=None)
    monkeypatch.setattr("ropeteam.cli.terminal.sys", windows)
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    with shown.opened(as_json=False):
        shown.say("Łódź ✓")
    assert file.buffer.getvalue().decode().strip() == "Łódź ✓"
