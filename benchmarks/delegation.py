"""Delegation against the proven optima of `mspsp`, and on a large team.

python -m benchmarks.delegation [--tuning]

The search is bound by the wall clock, so run it on an idle machine. It resumes from out/delegation.jsonl.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import time
from collections import Counter
from itertools import combinations

from benchmarks.common import OUT, Results, data_file, read_rows
from ropeteam.group import Work, delegate

SECONDS = 5


def as_file(row: dict) -> dict:
    """An instance as a delegation file."""
    members = [
        {"name": f"m{number}", "skills": {f"skill{skill}": 1 for skill, has in enumerate(mastery) if has}}
        for number, mastery in enumerate(row["mastery"])
    ]
    tasks = [
        {
            "id": f"t{number}",
            "duration": duration,
            "needs": {f"skill{skill}": count for skill, count in enumerate(needs) if count},
            "after": [f"t{first}" for first, then in row["precedences"] if then == number],
        }
        for number, (duration, needs) in enumerate(zip(row["durations"], row["skill_needs"], strict=True))
    ]
    return {"members": members, "tasks": tasks}


def large_team(seed: int, people: int = 50, tasks: int = 300) -> dict:
    draw, skills = random.Random(seed), [f"skill{number}" for number in range(12)]
    members = [
        {"name": f"m{n}", "skills": {skill: draw.randint(3, 10) / 10 for skill in draw.sample(skills, 4)}}
        for n in range(people)
    ]
    work = [
        {
            "id": f"t{n}",
            "duration": draw.randint(1, 10),
            "needs": {skill: draw.randint(1, 2) for skill in draw.sample(skills, draw.randint(1, 2))},
            "after": [f"t{earlier}" for earlier in draw.sample(range(n), min(n, draw.randint(0, 2)))],
        }
        for n in range(tasks)
    ]
    return {"members": members, "tasks": work}


def faults(file: dict, printed: dict, min_skill: float = 0.3) -> list[str]:
    """What is wrong with a printed schedule. It shares no code with the solver."""
    tasks = {task["id"]: task for task in file["tasks"]}
    skills = {member["name"]: member["skills"] for member in file["members"]}
    given = {each["task"]: each for each in printed["assignments"]}
    if sorted(each["task"] for each in printed["assignments"]) != sorted(tasks):
        return ["not every task is assigned once"]
    end = {name: round(given[name]["start"] + task["duration"], 9) for name, task in tasks.items()}
    found = [] if printed["makespan"] == max(end.values()) else ["the makespan is wrong"]
    for name, task in tasks.items():
        members = given[name]["members"]
        if Counter(members.values()) != Counter(task.get("needs", {})):
            found.append(f"{name} has the wrong places")
        if any(skills[member].get(skill, 0) < min_skill for member, skill in members.items()):
            found.append(f"{name} has someone unqualified")
        if given[name]["start"] < max((end[earlier] for earlier in task.get("after", ())), default=0):
            found.append(f"{name} starts too early")
    for one, other in combinations(given.values(), 2):
        overlap = one["start"] < end[other["task"]] and other["start"] < end[one["task"]]
        if overlap and one["members"].keys() & other["members"].keys():
            found.append(f"{one['task']} and {other['task']} share a person")
    return found


def measured(file: dict, seconds: float) -> dict:
    work = Work.model_validate(file)
    began = time.monotonic()
    schedule = delegate(work, seconds=seconds)
    took, baseline = time.monotonic() - began, delegate(work, seconds=0)
    return {
        "makespan": schedule.makespan,
        "proven": schedule.optimal,
        "greedy": baseline.makespan,
        "seconds": round(took, 2),
        "faults": faults(file, schedule.model_dump()) + faults(file, baseline.model_dump()),
    }


def through_the_command(file: dict) -> dict:
    """With its default options, timed from outside, so that start-up counts."""
    path = OUT / "delegation_large.json"
    path.write_text(json.dumps(file))
    began = time.monotonic()
    command = [sys.executable, "-m", "ropeteam", "delegate", str(path), "--json"]
    printed = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return {
        "seconds": round(time.monotonic() - began, 2),
        "makespan": printed["makespan"],
        "greedy": delegate(Work.model_validate(file), seconds=0).makespan,
        "faults": faults(file, printed),
    }


def gap(rows: list[dict], key: str) -> str:
    gaps = [100 * (row[key] / row["optimum"] - 1) for row in rows]
    draw = random.Random(0)
    means = statistics.quantiles(
        [statistics.mean(draw.choices(gaps, k=len(gaps))) for _ in range(2000)], n=40
    )
    return (
        f"{statistics.mean(gaps):.2f}% over the optimum (95% bootstrap {means[0]:.2f}–{means[-1]:.2f}%), "
        f"worst {max(gaps):.1f}%, at the optimum on {gaps.count(0)}/{len(gaps)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="Eight instances outside the reported sixth.")
    tuning = parser.parse_args().tuning
    instances = read_rows(data_file("mspsp/set1a.jsonl"))
    instances = instances[3::28] if tuning else instances[::6]
    results = Results("delegation_tuning" if tuning else "delegation")
    delegate(Work(members=(), tasks=()))  # Loads OR-Tools, which is no part of a search.
    for row in instances:
        if row["id"] not in results:
            known = {"optimum": row["makespan"], "is_optimum_proven": row["proven_optimal"]}
            results.add(row["id"], **known, **measured(as_file(row), SECONDS))
    rows = [results.rows[row["id"]] for row in instances]
    print(f"Feasible: {sum(not row['faults'] for row in rows)}/{len(rows)}")
    print(f"Published optima that are proven: {sum(row['is_optimum_proven'] for row in rows)}/{len(rows)}")
    print(f"CP-SAT: {gap(rows, 'makespan')}; longest run {max(row['seconds'] for row in rows)} s")
    print(f"Greedy: {gap(rows, 'greedy')}")
    for seed in () if tuning else range(3):
        if f"large{seed}" not in results:
            results.add(f"large{seed}", **through_the_command(large_team(seed)))
        print("50 people, 300 tasks:", results.rows[f"large{seed}"])


if __name__ == "__main__":
    main()
