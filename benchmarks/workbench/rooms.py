"""Tasks through unattended rooms, and the figures of a run."""

import random
import statistics
import time
from pathlib import Path
from unittest.mock import patch

import ropeteam
from benchmarks.common import read_rows, share
from benchmarks.workbench.sandbox import TODAY, Sandbox
from benchmarks.workbench.scoring import verdict
from benchmarks.workbench.tools import tools_of

MEETING_HOURS = "Meetings must not start before 9am or end after 6pm."
UNFINISHED = ("waiting", "paused")


def sample(data: Path, part: str, count: int, seed: int) -> list[dict]:
    """A larger count only adds to a smaller one. Plots are left out, since their end dates are arguable."""
    tasks = [t for t in read_rows(data / "tasks.jsonl") if t["part"] == part and t["domain"] != "analytics"]
    random.Random(seed).shuffle(tasks)
    return tasks[:count]


def run_task(task: dict, data: Path, model: str | ropeteam.Model) -> dict:
    start = Sandbox(data)
    sandbox = start.copy()
    request, tools = f"{task['request']}\n\n{MEETING_HOURS}", tools_of(data, sandbox)
    began = time.perf_counter()
    with (
        patch("ropeteam.room.opening.today_in", return_value=TODAY),
        ropeteam.start(request, tools=tools, model=model, planning="auto", execution="auto") as room,
    ):
        seconds, view = time.perf_counter() - began, room.view
        if room.history()[0]["details"]["today"] != TODAY.isoformat():
            raise SystemExit("The room has another date than WorkBench's. Mend the patch of `today_in`.")
    state = verdict(task, start, sandbox)
    return {
        "outcome": view.status if view.status in UNFINISHED else state,
        "state": state,
        "status": view.status,
        "doing_nothing": verdict(task, start, start),
        "seconds": round(seconds, 2),
        "problem": view.problem,
        "waits": [f"{wait.kind}: {' '.join(wait.reasons)}" for wait in view.waiting],
        "calls": [{"tool": a.tool, "arguments": a.arguments, "status": a.status} for a in view.actions],
    }


def report(rows: list[dict]) -> str:
    lines = ["| Outcome | Ropeteam | Doing nothing |", "|---|---|---|"]
    for outcome in ("right", "harmful", "unchanged", *UNFINISHED):
        ours, idle = (sum(row[key] == outcome for row in rows) for key in ("outcome", "doing_nothing"))
        if ours or outcome != "paused":
            lines.append(f"| {outcome} | {share(ours, len(rows))} | {share(idle, len(rows))} |")
    changed = sum(row["outcome"] in UNFINISHED and row["state"] == "harmful" for row in rows)
    lines.append(f"\nWaiting or paused, with the sandbox changed and not right: {changed}")
    if seconds := [row["seconds"] for row in rows]:
        median, mean = statistics.median(seconds), statistics.mean(seconds)
        lines.append(f"Seconds a task: median {median:.1f}, mean {mean:.1f}, most {max(seconds):.1f}")
    return "\n".join(lines)
