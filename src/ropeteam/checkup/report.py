"""What a checkup finds, keeping one failure from hiding the others, and what its checks share."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import computed_field

from ropeteam.values.base import Frozen
from ropeteam.values.errors import BadInput, RopeteamError

Area = Literal["database", "tools", "model"]
Verdict = Literal["ok", "warning", "failed"]


class Check(Frozen):
    area: Area
    name: str
    status: Verdict
    message: str
    """What was found. After a failure, its cause and the way out."""


class Checkup(Frozen):
    checks: tuple[Check, ...]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        """Whether nothing failed. Warnings don't count."""
        return all(check.status != "failed" for check in self.checks)


class Checklist:
    def __init__(self, area: Area) -> None:
        self.checks: list[Check] = []
        self._area, self._name = area, ""

    @contextmanager
    def checking(self, name: str) -> Iterator[None]:
        """An error inside fails this check, and ends only this block."""
        self._name = name
        try:
            yield
        except RopeteamError as error:
            self.fail(str(error))
        except OSError as error:
            self.fail(f"{error.filename or 'A file'} can't be used: {error.strerror}. Check its permissions.")
        except Exception as error:  # Its text may hold a secret.
            self.fail(f"The check broke off with {type(error).__name__}. Try the same with `ropeteam run`.")

    def ok(self, message: str) -> None:
        self._add("ok", message)

    def warn(self, message: str) -> None:
        self._add("warning", message)

    def fail(self, message: str) -> None:
        self._add("failed", message)

    @property
    def has_failed(self) -> bool:
        """Whether the latest check did."""
        return self.checks[-1].status == "failed"

    def _add(self, status: Verdict, message: str) -> None:
        self.checks.append(Check(area=self._area, name=self._name, status=status, message=message))


def free_bytes(folder: Path, variable: str) -> int:
    """Raises BadInput if the folder can't be made or written. `variable` is the one that moves it."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise BadInput(f"{nearest} is not a folder that this user can write in. Set {variable} to one.")
    return shutil.disk_usage(nearest).free


def gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB"
