"""A room's parts in words, the same in the terminal, on pages and in exports."""

from ropeteam.room.events import Wait
from ropeteam.room.state import State
from ropeteam.values.action import Action
from ropeteam.values.origin import Origin
from ropeteam.values.plan import Plan


def origin_words(origin: Origin) -> str:
    source = {
        "request": "from the request",
        "person": "from a person",
        "result": f"from the result of '{origin.step}'",
        "lesson": "from a lesson",
        "nowhere": "made up by the model",
    }[origin.source]
    if origin.lesson and origin.source != "lesson":
        source += ", shaped by a lesson"
    return source if origin.confidence is None else f"{source}, {origin.confidence:.0%} sure"


def purpose_of(action: Action, plan: Plan) -> str:
    if action.undoes:
        return f"Undo {action.undoes}"
    step = plan.step(action.step)
    return step.text if step else action.step


def need_of(wait: Wait, state: State) -> str:
    """What a wait asks of a person, in a line. It is not masked yet."""
    if wait.is_task:
        return f"Do: {wait.reasons[0]}"
    if wait.action is None:
        return "Review the plan" if wait.kind == "plan" else f"Answer: {wait.reasons[0]}"
    purpose = purpose_of(state.actions[wait.action].action, state.plan)
    return f"Decide: {purpose}" if wait.kind == "action" else f"Say whether it happened: {purpose}"
