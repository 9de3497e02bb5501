"""The forms that the teammate's next move can take."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple

from ropeteam.room.events import Event
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.values.action import Action


class Send(NamedTuple):
    action: Action


Work = Callable[[Workbench], Awaitable[list[Event]]]


@dataclass(frozen=True)
class PastTalk:
    """Work on earlier messages. A later one doesn't cut it short, or a lively group would never be heard."""

    work: Work

    def __call__(self, bench: Workbench, /) -> Awaitable[list[Event]]:
        return self.work(bench)


Move = list[Event] | Work | Send | None
"""Events to append, work that needs tools or a model to find its events, a call to send, or nothing."""
