"""A warm parent of `ropeteam gate` processes."""

import traceback
from importlib import import_module

from benchmarks.crashes.warm import serve
from benchmarks.crashes.warm_up import import_the_command
from ropeteam.cli.main import main


def run() -> None:
    try:
        main()
    except Exception:
        traceback.print_exc()  # A forked process ends before its log is flushed.
        raise


if __name__ == "__main__":
    import_the_command()
    for module in ("gate.server", "room.notifying.channel", "monitoring.log_output"):
        import_module(f"ropeteam.{module}")
    import_module("jsonschema")
    serve(run)
