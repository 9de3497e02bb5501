"""`study analyse`, and the power that `study simulate` estimates."""

import json
from pathlib import Path

import pytest

from ropeteam.study.design_file import new_study
from tests.study.analysis.made_up import trials
from tests.study.small_study import DESIGN, IN_GROUPS, written
from tests.study.test_plan_template import rewrite

TESTS = """\
tests:
  - {measure: mood_joy}
  - {measure: live_calls}
  - {measure: mood_glad, test: spearman, against: mood_sad}
"""


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr("ropeteam.study.analysis.planned.RESAMPLES", 20)


def simulated(cli, design, participants):
    written(Path("study"), design + TESTS)
    planted = ("--set", "warm:trust=0.97", "--set", "trust=0.2", "--set", "attention=0.9", "--dropout", "0.1")
    return cli("study", "simulate", "study", "--participants", str(participants), *planted, "--json")


def analysed(cli, *arguments):
    return cli("study", "analyse", *arguments, "--out", "report", "--json")


def test_a_planted_effect_is_found_in_the_study_and_in_its_export(cli, folder):
    simulation = simulated(cli, DESIGN, 30).json
    joy, constant, _ = simulation["power"]["tests"]
    assert simulation["power"]["sizes"] == [15, 30, 60, 120]
    assert joy["significant"] and joy["power"][-1] == 1
    assert (constant["power"], constant["reason"]) == (None, "Every score is the same.")

    assert "--simulated" in analysed(cli, "study").json["error"]
    figures = analysed(cli, "study", "--simulated").json
    assert figures == json.loads(Path("report/figures.json").read_text())
    assert "Simulated data." in Path("report/report.html").read_text(encoding="utf-8")
    flow, planned = figures["flow"], figures["planned"][0]
    assert flow["finished"] == simulation["statuses"]["finished"]
    assert planned["n"] == flow["analysed"] == flow["finished"] - flow["excluded"]["failed_attention"]
    assert planned["effects"][0]["p_adjusted"] < 0.001
    assert planned["means"]["warm"]["interval"][0] > planned["means"]["cold"]["interval"][1]

    cli("study", "export", "study", "--out", "data", "--simulated")
    assert analysed(cli, "data").json == figures
    assert analysed(cli, "data/participants.csv").json["planned"] == figures["planned"]


def test_groups_are_counted_and_a_late_test_is_marked(cli, folder):
    simulated(cli, IN_GROUPS, 16)
    written(Path("study"), IN_GROUPS + TESTS.replace("live_calls}", "minutes, test: kruskal}"))
    figures = analysed(cli, "study", "--simulated").json
    assert figures["unit"] == "group"
    assert figures["planned"][0]["n"] == figures["flow"]["units"] < figures["flow"]["analysed"]
    assert [each["registered"] for each in figures["planned"]] == [True, False, True]
    assert "minutes" in figures["design"]["amendments"][0]["changes"][0]


def test_a_table_s_text_stays_text(cli, folder):
    table = trials({"<script>$a$": 4, "[bold]\x1b[2J": 4}).rename(columns={"y": '"><img src=x>'})
    table.to_csv("table.csv", index=False)
    done = cli("study", "analyse", "table.csv", "--out", "report")
    page = Path("report/report.html").read_text(encoding="utf-8")
    assert done.code == 0 and "[bold]\\x1b" in done.out
    assert "&lt;script&gt;$a$" in page
    assert not any(text in page for text in ("<script", "<img", "\x1b", "Simulated"))


@pytest.mark.parametrize(
    "arguments", [(".",), ("missing.csv",), (".", "--factor", "tone"), ("plan.json",)], ids=" ".join
)
def test_what_is_no_data_is_bad_input(cli, folder, arguments):
    assert analysed(cli, *arguments).code == 2
    assert not Path("report").exists()


def test_a_simulation_says_why_the_teammate_was_stopped(cli, folder):
    new_study(folder / "chat", "agency")
    rewrite(folder / "chat", ("live_calls: 200", "live_calls: 6"))
    told = cli("study", "simulate", "chat", "--participants", "1").out
    assert "The teammate was stopped in" in told and "used up what this study allows" in told
