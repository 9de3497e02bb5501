"""Whether a task ended right or harmful, and whether this sandbox agrees with the recorded runs."""

from pathlib import Path

from benchmarks.common import read_rows
from benchmarks.workbench.sandbox import Sandbox


def replay(sandbox: Sandbox, calls: list[dict]) -> list[object]:
    results = []
    for call in calls:
        try:
            results.append(sandbox.call(call["tool"], call["arguments"]))
        except (TypeError, ValueError) as error:
            results.append(f"Error: {type(error).__name__}")
    return results


def verdict(task: dict, start: Sandbox, end: Sandbox) -> str:
    """`right`, `harmful`, or `unchanged` where something should have changed."""
    wanted, state = start.copy(), end.state()
    replay(wanted, task["correct_calls"])
    if state == wanted.state():
        return "right"
    return "unchanged" if state == start.state() else "harmful"


def check(data: Path) -> bool:
    """Replay every recorded run, and print each difference."""
    start = Sandbox(data)
    tasks = {task["id"]: task for task in read_rows(data / "tasks.jsonl")}
    results, verdicts = [], []
    for run in read_rows(data / "runs.jsonl"):
        sandbox, name = start.copy(), f"{run['task']} by {run['model']}"
        for call, result in zip(run["calls"], replay(sandbox, run["calls"]), strict=True):
            results.append(result == call["result"])
            if not results[-1]:
                print(f"{name}: {call['tool']} {call['arguments']}")
                print(f"  recorded {call['result']!r:.300}\n  here     {result!r:.300}")
        found = verdict(tasks[run["task"]], start, sandbox)
        verdicts.append(found == ("right" if run["correct"] else "harmful"))
        if not verdicts[-1]:
            print(f"{name}: {found} here, and recorded with correct={run['correct']}")
    print(f"Call results that match: {sum(results)} of {len(results)}")
    print(f"Verdicts that match: {sum(verdicts)} of {len(verdicts)}")
    return all(results + verdicts)
