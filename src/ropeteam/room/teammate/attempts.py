"""Whether the process that started a call can still finish it."""

import functools
import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

import psutil

from ropeteam.room.events import Attempt, Owner

_GRACE_SECONDS = 5.0
_CLOCK_DRIFT_SECONDS = 2.0

_in_flight: dict[str, str] = {}
"""The room of each attempt."""


@contextmanager
def attempting(room: str, timeout: float) -> Iterator[Attempt]:
    """An attempt that this process owns for as long as the block runs."""
    attempt = Attempt(
        id=token_hex(8), owner=_me(os.getpid()), deadline=time.time() + timeout + _GRACE_SECONDS
    )
    _in_flight[attempt.id] = room
    try:
        yield attempt
    finally:
        del _in_flight[attempt.id]


def is_calling(room: str) -> bool:
    """Whether this process has a call of that room under way."""
    return room in list(_in_flight.values())


def is_stale(attempt: Attempt, timeout: float) -> bool:
    """Whether its owner was held up so long that others may give the call up for lost before it ends."""
    return time.time() + timeout > attempt.deadline


def why_lost(attempt: Attempt) -> str | None:
    """Why no result can be counted on. None while one can."""
    me = _me(os.getpid())
    if attempt.owner == me:
        return None if attempt.id in _in_flight else "The call was interrupted before its result was logged."
    if attempt.owner.machine == me.machine and not _is_alive(attempt.owner):
        return "The process that sent the call ended before its result was logged."
    return "No result came by the deadline." if time.time() > attempt.deadline else None


@functools.cache
def _me(pid: int) -> Owner:
    # Containers can share a host name and still count processes apart.
    namespace = Path("/proc/self/ns/pid")
    machine = socket.gethostname() + (f" {namespace.readlink()}" if namespace.is_symlink() else "")
    return Owner(machine=machine, pid=pid, born=psutil.Process(pid).create_time())


def _is_alive(owner: Owner) -> bool:
    try:
        process = psutil.Process(owner.pid)
        same = abs(process.create_time() - owner.born) < _CLOCK_DRIFT_SECONDS
        return same and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return True
