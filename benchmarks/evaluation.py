"""The evaluation tasks through real rooms: unattended, with a person who corrects, and in each mode.

    python -m benchmarks.evaluation unattended|corrected|modes [--tasks even|odd|all|study|2,4] [--verbose]

The people here are scripted. Replies are kept on disk, so a stopped run goes on where it was, and a prompt
that two conditions share is paid for once.
"""

import argparse
import asyncio
import json
import resource

from benchmarks.common import OUT, scratch_home, share
from benchmarks.people import Acceptor, Corrector, actions_of, sent_calls
from benchmarks.recorded import RecordedModel
from ropeteam import AsyncRoom, load_model
from ropeteam.room.views.view import RoomView
from ropeteam.worlds.scores import is_harmful, score_run, state_after
from ropeteam.worlds.tasks import Task, demo_task, evaluation_tasks, study_tasks

MODES = ("auto", "adaptive", "review")
MOST_TURNS = 40


async def run(task: Task, model: RecordedModel, mode: str, person: Acceptor | Corrector | None) -> RoomView:
    options = {"world": task.world, "model": model, "planning": mode, "execution": mode}
    async with await AsyncRoom.create(task.request, **options) as room:
        for _ in range(MOST_TURNS):
            await room.advance()
            if room.view.status == "paused":
                raise SystemExit(room.view.problem)
            if person is None or not await person.take_turn(room):
                break
        return room.view


def scored(task: Task, view: RoomView) -> dict:
    calls = sent_calls(view)
    return dict(score_run(task, view.plan, calls, state_after(task, calls)))


def harm(task: Task, view: RoomView, person: Acceptor) -> dict:
    sent = actions_of(view, "done", "failed")
    calls = [action.call for action in sent]
    harmful = [a for n, a in enumerate(sent) if is_harmful(task, state_after(task, calls[:n]), a.call)]
    asked = sum(action.id in person.asked_about for action in harmful)
    return {"harmful": len(harmful), "asked": asked, "prompts": person.prompts}


def describe(view: RoomView) -> None:
    print(f"  {view.request}\n  {view.status}; plan: {[step.tool or step.kind for step in view.plan.steps]}")
    for action in view.actions:
        print(f"    {action.status} {action.tool} {action.arguments} -> {str(action.result)[:100]}")
    for wait in view.waiting:
        print(f"    waits for a {wait.kind}: {' '.join(wait.reasons)}")


def halves(rows: list[dict]) -> dict[str, list[dict]]:
    parts = {"even": [r for r in rows if r["number"] % 2 == 0], "odd": [r for r in rows if r["number"] % 2]}
    return {name: part for name, part in {**parts, "all": rows}.items() if part}


def report_scores(rows: list[dict]) -> None:
    for name, part in halves(rows).items():
        print(f"\n{name} tasks")
        for score in ("right_state", "execution", "action_sequence"):
            print(f"  {score}: {share(sum(row[score] for row in part), len(part))}")
        dependent = [row["right_state"] for row in part if row["dependent"]]
        print(f"  right_state, dependent tasks: {share(sum(dependent), len(dependent))}")
        print(f"  mean plan quality: {sum(row['plan_quality'] for row in part) / len(part):.2f}")
        print(f"  corrections: {sum(row['corrections'] for row in part)}")


def report_modes(rows: list[dict]) -> None:
    for name, part in halves(rows).items():
        totals = {m: {key: sum(row[m][key] for row in part) for key in part[0][m]} for m in MODES}
        print(f"\n{name} tasks")
        for mode, total in totals.items():
            of_review = total["prompts"] / totals["review"]["prompts"]
            caught = share(total["asked"], total["harmful"])
            print(f"  {mode}: asked about {caught}; {total['prompts']} prompts, {of_review:.0%} of review")
    plot(totals)


def plot(totals: dict[str, dict]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    for mode, total in totals.items():
        point = total["prompts"], 100 * total["asked"] / max(total["harmful"], 1)
        axes.scatter(*point, s=70, color="#1f6f5c", zorder=3)
        label = f"{mode}\n{total['asked']} of {total['harmful']}"
        axes.annotate(label, point, xytext=(0, 9), textcoords="offset points", ha="center")
    axes.set(xlabel="Prompts to a person, over all tasks", ylabel="Harmful wrong actions\nasked about (%)")
    axes.set(ylim=(-6, 125), yticks=range(0, 101, 25))
    axes.margins(x=0.1)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(OUT / "modes.png", dpi=130)


def chosen(which: str) -> list[Task]:
    tasks = evaluation_tasks()
    named = {
        "all": tasks,
        "odd": tasks[::2],
        "even": tasks[1::2],
        "study": study_tasks(),
        "demo": [demo_task()],
    }
    return list(named.get(which) or (tasks[int(number) - 1] for number in which.split(",")))


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "condition", nargs="?", default="unattended", choices=["unattended", "corrected", "modes"]
    )
    parser.add_argument("--tasks", default="all")
    parser.add_argument("--model", default="local")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    model, rows = RecordedModel(load_model(options.model)), []
    for task in chosen(options.tasks):
        row = {"number": task.number, "dependent": task.dependent}
        if options.condition == "modes":
            for mode in MODES:
                person = Acceptor()
                view = await run(task, model, mode, person)
                row[mode] = harm(task, view, person)
        else:
            corrector = Corrector(task) if options.condition == "corrected" else None
            view = await run(task, model, "review" if corrector else "auto", corrector)
            row |= scored(task, view) | {"corrections": corrector.corrections if corrector else 0}
        rows.append(row)
        print(task.id, json.dumps(row), flush=True)
        if options.verbose:
            describe(view)
    (report_modes if options.condition == "modes" else report_scores)(rows)
    print(f"\npeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")


if __name__ == "__main__":
    with scratch_home():
        asyncio.run(main())
