"""A member's commands in a facilitated group."""

from ropeteam.group.facilitation.talk import Phase
from ropeteam.room.facilitation import rules
from ropeteam.room.facilitation.events import TeammateRole
from ropeteam.room.facilitation.view import FacilitationView
from ropeteam.room.handle import PartCommands, command
from ropeteam.room.views.view import view_of


class FacilitationHandle(PartCommands):
    @property
    def view(self) -> FacilitationView | None:
        """The phase, who is awaited, the record, and what only you see. None until it is used."""
        return view_of(self._seen).facilitation

    @command("PUT /position")
    async def give_position(self, text: str, facts: str = "") -> None:
        """Say privately where you stand. The others learn only that you have.

        Args:
            facts: What you know that the others may not, a point to a line.
        """
        await self._send(lambda state: rules.give_position(state, self._member, text, facts))

    @command("POST /ready")
    async def ready(self, phase: Phase | None = None) -> None:
        """Say that you have nothing to add in this phase.

        Args:
            phase: The phase that you mean. It is refused if the group has left that meanwhile.
        """
        await self._send(lambda state: rules.ready(state, self._member, phase))

    @command("PUT /role", owner_only=True)
    async def set_role(self, role: TeammateRole, *, uses_model: bool | None = None) -> None:
        """Make the teammate the facilitator, a member, or silent.

        Args:
            uses_model: False keeps the facilitator from every language model.
        """
        await self._send(lambda state: rules.choose_role(state, role, uses_model))

    @command("POST /briefs", owner_only=True)
    async def brief(self, member: str, text: str) -> None:
        """Give one member something to read that no other sees, a point to a line."""
        await self._send(lambda state: rules.brief(state, member, text))

    @command("POST /skip", owner_only=True)
    async def skip(self, phase: Phase | None = None) -> None:
        """Go on to the next phase.

        Args:
            phase: The phase that you mean. It is refused if the group has left that meanwhile.
        """
        await self._send(lambda state: rules.skip(state, phase))

    @command("PUT /phase", owner_only=True)
    async def go_to(self, phase: Phase, option: str | None = None) -> None:
        """Skip or return to a phase.

        Args:
            option: For deciding and decided: the option that you pick, by its words or its id on the board.
        """
        await self._send(lambda state: rules.go_to(state, phase, option))
