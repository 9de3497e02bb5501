"""The bills that both systems pay, and a file in which every process notes what it does, in order."""

import os
from pathlib import Path

PAYEES = [f"payee{number}" for number in range(24)]
REJECTED = set(PAYEES[5::6])


def mark(what: str, about: object = "-", path: Path | None = None) -> None:
    # One write to a file opened for appending, so a kill can't leave half a line.
    with (path or Path(os.environ["TRACE"])).open("ab", buffering=0) as trace:
        trace.write(f"{what} {about}\n".encode())


def marks(path: Path | None = None) -> list[tuple[str, ...]]:
    lines = (path or Path(os.environ["TRACE"])).read_text().split("\n")[:-1]
    return [tuple(line.split()) for line in lines]
