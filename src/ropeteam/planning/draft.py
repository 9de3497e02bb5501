"""A plan drafted from the request's own clauses, for a model too small to write one."""

import asyncio
from collections.abc import Sequence
from datetime import date

from ropeteam.planning.clauses import split_request
from ropeteam.planning.shortlist import required_by, tool_scores, word_scores
from ropeteam.values.model import Embedder, Model
from ropeteam.values.plan import Declined, Step, fresh_id
from ropeteam.values.tool import ToolSpec


async def draft_steps(
    request: str, tools: Sequence[ToolSpec], model: Model, embedder: Embedder, today: date
) -> tuple[Step, ...] | Declined:
    clauses = split_request(request)
    scores = await asyncio.to_thread(tool_scores, clauses, tools, embedder) + 0.2 * word_scores(
        clauses, tools
    )
    steps: list[Step] = []
    for clause, row in zip(clauses, scores, strict=True):
        if row.max() < 0.25:
            continue
        tool = tools[int(row.argmax())]
        needed = [
            (t, t.description) for t in required_by(tool, tools) if all(s.tool != t.name for s in steps)
        ]
        for each, text in [*needed, (tool, clause)]:
            step_id = fresh_id(each.bare_name, (step.id for step in steps))
            steps.append(Step(id=step_id, text=text, tool=each.name, author="teammate"))
    return tuple(steps) or Declined(reason="None of the tools on offer serves this request.")
