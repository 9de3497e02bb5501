"""The examples of the last release still run, except where the changelog gives the upgrade step."""

import ast
import asyncio
import re
from pathlib import Path

import pytest

from tests.agency.partner.models import partner_model

ROOT = Path(__file__).parents[1]
RECORD = (ROOT / "tests/released_examples.txt").read_text("utf-8")
EXAMPLES = dict(re.findall(r"## (\S+)\n\n```python\n(.*?)```", RECORD, re.DOTALL))
UPGRADED = {"groups-2": "With no model, `facilitate` and a group room note nothing"}


@pytest.mark.parametrize("name", sorted(EXAMPLES.keys() - UPGRADED.keys()))
def test_an_example_still_runs(name, monkeypatch):
    """A scripted model stands in for the default one."""
    model = partner_model(
        plan={"steps": [{"id": "heat", "text": "Set the thermostat", "tool": "set_thermostat"}]},
        arguments={"degrees": 19},
        check="true",
    )
    monkeypatch.setattr("ropeteam.models.spec._local_model", lambda spec: model)
    monkeypatch.setattr("ropeteam.models.spec.begin_loading", lambda spec: None)
    code = compile(EXAMPLES[name], name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    names = {"__name__": "__main__", "model": model}
    if awaiting := eval(code, names):
        asyncio.run(awaiting)
    assert "room" not in names or names["room"].problem is None


@pytest.mark.parametrize("name", UPGRADED)
def test_the_changelog_has_the_step_for_one_that_does_not(name):
    assert name in EXAMPLES and UPGRADED[name] in (ROOT / "CHANGELOG.md").read_text("utf-8")
