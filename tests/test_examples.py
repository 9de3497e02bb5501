"""The examples run, and the README shows them as they are."""

import re
import runpy
from pathlib import Path

import pytest

import ropeteam

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"


@pytest.mark.local_model
def test_the_first_example_runs_on_the_local_model(capsys):
    runpy.run_path(str(EXAMPLES / "first_room.py"))
    assert "The thermostat is set to 19." in capsys.readouterr().out


def test_the_readme_shows_the_first_example():
    def code_lines(text):
        return "\n".join(line for line in text.splitlines() if line)

    assert code_lines((EXAMPLES / "first_room.py").read_text()) in code_lines(
        (ROOT / "README.md").read_text()
    )


def test_the_files_that_the_readmes_commands_read_are_in_the_repository():
    named = re.findall(r"examples/[\w./]+", (ROOT / "README.md").read_text())
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_example_plan_is_sound_and_the_example_policy_stops_it_for_a_person():
    plan = EXAMPLES / "pay_card.yaml"
    assert ropeteam.check(plan, world="cards") == []
    room = ropeteam.start(plan=plan, world="cards", policy=EXAMPLES / "policy.toml", execution="auto")
    assert "above 500" in room.waiting[0].reasons[0]
    assert room.decide("accept").actions[-1].result["debt_left"] == 0


def test_every_public_name_can_be_imported():
    assert all(getattr(ropeteam, name) for name in ropeteam.__all__)


async def test_the_blocking_library_works_inside_a_running_loop_as_in_a_notebook():
    assert ropeteam.start(plan=[{"tool": "list_alarms"}], world="alarms").status == "done"
