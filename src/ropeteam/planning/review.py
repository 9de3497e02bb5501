"""When a person sees the plan before it runs."""

from collections.abc import Collection, Sequence

from ropeteam.values.finding import Finding
from ropeteam.values.plan import Plan, Step
from ropeteam.values.settings import Mode
from ropeteam.values.tool import ToolSpec

LONG_PLAN_CALLS = 6


def review_reasons(
    plan: Plan,
    tools: Sequence[ToolSpec],
    findings: Sequence[Finding],
    mode: Mode,
    *,
    revises: Plan | None = None,
    finished: Collection[str] = (),
) -> list[str]:
    """Why a person must see the plan. With no reasons it may run. `revises` is the plan that it replaces."""
    reads = {tool.name for tool in tools if tool.effect == "read"}
    ahead = [step for step in plan.steps if step.id not in finished]
    effects = [step for step in ahead if step.tool and step.tool not in reads]
    reasons = [
        f"The revised plan adds or changes an effect: step '{step.id}' ({step.tool})."
        for step in effects
        if revises and not _same_call(step, revises.step(step.id))
    ]
    if mode == "review":
        return reasons or ["You review every plan."]
    if mode == "adaptive":
        reasons += [finding.message for finding in findings]
        # Questions and the answer happen in front of the person, so they add nothing to check.
        calls = sum(step.kind == "call" for step in ahead)
        if effects and calls >= LONG_PLAN_CALLS:
            reasons.append(f"The plan is long ({calls} calls) and changes things.")
        elif effects and any(step.when or step.for_each for step in ahead):
            reasons.append("The plan branches or loops, and changes things.")
    return reasons


def _same_call(step: Step, old: Step | None) -> bool:
    # The words count too: they steer the model when it fills the arguments.
    parts = ("tool", "fixed", "for_each", "when", "words")
    return old is not None and all(getattr(step, part) == getattr(old, part) for part in parts)
