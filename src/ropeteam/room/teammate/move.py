"""The forms that the teammate's next move can take."""

from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any, NamedTuple

from ropeteam.room.events import Event
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.values.action import Action


class Send(NamedTuple):
    action: Action


Work = Callable[[Workbench], Awaitable[list[Event]]]


class Quick(NamedTuple):
    """Work that as a rule needs no model, so the events before it can wait a moment for its own."""

    work: "partial[Coroutine[Any, Any, list[Event]]]"


Move = list[Event] | Work | Quick | Send | None
"""Events to append, work that needs tools or a model to find its events, a call to send, or nothing."""
