"""Rooms and their plans, for blocking programs."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Self

from ropeteam.library.advice import RoomAdvice
from ropeteam.library.ballots import RoomBallots
from ropeteam.library.blocking import Blocking
from ropeteam.library.discussion import RoomDiscussion
from ropeteam.library.facilitation import RoomFacilitation
from ropeteam.library.team import RoomTeam
from ropeteam.oversight.permissions import Permission
from ropeteam.planning.plan_file import write_plan_file
from ropeteam.room import opening, outside, standing
from ropeteam.room.access import INVITATION_DAYS, shared_database
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import wait_for
from ropeteam.room.events import DecisionKind, Purpose
from ropeteam.room.owner_commands import Invitation
from ropeteam.room.state import Status
from ropeteam.room.views.export import as_markdown
from ropeteam.room.views.view import RoomView, ShownFinding, Waiting
from ropeteam.values.action import Action
from ropeteam.values.base import Arguments, Json
from ropeteam.values.edit import Edit
from ropeteam.values.model import Model
from ropeteam.values.plan import Plan
from ropeteam.values.settings import Mode
from ropeteam.values.tool import ToolSpec


class Room(Blocking):
    """A member's handle on a room. Get one from `start`, `resume` or `show`."""

    @property
    def view(self) -> RoomView:
        """The whole room, as `--json` prints it."""
        return self._room.view

    @property
    def id(self) -> str:
        return self._room.id

    @property
    def status(self) -> Status:
        return self._room.status

    @property
    def plan(self) -> Plan:
        return self.view.plan

    @property
    def findings(self) -> tuple[ShownFinding, ...]:
        return self.view.findings

    @property
    def waiting(self) -> tuple[Waiting, ...]:
        return self._room.waiting

    @property
    def actions(self) -> tuple[Action, ...]:
        return self.view.actions

    @property
    def answer(self) -> str | None:
        """What was done and what was not. None until the room has ended."""
        return self.view.answer

    @property
    def problem(self) -> str | None:
        """Why the room is paused."""
        return self.view.problem

    @property
    def advice(self) -> RoomAdvice:
        return RoomAdvice(self._room)

    @property
    def discussion(self) -> RoomDiscussion:
        return RoomDiscussion(self._room)

    @property
    def facilitation(self) -> RoomFacilitation:
        return RoomFacilitation(self._room)

    @property
    def team(self) -> RoomTeam:
        return RoomTeam(self._room)

    @property
    def ballots(self) -> RoomBallots:
        return RoomBallots(self._room)

    def decide(
        self,
        decision: DecisionKind,
        id: str | None = None,
        *,
        text: str = "",
        tool: str | None = None,
        arguments: Arguments | None = None,
        plan: opening.PlanLike | None = None,
        leave_out: Collection[str] | None = None,
    ) -> Self:
        """Decide on a wait, by default the first in `waiting`. `leave_out` names calls of its card."""
        wait_for(
            self._room.decide(
                decision,
                id,
                text=text,
                tool=tool,
                arguments=arguments,
                plan=plan,
                leave_out=leave_out,
                advance=True,
            )
        )
        return self

    def say(self, text: str) -> Self:
        """Go on with the conversation: a new request, a question, or a change to what waits."""
        return self._then_advance(self._room.say(text))

    def set_budget(self, dollars: float | None = None, *, tokens: int | None = None) -> Self:
        """What the room may spend on its model in all, before it pauses. With neither, there is no limit."""
        return self._then_advance(self._room.set_budget(dollars, tokens=tokens))

    def edit(self, *edits: Edit) -> Self:
        """Change the plan, which is then checked again and waits for you."""
        return self._then_advance(self._room.edit(*edits))

    def apply_fix(self, finding: int = 0) -> Self:
        """Apply the fix of one of `findings`."""
        return self._then_advance(self._room.apply_fix(finding))

    def undo_edit(self) -> Self:
        return self._then_advance(self._room.undo_edit())

    def return_to_plan(self) -> Self:
        return self._then_advance(self._room.return_to_plan())

    def undo(self, action: str) -> Self:
        """Run the inverse of a finished action."""
        return self._then_advance(self._room.undo(action))

    def advance(self) -> Self:
        """Catch up with the log and let the teammate work. A room that an error paused goes on."""
        return self._then_advance(self._room.refresh())

    def pause(self) -> Self:
        """Hold the room until `resume`, in whichever process is at work on it."""
        wait_for(self._room.pause())
        return self

    def resume(self) -> Self:
        return self._then_advance(self._room.resume())

    def change_settings(self, **changes: Mode | bool) -> Self:
        """Change modes and aids by name: `change_settings(previews=False)`."""
        return self._then_advance(self._room.change_settings(changes))

    def stop(self) -> Self:
        return self._then_advance(self._room.stop())

    def allow(
        self,
        action: str,
        *,
        everywhere: bool = False,
        any_value: Collection[str] = (),
        up_to: Mapping[str, float] | None = None,
        repeats: bool = False,
    ) -> Permission:
        """Always allow calls like this action: in this room and with the same values, unless widened."""
        waits = self.waiting
        permission = wait_for(
            self._room.allow(action, everywhere=everywhere, any_value=any_value, up_to=up_to, repeats=repeats)
        )
        if self.waiting != waits:  # It covers a card that waited.
            self.advance()
        return permission

    def add_member(
        self,
        name: str = "",
        *,
        person: str | None = None,
        observer: bool = False,
        days: float = INVITATION_DAYS,
    ) -> Invitation:
        """Invite someone new, or a known `person`, whose earlier token for this room then ends."""
        invitation = wait_for(self._room.add_member(name, person=person, observer=observer, days=days))
        self._share_out_again()
        return invitation

    def invite(
        self,
        name: str = "",
        *,
        person: str | None = None,
        observer: bool = False,
        days: float = INVITATION_DAYS,
    ) -> str:
        """As `add_member`, and gives just the token."""
        return self.add_member(name, person=person, observer=observer, days=days).token

    def uninvite(self, name: str) -> None:
        wait_for(self._room.uninvite(name))
        self._share_out_again()

    def leave(self) -> None:
        """Leave the room, which ends your invitation."""
        wait_for(self._room.leave())

    def as_markdown(self) -> str:
        return as_markdown(self._room.scene())

    def history(self) -> list[dict[str, Json]]:
        return self._room.history()

    def save_plan(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        write_plan_file(self._room.saved_plan(), Path(path), overwrite=overwrite)

    def close(self) -> None:
        """Stop this process's servers. The room stays in the database."""
        wait_for(self._room.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _share_out_again(self) -> None:
        """Who is in the room bears on its ballots, discussion and shared work, and not on a plain plan."""
        view = self.view
        if view.status != "paused" and (view.purpose != "work" or view.team or view.ballots):
            wait_for(self._room.advance())

    def __repr__(self) -> str:
        return f"<Room {self.id}: {self.status}>"


def start(
    request: str | None = None,
    *,
    tools: opening.Tools = (),
    world: str | None = None,
    mcp: opening.Files = (),
    plan: opening.PlanLike | None = None,
    policy: opening.File | None = None,
    model: str | Model | None = None,
    planning: Mode = "adaptive",
    execution: Mode = "adaptive",
    hide: Collection[str] = (),
    purpose: Purpose = "work",
    owner_takes_part: bool = True,
    budget: float | None = None,
    token_budget: int | None = None,
    reviewer: str | Model | None = None,
) -> Room:
    """Open a room and work on the request. `tools` takes functions and Python files."""
    creating = AsyncRoom.create(
        request,
        tools=tools,
        world=world,
        mcp=mcp,
        plan=plan,
        policy=policy,
        model=model,
        planning=planning,
        execution=execution,
        hide=hide,
        purpose=purpose,
        owner_takes_part=owner_takes_part,
        budget=budget,
        token_budget=token_budget,
        reviewer=reviewer,
    )
    return Room(wait_for(creating)).advance()


def show(
    room: str, *, tools: opening.Tools = (), model: str | Model | None = None, token: str | None = None
) -> Room:
    """Take up a stored room without working on it. Functions and a model object must be passed again."""
    return Room(wait_for(AsyncRoom.open(room, tools=tools, model=model, token=token)))


def resume(
    room: str, *, tools: opening.Tools = (), model: str | Model | None = None, token: str | None = None
) -> Room:
    """Take up a stored room and go on with it."""
    return show(room, tools=tools, model=model, token=token).resume()


def rooms(search: str = "") -> list[outside.RoomSummary]:
    return outside.list_rooms(search=search)


def delete(room: str) -> None:
    """Erase a room for good."""
    outside.delete_room(room)


def list_tools(
    tools: opening.Tools = (), *, world: str | None = None, mcp: opening.Files = ()
) -> list[ToolSpec]:
    return list(wait_for(outside.list_tools(tools, world, mcp)))


def check(
    plan: opening.PlanLike,
    *,
    tools: opening.Tools = (),
    world: str | None = None,
    mcp: opening.Files = (),
    model: str | Model | None = None,
) -> list[ShownFinding]:
    """The flaws of a plan. Without `model` none is loaded, and only what code can see is found."""
    return wait_for(outside.check_plan(plan, tools, world, mcp, model))[0]


def permissions() -> list[Permission]:
    return list(standing.listed(shared_database()))


def revoke(permission: str) -> None:
    outside.revoke_permission(shared_database(), permission)
