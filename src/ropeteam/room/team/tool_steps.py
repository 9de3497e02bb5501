"""Which steps one call of a tool does, so that the teammate can take them."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from ropeteam.asking.narrow import is_so
from ropeteam.asking.question import TRIES
from ropeteam.asking.shortlist import card_of, tool_scores
from ropeteam.group.delegation.work import Task
from ropeteam.room.events import Event
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.team.events import TasksSet
from ropeteam.room.team.hearing import may_use_model
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.values.errors import ModelError, OverBudget

_NEAR = 0.45
"""Embeddings barely tell "book a flight" from "find a flight", so they only choose what to ask."""

_MOST_QUESTIONS = 30


def may_match(state: State) -> bool:
    return bool(state.tools_on) and may_use_model(state)


async def match_added(state: State, bench: Workbench) -> list[Event]:
    """For the steps that people have added or loaded, before those are shared out."""
    bench.watcher.on_activity("Looking for tools that do the new steps")
    team = state.team
    added = [task for task in team.tasks if task.id in team.unmatched]
    matched = {task.id: task for task in await with_tools(added, state, bench)}
    return [TasksSet(tasks=tuple(matched.get(task.id, task) for task in team.tasks), cause="matched")]


async def with_tools(tasks: Sequence[Task], state: State, bench: Workbench) -> tuple[Task, ...]:
    """A step that no model could read stays with people."""
    tools, found = state.tools_on, {}
    if may_match(state):
        with suppress(ModelError, OverBudget):
            titles = [*dict.fromkeys(task.title for task in tasks)]
            scores = await asyncio.to_thread(tool_scores, titles, tools, bench.embedder)
            pairs = zip(*(scores >= _NEAR).nonzero(), strict=True)
            for row, column in sorted(pairs, key=lambda pair: -scores[pair])[:_MOST_QUESTIONS]:
                title, tool = titles[row], tools[column]
                if title not in found and await _does(card_of(tool), title, state, bench):
                    found[title] = tool.name
    return tuple(task.model_copy(update={"tool": found.get(task.title)}) for task in tasks)


async def _does(tool: str, step: str, state: State, bench: Workbench) -> bool:
    text = masker_for(state).text(f"Tool: {tool[:300]}\nStep: {step[:300]}")
    model = await bench.model(state)
    return await is_so("ropeteam.group", "does_step", text, model, in_doubt=False, tries=TRIES)
