"""Showing a long room again costs only what has changed in it."""

from collections.abc import Callable, Iterable
from itertools import zip_longest
from typing import Any, TypeVar

from ropeteam.room.state import State

Source = TypeVar("Source")
Shown = TypeVar("Shown")

_ABSENT: Any = object()


def each_shown(
    sources: Iterable[Source], show: Callable[[Source, State], Shown], state: State, *depends_on: object
) -> tuple[Shown, ...]:
    """`show` of each source. It may read only the source, the viewer, the secrets and `depends_on`."""
    key, basis, now = (show, state.viewer), (state.secrets, *depends_on), tuple(sources)
    old_basis, before, shown = state.shown.get(key, (None, (), ()))
    if old_basis != basis:
        before, shown = (), ()
    shown = tuple(
        [
            kept if source is old else show(source, state)
            for source, old, kept in zip_longest(
                now, before[: len(now)], shown[: len(now)], fillvalue=_ABSENT
            )
        ]
    )
    state.shown[key] = (basis, now, shown)
    return shown
