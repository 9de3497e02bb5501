"""From a request to a plan."""

import asyncio
from collections.abc import Sequence
from datetime import date

from ropeteam.planning.clauses import split_request
from ropeteam.planning.shortlist import shortlist
from ropeteam.planning.small_model.asks import Ask, asks_of
from ropeteam.planning.small_model.draft import draft
from ropeteam.planning.small_model.relevance import is_served
from ropeteam.planning.small_model.sketch import Sketch
from ropeteam.planning.small_model.tool_matching import ToolMatcher
from ropeteam.planning.streaming import OnSteps
from ropeteam.planning.written_plan import TOOLS_SHOWN, ask_for_steps
from ropeteam.values.model import Embedder, Model
from ropeteam.values.plan import MAX_STEPS, Declined, Plan, Step
from ropeteam.values.tool import ToolSpec, find_tool

_MOST_ASKS = 30
_LOOSEST_FIT = 0.25


async def write_plan(
    request: str,
    tools: Sequence[ToolSpec],
    model: Model,
    embedder: Embedder | None,
    *,
    today: date,
    on_steps: OnSteps = None,
) -> Plan | Declined:
    """A strong model writes the plan whole. For a small one it is drafted, which needs the embedder."""
    if not tools:
        return Declined(reason="There are no tools to work with. Add some with --world, --mcp or --tools.")
    steps: tuple[Step, ...] | Declined
    if model.small and embedder:
        steps = await _drafted(request, tools, model, embedder, today, on_steps)
    else:
        texts = [request, *split_request(request)]
        shown = await asyncio.to_thread(shortlist, texts, tools, embedder, TOOLS_SHOWN)
        task = f"Today is {today:%A, %Y-%m-%d}.\nRequest: {request}"
        steps = await ask_for_steps("plan", task, tools, shown, model, on_steps=on_steps)
    return steps if isinstance(steps, Declined) else Plan(request=request, steps=steps)


async def choose_tool(
    step: Step, tools: Sequence[ToolSpec], model: Model, embedder: Embedder | None, *, today: date
) -> ToolSpec | None:
    """The tool for a step that names none. None where no tool serves it."""
    if model.small and embedder and tools and step.words.strip():
        text, *details = step.words.strip().splitlines()
        ask = Ask(text, after=tuple(details))
        match = await ToolMatcher(step.words, [ask], tools, model, embedder).match(ask, (), today)
        return match.tool if match.similarity >= _LOOSEST_FIT else None
    plan = await write_plan(step.words, tools, model, embedder, today=today)
    named = [] if isinstance(plan, Declined) else [each.tool for each in plan.steps if each.tool]
    return find_tool(named[-1], tools) if named else None


async def _drafted(
    request: str, tools: Sequence[ToolSpec], model: Model, embedder: Embedder, today: date, on_steps: OnSteps
) -> tuple[Step, ...] | Declined:
    asks = asks_of(request)
    if len(asks) > _MOST_ASKS:
        return Declined(
            reason=f"The request asks for {len(asks)} things, and a small model plans at most {_MOST_ASKS}. "
            "Split it, or use a stronger model with --model."
        )
    if not asks or not await asyncio.to_thread(is_served, request, asks, tools, embedder, today):
        return Declined(reason="None of the tools on offer does what the request asks for.")
    sketch = Sketch(request, tools, today)
    await draft(asks, sketch, ToolMatcher(request, asks, tools, model, embedder), on_steps)
    if step := sketch.overreach():
        return Declined(
            reason=f'A small model can\'t pick out the items for "{step.text}". '
            "Name them one by one, or use a stronger model with --model."
        )
    return tuple(sketch.steps[:MAX_STEPS])
