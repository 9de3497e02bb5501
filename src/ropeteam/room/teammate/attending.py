"""Telling workers that a room is being advanced here, and that it has come to rest."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from ropeteam.room.log import Log
from ropeteam.room.state import State
from ropeteam.room.teammate.moves import next_move
from ropeteam.room.wakeups import UNATTENDED_SECONDS, wake_at, wake_soon
from ropeteam.store import wakeups
from ropeteam.values.errors import RopeteamError, StoreError


@asynccontextmanager
async def attending(log: Log) -> AsyncIterator[None]:
    """The room's wake-up stays ahead of the clock while the block runs, so workers leave the room alone."""
    if not log.database.is_postgresql:
        yield
        return
    signs = asyncio.create_task(_keep_giving_signs(log))
    try:
        yield
    finally:
        signs.cancel()
    with suppress(StoreError):  # The wake-up then stays, which costs a worker one look.
        await asyncio.to_thread(set_next_wake_up, log, log.state())


def has_move(state: State) -> bool:
    return state.paused is None and bool(next_move(state))


def set_next_wake_up(log: Log, state: State) -> None:
    """Soon while a call is out, since its owner may die at any time."""
    deadlines = [each.attempt.deadline for each in state.with_status("started") if each.attempt]
    at = min([wake_soon(state, time.time()), *deadlines]) if deadlines or has_move(state) else wake_at(state)
    wakeups.move(log.database, log.room, state.seq, at)


async def _keep_giving_signs(log: Log) -> None:
    def give_sign() -> None:
        log.commit(lambda state: [])  # Nobody else wakes the room for a deadline meanwhile.
        state = log.state()
        wakeups.move(log.database, log.room, state.seq, wake_soon(state, time.time()))

    while True:
        await asyncio.sleep(UNATTENDED_SECONDS / 3)
        with suppress(RopeteamError):
            await asyncio.to_thread(give_sign)
