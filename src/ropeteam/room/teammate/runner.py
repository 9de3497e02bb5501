"""The teammate's loop: read the state, make the next move, append, until a person is needed.

Meanwhile other processes are told that the room is being advanced here, so that they don't do the same work.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from itertools import count

from ropeteam.room import events as e
from ropeteam.room.discussion.events import Said
from ropeteam.room.log import Log
from ropeteam.room.rules.commands import resume_after_fault
from ropeteam.room.state import State
from ropeteam.room.teammate.move import PastTalk, Send, Work
from ropeteam.room.teammate.moves import next_move
from ropeteam.room.teammate.sending import lost_calls, send
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.room.wakeups import UNATTENDED_SECONDS, wake_at, wake_soon
from ropeteam.store import room_locks, wakeups
from ropeteam.values.errors import RopeteamError, StoreError

_GLANCE_SECONDS = 0.2
_MOST_GLANCES_A_SECOND = 100
"""By all rooms together, so that a long queue at the model doesn't take the model's cores."""

_under_way: set[object] = set()
_LOCK_GLANCE_SECONDS = 0.1


async def advance(log: Log, bench: Workbench, *, one_call: bool = False) -> None:
    """Safe at any time, from any process: a move counts only if the log has not moved on meanwhile."""
    if not await log.is_surely_settled() or log.state().paused is not None:
        await asyncio.to_thread(log.commit, resume_after_fault)
    await _work(log, bench, lambda: True, one_call)


async def carry_on(log: Log, bench: Workbench, may_go_on: Callable[[], bool]) -> None:
    """As `advance`, but a paused room stays paused, and `may_go_on` is asked before each move."""
    await asyncio.to_thread(log.commit, lambda state: [])
    await _work(log, bench, may_go_on)


def pause(log: Log, reason: str) -> None:
    log.commit(
        lambda state: [e.Paused(reason=reason)] if next_move(state) and not state.is_held else [],
        first=lost_calls,
    )


async def _work(log: Log, bench: Workbench, may_go_on: Callable[[], bool], one_call: bool = False) -> None:
    async with _locked(log):
        try:
            try:
                await _make_moves(log, bench, may_go_on, one_call)
            finally:
                if used := bench.take_usage():  # Work that failed has cost tokens too.
                    await asyncio.to_thread(log.commit, lambda state: used)
        except StoreError:
            raise
        except RopeteamError as error:
            await asyncio.to_thread(pause, log, str(error))


async def _make_moves(log: Log, bench: Workbench, may_go_on: Callable[[], bool], one_call: bool) -> None:
    while may_go_on() and (state := log.state()).paused is None and (move := next_move(state)):
        if isinstance(move, list):
            await _append(log, state, move)
        elif news := await bench.prepare(state, log.world_state):
            await _append(log, state, news)  # The tools have changed, so the move is chosen again.
        elif isinstance(move, Send):
            await send(log, state, move.action, bench)
            if one_call:
                return
        else:
            await _work_out(move, log, state, bench)
        bench.watcher.on_change()


async def _append(log: Log, state: State, events: list[e.Event]) -> None:
    """If the room has moved on from `state`, the events are dropped, and what is new is read."""
    if not events or not await asyncio.to_thread(log.append, state, events):
        await asyncio.to_thread(log.catch_up)


async def _work_out(work: Work, log: Log, state: State, bench: Workbench) -> None:
    is_outdated = partial(_is_outdated, log, state, (Said,) if isinstance(work, PastTalk) else ())
    events = await _unless_outdated(work(bench), log, is_outdated)
    latest, used = log.state(), bench.take_usage()
    while events and not is_outdated():
        if await asyncio.to_thread(log.append, latest, [*events, *used]):
            return
        latest = await asyncio.to_thread(log.catch_up)  # The news may be harmless.
    await asyncio.to_thread(log.commit, lambda state: used)  # Dropped work has cost tokens too.


def _is_outdated(log: Log, state: State, harmless: tuple[type[e.Event], ...]) -> bool:
    """An invitation or a note has no bearing on the work, and minutes of it shouldn't be lost to one."""
    news = log.entries(e.TEAMMATE, since=state.seq)
    return any(
        each.event.interrupts and (each.actor == e.TEAMMATE or not isinstance(each.event, harmless))
        for each in news
    )


async def _unless_outdated(
    work: Awaitable[list[e.Event]], log: Log, is_outdated: Callable[[], bool]
) -> list[e.Event]:
    """Drop the work once the log moves on, so that a pause or stop from anywhere cuts the model short."""
    task = asyncio.ensure_future(work)
    _under_way.add(task)
    try:
        while not is_outdated():
            await asyncio.wait([task], timeout=max(_GLANCE_SECONDS, len(_under_way) / _MOST_GLANCES_A_SECOND))
            if task.done():
                return task.result()
            await asyncio.to_thread(log.catch_up)
        return []
    finally:
        _under_way.discard(task)
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)  # It must let go of the model and the tools.


@asynccontextmanager
async def _locked(log: Log) -> AsyncIterator[None]:
    """Hosts leave the room alone while the block runs.

    On PostgreSQL its wake-up stays ahead of the clock. On SQLite its lock is held, and if a host has that,
    the block starts once the host has let go or has nothing left to do.
    """
    if not log.database.is_postgresql:
        while True:
            with room_locks.trying(log.database, log.room, alone=False) as is_held:
                # Whoever had the lock last may have made the move.
                if _has_work(log.state()) and not await log.is_surely_settled():
                    await asyncio.to_thread(log.commit, lost_calls)
                if is_held or not _has_work(log.state()):
                    yield
                    return
            await asyncio.sleep(_LOCK_GLANCE_SECONDS)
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
        await asyncio.sleep(_LOCK_GLANCE_SECONDS)


def has_move(state: State) -> bool:
    return state.paused is None and bool(next_move(state))


def set_next_wake_up(log: Log, state: State) -> None:
    """Soon while a call is out, since its owner may die at any time."""
    deadlines = [each.attempt.deadline for each in state.with_status("started") if each.attempt]
    at = min([wake_soon(state, time.time()), *deadlines]) if deadlines or has_move(state) else wake_at(state)
    wakeups.move(log.database, log.room, state.seq, at)


def _has_work(state: State) -> bool:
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
