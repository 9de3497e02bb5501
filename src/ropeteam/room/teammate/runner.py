"""The teammate's loop: read the state, make the next move, append, until a person is needed."""

import asyncio
from collections.abc import Awaitable, Callable

from ropeteam.room import events as e
from ropeteam.room import wakeups
from ropeteam.room.log import Command, Log
from ropeteam.room.rules.commands import resume
from ropeteam.room.teammate.attending import attending, has_work
from ropeteam.room.teammate.batch import Batch
from ropeteam.room.teammate.meanwhile import Meanwhile
from ropeteam.room.teammate.move import Move, Quick, Send, Work
from ropeteam.room.teammate.moves import next_move
from ropeteam.room.teammate.sending import lost_calls, send
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.values.errors import BadInput, RopeteamError, StoreError

_GLANCE_SECONDS = 0.2
_MOST_GLANCES_A_SECOND = 100
"""By all rooms together, so that a long queue at the model doesn't take the model's cores."""

_done_before: set[object] = set()
_watched: set[Batch] = set()


async def advance(log: Log, bench: Workbench, *, one_call: bool = False) -> None:
    """Safe at any time, from any process: a move counts only if the log has not moved on meanwhile."""
    if not await log.is_surely_settled() or log.state().paused is not None:
        await asyncio.to_thread(log.commit, lambda state: [] if state.is_held else resume(state))
    await _work(_batch_for(log, bench), bench, lambda: True, one_call)


async def carry_on(log: Log, bench: Workbench, may_go_on: Callable[[], bool]) -> None:
    """As `advance`, but a paused room stays paused, and `may_go_on` is asked before each move."""
    await asyncio.to_thread(log.commit, lambda state: [])
    await _work(_batch_for(log, bench), bench, may_go_on)


async def advance_with(command: Command, member: str, log: Log, bench: Workbench) -> bool:
    """A command and `advance` in one, which saves a transaction. False where they must be made in turn."""
    if log.database.is_postgresql:
        await asyncio.to_thread(log.catch_up)  # If the server is away, the member must hear of it at once.
    batch, is_logged = _batch_for(log, bench), True

    async def give_up() -> None:
        nonlocal is_logged
        is_logged = False
        await asyncio.to_thread(log.catch_up)

    state = batch.state
    if state.paused is not None or state.with_status("started") or wakeups.wake_at(state) or has_work(state):
        return False
    try:
        events = command(state)
    except BadInput:
        return False  # The state may be old. Only a write that lands shows that it was not.
    if not events:
        return False
    batch.add(events, member, otherwise=give_up)
    await _work(batch, bench, lambda: is_logged)
    return is_logged


def pause(log: Log, reason: str) -> None:
    log.commit(
        lambda state: [e.Paused(reason=reason)] if next_move(state) and not state.is_held else [],
        first=lost_calls,
    )


def _batch_for(log: Log, bench: Workbench) -> Batch:
    return Batch(log, lambda: bench.watcher.on_change())


async def _work(
    batch: Batch, bench: Workbench, may_go_on: Callable[[], bool], one_call: bool = False
) -> None:
    async with attending(batch.log):
        try:
            try:
                await _make_moves(batch, bench, may_go_on, one_call)
            finally:
                await batch.write()
                if used := bench.take_usage():  # Work that failed or was dropped has cost tokens too.
                    await asyncio.to_thread(batch.log.commit, lambda state: used)
        except StoreError:
            raise
        except RopeteamError as error:
            await asyncio.to_thread(pause, batch.log, str(error))


async def _make_moves(batch: Batch, bench: Workbench, may_go_on: Callable[[], bool], one_call: bool) -> None:
    while may_go_on():
        batch.follow_log()
        move = (batch.state.paused is None and next_move(batch.state)) or None
        if move is None and batch.is_empty:
            return
        if isinstance(move, list):
            batch.add(move)
        elif move is None or not (batch.is_empty or _is_at_once(move)):
            await batch.write()
        elif not await _is_prepared(batch, bench):
            continue
        elif isinstance(move, Send):
            await send(batch, move.action, bench)
            if one_call:
                return
        elif isinstance(move, Quick):
            await _work_out(move.work, batch, bench)
            _done_before.add(move.work.func)
        else:
            await _work_out(move, batch, bench)


def _is_at_once(move: Move) -> bool:
    """The first time in a process, even quick work loads libraries, and no result should wait for that."""
    return isinstance(move, Send) or (isinstance(move, Quick) and move.work.func in _done_before)


async def _is_prepared(batch: Batch, bench: Workbench) -> bool:
    """Open the tools. False if they or the room have changed, so that the move must be chosen again."""
    async with batch.not_held_up():
        news = await bench.prepare(batch.state, batch.world_state)
    if batch.is_outdated and batch.is_empty:
        return False
    batch.add(news)
    return not news


async def _work_out(work: Work, batch: Batch, bench: Workbench) -> None:
    async with batch.not_held_up():
        events = await _unless_outdated(work(bench), batch)
    if events and batch.add_unless_outdated(events):
        batch.add(bench.take_usage())
    else:
        await batch.write()
        await asyncio.to_thread(batch.log.catch_up)
        bench.watcher.on_change()


async def _unless_outdated(work: Awaitable[list[e.Event]], batch: Batch) -> list[e.Event]:
    """Drop the work once the log moves on, so that a pause or stop from anywhere cuts the model short."""
    cut_off = asyncio.timeout(None)
    watching = Meanwhile(_GLANCE_SECONDS, lambda: _cut_off_when_outdated(cut_off, batch))
    try:
        async with cut_off:
            return await work
    except TimeoutError:
        if not cut_off.expired():
            raise
        await watching.finish()  # Raises if the log could not be read.
        return []
    finally:
        watching.cancel()


async def _cut_off_when_outdated(cut_off: asyncio.Timeout, batch: Batch) -> None:
    _watched.add(batch)
    try:
        while True:
            await asyncio.to_thread(batch.log.catch_up)
            if batch.is_outdated:
                break
            await asyncio.sleep(max(_GLANCE_SECONDS, len(_watched) / _MOST_GLANCES_A_SECOND))
    except Exception:
        cut_off.reschedule(0)
        raise
    finally:
        _watched.discard(batch)
    cut_off.reschedule(0)
