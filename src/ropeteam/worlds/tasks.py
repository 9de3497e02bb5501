"""The tasks that ship with the worlds."""

from functools import cache
from importlib import resources
from typing import Any, cast

from ropeteam.values.documents import parse_yaml
from ropeteam.worlds.catalogue import find_world
from ropeteam.worlds.task import Task

__all__ = ["Task", "demo_task", "evaluation_tasks", "study_tasks", "task_from"]


def study_tasks() -> tuple[Task, ...]:
    """Six tasks with prepared plans, three of them flawed."""
    return _load("study")


def evaluation_tasks() -> tuple[Task, ...]:
    """Thirty tasks, by number. The odd ones are held out: never tune on them."""
    tasks = (*_load("evaluation_tuning"), *_load("evaluation_held_out"))
    return tuple(sorted(tasks, key=lambda task: task.number))


def demo_task() -> Task:
    return _load("demo")[0]


@cache
def _load(name: str) -> tuple[Task, ...]:
    text = (resources.files("ropeteam.worlds") / "data" / f"{name}.yaml").read_text(encoding="utf-8")
    return tuple(map(task_from, cast(list[dict[str, Any]], parse_yaml(text, f"The task file {name}.yaml"))))


def task_from(written: dict[str, Any]) -> Task:
    reads = [each.name for each in find_world(written["world"]).operations if each.effect == "read"]
    filled: dict[str, Any] = {"harmless": [*written.get("harmless", ()), *reads]}
    if "plan" in written:
        steps = [{**step, "author": "teammate"} for step in written["plan"]]
        filled["plan"] = {"request": written["request"], "steps": steps}
    return Task.model_validate(written | filled)
