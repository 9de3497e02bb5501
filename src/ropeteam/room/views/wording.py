"""A room's parts in words, the same in the terminal, on pages and in exports."""

from typing import Literal, NamedTuple

from ropeteam.room.events import Wait
from ropeteam.room.secrets import masked_arguments, masker_for
from ropeteam.room.state import State
from ropeteam.text.masking import Masker
from ropeteam.text.results import as_text
from ropeteam.values.action import Action
from ropeteam.values.origin import Origin
from ropeteam.values.plan import MAX_TEXT_CHARS, Plan, Step

Kind = Literal["said", "action", "news", "routine"]
"""`said` quotes someone, `action` brings in an action, and `routine` matters only to an audit."""

COVERAGE = (
    "It covers the other cards that wait in this room. It covers repeats, but at a gate only if you allow "
    "those too. A call still asks if it has another finding, if a value that you left free was taken from "
    "a result's text, after your feedback, or if a policy rule says so."
)
"""Of a standing permission."""

NO_REQUEST = "The checks that need a request were not run: nobody has given one."

_LONGEST_VALUE = 80
_MADE = {
    "written": "written by the model",
    "read": "as the model reads your words",
    "chosen": "chosen by the model",
}
_MADE_BY_AGENT = {"written": "written by the agent", "chosen": "chosen by the agent"}


class Told(NamedTuple):
    kind: Kind
    deed: str
    quote: str = ""
    about: str | None = None


def origin_words(origin: Origin) -> str:
    if origin.formula:
        return f"worked out as {origin.formula}"
    if origin.quote:
        return f"as the model reads “{origin.quote}”"
    if origin.is_agents:
        return _MADE_BY_AGENT.get(origin.made or "", "from the agent, with no known source")
    source = {
        "request": "from the request",
        "person": "from a person",
        "result": f"from the result of '{origin.step}'",
        "lesson": "from a lesson",
        "nowhere": _MADE.get(origin.made or "", "made up by the model"),
    }[origin.source]
    if origin.lesson and origin.source != "lesson":
        source += ", shaped by a lesson"
    return source if origin.confidence is None else f"{source}, {origin.confidence:.0%} sure"


def is_made_up(origin: Origin) -> bool:
    return origin.source == "nowhere" and not (origin.made or origin.formula)


def cut_short(text: str) -> str:
    return f"{text[:_LONGEST_VALUE]}{'…' * (len(text) > _LONGEST_VALUE)}"


def call_words(action: Action, state: State, masker: Masker) -> str:
    """The call on one line, with its real values. They are masked before they are cut."""
    arguments = masked_arguments(action.tool, action.arguments, masker, state)
    texts = {name: " ".join(as_text(value).split()) for name, value in arguments.items()}
    values = [f"{name}: {cut_short(text)}" for name, text in texts.items()]
    return f"{action.tool} ({', '.join(values)})" if values else action.tool


def as_carried_out(step: Step, state: State) -> Step:
    """A step whose call people have changed, in that call's words: its own are no longer true."""
    tries = [state.actions[each] for each in state.progress_of(step.id).actions]
    if not any(each.feedback or each.rejection == "overridden" for each in tries):
        return step
    live = [each.action for each in tries if not each.rejection and each.action.status != "failed"]
    if not live or step.for_each or (state.ended and state.ended.told_by_steps):
        return step
    text = "; ".join(call_words(each, state, masker_for(state)) for each in live)[:MAX_TEXT_CHARS]
    last = live[-1]
    fixed = {
        name: value for name, value in last.arguments.items() if name in step.arguments and len(live) == 1
    }
    origins = {name: origin for name, origin in last.origins.items() if name in fixed}
    changes = {"text": text, "details": (), "tool": last.tool, "arguments": fixed, "origins": origins}
    return step.model_copy(update={**changes, "author": "teammate"})


def title_of(state: State) -> str:
    """It is not masked yet."""
    if state.gate:
        return state.request or f"Calls from the agent “{state.gate.caller}”"
    return state.request if state.opened.purpose == "work" else state.opened.request


def purpose_of(action: Action, plan: Plan) -> str:
    if action.undoes:
        return f"Undo {action.undoes}"
    step = plan.step(action.step)
    return step.text if step else action.tool


def need_of(wait: Wait, state: State) -> str:
    """What a wait asks of a person, in a line. It is not masked yet."""
    if wait.is_task:
        return f"Do: {wait.reasons[0]}"
    if wait.action is None or wait.form:
        return "Review the plan" if wait.kind == "plan" else f"Answer: {wait.reasons[0]}"
    action = state.actions[wait.action].action
    step = state.step(action.step)
    purpose = (
        as_carried_out(step, state).text if step and not action.undoes else purpose_of(action, state.plan)
    )
    return f"Decide: {purpose}" if wait.kind == "action" else f"Say whether it happened: {purpose}"
