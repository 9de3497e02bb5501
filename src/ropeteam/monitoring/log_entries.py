"""What is kept of a log record, whichever library wrote it.

Secrets can't be recognised by their looks, so nothing is kept unless it is known to hold none: our own
fields, words that stand in a library's source, and the types and places of errors.
"""

import linecache
import logging
import re
import traceback
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from ropeteam.monitoring.logger import Line
from ropeteam.values.errors import ModelError, StoreError

Entry = dict[str, object]

_MOST_CAUSES, _MOST_FRAMES, _MOST_WORDS = 8, 30, 40
_URL_SECRETS = re.compile(r"(?<=://)\S*@|(?<=\S)\?\S+")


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
