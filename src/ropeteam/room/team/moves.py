"""The teammate's part in sharing work out."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from ropeteam.asking.narrow import is_so
from ropeteam.asking.question import TRIES
from ropeteam.asking.shortlist import card_of, tool_scores
from ropeteam.group.delegation.claims import Mention, without
from ropeteam.group.delegation.profile import skills_among
from ropeteam.group.delegation.scheduling import delegate
from ropeteam.group.delegation.splitting import split_goal
from ropeteam.group.delegation.work import Task
from ropeteam.group.delegation.workdays import Workdays, next_morning
from ropeteam.room import events as e
from ropeteam.room.fold import after
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.team import events as t
from ropeteam.room.team import hearing
from ropeteam.room.team.profiles import updated_profiles
from ropeteam.room.team.rules import may_match, may_use_model, next_number
from ropeteam.room.team.tasks import is_over, plan_changes, work_of
from ropeteam.room.teammate.move import Move, PastTalk
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.values.errors import ModelError, OverBudget
from ropeteam.values.model import Embedder, profile_of

_MOST_SOLVES = 4

_NEAR = 0.45
"""Embeddings barely tell "book a flight" from "find a flight", so they only choose what to ask."""

_MOST_TOOL_QUESTIONS = 30


def next_move(state: State) -> Move:
    team = state.team
    if not team.is_due:
        return None
    if team.unmatched:
        return partial(_match_added, state)
    if team.are_profiles_due:
        return partial(_update_profiles, state)
    if team.unread and may_use_model(state):
        return PastTalk(partial(hearing.read_messages, state))
    if team.is_split_due:
        return partial(_split, state)
    if team.objections and team.schedule and may_use_model(state):
        return PastTalk(partial(hearing.weigh_objections, state, team.schedule))
    return [t.ObjectionsWeighed(unmet=team.objections)] if team.objections else partial(_assign, state)


async def _update_profiles(state: State, bench: Workbench) -> list[e.Event]:
    return await asyncio.to_thread(updated_profiles, bench.database, state)


async def _split(state: State, bench: Workbench) -> list[e.Event]:
    bench.watcher.on_activity("Splitting the goal into steps")
    team, model, mask = state.team, await bench.model(state), masker_for(state).text
    record = state.facilitation.record
    tasks = await split_goal(
        mask(record.goal if record and team.goal == record.work else team.goal),
        model,
        context=mask(team.context),
        skills=skills_among(map(team.profile, team.people)),
        tools=state.tools_on,
        first_number=next_number(state),
        decided=[*map(mask, team.decided)],
        done=[mask(each.claim.quote) for each in team.claims.values() if each.claim.kind == "done"],
    )
    if profile_of(model).wants_narrow_questions:  # It was shown no tools.
        tasks = await _with_tools(tasks, state, bench)
    return [t.TasksSet(tasks=tasks, cause="split")]


async def _assign(state: State, bench: Workbench) -> list[e.Event]:
    bench.watcher.on_activity("Sharing out the steps")
    readings, denied = await hearing.read_mentions(state, work_of(state, state.team.workdays), bench)
    assigned = await asyncio.to_thread(_assigned, state, denied, bench.embedder)
    return [*readings, assigned, *(plan_changes(after(state, [assigned])) if state.team.is_started else ())]


def _assigned(state: State, denied: list[Mention], embedder: Embedder) -> t.Assigned:
    """A step for a day off opens that day, or that day of a later week if it can't be ready by then."""
    team = state.team
    first_day = team.workdays.first_day if team.is_started else team.start or next_morning(datetime.now())
    usual = Workdays(first_day, weekdays=team.weekdays)
    finished = {task.id for task in team.tasks if is_over(state, task.id)}
    dated = {task.id: task.day for task in team.tasks if task.day}
    days_off = {task: day for task, day in dated.items() if day.weekday() not in team.weekdays}
    for each in team.schedule.entries if team.schedule else ():
        if each.task in finished and each.task in days_off:  # It keeps the day that it had.
            del days_off[each.task]
            day = team.workdays.day_of(each.start)
            days_off |= {each.task: day} if day in team.workdays.extra_days else {}
    is_loose = team.loosened > team.solved and not team.is_started
    for _ in range(_MOST_SOLVES):
        workdays = replace(usual, extra_days=tuple(sorted(set(days_off.values()))))
        schedule = delegate(
            without(work_of(state, workdays, days_off), denied),
            priorities=team.priorities,
            embedder=embedder,
            names_first=False,
            owner_name=state.owner_called,
            previous=team.schedule,
            settled={task for task, _ in team.accepted} if is_loose else None,
            finished=finished,
            workdays=workdays,
        )
        starts = {each.task: workdays.day_of(each.start) for each in schedule.entries}
        missed = {task: day for task, day in days_off.items() if starts[task] > day and task not in finished}
        if not missed:
            break
        for task, day in missed.items():
            days_off[task] = starts[task] + timedelta(days=(day - starts[task]).days % 7)
    return t.Assigned(
        schedule=schedule,
        first_day=first_day,
        weekdays=workdays.weekdays,
        extra_days=workdays.extra_days,
        changes=team.changes,
        listens=may_use_model(state),
    )


async def _match_added(state: State, bench: Workbench) -> list[e.Event]:
    """Find tools for the steps that people have added or loaded, before those are shared out."""
    bench.watcher.on_activity("Looking for tools that do the new steps")
    team = state.team
    added = [task for task in team.tasks if task.id in team.unmatched]
    matched = {task.id: task for task in await _with_tools(added, state, bench)}
    return [t.TasksSet(tasks=tuple(matched.get(task.id, task) for task in team.tasks), cause="matched")]


async def _with_tools(tasks: Sequence[Task], state: State, bench: Workbench) -> tuple[Task, ...]:
    """Each with the tool that does it in one call, if any. One that no model could read stays with people."""
    tools, found = state.tools_on, {}
    if may_match(state):
        with suppress(ModelError, OverBudget):
            titles = [*dict.fromkeys(task.title for task in tasks)]
            scores = await asyncio.to_thread(tool_scores, titles, tools, bench.embedder)
            pairs = zip(*(scores >= _NEAR).nonzero(), strict=True)
            for row, column in sorted(pairs, key=lambda pair: -scores[pair])[:_MOST_TOOL_QUESTIONS]:
                title, tool = titles[row], tools[column]
                if title not in found and await _does(card_of(tool), title, state, bench):
                    found[title] = tool.name
    return tuple(task.model_copy(update={"tool": found.get(task.title)}) for task in tasks)


async def _does(tool: str, step: str, state: State, bench: Workbench) -> bool:
    text = masker_for(state).text(f"Tool: {tool[:300]}\nStep: {step[:300]}")
    model = await bench.model(state)
    return await is_so("ropeteam.group", "does_step", text, model, in_doubt=False, tries=TRIES)
