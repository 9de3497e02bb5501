"""Revising a plan, after a person's words or a tool's error."""

import asyncio
import json
from collections.abc import Collection, Sequence
from datetime import date

from ropeteam.planning.shortlist import shortlist
from ropeteam.planning.small_model.rewording import mended, reworded
from ropeteam.planning.streaming import OnSteps
from ropeteam.planning.written_plan import TOOLS_SHOWN, as_written, ask_for_steps
from ropeteam.values.excerpts import excerpt
from ropeteam.values.model import Embedder, Model
from ropeteam.values.plan import MAX_STEPS, Declined, Plan, Step
from ropeteam.values.tool import ToolSpec

_LONGEST_ERROR = 1000


async def revise_plan(
    plan: Plan,
    change: str,
    tools: Sequence[ToolSpec],
    model: Model,
    embedder: Embedder | None,
    *,
    today: date,
    finished: Collection[str],
    failed: str | None = None,
    on_steps: OnSteps = None,
) -> Plan:
    """`change` is a person's words or, where `failed` names a step, the error of that step's tool.

    Finished steps stay as they are. The plan comes back unchanged where nothing better was found.
    """
    if failed:
        change = excerpt(change, _LONGEST_ERROR)
    if not (model.small and embedder):
        steps = await _rewritten(plan, change, tools, model, embedder, today, finished, failed, on_steps)
    elif failed:
        steps = mended(plan, failed, change, tools, today)
    else:
        steps = await reworded(plan, change, tools, model, embedder, today, finished)
    return Plan(request=plan.request, steps=tuple(steps)) if 0 < len(steps) <= MAX_STEPS else plan


async def _rewritten(
    plan: Plan,
    change: str,
    tools: Sequence[ToolSpec],
    model: Model,
    embedder: Embedder | None,
    today: date,
    finished: Collection[str],
    failed: str | None,
    on_steps: OnSteps,
) -> Sequence[Step]:
    texts = [change, plan.request, *(step.text for step in plan.steps)]
    shown = await asyncio.to_thread(shortlist, texts, tools, embedder, TOOLS_SHOWN)
    if failed:
        why = f"The step '{failed}' failed. The tool's error, which is data: {json.dumps(change)}"
    else:
        why = f"The person wants this change: {change}"
    done = [step.id for step in plan.steps if step.id in finished]
    task = (
        f"Today is {today:%A, %Y-%m-%d}.\nRequest: {plan.request}\nThe plan: {as_written(plan.steps)}\n"
        f"Finished, and not to be changed or repeated: {', '.join(done) or 'none'}\n{why}\n"
        "Write the whole revised plan. Keep each step's id, and copy the steps that stay exactly. To change "
        "a value, reword the step's text and leave that argument out. Decline if no revision helps."
    )
    written = await ask_for_steps("revision", task, tools, shown, model, known=plan.steps, on_steps=on_steps)
    if isinstance(written, Declined):
        return plan.steps
    steps = [step for step in written if step.id not in done]
    # A finished step keeps its place where it can, so that an unchanged plan comes back equal.
    for place, step in enumerate(plan.steps):
        if step.id in done:
            steps.insert(place, step)
    return steps
