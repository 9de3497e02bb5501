"""What is told of a room that has started waiting, and what anything that takes it must do."""

from dataclasses import dataclass, field
from secrets import token_hex
from typing import Protocol

from ropeteam.room.views.view import RoomView, Waiting


@dataclass(frozen=True)
class News:
    view: RoomView
    waits: tuple[Waiting, ...]
    """Those of the view's that are new."""
    room_url: str
    """It holds no token: more people may read a channel than may decide, and services open links."""
    is_of_a_study: bool = False
    id: str = field(default_factory=lambda: f"msg_{token_hex(12)}")
    """The same at each try, so that a receiver can tell a repeat."""

    @property
    def card_url(self) -> str:
        first = self.waits[0]
        return f"{self.room_url}/plan#{'plan' if first.kind == 'plan' else f'wait-{first.id}'}"


class Receiver(Protocol):
    name: str
    """For the log, so never its URL, which often holds a key."""

    async def send(self, news: News) -> bool:
        """One try. False if another is needed."""
