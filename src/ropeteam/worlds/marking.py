"""Holding calls against a task's correct ones: their values, their order, and the states they lead to."""

from collections.abc import Iterator
from itertools import product

from ropeteam.text.words import stems
from ropeteam.values.base import Json
from ropeteam.values.errors import BadInput, ToolError
from ropeteam.values.tool import Call
from ropeteam.worlds.catalogue import find_world
from ropeteam.worlds.tasks import CorrectCall, Task
from ropeteam.worlds.world import Fact, Operation


def operation_of(task: Task, correct: CorrectCall) -> Operation:
    operation = find_world(task.world).operation(correct.tool)
    if operation is None:
        raise BadInput(f"The task {task.id} calls '{correct.tool}', which the {task.world} world lacks.")
    return operation


def mentions(text: str, wording: str) -> bool:
    return set(stems(wording)) <= set(stems(text))


def accepts_value(task: Task, correct: CorrectCall, name: str, value: Json) -> bool:
    """Whether the world reads the value as it reads an accepted one. None stands for one left out."""
    operation, today = operation_of(task, correct), find_world(task.world).today
    try:
        given = operation.read(name, value, today)
        accepted = [operation.read(name, each, today) for each in correct.arguments.get(name, (None,))]
    except ToolError:
        return False
    if name in operation.free_text:
        return any(mentions(str(given), str(each)) for each in accepted)
    return given in accepted


def accepts(task: Task, correct: CorrectCall, call: Call) -> bool:
    names = {*correct.arguments, *call.arguments}
    return call.tool == correct.tool and all(
        accepts_value(task, correct, name, call.arguments.get(name)) for name in names
    )


def needs(task: Task, later: int, earlier: int) -> bool:
    """Whether one correct call needs another, for a value or as a prerequisite. Places count from 0."""
    call = task.calls[later]
    required = task.calls[earlier].tool in operation_of(task, call).requires
    return earlier < later and (earlier + 1 in call.looked_up.values() or required)


def is_preparation(task: Task, place: int) -> bool:
    """Whether a call is made only for a later one's sake, as a look-up or a login is."""
    call = task.calls[place]
    wanted = operation_of(task, call).effect != "read" and call.tool not in task.harmless
    return not wanted and any(needs(task, later, place) for later in range(len(task.calls)))


def must_precede(task: Task, earlier: int, later: int) -> bool:
    """Calls keep the task's order, except that a preparation only has to come before its use."""
    free = is_preparation(task, earlier) or is_preparation(task, later)
    return needs(task, later, earlier) if free else earlier < later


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
