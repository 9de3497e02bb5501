"""Sending all of a process's logging to stderr. Only commands do this, never the library."""

import json
import logging
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Collection
from contextlib import suppress

from ropeteam.monitoring import metrics
from ropeteam.monitoring.log_entries import Entry, entry_of
from ropeteam.monitoring.logger import Logger
from ropeteam.values.errors import BadInput
from ropeteam.values.printable import printable

_LEVELS = ("debug", "info", "warning", "error")
_MOST_LINES_WAITING = 10_000
_GATHER_SECONDS = 0.05
_FLUSH_SECONDS = 1.0
_STDERR = 2

_logger = Logger(__name__)


def log_to_stderr() -> None:
    """On a terminal only trouble is shown unless more is asked for, so the sign-in link stays in view."""
    on_terminal = os.isatty(_STDERR)
    formats: dict[str, Callable[[Entry], str]] = {"json": json.dumps, "text": _as_text}
    form = _setting("ROPETEAM_LOG_FORMAT", formats, "text" if on_terminal else "json")
    level = _setting("ROPETEAM_LOG_LEVEL", _LEVELS, "warning" if on_terminal else "info").upper()
    others = "ERROR" if level == "ERROR" else "WARNING"
    logging.basicConfig(handlers=[_Output(formats[form])], level=others, force=True)
    logging.getLogger("ropeteam").setLevel(level)
    # It warns of each try to connect, where one line of ours tells the outage and its cause.
    logging.getLogger("psycopg.pool").setLevel("ERROR")
    # Python itself would print these with their messages.
    logging.captureWarnings(True)
    sys.excepthook = lambda _kind, error, _trace: _logger.error("The process broke off", error)
    threading.excepthook = lambda raised: _logger.error("A thread broke off", raised.exc_value)
    sys.unraisablehook = lambda raised: _logger.error("An error had nowhere to go", raised.exc_value)


def _setting(variable: str, choices: Collection[str], default: str) -> str:
    value = os.environ.get(variable, "").strip().lower() or default
    if value not in choices:
        raise BadInput(f"{variable} must be one of {', '.join(choices)}. Correct it or unset it.")
    return value


def _as_text(entry: Entry) -> str:
    moment, level, _, message = (entry.pop(name) for name in ("time", "level", "logger", "message"))
    frames = entry.pop("traceback", None)
    fields = "".join(f"  {name}={value}" for name, value in entry.items())
    line = printable(f"{str(moment)[11:19]}Z {level:<7} {message}{fields}").replace("\n", r"\n")
    return "\n    ".join([line, *frames]) if isinstance(frames, list) else line


class _Output(logging.Handler):
    """A thread writes the lines, so a reader that stalls costs lines and never holds up the server."""

    def __init__(self, spell: Callable[[Entry], str]) -> None:
        super().__init__()
        self._spell = spell
        self._lines: deque[str] = deque()
        self._has_lines = threading.Event()
        self._is_closed = False
        self._writer = threading.Thread(target=self._keep_writing, name="ropeteam-logs", daemon=True)
        self._writer.start()

    def emit(self, record: logging.LogRecord) -> None:
        if len(self._lines) >= _MOST_LINES_WAITING:
            metrics.LOG_LINES_DROPPED.add(1)
            return
        self._lines.append(f"{self._spell(entry_of(record))}\n")
        self._has_lines.set()

    def close(self) -> None:
        self._is_closed = True
        self._has_lines.set()
        self._writer.join(_FLUSH_SECONDS)
        super().close()

    def _keep_writing(self) -> None:
        while self._lines or not self._is_closed:
            self._has_lines.wait()
            time.sleep(_GATHER_SECONDS)
            if not self._is_closed:
                self._has_lines.clear()
            text = "".join([self._lines.popleft() for _ in range(len(self._lines))]).encode(errors="replace")
            with suppress(OSError):
                while text:
                    text = text[os.write(_STDERR, text) :]
