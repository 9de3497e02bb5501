"""A warm parent of `ropeteam` commands, which meet the mishap that their environment names.

`MISHAP` is `kill`, `fill` (the disk) or `meet` (another process), then `before` or `after`, then the type of
event whose append it strikes at. `DAYS_LATER` moves the clock on. The product knows of neither.
"""

import os
import resource
import signal
import time
from importlib import import_module
from pathlib import Path

from benchmarks.crashes.warm import serve
from benchmarks.crashes.warm_up import import_the_command
from ropeteam.cli.main import main
from ropeteam.store import logs


def kill() -> None:
    os.kill(os.getpid(), signal.SIGKILL)


def fill() -> None:
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def meet() -> None:
    """Wait for a second process, so that both have read the same state before either writes."""
    folder = Path(os.environ["ROPETEAM_HOME"]).parent
    (folder / f"{os.getpid()}.arrived").touch()
    while len(list(folder.glob("*.arrived"))) < 2:
        time.sleep(0.002)


def arrange(mishap: str, side: str, event: str) -> None:
    strike, append = {"kill": kill, "fill": fill, "meet": meet}[mishap], logs.append

    def append_with_mishap(database, room, records, *rest, **named):
        is_due = any(record.type == event for record in records)
        if is_due and side == "before":
            strike()
        appended = append(database, room, records, *rest, **named)
        if is_due and side == "after":
            strike()
        return appended

    logs.append = append_with_mishap


def run_command() -> None:
    if mishap := os.environ.get("MISHAP"):
        arrange(*mishap.split())
    if days := os.environ.get("DAYS_LATER"):
        clock = time.time
        time.time = lambda: clock() + float(days) * 86_400
    main()


if __name__ == "__main__":
    import_the_command()
    for module in ("ropeteam.store.postgresql", "sqlalchemy.dialects.postgresql"):
        import_module(module)
    serve(run_command)
