"""Running async work from blocking code, on a loop of its own so that it also works in a notebook."""

import asyncio
import functools
import threading
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")

_UNWIND_SECONDS = 5.0


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """The work's result. Ctrl-C cancels it and gives it a moment to unwind."""
    unwound = threading.Event()

    async def tracked() -> T:
        try:
            return await work
        finally:
            unwound.set()

    future = asyncio.run_coroutine_threadsafe(tracked(), _loop())
    try:
        return future.result()
    except KeyboardInterrupt:
        future.cancel()
        unwound.wait(_UNWIND_SECONDS)
        raise


def hand_over(work: Coroutine[Any, Any, T]) -> asyncio.Future[T]:
    """Run work on that loop from another one, which then stays free whatever the work does."""
    return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, _loop()))


@functools.cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=_keep_running, args=(loop,), name="ropeteam", daemon=True).start()
    return loop


def _keep_running(loop: asyncio.AbstractEventLoop) -> None:
    while True:
        # These two break out of a loop. Their task has them too, and hands them to whoever waits for it.
        with suppress(SystemExit, KeyboardInterrupt):
            loop.run_forever()
