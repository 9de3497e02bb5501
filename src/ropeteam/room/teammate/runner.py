"""The teammate's loop: read the state, make the next move, append, until a person is needed."""

import asyncio
from collections.abc import Awaitable

from ropeteam.room import events as e
from ropeteam.room.log import Log
from ropeteam.room.rules.commands import resume
from ropeteam.room.teammate.move import Send
from ropeteam.room.teammate.moves import next_move
from ropeteam.room.teammate.sending import lost_calls, send
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.values.errors import RopeteamError, StoreError

_GLANCE_SECONDS = 0.2


async def advance(log: Log, bench: Workbench, *, one_call: bool = False) -> None:
    """Safe at any time, from any process: a move counts only if the log has not moved on meanwhile."""
    await asyncio.to_thread(log.commit, lambda state: [] if state.is_held else resume(state))
    try:
        await _make_moves(log, bench, one_call)
    except StoreError:
        raise
    except RopeteamError as error:
        await asyncio.to_thread(pause, log, str(error))


def pause(log: Log, reason: str) -> None:
    log.commit(lost_calls)
    log.commit(lambda state: [e.Paused(reason=reason)] if next_move(state) and not state.is_held else [])


async def _make_moves(log: Log, bench: Workbench, one_call: bool) -> None:
    state = log.state()
    while state.paused is None and (move := next_move(state)):
        if isinstance(move, list):
            events = move
        elif not (events := await bench.prepare(state, log.world_state)):
            if isinstance(move, Send):
                bench.watcher.on_activity(f"Calling {move.action.tool}")
                await send(log, state, move.action, bench)
                if one_call:
                    return
            else:
                events = await _unless_outdated(move(bench), log, state.seq)
                latest = log.state()
                state = state if _is_outdated(log, state.seq) else latest
        is_current = bool(events) and await asyncio.to_thread(log.append, state, events)
        state = log.state() if is_current else await asyncio.to_thread(log.catch_up)
        bench.watcher.on_change()


def _is_outdated(log: Log, seq: int) -> bool:
    """An invitation or a note has no bearing on the work, and minutes of it shouldn't be lost to one."""
    news = (entry.event for entry in log.entries(e.TEAMMATE) if entry.seq > seq)
    return any(event.interrupts for event in news)


async def _unless_outdated(work: Awaitable[list[e.Event]], log: Log, seq: int) -> list[e.Event]:
    """Drop the work once the log moves on, so that a pause or stop from anywhere cuts the model short."""
    task = asyncio.ensure_future(work)
    try:
        while not (await asyncio.wait([task], timeout=_GLANCE_SECONDS))[0]:
            await asyncio.to_thread(log.catch_up)
            if _is_outdated(log, seq):
                return []
        return task.result()
    finally:
        task.cancel()
