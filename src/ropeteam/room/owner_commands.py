"""Choosing a room's settings and its people, and deleting it. All but leaving is the owner's."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from functools import partial

from pydantic import FiniteFloat

from ropeteam.oversight.permissions import Permission
from ropeteam.room import access, opening, people, permissions
from ropeteam.room import events as e
from ropeteam.room.handle import Handle, command
from ropeteam.room.rules import commands
from ropeteam.room.rules.decisions import Decision, decide
from ropeteam.room.state import State
from ropeteam.store import rooms, tokens
from ropeteam.store.database import Database
from ropeteam.text.documents import validated
from ropeteam.values.base import Frozen
from ropeteam.values.model import Model
from ropeteam.values.settings import Mode, Settings
from ropeteam.values.tool import find_tool


class Invitation(Frozen):
    member: str
    """Their name in the room. It has a number where someone else has had that name there."""
    person: str
    """Their id, by which to invite them again."""
    token: str


class OwnerCommands(Handle):
    async def change_settings(
        self, /, changes: Mapping[str, object] | None = None, **named: Mode | bool
    ) -> None:
        """Change modes and aids, by name or from a mapping: `change_settings(previews=False)`."""

        def changed(state: State) -> list[e.Event]:
            settings = validated(Settings, {**dict(state.settings), **given}, "The room's settings")
            return (
                [] if settings == state.settings else [e.SettingsChosen(settings=settings, model=state.model)]
            )

        if given := {**(changes or {}), **named}:
            await self._send(changed, "owner")

    @command(owner_only=True)
    async def set_model(self, model: str | Model) -> None:
        spec, model_object = await asyncio.to_thread(opening.as_model, model)
        self._bench.given_model = model_object or self._bench.given_model
        await self._send(
            lambda state: (
                [] if spec == state.model else [e.SettingsChosen(settings=state.settings, model=spec)]
            )
        )

    @command(owner_only=True)
    async def set_reviewer(self, model: str | Model) -> None:
        """Name a second model to review plans and actions."""
        spec, self._bench.given_reviewer = await asyncio.to_thread(opening.as_model, model)
        await self._send(lambda state: [] if spec == state.reviewer else [e.ReviewerChosen(model=spec)])

    @command(owner_only=True)
    async def set_budget(self, dollars: float | None = None, *, tokens: int | None = None) -> None:
        """What the room may spend on its model in all, before it pauses. With neither, there is no limit."""
        budget = opening.as_budget(dollars, tokens)
        await self._send(lambda state: [] if budget == state.budget else [e.BudgetSet(budget=budget)])

    @command(owner_only=True)
    async def turn_off_tools(self, names: Collection[str]) -> None:
        """Keep these tools out of plans and refuse their calls. All others are on."""
        off = tuple(sorted({find_tool(name, self.tools).name for name in names}))
        await self._send(lambda state: [] if off == state.tools_off else [e.ToolsChosen(off=off)])

    @command("POST /permissions", owner_only=True, status=201)
    async def allow(
        self,
        action: str,
        *,
        everywhere: bool = False,
        any_value: Sequence[str] = (),
        up_to: Mapping[str, FiniteFloat] | None = None,
        repeats: bool = False,
    ) -> Permission:
        """Always allow calls like an action, from now on.

        Args:
            action: Calls like this action are allowed: the same tool and, unless widened, the same values.
            everywhere: In all your rooms, not just this one.
            any_value: Arguments to leave free.
            up_to: Arguments that may be any number from 0 up to a limit.
            repeats: At a gate: also send a call that the agent has made before.
        """
        like, database = commands.find_action(self._seen, action), self._log.database
        scope = partial(
            permissions.grant, everywhere=everywhere, any_value=any_value, up_to=up_to or {}, repeats=repeats
        )
        permission = await asyncio.to_thread(scope, database, self._seen, like)
        noted = e.Noted(text=f"Permission {permission.id} allows {permission}.")

        def granted(state: State) -> list[e.Event]:
            from ropeteam.room.teammate.judging import covered_waits

            # As plain accepts, so that a person who accepts one of them at the same moment gets no error.
            covered = (each for each in covered_waits(state, permission) if action not in each.actions)
            accepts = (
                decide(state, Decision(id=each.id, decision="accept"), self._member) for each in covered
            )
            return [noted, *(event for events in accepts for event in events)]

        await self._send(granted)
        return permission

    @command(owner_only=True)
    async def add_member(
        self,
        name: str = "",
        *,
        person: str | None = None,
        observer: bool = False,
        days: float = access.INVITATION_DAYS,
    ) -> Invitation:
        """Invite someone new, or a known `person`, whose earlier token for this room then ends."""
        database, expires_at = self._log.database, access.expiry(days)
        await self.refresh()
        member, person = await asyncio.to_thread(
            people.admit, database, self.id, name, person, is_invited=True
        )
        role: e.Role = "observer" if observer else "member"
        await self._send(partial(commands.add_member, name=member, role=role))
        token = await asyncio.to_thread(tokens.issue, database, tokens.Holder(self.id, member, expires_at))
        return Invitation(member=member, person=person, token=token)

    async def invite(
        self,
        name: str = "",
        *,
        person: str | None = None,
        observer: bool = False,
        days: float = access.INVITATION_DAYS,
    ) -> str:
        """As `add_member`, and gives just the token."""
        return (await self.add_member(name, person=person, observer=observer, days=days)).token

    @command(owner_only=True)
    async def uninvite(self, name: str) -> None:
        """Revoke an invitation, by their name in this room or their id. What they decided stands."""
        member = await asyncio.to_thread(people.member_named, self._log.database, self.id, name)
        await asyncio.to_thread(tokens.revoke, self._log.database, self.id, member)
        await self._send(partial(commands.remove_member, name=member))

    async def leave(self) -> None:
        """Leave the room, which ends your invitation. What you said and decided stands."""
        await self._send(partial(commands.leave, name=self._member), "observer")
        await asyncio.to_thread(tokens.revoke, self._log.database, self.id, self._member)

    @command(owner_only=True)
    async def delete(self) -> None:
        """Erase the room, its invitations and its own permissions. Nothing brings it back."""
        await asyncio.to_thread(erase, self._log.database, self.id)


def erase(database: Database, room: str) -> None:
    """It reads no event, so that a damaged room can go too."""
    permissions.revoke_in(database, room)
    rooms.delete(database, room)
