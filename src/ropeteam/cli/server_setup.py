"""What `serve`, `study serve` and `worker` set up around their work: logs, metrics and limits."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version

from ropeteam.monitoring.log_output import log_to_stderr
from ropeteam.monitoring.logger import Logger
from ropeteam.monitoring.metrics import recording
from ropeteam.room.monitoring import watch_database
from ropeteam.store.database import Database
from ropeteam.values.errors import BadInput

_OPEN_FILES = (65_536, 10_240)
"""The second is all that macOS may allow."""

_logger = Logger(__name__)


@contextmanager
def running_as_a_service(
    command: str, database: Database, metrics_port: int | None, study: str | None = None
) -> Iterator[None]:
    log_to_stderr()
    recording()
    watch_database(database, study)
    _allow_many_open_files()
    # A stop is no failure, even before the command has put its own handlers in place.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        port = None if metrics_port is None else stack.enter_context(_metrics_served(metrics_port))
        _logger.info(
            "Started", command=command, version=version("ropeteam"), pid=os.getpid(), metrics_port=port
        )
        yield
    _logger.info("Stopped", command=command)


@contextmanager
def _metrics_served(port: int) -> Iterator[int]:
    from prometheus_client import start_http_server

    try:
        server, _ = start_http_server(port, "127.0.0.1", recording())
    except OSError as error:
        raise BadInput(
            f"Can't listen on port {port}: {error.strerror}. Give another --metrics-port."
        ) from None
    with server:
        try:
            yield server.server_port
        finally:
            server.shutdown()


def _allow_many_open_files() -> None:
    """Each open page holds a socket, and the usual soft limit is 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        for wanted in _OPEN_FILES:
            allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            with suppress(ValueError, OSError):
                if 0 <= soft < allowed:
                    resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
                return
