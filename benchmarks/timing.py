"""What the benchmarks of speed share."""

import os
import statistics
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.common import scratch_home
from tests.postgres import Cluster


@contextmanager
def own_database(*, postgresql: bool = False) -> Iterator[Path]:
    """Points this process and its children at an empty, durable database. Gives its home folder."""
    with scratch_home() as home, ExitStack() as stack:
        url = stack.enter_context(Cluster(is_durable=True)).new_database() if postgresql else ""
        os.environ.update(ROPETEAM_DB=url, ROPETEAM_LOG_LEVEL="warning")
        yield home


def milliseconds(seconds: list[float]) -> str:
    """The median and the 95th percentile."""
    slow = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    return f"{statistics.median(seconds) * 1e3:.2f} / {slow * 1e3:.2f}"
