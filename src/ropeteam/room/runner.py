"""The teammate's loop: read the state, make the next move, append, until a person is needed."""

import asyncio

from ropeteam.room import events as e
from ropeteam.room.log import Log
from ropeteam.room.moves import Send, next_move
from ropeteam.room.sending import lost_calls, send
from ropeteam.room.workbench import Workbench
from ropeteam.values.errors import RopeteamError, StoreError


async def advance(log: Log, bench: Workbench, *, one_call: bool = False) -> None:
    """Safe at any time, from any process: a move counts only if the log has not moved on meanwhile."""
    await asyncio.to_thread(log.commit, lambda state: [] if state.paused is None else [e.Resumed()])
    try:
        await _make_moves(log, bench, one_call)
    except StoreError:
        raise
    except RopeteamError as error:
        await asyncio.to_thread(pause, log, str(error))


def pause(log: Log, reason: str) -> None:
    log.commit(lost_calls)
    log.commit(lambda state: [e.Paused(reason=reason)] if next_move(state) else [])


async def _make_moves(log: Log, bench: Workbench, one_call: bool) -> None:
    state = log.state()
    while move := next_move(state):
        if isinstance(move, list):
            events = move
        elif not (events := await bench.prepare(state, log.world_state)):
            if isinstance(move, Send):
                bench.watcher.on_activity(f"Calling {move.action.tool}")
                await send(log, state, move.action, bench)
                if one_call:
                    return
            else:
                events = await move(bench)
        is_current = bool(events) and await asyncio.to_thread(log.append, state, events)
        state = log.state() if is_current else await asyncio.to_thread(log.catch_up)
        bench.watcher.on_change()
