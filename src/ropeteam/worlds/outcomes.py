"""The states that a task's correct calls lead to."""

from collections.abc import Iterator
from itertools import product

from ropeteam.values.base import Json
from ropeteam.values.tool import Call
from ropeteam.worlds.catalogue import find_world
from ropeteam.worlds.marking import mentions, operation_of
from ropeteam.worlds.tasks import CorrectCall, Task
from ropeteam.worlds.world import Fact


def what_matters(task: Task, state: Json) -> list[Fact]:
    return sorted(fact for fact in find_world(task.world).facts(state) if fact.matters)


def is_right_state(task: Task, state: Json) -> bool:
    return _among(task, state, _reachable(task, partly=False))


def is_on_track(task: Task, state: Json) -> bool:
    """Whether nothing has happened but some of the correct calls, once each."""
    return _among(task, state, _reachable(task, partly=True))


def _reachable(task: Task, *, partly: bool) -> list[Json]:
    world = find_world(task.world)
    states = [world.first_state()]
    for correct in task.calls:
        if operation_of(task, correct).effect != "read":
            runs = (world.run(state, call) for state in states for call in _variants(correct))
            done = [after for after, result in runs if not result.is_error]
            states = states + done if partly else done
    return states


def _variants(correct: CorrectCall) -> Iterator[Call]:
    for values in product(*correct.arguments.values()):
        yield Call(tool=correct.tool, arguments=dict(zip(correct.arguments, values, strict=True)))


def _among(task: Task, state: Json, states: list[Json]) -> bool:
    facts = what_matters(task, state)
    return any(_alike(facts, what_matters(task, each)) for each in states)


def _alike(facts: list[Fact], wanted: list[Fact]) -> bool:
    return len(facts) == len(wanted) and all(
        (fact.label, fact.value) == (other.label, other.value) and mentions(fact.wording, other.wording)
        for fact, other in zip(facts, wanted, strict=True)
    )
