"""A member's commands in a discussion."""

from ropeteam.room.discussion.events import Said
from ropeteam.room.handle import PartHandle


class DiscussionHandle(PartHandle):
    async def say(self, text: str) -> None:
        await self._send(lambda state: [Said(text=text)])
