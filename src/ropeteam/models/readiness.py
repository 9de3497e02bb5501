"""What is being done to get a model ready, for those who can't see the terminal's progress bars."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple


class Preparation(NamedTuple):
    doing: str
    done: float = 0
    total: float = 0
    """In bytes. 0 where the end can't be told."""


_under_way: dict[int, Preparation] = {}


def preparation() -> Preparation | None:
    """The latest of those under way in this process."""
    return next(reversed(list(_under_way.values())), None)


def report(task: object, progress: Preparation | None) -> None:
    """None ends the task."""
    if progress:
        _under_way[id(task)] = progress
    else:
        _under_way.pop(id(task), None)


@contextmanager
def preparing(doing: str) -> Iterator[None]:
    task = object()
    report(task, Preparation(doing))
    try:
        yield
    finally:
        report(task, None)
