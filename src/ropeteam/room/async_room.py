"""A member's handle on a room, for async programs. `Room` is the same thing for blocking ones."""

import asyncio
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from secrets import token_hex
from typing import Any, Self

from ropeteam.execution.permissions import Permission
from ropeteam.room import commands, opening, plan_commands, runner, standing
from ropeteam.room import events as e
from ropeteam.room.access import member_for, shared_database
from ropeteam.room.decisions import Decision, decide
from ropeteam.room.log import Log
from ropeteam.room.saving import saved_plan
from ropeteam.room.sending import lost_calls
from ropeteam.room.state import State
from ropeteam.room.view import RoomView, history_of, view_of
from ropeteam.room.workbench import Watcher, Workbench
from ropeteam.store import tokens
from ropeteam.values.base import Arguments, Json
from ropeteam.values.documents import checked, validated
from ropeteam.values.edit import Edit
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Model
from ropeteam.values.plan import Plan
from ropeteam.values.settings import Mode, Settings
from ropeteam.values.tool import ToolSpec


class AsyncRoom:
    """Commands only log what a person wants. `advance` then lets the teammate work."""

    def __init__(self, log: Log, bench: Workbench, member: str) -> None:
        self._log, self._bench, self._member = log, bench, member
        self._advancing = asyncio.Lock()
        bench.permissions = partial(standing.listed, log.database, log.room)

    @classmethod
    async def create(
        cls,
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
    ) -> Self:
        """Open a new room. `hide` turns off any of findings, origins, previews and confidence."""
        chosen = {**dict.fromkeys(hide, False), "planning": planning, "execution": execution}
        settings = validated(Settings, chosen, "The room's settings")
        given = None if plan is None else opening.as_plan(plan)
        text, rules = opening.as_request(request, given), opening.as_policy(policy)
        sources, functions = opening.gather_tools(tools, world, mcp)
        spec, model_object = opening.as_model(model)
        log = Log(await asyncio.to_thread(shared_database), token_hex(5))
        bench = Workbench(sources, functions, model_object)
        try:
            listed = await bench.list_tools()
            events = [e.SettingsChosen(settings=settings, model=spec), e.ToolsListed(tools=listed)]
            if given:
                given = plan_commands.runnable(given.model_copy(update={"request": text}), listed)
                events.append(e.PlanSet(plan=given, cause="given"))
            opened = e.RoomOpened(
                request=text, today=opening.today_in(sources), sources=sources, policy=rules
            )
            await asyncio.to_thread(log.begin, opened, events, e.OWNER)
        except BaseException:
            await bench.close()
            raise
        return cls(log, bench, e.OWNER)

    @classmethod
    async def open(
        cls,
        room: str,
        *,
        tools: opening.Tools = (),
        model: str | Model | None = None,
        token: str | None = None,
    ) -> Self:
        """Take up a stored room, as its owner or as the member whose token this is."""
        log = Log(await asyncio.to_thread(shared_database), room)
        member = await asyncio.to_thread(member_for, log.database, room, token)
        await asyncio.to_thread(log.commit, lost_calls)
        spec, model_object = (None, None) if model is None else opening.as_model(model)
        functions = opening.gather_tools(tools, None, ())[1]
        self = cls(log, Workbench(log.state().opened.sources, functions, model_object), member)
        if model is not None and spec != log.state().model:
            await self._as_owner(lambda state: [e.SettingsChosen(settings=state.settings, model=spec)])
        return self

    @property
    def view(self) -> RoomView:
        """The room as this member saw it at the last command, `advance` or `refresh`."""
        return view_of(self._seen)

    @property
    def tools(self) -> tuple[ToolSpec, ...]:
        return tuple(self._seen.tools.values())

    def watch(self, watcher: Watcher) -> None:
        self._bench.watcher = watcher

    def history(self) -> list[dict[str, Json]]:
        return history_of(self._log.entries(self._member), self._seen)

    def saved_plan(self) -> Plan:
        return saved_plan(self._seen)

    async def refresh(self) -> None:
        await asyncio.to_thread(self._log.commit, lost_calls)

    async def advance(self, *, one_call: bool = False) -> None:
        """Let the teammate work until it needs a person, or with `one_call` until it has one more result."""
        async with self._advancing:
            await runner.advance(self._log, self._bench, one_call=one_call)

    async def decide(
        self,
        decision: e.DecisionKind,
        id: str | None = None,
        *,
        text: str = "",
        tool: str | None = None,
        arguments: Arguments | None = None,
        plan: opening.PlanLike | None = None,
    ) -> bool:
        """Decide on a wait, by default the first in `view`. False if this decision was already logged."""
        if id is None and not self._seen.waiting:
            raise BadInput(
                f"Nothing is waiting: the room is {self._seen.status}. {self.view.problem or ''}".strip()
            )
        text_and_values = checked({"text": text, "arguments": arguments}, "The decision")
        assert isinstance(text_and_values, dict)
        fields: dict[str, Any] = {
            "id": id or next(iter(self._seen.waiting)),
            "decision": decision,
            "tool": tool,
        }
        fields |= text_and_values | {"plan": None if plan is None else opening.as_plan(plan)}
        made = validated(Decision, fields, "The decision")
        return await self._send(lambda state: decide(state, made, self._member))

    async def edit(self, *edits: Edit) -> None:
        await self._change_plan(partial(plan_commands.edit_plan, edits=edits))

    async def apply_fix(self, finding: int = 0) -> None:
        await self._change_plan(partial(plan_commands.apply_fix, index=finding))

    async def undo_edit(self) -> None:
        await self._change_plan(plan_commands.undo_edit)

    async def return_to_plan(self) -> None:
        await self._send(plan_commands.return_to_plan)

    async def undo(self, action: str) -> None:
        """Order the inverse of a finished action."""
        await self.refresh()
        done = commands.undoable(self._seen, action)
        async with self._advancing:
            news = await self._bench.prepare(self._seen, self._log.world_state)
            await asyncio.to_thread(self._log.commit, lambda state: news)
            inverse = await self._bench.toolbox.inverse(done.call, done.result)
        if inverse is None:
            raise BadInput(f"There is no undo for {done.id}: {done.tool} names no call that reverses it.")
        await self._send(lambda state: commands.undo(state, done.id, inverse, self._member))

    async def pause(self, reason: str = "It was paused.") -> None:
        await asyncio.to_thread(runner.pause, self._log, reason)

    async def stop(self) -> None:
        await self._send(commands.stop)

    async def set_modes(self, *, planning: Mode | None = None, execution: Mode | None = None) -> None:
        modes = {name: mode for name, mode in {"planning": planning, "execution": execution}.items() if mode}
        if modes:
            settings = validated(Settings, {**dict(self._seen.settings), **modes}, "The room's settings")
            await self._as_owner(lambda state: [e.SettingsChosen(settings=settings, model=state.model)])

    async def allow(
        self,
        action: str,
        *,
        everywhere: bool = False,
        any_value: Collection[str] = (),
        up_to: Mapping[str, float] | None = None,
    ) -> Permission:
        """Always allow calls like this action: in this room and with the same values, unless widened."""
        self._require_owner()
        like, database = commands.find_action(self._seen, action), self._log.database
        scope = partial(standing.grant, everywhere=everywhere, any_value=any_value, up_to=up_to or {})
        permission = await asyncio.to_thread(scope, database, self._seen, like)
        await self._send(lambda state: [e.Noted(text=f"Permission {permission.id} allows {permission}.")])
        return permission

    async def invite(self, name: str) -> str:
        """Add a member who may decide in this room, and return their token."""
        await self._as_owner(partial(commands.add_member, name=name))
        return await asyncio.to_thread(tokens.issue, self._log.database, self._log.room, name)

    async def close(self) -> None:
        """Stop this process's servers. The room stays in the database."""
        await self._bench.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()

    @property
    def _seen(self) -> State:
        return self._log.state(self._member)

    async def _send(self, command: Callable[[State], Sequence[e.Event]]) -> bool:
        await self.refresh()
        return bool(await asyncio.to_thread(self._log.commit, command, self._member))

    async def _change_plan(self, command: Callable[[State], Sequence[e.Event]]) -> None:
        seen = self._seen.plan

        def unless_changed(state: State) -> Sequence[e.Event]:
            if state.plan != seen:
                raise BadInput("Someone has changed the plan since you saw it. Look at it again, then edit.")
            return command(state)

        await self._send(unless_changed)

    async def _as_owner(self, command: Callable[[State], Sequence[e.Event]]) -> None:
        self._require_owner()
        await self._send(command)

    def _require_owner(self) -> None:
        if self._member != e.OWNER:
            raise BadInput(f"Only the room's owner may do that, and you are {self._member}.")
