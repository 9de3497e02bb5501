"""Keeping faults by kind, and hearing those that only reach the log."""

import logging
import traceback
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

SLOW_SECONDS = 2


class Faults:
    def __init__(self):
        self.counts, self.examples = Counter(), {}

    def add(self, kind, example):
        self.counts[kind] += 1
        self.examples.setdefault(kind, example)

    def __str__(self):
        lines = (f"{count} × {kind}\n    {self.examples[kind]!a:.700}" for kind, count in self.counts.items())
        return "\n".join([f"Faults: {self.counts.total()}, of {len(self.counts)} kinds", *lines])

    @contextmanager
    def from_the_log(self, example):
        """Any error or traceback that is logged is a fault. `example()` says what was being done."""
        faults = self

        class Listener(logging.Handler):
            def emit(self, record):
                if record.exc_info and record.exc_info[1]:
                    faults.add(f"logged: {place_of(record.exc_info[1])}", (record.exc_info[1], example()))
                elif record.levelno >= logging.ERROR:
                    faults.add(f"logged: {record.getMessage()[:80]}", example())

        listener = Listener(logging.WARNING)
        named = map(logging.getLogger, ("", "uvicorn", "uvicorn.error", "ropeteam"))
        tops = [logger for logger in named if logger.parent is None or not logger.propagate]
        for logger in tops:
            logger.addHandler(listener)
        try:
            yield
        finally:
            for logger in tops:
                logger.removeHandler(listener)


def place_of(error):
    """Its type, and the last lines of Ropeteam that it came through."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    frames = [each for each in traceback.extract_tb(error.__traceback__) if "/ropeteam/" in each.filename]
    lines = [f"{'/'.join(Path(each.filename).parts[-2:])}:{each.lineno}" for each in frames[:-3:-1]]
    return f"{type(error).__name__} at {' in '.join(lines)}"
