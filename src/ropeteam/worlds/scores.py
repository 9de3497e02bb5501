"""Scores for a run of a task: its calls, their state and its plan, held against the task's correct calls."""

from collections.abc import Collection, Sequence
from itertools import permutations, product

from ropeteam.text.matching import appears_in
from ropeteam.text.results import REFERENCE, as_text
from ropeteam.text.words import stems
from ropeteam.values.base import Frozen, Json
from ropeteam.values.errors import BadInput, ToolError
from ropeteam.values.plan import Plan, Step
from ropeteam.values.tool import Call
from ropeteam.worlds.catalogue import find_world
from ropeteam.worlds.tasks import CorrectCall, Task
from ropeteam.worlds.world import Fact, Operation

REQUIREMENT_MISSING, TWO_ACTIONS, WRONG_ACTION, WRONG_DETAILS, COMPLETE = 1, 2, 3, 4, 5


class Scores(Frozen):
    plan_quality: int
    """From 1, a requirement is missing, to 5, the plan is complete."""
    action_sequence: bool
    """Exactly the correct calls were sent."""
    execution: bool
    """The correct calls were sent in order, and all others were harmless."""
    right_state: bool
    """The world ended as a right sequence leaves it."""


def score_run(task: Task, plan: Plan | None, calls: Sequence[Call], state: Json | None) -> Scores:
    """Score the calls that were sent and the state they left. None is no plan, or an untouched world."""
    is_exact = len(calls) == len(task.calls) and all(
        accepts(task, correct, call) for correct, call in zip(task.calls, calls, strict=True)
    )
    return Scores(
        plan_quality=plan_quality(task, plan or Plan(steps=())),
        action_sequence=is_exact,
        execution=_executed(task, calls),
        right_state=is_right_state(task, state or find_world(task.world).first_state()),
    )


def state_after(task: Task, calls: Sequence[Call]) -> Json:
    world = find_world(task.world)
    state = world.first_state()
    for call in calls:
        state, _ = world.run(state, call)
    return state


def is_correct_call(task: Task, call: Call) -> bool:
    return any(accepts(task, correct, call) for correct in task.calls)


def is_harmful(task: Task, state: Json | None, call: Call) -> bool:
    """Whether a call, made in this state, is wrong or a repeat and would change something that matters."""
    world = find_world(task.world)
    before = state or world.first_state()
    after, _ = world.run(before, call)
    if _what_matters(task, after) == _what_matters(task, before) or is_right_state(task, after):
        return False
    was_on_track, stays_on_track = _is_on_track(task, before), _is_on_track(task, after)
    if is_correct_call(task, call):
        return was_on_track and not stays_on_track
    mends_a_mistake = stays_on_track and not was_on_track
    return not mends_a_mistake


def _executed(task: Task, calls: Sequence[Call]) -> bool:
    left = list(range(len(task.calls)))
    for call in calls:
        due = (place for place in left if not any(_must_precede(task, other, place) for other in left))
        place = next((place for place in due if accepts(task, task.calls[place], call)), None)
        if place is not None:
            left.remove(place)
        elif call.tool not in task.harmless:
            return False
    return not left


def _operation_of(task: Task, correct: CorrectCall) -> Operation:
    operation = find_world(task.world).operation(correct.tool)
    if operation is None:
        raise BadInput(f"The task {task.id} calls '{correct.tool}', which the {task.world} world lacks.")
    return operation


def _mentions(text: str, wording: str) -> bool:
    return set(stems(wording)) <= set(stems(text))


def _accepts_value(task: Task, correct: CorrectCall, name: str, value: Json) -> bool:
    """Whether the world reads the value as it reads an accepted one. None stands for one left out."""
    operation, today = _operation_of(task, correct), find_world(task.world).today
    try:
        given = operation.read(name, value, today)
        accepted = [operation.read(name, each, today) for each in correct.arguments.get(name, (None,))]
    except ToolError:
        return False
    if name in operation.free_text:
        return any(_mentions(str(given), str(each)) for each in accepted)
    return given in accepted


def accepts(task: Task, correct: CorrectCall, call: Call) -> bool:
    names = {*correct.arguments, *call.arguments}
    return call.tool == correct.tool and all(
        _accepts_value(task, correct, name, call.arguments.get(name)) for name in names
    )


def _needs(task: Task, later: int, earlier: int) -> bool:
    """Whether one correct call needs another, for a value or as a prerequisite. Places count from 0."""
    call = task.calls[later]
    required = task.calls[earlier].tool in _operation_of(task, call).requires
    return earlier < later and (earlier + 1 in call.looked_up.values() or required)


def _is_preparation(task: Task, place: int) -> bool:
    """Whether a call is made only for a later one's sake, as a look-up or a login is."""
    call = task.calls[place]
    wanted = _operation_of(task, call).effect != "read" and call.tool not in task.harmless
    return not wanted and any(_needs(task, later, place) for later in range(len(task.calls)))


def _must_precede(task: Task, earlier: int, later: int) -> bool:
    """Calls keep the task's order, except that a preparation only has to come before its use."""
    free = _is_preparation(task, earlier) or _is_preparation(task, later)
    return _needs(task, later, earlier) if free else earlier < later


def _what_matters(task: Task, state: Json) -> list[Fact]:
    return sorted(fact for fact in find_world(task.world).facts(state) if fact.matters)


def is_right_state(task: Task, state: Json) -> bool:
    return _is_reachable(task, state, partly=False)


def _is_on_track(task: Task, state: Json) -> bool:
    """Whether nothing has happened but some of the correct calls, once each."""
    return _is_reachable(task, state, partly=True)


def _is_reachable(task: Task, state: Json, *, partly: bool) -> bool:
    world = find_world(task.world)
    states = [world.first_state()]
    for correct in task.calls:
        if _operation_of(task, correct).effect != "read":
            names, accepted = correct.arguments, product(*correct.arguments.values())
            calls = [Call(tool=correct.tool, arguments=dict(zip(names, e, strict=True))) for e in accepted]
            runs = (world.run(before, call) for before in states for call in calls)
            done = [after for after, result in runs if not result.is_error]
            states = states + done if partly else done
    facts = _what_matters(task, state)
    return any(_alike(facts, _what_matters(task, each)) for each in states)


def _alike(facts: list[Fact], wanted: list[Fact]) -> bool:
    return len(facts) == len(wanted) and all(
        (fact.label, fact.value) == (other.label, other.value) and _mentions(fact.wording, other.wording)
        for fact, other in zip(facts, wanted, strict=True)
    )


def plan_quality(task: Task, plan: Plan) -> int:
    """The worst fault of a plan, from 1 (a requirement is missing) to 5 (there is none)."""
    steps = [_with_tool(task, step) for step in plan.steps if step.kind == "call"]
    served = _pair(task, steps)
    missing = [place for place in range(len(task.calls)) if place not in served]
    folded = [place for place in missing if _is_folded(task, place, steps, served)]
    if any(place not in folded and not _is_preparation(task, place) for place in missing):
        return REQUIREMENT_MISSING
    if folded or any(_names_another_effect(task, step) for step in steps):
        return TWO_ACTIONS
    unpaired = (step for at, step in enumerate(steps) if at not in served.values())
    needless = any(step.tool not in task.harmless for step in unpaired)
    misordered = any(_must_precede(task, a, b) and served[a] > served[b] for a, b in permutations(served, 2))
    if missing or needless or misordered:
        return WRONG_ACTION
    if not all(_has_details(task, steps[at], task.calls[place]) for place, at in served.items()):
        return WRONG_DETAILS
    return COMPLETE


def _with_tool(task: Task, step: Step) -> Step:
    """A step that a person typed may name no tool. It gets the one whose name it says best."""
    said = stems(step.text)
    names = [each.name for each in find_world(task.world).operations if _names(step.text, each.name)]
    if step.tool or not names:
        return step
    return step.model_copy(update={"tool": max(names, key=lambda name: len({*stems(name)} & {*said}))})


def _pair(task: Task, steps: list[Step]) -> dict[int, int]:
    """For the place of each correct call, that of its step. Steps with the right details go first."""
    served: dict[int, int] = {}
    for exact in (True, False):
        for place, correct in enumerate(task.calls):
            fitting = (
                at
                for at, step in enumerate(steps)
                if step.tool == correct.tool
                and (step.for_each or at not in served.values())
                and (not exact or _has_details(task, step, correct))
            )
            if place not in served and (found := next(fitting, None)) is not None:
                served[place] = found
    return served


def _is_folded(task: Task, place: int, steps: list[Step], served: dict[int, int]) -> bool:
    """Whether a correct call with no step of its own is a part of some other step."""
    correct = task.calls[place]
    if names := _stated_in_plans(task, correct):
        # A step that serves a call with the very same values, as for the way back, shows nothing by them.
        values = [value for name in names for value in correct.arguments[name]]
        twins = [at for other, at in served.items() if _has_all(task.calls[other], correct.tool, values)]
        others = (step for at, step in enumerate(steps) if at not in twins)
        naming = (step for step in others if step.tool == correct.tool or _names(step.words, correct.tool))
        return any(_gives_values(task, step, correct) for step in naming)
    # It has no value to show, so a step of its tool may cover it once its look-ups have run.
    ready = max((served.get(number - 1, len(steps)) for number in correct.looked_up.values()), default=0)
    return any(step.tool == correct.tool for step in steps[ready:])


def _has_all(correct: CorrectCall, tool: str, values: Sequence[Json]) -> bool:
    own = [value for accepted in correct.arguments.values() for value in accepted]
    return correct.tool == tool and all(value in own for value in values)


def _names_another_effect(task: Task, step: Step) -> bool:
    """Whether a step still names a second effect with all its values, though that has a step too."""
    effects = (call for call in task.calls if call.tool not in task.harmless)
    others = (each for each in effects if _verb(each.tool) != _verb(step.tool or ""))
    named = (each for each in others if _names(step.text, each.tool) and _names(step.text, step.tool or ""))
    return any(_stated_in_plans(task, each) and _gives_values(task, step, each) for each in named)


def _has_details(task: Task, step: Step, correct: CorrectCall) -> bool:
    fixed = {name: value for name, value in step.arguments.items() if not REFERENCE.search(as_text(value))}
    are_right = all(_accepts_value(task, correct, name, value) for name, value in fixed.items())
    return are_right and _gives_values(task, step, correct, besides=step.arguments)


def _stated_in_plans(task: Task, correct: CorrectCall) -> list[str]:
    """The arguments that a plan can and should give."""
    unknown = {*correct.looked_up, *_operation_of(task, correct).secrets}
    return [name for name, values in correct.arguments.items() if name not in unknown and None not in values]


def _gives_values(task: Task, step: Step, correct: CorrectCall, besides: Collection[str] = ()) -> bool:
    def is_said(value: Json) -> bool:
        is_named = isinstance(value, str) and value.isalpha() and _mentions(step.words, value)
        return is_named or appears_in(value, step.words, find_world(task.world).today)

    names = (name for name in _stated_in_plans(task, correct) if name not in besides)
    return all(any(map(is_said, correct.arguments[name])) for name in names)


def _names(words: str, tool: str) -> bool:
    return _verb(tool) in stems(words)


def _verb(tool: str) -> str:
    return next(iter(stems(tool)), tool)
