"""Rooms and their plans, for blocking programs."""

import os
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ropeteam.library.twins import Blocking, P, chained, giving, like, same
from ropeteam.oversight.permissions import Permission
from ropeteam.planning.plan_file import write_plan_file
from ropeteam.room import checking, listing, opening
from ropeteam.room import permissions as granted
from ropeteam.room.access import shared_database
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import wait_for
from ropeteam.room.state import Status
from ropeteam.room.views.export import as_markdown
from ropeteam.room.views.view import RoomView, ShownFinding, Waiting
from ropeteam.values.action import Action
from ropeteam.values.model import Model
from ropeteam.values.plan import Plan
from ropeteam.values.tool import ToolSpec

if TYPE_CHECKING:  # The parts load on first use, so that a command starts quickly.
    from ropeteam.library import handles


def _may_share_out_again(room: AsyncRoom, waited: tuple[Waiting, ...]) -> bool:
    """Who is in the room bears on its ballots, discussion and shared work, and not on a plain plan."""
    view = room.view
    return view.status != "paused" and bool(view.purpose != "work" or view.team or view.ballots)


def _has_covered_a_card(room: AsyncRoom, waited: tuple[Waiting, ...]) -> bool:
    return room.waiting != waited


class Room(Blocking[AsyncRoom]):
    """A member's handle on a room. Get one from `start`, `resume` or `show`."""

    decide = chained(AsyncRoom.decide)
    say = chained(AsyncRoom.say)
    edit = chained(AsyncRoom.edit)
    revise = chained(AsyncRoom.revise)
    apply_fix = chained(AsyncRoom.apply_fix)
    undo_edit = chained(AsyncRoom.undo_edit)
    return_to_plan = chained(AsyncRoom.return_to_plan)
    undo = chained(AsyncRoom.undo)
    resume = chained(AsyncRoom.resume)
    stop = chained(AsyncRoom.stop)
    change_settings = chained(AsyncRoom.change_settings)
    set_budget = chained(AsyncRoom.set_budget)
    allow = giving(AsyncRoom.allow, _has_covered_a_card)
    add_member = giving(AsyncRoom.add_member, _may_share_out_again)
    invite = giving(AsyncRoom.invite, _may_share_out_again)
    uninvite = giving(AsyncRoom.uninvite, _may_share_out_again)
    leave = giving(AsyncRoom.leave)
    close = giving(AsyncRoom.close)
    history = same(AsyncRoom.history)

    def __init__(self, room: AsyncRoom) -> None:
        super().__init__(room, room)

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
    def advice(self) -> "handles.RoomAdvice":
        from ropeteam.library.handles import RoomAdvice

        return RoomAdvice(self._room, self._room.advice)

    @property
    def discussion(self) -> "handles.RoomDiscussion":
        from ropeteam.library.handles import RoomDiscussion

        return RoomDiscussion(self._room, self._room.discussion)

    @property
    def facilitation(self) -> "handles.RoomFacilitation":
        from ropeteam.library.handles import RoomFacilitation

        return RoomFacilitation(self._room, self._room.facilitation)

    @property
    def team(self) -> "handles.RoomTeam":
        from ropeteam.library.handles import RoomTeam

        return RoomTeam(self._room, self._room.team)

    @property
    def ballots(self) -> "handles.RoomBallots":
        from ropeteam.library.handles import RoomBallots

        return RoomBallots(self._room, self._room.ballots)

    def advance(self) -> Self:
        """Catch up with the log and let the teammate work. A room that an error paused goes on."""
        wait_for(self._room.refresh())
        wait_for(self._room.advance())
        return self

    def pause(self) -> Self:
        """Hold the room until `resume`, in whichever process is at work on it."""
        wait_for(self._room.pause())
        return self

    def as_markdown(self) -> str:
        return as_markdown(self._room.scene())

    def save_plan(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        write_plan_file(self._room.saved_plan(), Path(path), overwrite=overwrite)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Room {self.id}: {self.status}>"


def _then_at_work(create: Callable[P, Coroutine[Any, Any, AsyncRoom]]) -> Callable[P, Room]:
    def start(*args: P.args, **kwargs: P.kwargs) -> Room:
        return Room(wait_for(create(*args, **kwargs))).advance()

    like(create, start, Room).__name__ = "start"
    return start


start = _then_at_work(AsyncRoom.create)
"""Open a room and work on the request. `tools` takes functions and Python files."""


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


def rooms(search: str = "") -> list[listing.RoomSummary]:
    return listing.list_rooms(search=search)


def delete(room: str) -> None:
    """Erase a room for good."""
    listing.delete_room(room)


def list_tools(
    tools: opening.Tools = (), *, world: str | None = None, mcp: opening.Files = ()
) -> list[ToolSpec]:
    return list(wait_for(checking.list_tools(tools, world, mcp)))


def check(
    plan: opening.PlanLike,
    *,
    tools: opening.Tools = (),
    world: str | None = None,
    mcp: opening.Files = (),
    model: str | Model | None = None,
) -> list[ShownFinding]:
    """The flaws of a plan. Without `model` none is loaded, and only what code can see is found."""
    return wait_for(checking.check_plan(plan, tools, world, mcp, model))[0]


def permissions() -> list[Permission]:
    return list(granted.listed(shared_database()))


def revoke(permission: str) -> None:
    granted.revoke(shared_database(), permission)
