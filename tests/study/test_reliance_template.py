"""The reliance template, with simulated participants and no language model."""

import io
import time
from collections import Counter
from statistics import fmean

import pytest
from PIL import Image

from ropeteam.reliance import control, highlight, implicit, leaks_answer, measure_reliance, read_trials
from ropeteam.study.design_file import load_design, new_study
from ropeteam.study.export import export
from ropeteam.study.records import collected
from ropeteam.study.tasks.advice_task import AdviceTask
from ropeteam.study.tasks.jars import heap, jar_picture
from tests.study.test_plan_template import rewrite, trials

LEVELS = ["very_low", "low", "about_right", "high", "very_high"]


@pytest.fixture
def folder(tmp_path):
    new_study(tmp_path / "study", "reliance")
    return tmp_path / "study"


def tasks_in(folder):
    stages = load_design(folder).design.task_stages
    return [AdviceTask.model_validate(task) for stage in stages for task in stage.tasks]


def test_all_shipped_advice_differs_between_the_conditions(folder):
    for task in tasks_in(folder):
        for advice in map(task.advice_at, task.advice):
            assert control(task.asked, advice).answer == advice.answer
            spans = highlight(task.asked, advice).explanation
            marked = [span.text for span in spans if span.doubt]
            generated = "".join(token for token, _ in advice.tokens)
            assert marked and all(word in generated for word in marked)
            assert len(spans[0].text) >= advice.explanation.index(".")  # The opening is ours.
            hinted = implicit(task.asked, advice)
            assert hinted.withholds and not leaks_answer(hinted.text, task.asked, advice.answer)


def test_a_jars_advice_runs_from_half_to_double(folder):
    jars = [task for task in tasks_in(folder) if task.jar]
    assert len(jars) == len(LEVELS)
    for task in jars:
        shares = [task.advice[level].answer / task.truth for level in LEVELS]
        assert shares == pytest.approx([1 / 2, 3 / 4, 1, 4 / 3, 2], rel=0.04)


@pytest.mark.parametrize("count", [50, 187, 1273, 2000])
def test_a_jar_holds_its_count_and_its_file_tells_nothing(count):
    assert len(heap(count, "a")) == count
    picture = Image.open(io.BytesIO(jar_picture(count, "a").content))
    assert picture.size == (440, 520) and not {"exif", "xmp"} & picture.info.keys()
    assert jar_picture.__wrapped__(count, "a") == jar_picture(count, "a") != jar_picture(count, "b")


def test_advice_is_counterbalanced_and_the_export_is_a_trials_table(folder, tmp_path):
    rewrite(folder, ("      disclaimer: {", "      # {"), ("      highlight: {", "      # {"))
    study, rows = trials(folder, 10, "control:trust=1", "implicit:trust=0")
    records = collected(study, time.time())
    for record in records:
        given = Counter(trial.row["advice_level"] for trial in record.trials)
        assert given == {"right": 3, "wrong": 3, **dict.fromkeys(LEVELS, 1)}
        assert record.row["bonus"] == pytest.approx(0.1 * sum(each.row["correct"] for each in record.trials))
        assert not record.row["excluded"] and record.row["advice_reassuring"] in range(1, 6)
    jars = [row for row in rows if row["stage"] == "jars"]
    assert len({(row["condition"], row["position"], row["advice_level"]) for row in jars}) == len(jars) == 50
    for row in rows:
        assert {row["confidence_before"], row["confidence_after"]} <= {1, 2, 3, 4, 5}
        assert row["seconds_before"] >= 12 and row["seconds_after"] >= 5
        assert row["kind"] == "number" or (row["advice"] == row["truth"]) == (row["advice_level"] == "right")
    relied = {
        name: fmean(row["relied"] for row in rows if row["condition"] == name and row["relied"] is not None)
        for name in ("control", "implicit")
    }
    assert relied["control"] > 0.7 and relied["implicit"] == 0

    overall = measure_reliance(read_trials(export(study, records, tmp_path / "out")["trials.csv"])).overall
    outcomes = Counter(row["outcome"] for row in rows)
    assert [getattr(overall, name) for name in ("pl", "nl", "ps", "ns")] == [
        outcomes[name] for name in ("pl", "nl", "ps", "ns")
    ]
    assert overall.woa == pytest.approx(fmean(row["woa"] for row in rows if row["woa"] is not None))


def test_advice_that_abstains_is_no_trial_of_reliance(folder):
    rewrite(folder, ("{intervention: control}", "{intervention: adaptive}"))
    table = folder / "logic.csv"
    table.write_text(table.read_text().replace(",0.45\n", ",0.1\n").replace(",0.55\n", ",0.1\n"))
    _, rows = trials(folder, 4)
    unadvised = [row for row in rows if row["advice"] is None]
    assert {(row["condition"], row["relied"], row["outcome"]) for row in unadvised} == {
        ("control", None, None)
    }
    assert all(row["final"] == row["initial"] for row in unadvised)
