"""Ending a process whose clean stop is stuck, as in a database that hangs. The log is safe against it."""

import logging
import os
import threading

from ropeteam.monitoring.logger import Logger
from ropeteam.room.hosting.work import GRACE_SECONDS

STUCK_SECONDS = GRACE_SECONDS + 15

_logger = Logger(__name__)


def exit_if_stuck() -> None:
    """Call it on the signal to stop. A thread that waits for a socket can't be cancelled, and is joined."""
    timer = threading.Timer(STUCK_SECONDS, _exit)
    timer.daemon = True
    timer.start()


def _exit() -> None:
    _logger.warning("Gave up on a clean stop", seconds=STUCK_SECONDS)
    logging.shutdown()
    os._exit(1)
