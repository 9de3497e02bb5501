"""Sending a call at most once: `started` is on disk before the call leaves, and nothing sends it again."""

import asyncio
from functools import partial

from ropeteam.room import events as e
from ropeteam.room.actions import double_effect_warning
from ropeteam.room.fold import after
from ropeteam.room.log import Log
from ropeteam.room.owners import attempting, why_lost
from ropeteam.room.state import State
from ropeteam.room.workbench import Workbench
from ropeteam.values.action import Action
from ropeteam.values.errors import OutcomeUnknown, ToolUnavailable
from ropeteam.values.tool import ToolResult

READ_TRIES = 2


async def send(log: Log, state: State, action: Action, bench: Workbench) -> None:
    async def log_result(result: ToolResult) -> None:
        note = await asyncio.to_thread(bench.note_on, result.value, state)
        events = [
            e.ActionFinished(action=action.id, result=result.value, is_error=result.is_error, note=note)
        ]
        changes = bench.world_changes(log.world_state)
        await asyncio.to_thread(log.commit, lambda now: [*events, *changes, *_needless_retries(now, action)])

    with attempting(state.tools[action.tool].timeout) as attempt:
        if not await asyncio.to_thread(
            log.append, state, [e.ActionStarted(action=action.id, attempt=attempt)]
        ):
            return
        try:
            result = await bench.toolbox.call(action.call, on_late=log_result)
        except ToolUnavailable:
            await asyncio.to_thread(log.commit, partial(_not_sent, action.id))
            raise
        except OutcomeUnknown as error:
            await asyncio.to_thread(log.commit, partial(_unknown, action.id, str(error)))
        else:
            await log_result(result)


def lost_calls(state: State) -> list[e.Event]:
    """Events for a started call that nobody will finish."""
    for tracked in state.with_status("started"):
        if tracked.attempt and (reason := why_lost(tracked.attempt)):
            return _unknown(tracked.action.id, reason, state)
    return []


def may_repeat(state: State, action: Action) -> bool:
    lost = [each for each in state.tries(action.step, action.item) if each.action.status == "unknown"]
    return action.effect == "read" and not action.undoes and len(lost) < READ_TRIES


def ask_what_happened(state: State, action: Action) -> e.Asked:
    reasons = [action.note, f"Check whether {action.tool} took effect, then say `happened` or `retry`."]
    reasons += [] if action.effect == "read" else [double_effect_warning(action)]
    return e.Asked(
        wait=e.Wait(id=state.next_wait_id, kind="unknown", reasons=tuple(reasons), action=action.id)
    )


def _unknown(action_id: str, reason: str, state: State) -> list[e.Event]:
    if state.actions[action_id].action.status != "started":
        return []
    unknown = e.ActionUnknown(action=action_id, reason=reason)
    state = after(state, [unknown])
    action = state.actions[action_id].action
    return [unknown] if may_repeat(state, action) else [unknown, ask_what_happened(state, action)]


def _not_sent(action_id: str, state: State) -> list[e.Event]:
    # If it was given up for lost meanwhile, a person may have settled it, and their word stands.
    return [e.ActionNotSent(action=action_id)] if state.actions[action_id].action.status == "started" else []


def _needless_retries(state: State, action: Action) -> list[e.Event]:
    """A late result settles the doubt, so a retry that has not yet left stays home."""
    return [
        e.ActionRejected(action=each.action.id, why="withdrawn", text=f"The result of {action.id} came late.")
        for each in state.with_status("proposed")
        if (each.action.step, each.action.item, each.action.undoes)
        == (action.step, action.item, action.undoes)
    ]
