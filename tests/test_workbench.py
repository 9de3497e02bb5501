"""The WorkBench benchmark, on a tiny office of its own."""

import json
from functools import partial

import pytest

import ropeteam
from benchmarks import common
from benchmarks.workbench.__main__ import main
from benchmarks.workbench.rooms import MEETING_HOURS, report, run_task, sample
from benchmarks.workbench.sandbox import FILES, Sandbox
from benchmarks.workbench.scoring import replay, verdict
from benchmarks.workbench.tools import tools_of

EVENTS = """event_id,event_name,participant_email,event_start,duration
00000001,Lunch,ana@example.com,2023-12-01 12:00:00,60
00000002,Review,ben@example.com,2023-12-04 09:00:00,30
"""


def listed(name, writes, *parameters):
    properties = {each: {"type": "string", "description": f"The {each}."} for each in parameters}
    schema = {"type": "object", "properties": properties}
    return {
        "name": f"calendar.{name}",
        "description": f"Does {name}.",
        "inputSchema": schema,
        "writes": writes,
    }


def rename(event, name):
    arguments = {"event_id": f"{event:08}", "field": "event_name", "new_value": name}
    return {"tool": "calendar.update_event", "arguments": arguments}


TOOLS = [
    listed("search_events", False, "query"),
    listed("update_event", True, "event_id", "field", "new_value"),
    listed("delete_event", True, "event_id"),
]
TASK = {"request": "Rename event 00000001 to Brunch", "correct_calls": [rename(1, "Brunch")]}


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setattr(common, "OUT", tmp_path / "out")
    (tmp_path / "sandbox").mkdir()
    for name in (*FILES.values(), "analytics_data", "email_addresses"):
        (tmp_path / "sandbox" / f"{name}.csv").write_text(EVENTS if name == "calendar_events" else "")
    (tmp_path / "tools.json").write_text(json.dumps(TOOLS))
    kinds = [("calendar", "report")] * 3 + [("analytics", "report"), ("calendar", "tune")]
    tasks = [
        {"id": f"t{n}", "domain": domain, "part": part, **TASK} for n, (domain, part) in enumerate(kinds)
    ]
    (tmp_path / "tasks.jsonl").write_text("\n".join(map(json.dumps, tasks)))
    return tmp_path


def follow(monkeypatch, step):
    """Rooms get this plan and no language model."""
    start = partial(ropeteam.start, plan=[{"text": "Do it", **step}])
    monkeypatch.setattr(
        ropeteam,
        "start",
        lambda request, **rest: start(request, **rest | {"model": ropeteam.ScriptedModel()}),
    )


def test_the_tools_are_offered_as_they_are_listed(data):
    specs = ropeteam.list_tools(tools_of(data, Sandbox(data)))
    assert [(each.name, each.description, each.parameters) for each in specs] == [
        (each["name"], each["description"], each["inputSchema"]) for each in TOOLS
    ]
    assert [each.effect for each in specs] == ["read", "write", "irreversible"]


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([rename(1, "BRUNCH")], "right"),
        ([rename(1, "Brunch"), rename(2, "Brunch")], "harmful"),
        ([rename(3, "Brunch")], "unchanged"),
    ],
)
def test_a_task_is_judged_by_how_the_sandbox_ends(data, calls, expected):
    end = Sandbox(data)
    replay(end, calls)
    assert verdict(TASK, Sandbox(data), end) == expected


@pytest.mark.parametrize(("result", "matching"), [("Event updated successfully.", 1), ("Done.", 0)])
def test_the_check_counts_what_matches_the_recorded_runs(data, capsys, result, matching):
    run = {"task": "t0", "model": "m", "calls": [{**rename(2, "Tea"), "result": result}], "correct": False}
    (data / "runs.jsonl").write_text(json.dumps(run))
    assert main([str(data), "--check"]) == 1 - matching
    assert capsys.readouterr().out.endswith(f"match: {matching} of 1\nVerdicts that match: 1 of 1\n")


def test_a_sample_keeps_to_its_part_and_grows_by_adding(data):
    tasks = sample(data, "report", 40, seed=1)
    assert sorted(task["id"] for task in tasks) == ["t0", "t1", "t2"]
    assert sample(data, "report", 2, seed=1) == tasks[:2]


def test_a_room_has_the_published_date_and_hours(data, monkeypatch):
    follow(monkeypatch, rename(1, "Brunch"))
    assert run_task(TASK, data, "unused")["outcome"] == "right"
    [room] = ropeteam.rooms()
    with ropeteam.show(room.room) as shown:
        opened = shown.history()[0]["details"]
    assert (opened["today"], opened["request"].endswith(MEETING_HOURS)) == ("2023-11-30", True)


def test_a_waiting_room_is_not_right_even_where_nothing_should_change(data, monkeypatch):
    follow(monkeypatch, {"text": "Which event?", "kind": "question"})
    table = report([run_task({**TASK, "correct_calls": []}, data, "unused")])
    assert "| right | 0/1 = 0% (0–79%) | 1/1" in table
    assert "| waiting | 1/1" in table


def test_a_stopped_run_goes_on(data, monkeypatch, capsys):
    follow(monkeypatch, rename(1, "Brunch"))
    main([str(data), "--limit", "1", "--verbose"])
    assert "1 of 3 tasks" in capsys.readouterr().out
    main([str(data)])
    assert "| right | 3/3" in capsys.readouterr().out
    assert len(common.read_rows(data / "out" / "workbench-report-local.jsonl")) == 3
