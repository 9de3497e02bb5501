"""Running users' functions so that a hung one blocks neither the event loop nor the exit."""

import asyncio
import contextlib
import contextvars
import inspect
import os
import queue
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

_IDLE_SECONDS = 1.0

_Job = Callable[[], Callable[[], object]]
"""It gives a function that tells of its outcome."""

_idle: list[queue.SimpleQueue[_Job]] = []
"""The inbox of each thread that has nothing to do. Whoever takes one out must put a job in it."""

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


async def run_function(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Await an async function; run any other in a daemon thread, since executors are joined at exit."""
    if inspect.iscoroutinefunction(function):
        return await function(*args, **kwargs)
    loop = asyncio.get_running_loop()
    outcome: asyncio.Future[tuple[Any, BaseException | None]] = loop.create_future()

    def settle(value: Any, error: BaseException | None) -> None:
        if not outcome.done():
            outcome.set_result((value, error))

    def work() -> Callable[[], object]:
        value, error = None, None
        try:
            value = function(*args, **kwargs)
        except BaseException as caught:
            error = caught
        return partial(loop.call_soon_threadsafe, settle, value, error)

    _hand_over(partial(contextvars.copy_context().run, work))
    value, error = await outcome
    if error is not None:
        raise error
    return await value if inspect.isawaitable(value) else value


def _hand_over(job: _Job) -> None:
    """Starting a thread takes longer than most calls, so each waits a moment for another."""
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = queue.SimpleQueue()
        threading.Thread(target=_serve, args=(inbox,), daemon=True).start()
    inbox.put(job)


def _serve(inbox: queue.SimpleQueue[_Job]) -> None:
    while True:
        try:
            tell = inbox.get(timeout=_IDLE_SECONDS)()
        except queue.Empty:
            with contextlib.suppress(ValueError):  # It has just been taken, so a job is on its way.
                return _idle.remove(inbox)
            continue
        _idle.append(inbox)
        with contextlib.suppress(RuntimeError):  # The loop closed while the function ran.
            tell()
