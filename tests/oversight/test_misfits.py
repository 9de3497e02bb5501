from typing import Literal

import pytest
from pydantic import BaseModel

from ropeteam.oversight.policy import Policy, Rule
from ropeteam.tools.decorator import Tool
from ropeteam.values.errors import BadInput


class Line(BaseModel):
    amount: float
    parts: list["Line"] = []


def pay_order(lines: list[Line], urgent: bool = False): ...
def set_role(roles: list[Literal["viewer", "admin"]] | None): ...
def delete_file(path: str): ...
def save_form(title: str, fields: dict): ...


TOOLS = [Tool(each).spec for each in (pay_order, set_role, delete_file, save_form)]


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    for name in ("Secrets", "report-2024"):
        (tmp_path / name).mkdir()
    (tmp_path / "ledger.txt").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))


def problem(**rule):
    try:
        Policy(rule=(Rule(then="refuse", **rule),)).check_against(TOOLS)
    except BadInput as error:
        return str(error)
    return None


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"tool": "*delte*"}, "Did you mean 'delete_file'?"),
        ({"tool": "launch"}, "no tool matches 'launch'. Correct"),
        ({"argument": "amuont"}, "Did you mean 'amount'?"),
        ({"tool": "pay*", "argument": "line.amount"}, "Did you mean 'lines.amount'?"),
        ({"tool": "delete*", "argument": "amount"}, "delete_file has no argument 'amount'"),
        ({"argument": "roles", "matches": "admn"}, "Did you mean 'admin'?"),
        ({"argument": "urgent", "matches": "yes"}, "They are true, false."),
        ({"argument": "path", "matches": "~/secrts/*"}, "/Secrets'?"),
        ({"argument": "path", "matches": "secrts/*"}, "Did you mean 'Secrets'?"),
        ({"argument": "path", "matches": "~/legder.txt"}, "/ledger.txt'?"),
    ],
)
def test_a_rule_that_matches_nothing_names_the_near_miss_unless_it_is_optional(rule, message):
    assert message in problem(**rule)
    assert problem(**rule, optional=True) is None


@pytest.mark.parametrize(
    "rule",
    [
        {"tool": "DELETE_*"},
        {"argument": "parts.amount", "above": 5},
        {"argument": "lines", "matches": "5"},
        {"tool": "save_form", "argument": "salary"},
        {"argument": "roles", "matches": "adm*"},
        {"argument": "urgent", "matches": "true"},
        {"argument": "title", "matches": "secret/*"},
        *(
            {"argument": "path", "matches": path}
            for path in ("~/secrets/*", "~/secr*", "~/unmade/*", "~/report-2025/*", "*.key")
        ),
    ],
)
def test_a_rule_that_may_apply_passes(rule):
    assert problem(**rule) is None
