"""A member's commands in a facilitated group."""

from ropeteam.group.facilitation.talk import Phase
from ropeteam.room.facilitation import rules
from ropeteam.room.facilitation.events import TeammateRole
from ropeteam.room.handle import PartHandle


class FacilitationHandle(PartHandle):
    async def give_position(self, text: str, facts: str = "") -> None:
        """Say privately where you stand, and what you know that the others may not."""
        await self._send(lambda state: rules.give_position(state, self._member, text, facts))

    async def ready(self, phase: Phase | None = None) -> None:
        """Say that you have nothing to add, unless the group has left `phase` meanwhile."""
        await self._send(lambda state: rules.ready(state, self._member, phase))

    async def set_role(self, role: TeammateRole, *, uses_model: bool | None = None) -> None:
        """Make the teammate the facilitator, a member, or silent. Owner only."""
        await self._send(lambda state: rules.choose_role(state, role, uses_model), "owner")

    async def brief(self, member: str, text: str) -> None:
        """Give one member something to read that no other sees, a point to a line. Owner only."""
        await self._send(lambda state: rules.brief(state, member, text), "owner")

    async def skip(self, phase: Phase | None = None) -> None:
        """Go on to the next phase, unless the group has left `phase` meanwhile. Owner only."""
        await self._send(lambda state: rules.skip(state, phase), "owner")

    async def go_to(self, phase: Phase, option: str | None = None) -> None:
        """Skip or return to a phase. `option` picks what to decide on, by its words or id. Owner only."""
        await self._send(lambda state: rules.go_to(state, phase, option), "owner")
