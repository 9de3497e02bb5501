"""What the benchmarks of speed share."""

import os
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from tests.postgres import Cluster


@contextmanager
def own_database(*, postgresql: bool = False) -> Iterator[str]:
    """Points this process and its children at an empty, durable database. Gives its home folder."""
    with tempfile.TemporaryDirectory() as home, ExitStack() as stack:
        url = stack.enter_context(Cluster(is_durable=True)).new_database() if postgresql else ""
        os.environ.update(ROPETEAM_HOME=home, ROPETEAM_DB=url)
        yield home


def milliseconds(seconds: list[float]) -> str:
    """The median and the 95th percentile."""
    slow = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    return f"{statistics.median(seconds) * 1e3:.2f} / {slow * 1e3:.2f}"
