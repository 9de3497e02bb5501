"""What the blocking handles on a room and its parts share."""

from collections.abc import Coroutine
from typing import Any, Self

from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import wait_for


class Blocking:
    def __init__(self, room: AsyncRoom) -> None:
        self._room = room

    def _then_advance(self, command: Coroutine[Any, Any, object]) -> Self:
        async def in_turn() -> None:
            await command
            await self._room.advance()

        wait_for(in_turn())
        return self
