import json
import subprocess
import sys
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from ropeteam.cli.main import app

TOOLS = '''
from pathlib import Path

from ropeteam import tool

LEDGER = Path(__file__).with_name("ledger.txt")


@tool(effect="read")
def card_debt(card: str) -> dict:
    """Look up the debt on a card."""
    print("a tool that talks")
    return {"amount": 120, "memo": "[red]markup[/red] and \\x1b[2J an escape"}


@tool(effect="irreversible")
def pay_card(card: str, amount: int) -> str:
    """Pay money to a card."""
    with LEDGER.open("a") as ledger:
        print(card, amount, file=ledger)
    return "paid \\x1b[2J"
'''
PLAN = {
    "request": "Pay 120 to card 4411",
    "steps": [
        {"id": "debt", "text": "Look up the debt", "tool": "card_debt", "arguments": {"card": "4411"}},
        {
            "id": "pay",
            "text": "Pay the card",
            "tool": "pay_card",
            "arguments": {"card": "4411", "amount": 120},
        },
    ],
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A working folder with tools.py and plan.json."""
    (tmp_path / "tools.py").write_text(TOOLS)
    (tmp_path / "plan.json").write_text(json.dumps(PLAN))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def payments(folder):
    ledger = folder / "ledger.txt"
    return lambda: ledger.read_text().splitlines() if ledger.exists() else []


def outcome(code, out, err, arguments):
    assert "Traceback" not in err
    return SimpleNamespace(
        code=code, out=out, err=err, json=json.loads(out) if "--json" in arguments else None
    )


@pytest.fixture
def cli():
    """Runs a command in this process."""

    def run(*arguments):
        result = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
        return outcome(result.exit_code, result.stdout, result.stderr, arguments)

    return run


@pytest.fixture
def process():
    """Runs a command in a process of its own, with no terminal."""

    def run(*arguments):
        command = [sys.executable, "-m", "ropeteam", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=500)
        return outcome(done.returncode, done.stdout, done.stderr, arguments)

    return run
