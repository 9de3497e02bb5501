"""What the blocking handles on a room and its parts share."""

from collections.abc import Coroutine
from typing import Any, Self

from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import wait_for


class Blocking:
    def __init__(self, room: AsyncRoom) -> None:
        self._room = room

    def _then_advance(self, command: Coroutine[Any, Any, object]) -> Self:
        wait_for(command)
        wait_for(self._room.advance())
        return self
