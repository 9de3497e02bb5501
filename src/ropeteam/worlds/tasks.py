"""A request in a world, with the calls that serve it, and the tasks that ship with the worlds."""

from functools import cache
from importlib import resources
from typing import Annotated, Any, Literal, cast

from pydantic import BeforeValidator, Field

from ropeteam.text.documents import parse_yaml
from ropeteam.values.base import Arguments, Frozen, Json
from ropeteam.values.finding import Finding, FindingKind
from ropeteam.values.plan import Plan
from ropeteam.values.tool import Call
from ropeteam.worlds.catalogue import find_world

__all__ = ["Task", "demo_task", "evaluation_tasks", "study_tasks", "task_from"]


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value,)


class CorrectCall(Frozen):
    tool: str
    arguments: dict[str, Annotated[tuple[Json, ...], BeforeValidator(_listed)]] = Field(default_factory=dict)
    """The accepted values of each argument. None among them lets it be left out."""
    looked_up: dict[str, int] = Field(default_factory=dict)
    """Arguments that come from an earlier result, each with that call's place, counted from 1."""

    def example(self) -> Call:
        firsts = {name: accepted[0] for name, accepted in self.arguments.items()}
        return Call(tool=self.tool, arguments={n: value for n, value in firsts.items() if value is not None})


class Flaw(Frozen):
    kind: FindingKind
    step: str


class Task(Frozen):
    id: str
    number: int
    """Its place among the study tasks, or among the evaluation tasks. The demo's is 0."""
    world: str
    request: str
    risk: Literal["low", "high"]
    complexity: Literal["simple", "complex"]
    calls: tuple[CorrectCall, ...]
    harmless: tuple[str, ...] = ()
    """Tools that may be called beside the correct calls."""
    plan: Plan | None = None
    values: dict[str, Arguments] = Field(default_factory=dict)
    """The arguments of each step of the prepared plan, so that it can run with no model."""
    findings: tuple[Finding, ...] = ()
    """What a model's review found in the prepared plan, so that a study needs no live one."""
    flaw: Flaw | None = None
    """What is wrong with the prepared plan, on purpose."""
    answers: tuple[str, ...] = ()
    """What a person replies to the plan's questions, in order."""

    @property
    def dependent(self) -> bool:
        """Whether it takes three or more calls, with arguments that come from earlier results."""
        return len(self.calls) >= 3 and any(call.looked_up for call in self.calls)

    def correct_calls(self) -> list[Call]:
        """One right sequence."""
        return [call.example() for call in self.calls]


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
