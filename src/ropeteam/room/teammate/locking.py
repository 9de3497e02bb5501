"""Telling other processes that a room is being advanced here, so that they don't do the same work."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from itertools import count

from ropeteam.room.log import Log
from ropeteam.room.state import State
from ropeteam.room.teammate.moves import next_move
from ropeteam.room.teammate.sending import lost_calls
from ropeteam.room.wakeups import UNATTENDED_SECONDS, wake_at, wake_soon
from ropeteam.store import room_locks, wakeups
from ropeteam.values.errors import RopeteamError, StoreError

_GLANCE_SECONDS = 0.1


@asynccontextmanager
async def locked(log: Log) -> AsyncIterator[None]:
    """Hosts leave the room alone while the block runs.

    On PostgreSQL its wake-up stays ahead of the clock. On SQLite its lock is held, and if a host has that,
    the block starts once the host has let go or has nothing left to do.
    """
    if not log.database.is_postgresql:
        while True:
            with room_locks.trying(log.database, log.room, alone=False) as is_held:
                # Whoever had the lock last may have made the move.
                if has_work(log.state()) and not await log.is_surely_settled():
                    await asyncio.to_thread(log.commit, lost_calls)
                if is_held or not has_work(log.state()):
                    yield
                    return
            await asyncio.sleep(_GLANCE_SECONDS)
    signs = asyncio.create_task(_keep_giving_signs(log))
    try:
        yield
    finally:
        signs.cancel()
    with suppress(StoreError):  # The wake-up then stays, which costs a worker one look.
        await asyncio.to_thread(set_next_wake_up, log, log.state())


@asynccontextmanager
async def locked_alone(log: Log, on_wait: Callable[[], None]) -> AsyncIterator[None]:
    """For a host on SQLite: wait until no other process is at work on the room, and keep them all out."""
    if log.database.is_postgresql:
        yield
        return
    for tries in count():
        with room_locks.trying(log.database, log.room, alone=True) as is_held:
            if is_held:
                yield
                return
        if not tries:
            on_wait()
        await asyncio.sleep(_GLANCE_SECONDS)


def has_move(state: State) -> bool:
    return state.paused is None and bool(next_move(state))


def set_next_wake_up(log: Log, state: State) -> None:
    """Soon while a call is out, since its owner may die at any time."""
    deadlines = [each.attempt.deadline for each in state.with_status("started") if each.attempt]
    at = min([wake_soon(state, time.time()), *deadlines]) if deadlines or has_move(state) else wake_at(state)
    wakeups.move(log.database, log.room, state.seq, at)


def has_work(state: State) -> bool:
    try:
        return state.status == "working" or has_move(state)
    except RopeteamError:
        return True  # The block meets the same fault, and pauses the room.


async def _keep_giving_signs(log: Log) -> None:
    def give_sign() -> None:
        log.commit(lambda state: [])  # Nobody else wakes the room for a deadline meanwhile.
        state = log.state()
        wakeups.move(log.database, log.room, state.seq, wake_soon(state, time.time()))

    while True:
        await asyncio.sleep(UNATTENDED_SECONDS / 3)
        with suppress(RopeteamError):
            await asyncio.to_thread(give_sign)
