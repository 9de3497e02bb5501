"""A host with no pages, as a process of its own, and ending a process whose clean stop is stuck."""

import asyncio
import logging
import os
import signal
import threading
from collections.abc import Callable
from types import FrameType

from ropeteam.monitoring.logger import Logger
from ropeteam.room.hosting.host import GRACE_SECONDS, host_for
from ropeteam.room.hosting.offer import Offer
from ropeteam.room.hosting.warm_up import WarmUp
from ropeteam.store.database import Database

_STOPPING = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGBREAK")]
"""On Windows, another program can ask for a clean stop only by Ctrl-Break."""
_logger = Logger(__name__)

STUCK_SECONDS = GRACE_SECONDS + 15


def work_until_signalled(
    database: Database, offer: Offer, concurrency: int, *, warm_up: bool, on_ready: Callable[[], None]
) -> None:
    """The first signal stops it cleanly, and a Ctrl-C after that ends the process at once."""

    async def work() -> None:
        loop, signalled = asyncio.get_running_loop(), asyncio.Event()

        def on_signal(_number: int, _frame: FrameType | None) -> None:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            loop.call_soon_threadsafe(signalled.set)

        host = host_for(database, offer, concurrency=concurrency)
        for number in _STOPPING:
            signal.signal(number, on_signal)
        try:
            await host.go_on()
            if warm_up:
                WarmUp.if_local(offer.model(None)).start()
            on_ready()
            await signalled.wait()
            _logger.info("Stopping")
            exit_if_stuck()
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            await host.close()

    # psycopg can't run on the loop that Windows has by default.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(work())


def exit_if_stuck() -> None:
    """Call it on the signal to stop. A thread that waits for a socket can't be cancelled, and is joined."""
    timer = threading.Timer(STUCK_SECONDS, _exit)
    timer.daemon = True
    timer.start()


def _exit() -> None:
    _logger.warning("Gave up on a clean stop", seconds=STUCK_SECONDS)
    logging.shutdown()
    os._exit(1)
