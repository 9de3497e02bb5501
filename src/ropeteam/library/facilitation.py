"""A room's facilitation, for blocking programs."""

from typing import Self

from ropeteam.group.facilitation.talk import Phase
from ropeteam.library.blocking import Blocking
from ropeteam.room.facilitation.events import TeammateRole
from ropeteam.room.facilitation.view import FacilitationView


class RoomFacilitation(Blocking):
    @property
    def view(self) -> FacilitationView | None:
        """The phase, who is awaited, the record, and what only you see. None until it is used."""
        return self._room.view.facilitation

    def give_position(self, text: str, facts: str = "") -> Self:
        """Say privately where you stand, and what you know that the others may not."""
        return self._then_advance(self._room.facilitation.give_position(text, facts))

    def ready(self) -> Self:
        """Say that you have nothing to add in this phase."""
        return self._then_advance(self._room.facilitation.ready())

    def set_role(self, role: TeammateRole, *, uses_model: bool | None = None) -> Self:
        """Make the teammate the facilitator, a member, or silent. Owner only."""
        return self._then_advance(self._room.facilitation.set_role(role, uses_model=uses_model))

    def brief(self, member: str, text: str) -> Self:
        """Give one member something to read that no other sees, a point to a line. Owner only."""
        return self._then_advance(self._room.facilitation.brief(member, text))

    def skip(self) -> Self:
        """Go on to the next phase. Owner only."""
        return self._then_advance(self._room.facilitation.skip())

    def go_to(self, phase: Phase, option: str | None = None) -> Self:
        """Skip or return to a phase. `option` picks what to decide on, by its words or id. Owner only."""
        return self._then_advance(self._room.facilitation.go_to(phase, option))
