"""Sending all of a process's logging to stderr. Only commands do this, never the library.

Secrets can't be recognised by their looks, so nothing of a record is kept unless it is known to hold none:
our own fields, words that stand in a library's source, and the types and places of errors.
"""

import json
import linecache
import logging
import os
import re
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from ropeteam.monitoring import metrics
from ropeteam.monitoring.logger import Line, Logger
from ropeteam.text.words import printable
from ropeteam.values.errors import BadInput, ModelError, StoreError

Entry = dict[str, object]

_MOST_CAUSES, _MOST_FRAMES, _MOST_WORDS = 8, 30, 40
_URL_SECRETS = re.compile(r"(?<=://)\S*@|(?<=\S)\?\S+")

_LEVELS = ("debug", "info", "warning", "error")
_MOST_LINES_WAITING = 10_000
_GATHER_SECONDS = 0.05
_FLUSH_SECONDS = 1.0
_STDERR = 2

_logger = Logger(__name__)


def entry_of(record: logging.LogRecord) -> Entry:
    entry: Entry = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "logger": record.name,
    }
    if isinstance(line := record.msg, Line):
        entry["message"] = line.message
        for name, value in line.fields.items():
            entry[name] = round(value, 4) if isinstance(value, float) else value
    else:
        entry |= {"message": _fixed_words(record), "at": _place(record.pathname, record.lineno)}
    if record.exc_info and (error := record.exc_info[1]):
        errors = list(_with_causes(error))
        entry["error"] = " from ".join(map(_described, errors))
        if record.levelno >= logging.ERROR:
            entry["traceback"] = [frame for each in reversed(errors) for frame in _frames(each)]
    return entry


def _fixed_words(record: logging.LogRecord) -> str:
    """The message as far as it stands in the file that logged it. The rest was filled in from data."""
    source = "".join(linecache.getlines(record.pathname))
    words = record.msg.split() if isinstance(record.msg, str) else []
    kept = 0
    while kept < min(len(words), _MOST_WORDS) and " ".join(words[: kept + 1]) in source:
        kept += 1
    if kept <= 1:  # One word alone may stand in the source by chance.
        return "…"
    return " ".join(words if kept == len(words) else [*words[:kept], "…"])


def _with_causes(error: BaseException) -> Iterator[BaseException]:
    waiting = [error]
    for _ in range(_MOST_CAUSES):
        if not waiting:
            return
        yield (error := waiting.pop(0))
        if isinstance(error, BaseExceptionGroup):
            waiting += error.exceptions
        elif cause := error.__cause__ or (None if error.__suppress_context__ else error.__context__):
            waiting.append(cause)


def _described(error: BaseException) -> str:
    name = type(error).__qualname__
    if isinstance(error, StoreError):
        # A database quotes rows only after its first line.
        return f"{name}: {_URL_SECRETS.sub('', str(error).partition(chr(10))[0])}"
    if isinstance(error, ModelError) and (status := re.search(r"\(status [0-9]{3}\b", str(error))):
        return f"{name}: {status[0][1:]}"  # The rest may be the service's echo of the prompt.
    if isinstance(error, OSError) and isinstance(error.errno, int):
        return f"{name}: errno {error.errno}"
    return name


def _frames(error: BaseException) -> list[str]:
    frames = list(traceback.walk_tb(error.__traceback__))[-_MOST_FRAMES:]
    return [f"{_place(frame.f_code.co_filename, line)} in {frame.f_code.co_name}" for frame, line in frames]


def _place(file: str, line: int) -> str:
    return f"{'/'.join(Path(file).parts[-3:])}:{line}"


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
            lines = "".join([self._lines.popleft() for _ in range(len(self._lines))])
            text = lines.encode(os.device_encoding(_STDERR) or "utf-8", errors="replace")
            with suppress(OSError):
                while text:
                    text = text[os.write(_STDERR, text) :]
