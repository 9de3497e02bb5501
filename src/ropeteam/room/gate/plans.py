"""An agent's plan: a person reviews it once, and then the calls that match it exactly run."""

import hashlib
import json
from collections.abc import Sequence

from pydantic import Field

from ropeteam.oversight.origins import origins_of
from ropeteam.oversight.strict_values import same_json, without_defaults
from ropeteam.room import events as e
from ropeteam.room.actions import new_wait
from ropeteam.room.gate.events import PlanProposed
from ropeteam.room.gate.evidence import evidence_for
from ropeteam.room.state import State, Tracked
from ropeteam.room.teammate.examining import plan_findings, with_more
from ropeteam.room.views.wording import NO_REQUEST
from ropeteam.values.base import Arguments, Frozen
from ropeteam.values.finding import Finding
from ropeteam.values.plan import MAX_STEPS, MAX_TEXT_CHARS, Plan, Step
from ropeteam.values.tool import Call

PLAN_TOOL = "propose_plan"
PLAN_TOOL_DESCRIPTION = (
    "Show a person all the changes that you mean to make, so that they can approve them at once. "
    "Read what you need first, then give each call with its exact arguments. Nothing runs yet. "
    "Once the plan is accepted, make those calls in order, and they run without waiting. "
    "Any other change waits for a person."
)
_STEP_SCHEMA = {
    "type": "object",
    "properties": {
        "text": {"type": "string", "description": "What it does, in a few words."},
        "tool": {"type": "string"},
        "arguments": {"type": "object", "description": "Exactly as you will send them."},
    },
    "required": ["tool", "arguments"],
}
PLAN_TOOL_SCHEMA = {
    "type": "object",
    "properties": {"steps": {"type": "array", "items": _STEP_SCHEMA, "minItems": 1, "maxItems": MAX_STEPS}},
    "required": ["steps"],
}
"""Written out, since some clients can't follow the references in pydantic's."""
_TOO_EARLY = "A step that comes before it in the plan has not been done."
_NEED_A_REQUEST = ("contradiction", "missing_value")


class ProposedStep(Frozen):
    text: str = Field(default="", max_length=MAX_TEXT_CHARS)
    tool: str
    arguments: Arguments = Field(default_factory=dict)


class Proposal(Frozen):
    steps: tuple[ProposedStep, ...] = Field(max_length=MAX_STEPS)

    @property
    def digest(self) -> str:
        """Of its calls. An agent that asks again may well put them in other words."""
        calls = [(each.tool, each.arguments) for each in self.steps]
        return hashlib.sha256(json.dumps(calls, sort_keys=True).encode()).hexdigest()[:16]


def proposed(state: State, proposal: Proposal) -> list[e.Event]:
    """Its words and values are the agent's, so they vouch for nothing."""
    steps = []
    for number, each in enumerate(proposal.steps, 1):
        origins = origins_of(state.tools[each.tool], each.arguments, evidence_for(state, [each.arguments]))
        words = each.text.strip()
        steps.append(
            Step(
                id=f"s{state.plan_version + 1}-{number}",
                text=f"{each.tool}, in the agent's words: {words}"[:MAX_TEXT_CHARS] if words else each.tool,
                tool=each.tool,
                arguments=each.arguments,
                origins=origins,
                author="teammate",
            )
        )
    plan = Plan(request=state.request, steps=tuple(steps))
    return [e.PlanSet(plan=plan, cause="given"), PlanProposed(digest=proposal.digest)]


def put_to_review(state: State, doubts: Sequence[Finding] = ()) -> list[e.Event]:
    """It needs no tool and no model, so whichever process takes a person's edit can do it."""
    found = with_more(plan_findings(state.plan, state), doubts, state.plan) if state.settings.findings else []
    findings = tuple(each for each in found if state.request or each.kind not in _NEED_A_REQUEST)
    reasons = ["Accepting lets the agent make exactly these calls, once each and in this order."]
    reasons += [] if state.request else [NO_REQUEST]
    asked = new_wait(state, "plan", [*(each.message for each in findings), *reasons])
    return [e.PlanChecked(plan=state.plan, findings=findings), asked]


def ended_steps(state: State) -> list[e.Event]:
    unended = (step for step in state.plan.steps if state.progress_of(step.id).outcome is None)
    return [e.StepEnded(step=step.id, outcome="done") for step in unended if state.results_of(step.id)]


def step_for(state: State, call: Call) -> Step | None:
    """The accepted step that this call carries out. A step serves once."""
    if not (state.gate and state.gate.plan_until and call.tool in state.tools):
        return None
    tool = state.tools[call.tool]
    for step in state.plan.steps:
        if step.tool != tool.name or step.when or step.for_each or state.tries(step.id, None):
            continue
        if same_json(without_defaults(tool, step.arguments), without_defaults(tool, call.arguments)):
            is_as_reviewed = state.reviewed.get(step.id) == (step, state.fingerprints[tool.name])
            return step if is_as_reviewed else None
    return None


def cautions_of_plan(state: State, step: Step | None) -> list[str]:
    """For an effect. They hold whatever became of the plan, so that proposing another lifts nothing."""
    if step is None:
        return ["No accepted plan has this call as a step that is still to do."] if state.plan.steps else []
    return [] if _is_due(state, step) else [_TOO_EARLY]


def is_planned_again(state: State, earlier: Tracked, call: Call) -> bool:
    """Whether the accepted plan has the call once more, and its turn has come."""
    is_carried_out = earlier.action.status == "done" and state.step(earlier.action.step)
    return bool(is_carried_out and (step := step_for(state, call)) and _is_due(state, step))


def why_needless(state: State, tracked: Tracked) -> str | None:
    """Why a call's card can go, since the plan now answers what it asks."""
    action = tracked.action
    if action.status != "proposed" or tracked.accepted_by or not state.wait_for(action.id):
        return None
    if step := state.step(action.step):
        is_over = _TOO_EARLY in tracked.proposal.cautions and _is_due(state, step)
        return "The steps before it have since been done." if is_over else None
    return "A person has since accepted a plan with this call." if step_for(state, action.call) else None


def _is_due(state: State, step: Step) -> bool:
    for earlier in state.plan.steps[: state.outline.places[step.id]]:
        tool = state.tools.get(earlier.tool or "")
        is_made = any(each.action.status in ("started", "done") for each in state.tries(earlier.id, None))
        if not is_made and (tool is None or tool.effect != "read"):
            return False
    return True
