"""The manual's tour, with its own files and commands. Scripted models stand in for real ones."""

import os
import re
import shlex
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from mcp import Client, StdioServerParameters
from typer.testing import CliRunner

import ropeteam
from ropeteam.cli.main import app
from tests.models.servers import Provider, serving

PAGE = (Path(__file__).parents[1] / "docs" / "tour.md").read_text("utf-8")
STEPS = [
    {"id": "bills", "text": "List the unpaid bills", "tool": "list_bills"},
    {"id": "pay", "text": "Pay", "tool": "pay_bill"},
]


def with_real_paths(text):
    text = text.replace("/path/to/ropeteam/.venv/bin", Path(sys.executable).parent.as_posix())
    return text.replace("/path/to/tour", Path.cwd().as_posix())


@pytest.fixture(autouse=True)
def paid(tmp_path, monkeypatch):
    """Saves the tour's files in the working folder, and tells which bills are paid."""
    monkeypatch.chdir(tmp_path)
    for name, text in re.findall(r"Save this[^`]*`([\w.]+)`[^`]*```\w+\n(.*?)```", PAGE, re.DOTALL | re.I):
        (tmp_path / name).write_text(with_real_paths(text))
    file = tmp_path / "paid.txt"
    return lambda: file.read_text().split() if file.exists() else []


def paying(*bills):
    calls = [{"bill_id": bill, "amount": amount} for bill, amount in bills]
    return ropeteam.ScriptedModel(plan={"steps": STEPS}, arguments={"calls": calls})


def type_block(number, monkeypatch):
    """Runs one of the page's `sh` blocks, and gives the result of its last command."""
    result = None
    for line in re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)[number].splitlines():
        assert result is None or result.exit_code == 0, result.output
        program, *arguments = shlex.split(line)
        if program == "export":
            monkeypatch.setenv(*arguments[0].split("="))
        else:
            result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    return result


def accept():
    (room,) = (each.room for each in ropeteam.rooms() if each.status == "waiting")
    return CliRunner().invoke(app, ["decide", room, ropeteam.show(room).waiting[0].id, "accept"])


def test_a_payment_by_your_own_tool_waits_on_a_card(paid, monkeypatch):
    model = paying(("b1", 40))
    monkeypatch.setattr("ropeteam.models.spec._local_model", lambda spec: model)
    monkeypatch.setattr("ropeteam.models.spec._llama", Mock())  # So that nothing starts to load.
    card = type_block(0, monkeypatch)
    assert card.exit_code == 3 and "Water" in card.output and paid() == []
    assert accept().exit_code == 0 and paid() == ["b1"]


def test_with_a_hosted_model_and_the_policy_only_the_rent_waits(paid, monkeypatch):
    with serving(provider := Provider()) as url:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
        checked = type_block(1, monkeypatch)
        assert checked.exit_code == 0 and provider.posts[0].body["model"] == "NAME"

        model = paying(("b2", 65), ("b3", 900))
        monkeypatch.setattr("ropeteam.models.spec.HostedModel", lambda service: model)
        ran = type_block(2, monkeypatch)
        assert ran.exit_code == 3 and paid() == ["b2"]
        assert "above 100" in type_block(3, monkeypatch).output
        assert accept().exit_code == 0 and paid() == ["b2", "b3"]


async def test_the_gate_starts_in_any_folder_and_pays_once(paid, tmp_path):
    (line,) = re.findall(r"claude mcp add gate -- (.*)", with_real_paths(PAGE))
    command, *arguments = shlex.split(line)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    gate = StdioServerParameters(
        command=command, args=[*arguments, "--hold", "0"], cwd=elsewhere, env=dict(os.environ)
    )
    phone = {"bill_id": "b4", "amount": 25}
    async with Client(gate, mode="legacy") as agent:
        assert "Phone" in str((await agent.call_tool("list_bills")).content)
        assert (await agent.call_tool("pay_bill", phone)).is_error and paid() == []
        assert CliRunner().invoke(app, ["inbox"]).exit_code == 3
        ropeteam.show(ropeteam.rooms()[0].room).decide("accept")
        for _ in range(2):
            assert not (await agent.call_tool("pay_bill", phone)).is_error
    assert paid() == ["b4"]
