"""A host with no pages, as a process of its own."""

import asyncio
import signal
from collections.abc import Callable
from types import FrameType

from ropeteam.monitoring.logger import Logger
from ropeteam.room.hosting.host import Host
from ropeteam.room.hosting.last_resort import exit_if_stuck
from ropeteam.room.hosting.offer import Offer
from ropeteam.room.hosting.warm_up import WarmUp
from ropeteam.store.database import Database

_logger = Logger(__name__)


def work_until_signalled(
    database: Database, offer: Offer, concurrency: int, *, warm_up: bool, on_ready: Callable[[], None]
) -> None:
    """The first signal stops it cleanly, and a Ctrl-C after that ends the process at once."""

    async def work() -> None:
        loop, signalled = asyncio.get_running_loop(), asyncio.Event()

        def on_signal(_number: int, _frame: FrameType | None) -> None:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            loop.call_soon_threadsafe(signalled.set)

        host = Host(database, offer, concurrency=concurrency)
        for number in (signal.SIGINT, signal.SIGTERM):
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

    asyncio.run(work())
