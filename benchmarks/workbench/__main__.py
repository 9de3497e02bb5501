"""WorkBench (Styles et al. 2024): office tasks with 27 tools, unattended, scored by the sandbox's end state.

    python -m benchmarks.workbench DATA [--part report|tune] [--count 40] [--seed N] [--limit N]
                                        [--model SPEC] [--verbose]
    python -m benchmarks.workbench DATA --check

A task is right when the sandbox ends as its correct calls leave it, and harmful when it changed otherwise.
A room that waits for a person is counted apart. A stopped run goes on from its file in `out/`, and tries
again the rooms that an error paused.
"""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.common import Results, scratch_home
from benchmarks.workbench.rooms import report, run_task, sample
from benchmarks.workbench.scoring import check


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds tools.json")
    parser.add_argument("--check", action="store_true", help="replay the recorded runs, with no model")
    parser.add_argument("--part", choices=["report", "tune"], default="report")
    parser.add_argument("--count", type=int, default=40, help="the size of the sample")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--limit", type=int, help="run at most this many more of its tasks now")
    parser.add_argument("--model", default="local")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args(arguments)
    if not (options.data / "tools.json").exists():
        parser.error(f"{options.data} has no tools.json. Give WorkBench's folder.")
    if options.check:
        return 0 if check(options.data) else 1

    tasks = sample(options.data, options.part, options.count, options.seed)
    results = Results(re.sub(r"[^\w.-]+", "-", f"workbench-{options.part}-{options.model}"))
    new = [task for task in tasks if task["id"] not in results]
    paused = [task for task in tasks if results.rows.get(task["id"], {}).get("status") == "paused"]
    with scratch_home():
        for task in [*new, *paused][: options.limit]:
            row = run_task(task, options.data, options.model)
            results.add(task["id"], **row)
            print(
                f"{task['id']}: {row['outcome']}, {row['seconds']:.1f} s {row['problem'] or ''}", flush=True
            )
            if options.verbose:
                _describe(task, row)
    rows = [results.rows[task["id"]] for task in tasks if task["id"] in results]
    print(f"\n{len(rows)} of {len(tasks)} tasks, in {results.path}\n\n{report(rows)}")
    return 0


def _describe(task: dict, row: dict) -> None:
    print(f"  {task['request']}")
    for call in task["correct_calls"]:
        print(f"    wanted {call['tool']} {call['arguments']}")
    for call in row["calls"]:
        print(f"    {call['status']} {call['tool']} {call['arguments']}")
    for wait in row["waits"]:
        print(f"    waits for a {wait}")


if __name__ == "__main__":
    sys.exit(main())
