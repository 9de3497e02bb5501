"""Writing a log line: a fixed message, and fields."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

Field = str | int | float | bool | None

# With no handler at all, Python would print warnings in a program that never asked for a log.
logging.getLogger("ropeteam").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Line:
    """Any handler can print it, so a program with logging of its own needs nothing from us."""

    message: str
    fields: Mapping[str, Field]

    def __str__(self) -> str:
        return " ".join([self.message, *(f"{name}={value}" for name, value in self.fields.items())])


class Logger:
    """Fields are ids, names, counts and times. Pass an error as `error`: its text may quote anything."""

    def __init__(self, name: str) -> None:
        self._logger = logging.getLogger(name)

    def debug(self, message: str, **fields: Field) -> None:
        self._write(logging.DEBUG, message, None, fields)

    def info(self, message: str, **fields: Field) -> None:
        self._write(logging.INFO, message, None, fields)

    def warning(self, message: str, error: BaseException | None = None, **fields: Field) -> None:
        self._write(logging.WARNING, message, error, fields)

    def error(self, message: str, error: BaseException | None = None, **fields: Field) -> None:
        self._write(logging.ERROR, message, error, fields)

    def _write(self, level: int, message: str, error: BaseException | None, fields: dict[str, Field]) -> None:
        if self._logger.isEnabledFor(level):
            given = {name: value for name, value in fields.items() if value is not None}
            self._logger.log(level, Line(message, given), exc_info=error, stacklevel=3)
