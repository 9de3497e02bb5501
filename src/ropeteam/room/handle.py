"""One member's hold on a room: what they can read of it, and how their commands reach its log.

A command is declared once, as an async method. `web/api/commands.py` makes its route from that, and
`library/twins.py` its blocking twin.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self, TypeVar, cast

from pydantic import Field

from ropeteam.room import events as e
from ropeteam.room.log import Command, Log
from ropeteam.room.refusals import NotAllowed
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State, Status
from ropeteam.room.teammate.sending import lost_calls
from ropeteam.room.teammate.workbench import Watcher, Workbench
from ropeteam.room.views.saving import saved_plan
from ropeteam.room.views.view import RoomView, Waiting, history_of, shown_waits, view_of, waits_for
from ropeteam.values.base import Json
from ropeteam.values.errors import RopeteamError
from ropeteam.values.plan import MAX_TEXT_CHARS, Plan
from ropeteam.values.tool import ToolSpec

if TYPE_CHECKING:  # It loads on first use, so that a command starts quickly.
    from ropeteam.room.views.scene import Scene

Text = Annotated[str, Field(max_length=MAX_TEXT_CHARS)]
Method = TypeVar("Method", bound=Callable[..., Awaitable[Any]])


class Declared(NamedTuple):
    route: str
    owner_only: bool
    wakes: bool
    status: int


def command(
    route: str = "", *, owner_only: bool = False, wakes: bool = True, status: int = 200
) -> Callable[[Method], Method]:
    """Declare a command, and any route such as `POST /steps/{step}/pin`.

    The parameters that its path doesn't name are its body, described by the docstring's `Args`. It `wakes`
    the teammate, unless it can leave it nothing new to do.
    """

    def declare(method: Method) -> Method:
        @wraps(method)
        async def by_the_owner(self: Sender, /, *args: Any, **kwargs: Any) -> Any:
            self.require("owner")
            return await method(self, *args, **kwargs)

        checked = by_the_owner if owner_only else method
        vars(checked)["declared"] = Declared(route, owner_only, wakes, status)
        return cast(Method, checked)

    return declare


class Sender:
    """Sends one member's commands."""

    def __init__(self, log: Log, bench: Workbench, member: str) -> None:
        self._log, self._bench, self._member = log, bench, member
        bench.database = log.database

    @property
    def id(self) -> str:
        return self._log.room

    async def refresh(self) -> None:
        if not self._log.is_of_a_study:
            await self._log.database.look_up(self._log.look_up_owner)
        if not await self._log.is_surely_settled():
            await asyncio.to_thread(self._log.commit, lost_calls)
        await self._log.load_state(self._member)

    def require(self, role: e.Role) -> None:
        """Refuse unless this member has that role or a higher one."""
        _require(self._seen, self._member, role)

    @property
    def _seen(self) -> State:
        return self._log.state(self._member)

    async def _send(self, rule: Command, role: e.Role = "member") -> bool:
        def if_allowed(state: State) -> Sequence[e.Event]:
            _require(state, self._member, role)
            try:
                return rule(state)
            except RopeteamError as refusal:  # It may quote a step or a value.
                refusal.args = tuple(masker_for(state).value(each) for each in refusal.args)
                raise

        return bool(await asyncio.to_thread(self._log.commit, if_allowed, self._member, first=lost_calls))


class PartCommands(Sender):
    """The same member's commands in one part of the room."""

    def __init__(self, room: Sender) -> None:
        super().__init__(room._log, room._bench, room._member)


class Handle(Sender):
    @property
    def role(self) -> e.Role | None:
        return self._seen.members.get(self._member)

    @property
    def purpose(self) -> e.Purpose:
        return self._seen.opened.purpose

    @property
    def status(self) -> Status:
        return self._seen.status

    @property
    def waiting(self) -> tuple[Waiting, ...]:
        """As in `view`, without the work of showing all the rest."""
        return shown_waits(self._seen)

    @property
    def waits_for_me(self) -> bool:
        """Not where they only observe, or have done their part of what now waits for someone else."""
        return self.role in ("owner", "member") and waits_for(self._member, self.view)

    @property
    def seq(self) -> int:
        """The number of the last event read."""
        return self._seen.seq

    @property
    def owner_name(self) -> str:
        return self._seen.owner_called

    @property
    def view(self) -> RoomView:
        """The room as this member saw it at the last command, `advance` or `refresh`."""
        return view_of(self._seen)

    @property
    def tools(self) -> tuple[ToolSpec, ...]:
        return tuple(self._seen.tools.values())

    def scene(self, latest: int | None = None) -> "Scene":
        """The view with its story, for pages and exports. With `latest`, the story of that many events."""
        from ropeteam.room.views.scene import Scene

        state = self._seen
        return Scene(state, self._log.latest(self._member, latest or state.seq, state.seq), self._member)

    def history(self) -> list[dict[str, Json]]:
        return history_of(self._log.entries(self._member), self._seen)

    def saved_plan(self) -> Plan:
        return saved_plan(self._seen)

    def watch(self, watcher: Watcher) -> None:
        self._bench.watcher = watcher

    async def close(self) -> None:
        """Stop this process's servers. The room stays in the database."""
        await self._bench.close()

    async def close_when_idle(self) -> None:
        async with self._bench.in_use:
            await self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()


class PartHandle(PartCommands, Handle):
    """A second hold on the same room, as the same member."""


def _require(state: State, member: str, role: e.Role) -> None:
    held = state.members.get(member)
    if held is None:
        raise NotAllowed(f"{member} is no longer in this room. Ask its owner for a new invitation.")
    if role == "owner" and held != "owner":
        raise NotAllowed(f"Only the room's owner may do that, and you are {member}.")
    if role == "member" and held == "observer":
        raise NotAllowed(f"{member} is an observer, who can watch this room but not change it.")
