"""The agency template, with simulated participants and no language model."""

import time
from statistics import fmean

import pytest

from ropeteam.study.design_file import FaultyDesign, load_design, new_study
from ropeteam.study.records import collected
from tests.study.test_plan_template import rewrite, trials


@pytest.fixture
def folder(tmp_path):
    new_study(tmp_path / "study", "agency")
    return tmp_path / "study"


def mean_by_level(rows, measure):
    levels = ("low", "medium", "high")
    return [fmean(row[measure] for row in rows if row["agency"] == level) for level in levels]


def test_the_dials_show_in_the_transcripts_and_every_order_is_used(folder):
    study, rows = trials(folder, 6, "trust=0.4", "high:trust=0.9", "low:trust=0.1")
    assert {row["messages"] for row in rows} == {6} and not any(row["was_cut_short"] for row in rows)
    assert len({tuple(row["agency"] for row in rows[at : at + 3]) for at in range(0, 18, 3)}) == 6
    for measure in ("measured_agency", "measured_intentionality", "perceived_agency"):
        low, medium, high = mean_by_level(rows, measure)
        assert low < medium < high
    for record in collected(study, time.time()):
        assert record.row["comparison_agency"] in ("low", "medium", "high") and not record.row["excluded"]


def test_at_the_cap_on_live_calls_people_still_finish(folder):
    rewrite(folder, ("live_calls: 200", "live_calls: 6"))
    study, rows = trials(folder, 1, "trust=0")
    [record] = collected(study, time.time())
    assert (record.row["status"], record.row["live_calls"]) == ("finished", 6)
    assert any(row["was_cut_short"] for row in rows)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("scenario: furniture", "scenario: cars", "no scenario 'cars'"),
        ("preset: equal", "preset: servant", "preset"),
        ("motivation: low", "motivation: none", "motivation"),
        ("min_messages: 6", "min_messages: 16", "max_messages"),
        ("live_calls: 200", "live_calls: 0", "live_calls"),
    ],
)
def test_check_tells_what_is_wrong_with_a_chat(folder, old, new, words):
    rewrite(folder, (old, new))
    with pytest.raises(FaultyDesign, match=words):
        load_design(folder)
