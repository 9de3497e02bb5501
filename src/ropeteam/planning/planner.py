"""From a request to a plan."""

import asyncio
from collections.abc import Sequence
from datetime import date

from ropeteam.planning.clauses import split_request
from ropeteam.planning.draft import draft_steps
from ropeteam.planning.shortlist import shortlist
from ropeteam.planning.written_plan import TOOLS_SHOWN, ask_for_steps
from ropeteam.values.model import Embedder, Model
from ropeteam.values.plan import Declined, Plan, Step
from ropeteam.values.tool import ToolSpec, find_tool


async def write_plan(
    request: str, tools: Sequence[ToolSpec], model: Model, embedder: Embedder | None, *, today: date
) -> Plan | Declined:
    """A strong model writes the plan whole. For a small one it is drafted, which needs the embedder."""
    if not tools:
        return Declined(reason="There are no tools to work with. Add some with --world, --mcp or --tools.")
    if model.small and embedder:
        steps = await draft_steps(request, tools, model, embedder, today)
    else:
        texts = [request, *split_request(request)]
        shown = await asyncio.to_thread(shortlist, texts, tools, embedder, TOOLS_SHOWN)
        task = f"Today is {today:%A, %Y-%m-%d}.\nRequest: {request}"
        steps = await ask_for_steps("plan", task, tools, shown, model)
    return steps if isinstance(steps, Declined) else Plan(request=request, steps=steps)


async def choose_tool(
    step: Step, tools: Sequence[ToolSpec], model: Model, embedder: Embedder | None
) -> ToolSpec | None:
    """The tool for a step that names none. None where no tool serves it."""
    plan = await write_plan(step.words, tools, model, embedder, today=date.today())
    named = [] if isinstance(plan, Declined) else [each.tool for each in plan.steps if each.tool]
    return find_tool(named[-1], tools) if named else None
