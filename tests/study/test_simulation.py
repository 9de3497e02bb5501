"""Simulated participants, and the export of their data."""

import csv
import time

import pytest

from ropeteam import BadInput
from ropeteam.study import enrolment
from ropeteam.study.conductor import Conductor
from ropeteam.study.dashboard import overview_of
from ropeteam.study.export import export
from ropeteam.study.records import collected
from ropeteam.study.simulation import simulate
from ropeteam.study.study import Study, data_path
from ropeteam.values.errors import StoreError
from tests.study.small_study import DESIGN, IN_GROUPS, opened, walk, written


def rows_in(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("design", "unit"), [(DESIGN, "finished"), (IN_GROUPS, "groups")], ids=["alone", "groups"]
)
def test_conditions_stay_balanced_through_dropout(tmp_path, design, unit):
    study = simulate(written(tmp_path, design), 31, dropout=0.4, traits=["attention=0.7"])
    overview = overview_of(study.design, collected(study, time.time()))
    counts = [each[unit] for each in overview.conditions.values()]
    assert max(counts) - min(counts) <= 1 < min(counts)
    assert {"dropped", "screened_out"} <= overview.statuses.keys() and "active" not in overview.statuses


def test_a_seed_repeats_and_a_planted_effect_shows(tmp_path):
    def joy():
        study = simulate(written(tmp_path), 9, seed=3, traits=["trust=0.05", "warm:trust=0.95"])
        return [(each.row["condition"], each.row["mood_joy"]) for each in collected(study, time.time())]

    first = joy()
    assert first == joy()
    assert all((score > 3) == (condition == "warm") for condition, score in first)


def test_simulated_data_is_kept_apart(tmp_path):
    simulate(written(tmp_path), 2)
    with pytest.raises(BadInput, match="--simulated"):
        collected(Study(tmp_path), time.time())
    assert Study(tmp_path).versions() == []


async def test_an_export_holds_pseudonyms_and_no_formula(tmp_path):
    study = opened(tmp_path / "study", IN_GROUPS)
    alone = enrolment.arrive(study, {"PROLIFIC_PID": "alone1"}, time.time())[0].id
    await walk(Conductor(study, None), alone)
    after_the_wait = await Conductor(study, None, lambda: time.time() + 61).place(alone)
    assert after_the_wait.participant.status == "no_group"
    study = opened(tmp_path / "study")
    pseudonym = enrolment.arrive(study, {"PROLIFIC_PID": "abc123"}, time.time())[0].id
    await walk(Conductor(study, None), pseudonym, mood={"0": "1", "1": "1", "2": "=SUM(A1)"})
    files = export(study, collected(study, time.time()), tmp_path / "out")
    _, row = rows_in(files["participants.csv"])
    assert (row["participant"], row["status"], row["mood_more"]) == (pseudonym, "finished", "'=SUM(A1)")
    assert not any(b"abc123" in path.read_bytes() for path in (tmp_path / "out").iterdir())
    assert {row["participant"]: row["PROLIFIC_PID"] for row in rows_in(files["key.csv"])}[
        pseudonym
    ] == "abc123"
    assert files["bonus.csv"].read_text() == "alone1,0.50\n"
    explained = {
        each["column"] for each in rows_in(files["codebook.csv"]) if each["file"] == "participants.csv"
    }
    assert explained == row.keys()
    with pytest.raises(BadInput, match="key"):
        export(study, collected(study, time.time()), tmp_path)


def test_a_last_simulation_that_cant_be_removed_is_named(tmp_path):
    folder = written(tmp_path, DESIGN)
    data_path(Study(folder).id, simulated=True).mkdir()
    with pytest.raises(StoreError, match=r"simulated\.db, can't be replaced"):
        simulate(folder, 1)
