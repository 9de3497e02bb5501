"""The plan-then-execute template, with simulated participants and no language model."""

import time

import pytest

from ropeteam.study.design_file import FaultyDesign, load_design, new_study
from ropeteam.study.records import cell_in, collected, override
from ropeteam.study.simulation import simulate

FLAWED = {"study-1", "study-2", "study-3"}


@pytest.fixture
def folder(tmp_path):
    new_study(tmp_path / "study", "plan-then-execute")
    return tmp_path / "study"


def rewrite(folder, *changes):
    text = (folder / "study.yaml").read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (folder / "study.yaml").write_text(text)


def trials(folder, participants, *traits):
    study = simulate(folder, participants, traits=["attention=1", *traits])
    return study, [trial.row for record in collected(study, time.time()) for trial in record.trials]


def test_flaws_have_consequences_unless_someone_mends_them(folder):
    study, rows = trials(folder, 4, "skill=1", "trust=0")
    assert len(rows) == 24 and not any(row["was_cut_short"] for row in rows)
    for row in rows:
        is_sound = row["task"] not in FLAWED or row["planning"] == "UP"
        assert (row["plan_quality"] == 5) == is_sound
        assert row["calibrated_trust_planning"] == (not is_sound)
        assert bool(row["prompts"]) == (row["execution"] == "UE")
        if is_sound or row["execution"] == "AE":
            assert row["execution_accuracy"] == is_sound
    assert len({tuple(row["task"] for row in rows[at : at + 6]) for at in range(0, 24, 6)}) > 1

    record = collected(study, time.time())[0]
    row = next(each.row for each in record.trials if each.row["plan_quality"] == 5)
    override(study, [cell_in(record, row["room"], "plan_quality")], 3)
    changed = collected(study, time.time())[0].trials[row["position"] - 1].row
    assert (changed["plan_quality"], changed["calibrated_trust_planning"]) == (3, 1)


def test_the_adaptive_arm_lets_people_mend_what_has_a_finding(folder):
    rewrite(folder, ("# arms:\n#   adaptive:\n#  ", "arms:\n  adaptive:\n  "))
    _, rows = trials(folder, 5, "skill=1", "trust=0")
    adaptive = [row for row in rows if row["condition"] == "adaptive"]
    assert {row["task"] for row in adaptive if row["plan_edits"]} == FLAWED
    assert all(row["execution_accuracy"] for row in adaptive)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("{id: study-6}", "{id: study-7}", "study-6"),
        ("world: alarms", "world: kitchen", "world"),
        ("UP: {planning: review}", "UP: {planning: reviewed}", "planning"),
        ("tool: set_alarm, details", "tool: ring, details", "no tool 'ring'"),
        ("        calls:", "        call:", "call"),
    ],
)
def test_a_mistake_in_a_task_or_a_level_is_named(folder, old, new, words):
    rewrite(folder, (old, new))
    with pytest.raises(FaultyDesign, match=words):
        load_design(folder)
