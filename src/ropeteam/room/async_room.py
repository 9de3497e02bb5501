"""A member's handle on a room, for async programs. `Room` is the same thing for blocking ones."""

import asyncio
from collections.abc import Collection, Sequence
from functools import partial
from secrets import token_hex
from typing import TYPE_CHECKING, Any, Self

from ropeteam.room import events as e
from ropeteam.room import opening
from ropeteam.room.access import member_for, shared_database
from ropeteam.room.handle import Text, command
from ropeteam.room.log import Command, Log
from ropeteam.room.owner_commands import OwnerCommands
from ropeteam.room.rules import commands, plan_commands
from ropeteam.room.rules.decisions import Decision, decide, tool_decided_on
from ropeteam.room.state import State
from ropeteam.room.teammate.sending import lost_calls
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.room.views.saving import plan_as_run
from ropeteam.text.documents import checked, validated
from ropeteam.values.base import Arguments
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Budget, Model
from ropeteam.values.plan import Edit, Plan
from ropeteam.values.settings import Mode, Settings

if TYPE_CHECKING:  # Each part loads on first use, so that a command starts quickly.
    from ropeteam.room.advice.handle import AdviceHandle
    from ropeteam.room.ballots.handle import BallotsHandle
    from ropeteam.room.discussion.handle import DiscussionHandle
    from ropeteam.room.facilitation.handle import FacilitationHandle
    from ropeteam.room.team.handle import TeamHandle


class AsyncRoom(OwnerCommands):
    """Commands only log what a person wants. `advance` then lets the teammate work."""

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
        purpose: e.Purpose = "work",
        owner_takes_part: bool = True,
        budget: float | None = None,
        token_budget: int | None = None,
        reviewer: str | Model | None = None,
    ) -> Self:
        """Open a new room. `hide` turns off any of findings, origins, previews, confidence and lessons."""
        chosen = {**dict.fromkeys(hide, False), "planning": planning, "execution": execution}
        settings = validated(Settings, chosen, "The room's settings")
        given = None if plan is None else opening.as_plan(plan)
        text, rules = opening.as_request(request, given), opening.as_policy(policy)
        sources, functions = opening.gather_tools(tools, world, mcp)
        spec, model_object = opening.as_model(model)
        if purpose == "work":
            opening.require_tools(sources)
        fields = {"request": text, "today": opening.today_in(sources), "sources": sources, "policy": rules}
        setting = {"purpose": purpose, "owner_takes_part": owner_takes_part}
        opened = validated(e.RoomOpened, fields | setting, "The room")
        bench = Workbench(sources, functions, model_object)
        first: list[e.Event] = [e.SettingsChosen(settings=settings, model=spec)]
        second, bench.given_reviewer = opening.as_reviewer(reviewer)
        first += [e.ReviewerChosen(model=second)] if second else []
        if budget is not None or token_budget is not None:
            first.append(e.BudgetSet(budget=opening.as_budget(budget, token_budget)))
        return await cls._begin(opened, first, given, bench)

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
        await asyncio.to_thread(log.commit, lambda state: [], member, first=lost_calls)
        await log.load_state(member)
        functions = opening.gather_tools(tools, None, ())[1]
        self = cls(log, Workbench(log.state().opened.sources, functions), member)
        if model is not None:
            spec, self._bench.given_model = opening.as_model(model)
            if spec != log.state().model:
                await self.set_model(model)
        return self

    @property
    def advice(self) -> "AdviceHandle":
        from ropeteam.room.advice.handle import AdviceHandle

        return AdviceHandle(self)

    @property
    def discussion(self) -> "DiscussionHandle":
        from ropeteam.room.discussion.handle import DiscussionHandle

        return DiscussionHandle(self)

    @property
    def facilitation(self) -> "FacilitationHandle":
        from ropeteam.room.facilitation.handle import FacilitationHandle

        return FacilitationHandle(self)

    @property
    def team(self) -> "TeamHandle":
        from ropeteam.room.team.handle import TeamHandle

        return TeamHandle(self)

    @property
    def ballots(self) -> "BallotsHandle":
        from ropeteam.room.ballots.handle import BallotsHandle

        return BallotsHandle(self)

    @command(owner_only=True)
    async def run_again(self) -> Self:
        """A new room with this one's request, tools and settings, and its plan as it was run."""
        state = self._seen
        if state.gate:
            raise BadInput("Only its agent can run a gate's room again.")
        opened = state.opened.model_copy(
            update={"request": state.request, "today": opening.today_in(state.opened.sources)}
        )
        chosen: list[e.Event] = [e.SettingsChosen(settings=state.settings, model=state.model)]
        chosen += [e.ReviewerChosen(model=state.reviewer)] if state.reviewer else []
        chosen += [e.ToolsChosen(off=state.tools_off)] if state.tools_off else []
        chosen += [e.BudgetSet(budget=state.budget)] if state.budget != Budget() else []
        plan = plan_as_run(state) if state.plan.steps else None
        return await self._begin(opened, chosen, plan, self._bench.afresh())

    def for_member(self, member: str) -> Self:
        """The same log and tools in another member's hands."""
        self.require("owner")
        return type(self)(self._log, self._bench, member)

    async def advance(self, *, one_call: bool = False) -> None:
        """Let the teammate work until it needs a person, or with `one_call` until it has one more result."""
        from ropeteam.room.teammate import runner

        self.require("member")
        async with self._bench.in_use:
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
        leave_out: Collection[str] | None = None,
        advance: bool = False,
    ) -> bool:
        """Decide on a wait, by default the first in `view`. False if this decision was already logged.

        `leave_out` names calls of its card. With `advance` the teammate then works, as always in a `Room`.
        """
        if id is None and not self._seen.waiting:
            raise BadInput(
                f"Nothing is waiting: the room is {self._seen.status}. {self.view.problem or ''}".strip()
            )
        text_and_values = checked({"text": text, "arguments": arguments}, "The decision")
        assert isinstance(text_and_values, dict)
        fields: dict[str, Any] = {
            "id": next(iter(self._seen.waiting)) if id is None else id,
            "decision": decision,
            "tool": tool,
            "leave_out": (leave_out,) if isinstance(leave_out, str) else leave_out or None,
        }
        fields |= text_and_values | {"plan": None if plan is None else opening.as_plan(plan)}
        made = validated(Decision, fields, "The decision")
        is_new = await self._send(partial(self._decided, made))
        if advance:
            await self.advance()
        return is_new

    def expect_plan(self, version: int | None) -> int:
        """The plan's version, if it is still the one given."""
        state = self._seen
        plan_commands.refuse_if_changed(state, state.plan_version if version is None else version)
        return state.plan_version

    async def edit(self, *edits: Edit, version: int | None = None) -> None:
        """Change the plan, unless it has changed since `version`: by default, the one in `view`."""
        await self._change_plan(partial(plan_commands.edit_plan, edits=edits), version)

    async def apply_fix(self, finding: int = 0, *, version: int | None = None) -> None:
        await self._change_plan(partial(plan_commands.apply_fix, index=finding), version)

    async def undo_edit(self, *, version: int | None = None) -> None:
        await self._change_plan(plan_commands.undo_edit, version)

    async def revise(self, text: str) -> None:
        """Tell the teammate in words what to change in the plan."""
        checked(text, "The change")
        await self._send(
            lambda state: [*plan_commands.ask_for_revision(state, text), *self._may_teach(state, text)]
        )

    @command("POST /say")
    async def say(self, text: Text) -> None:
        """Go on with the conversation. Words never accept anything: that takes a decision.

        Args:
            text: A new request, a question about what happened, or a change to what waits.
        """
        if self.purpose != "work":
            return await self.discussion.say(text)
        checked(text, "The message")
        today = opening.today_in(self._seen.opened.sources)
        await self._send(lambda state: [*commands.speak(state, text, today), *self._may_teach(state, text)])
        return None

    async def return_to_plan(self) -> None:
        await self._send(plan_commands.return_to_plan)

    async def undo(self, action: str) -> None:
        """Order the inverse of a finished action."""
        await self.refresh()
        self.require("member")
        done = commands.undoable(self._seen, action)
        async with self._bench.in_use:
            news = await self._bench.prepare(self._seen, self._log.world_state)
            await asyncio.to_thread(self._log.commit, lambda state: news)
            inverse = await self._bench.toolbox.inverse(done.call, done.result)
        if inverse is None:
            raise BadInput(f"There is no undo for {done.id}: {done.tool} names no call that reverses it.")
        await self._send(lambda state: commands.undo(state, done.id, inverse, self._member))

    async def pause(self, reason: str = "It was paused.", *, hold: bool = True) -> None:
        """Halt the teammate in any process, until `resume`. Without `hold`, only until an `advance`."""
        from ropeteam.room.teammate import runner

        if hold:
            await self._send(partial(commands.pause, reason=reason))
        else:
            await asyncio.to_thread(runner.pause, self._log, reason)

    @command("POST /resume")
    async def resume(self) -> None:
        """Go on with a room that is paused, or that another process left."""
        await self._send(commands.resume)

    @command("POST /stop", wakes=False)
    async def stop(self) -> None:
        """End the room. What has not been sent never will be."""
        await self._send(commands.stop)

    @classmethod
    async def _begin(
        cls, opened: e.RoomOpened, chosen: Sequence[e.Event], plan: Plan | None, bench: Workbench
    ) -> Self:
        log = Log(await asyncio.to_thread(shared_database), token_hex(5))
        try:
            listed = await bench.list_tools()
            policy = await asyncio.to_thread(opening.fitted_policy, opened.policy, bench.toolbox)
            opened = opened.model_copy(update={"policy": policy})
            events = [*chosen, e.ToolsListed(tools=listed)]
            if plan:
                plan = plan_commands.runnable(plan.model_copy(update={"request": opened.request}), listed)
                events.append(e.PlanSet(plan=plan, cause="given"))
            await asyncio.to_thread(log.begin, opened, events, e.OWNER)
        except BaseException:
            await bench.close()
            raise
        return cls(log, bench, e.OWNER)

    def _decided(self, made: Decision, state: State) -> list[e.Event]:
        events = decide(state, made, self._member)
        # Feedback goes to the model in any case. A mere reason loads none where the plan needs none.
        is_read = made.decision == "feedback" or (made.decision in ("reject", "retry") and state.uses_model)
        if not (events and is_read):
            return events
        return [*events, *self._may_teach(state, made.text, tool_decided_on(state, made))]

    def _may_teach(self, state: State, text: str, tool: str | None = None) -> list[e.Event]:
        is_wanted = state.settings.lessons and text.strip() and not (state.prepared or state.gate)
        return [e.MayTeach(member=self._member, text=text, tool=tool)] if is_wanted else []

    async def _change_plan(self, rule: Command, version: int | None) -> None:
        seen = self.expect_plan(version)

        def unless_changed(state: State) -> Sequence[e.Event]:
            plan_commands.refuse_if_changed(state, seen)
            return rule(state)

        await self._send(unless_changed)
