"""One agent's calls in its room. Nothing else sends them, so none goes out unless the agent waits for it."""

import asyncio
import json
import time
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from ropeteam.room import events as e
from ropeteam.room import permissions, wakeups
from ropeteam.room.copying import replace
from ropeteam.room.fold import after
from ropeteam.room.gate import answers, plans, repeats, reviews
from ropeteam.room.gate.answers import Answer
from ropeteam.room.gate.events import AgentTold
from ropeteam.room.gate.expiry import plan_expiry
from ropeteam.room.gate.proposing import propose
from ropeteam.room.gate.reviews import Reviews, UnderReview
from ropeteam.room.handle import Handle
from ropeteam.room.log import Log
from ropeteam.room.rules.commands import resume_after_fault
from ropeteam.room.state import State, Tracked
from ropeteam.room.teammate.examining import plan_reviewed, reviewed
from ropeteam.room.teammate.moves import for_action, for_gate
from ropeteam.room.teammate.sending import for_question, pass_through, send
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.text.parameters import argument_problems
from ropeteam.tools.mcp_source import McpSource
from ropeteam.values.action import Action
from ropeteam.values.errors import BadInput, ToolUnavailable
from ropeteam.values.finding import ActionFinding, Finding, Review
from ropeteam.values.tool import Call, ToolResult, ToolSpec

MOST_WAITING = 50
_GLANCE_SECONDS = 0.1
_UNDER_REVIEW = "Pending. A reviewer is reading it."

Flight = asyncio.Task[ToolResult | None]
OnWaits = Callable[[Handle, set[str]], None]
"""Given a room and the ids of its new waits."""
_Sending = Callable[[Callable[[Action], None]], Coroutine[Any, Any, ToolResult | None]]


@dataclass
class Waiter:
    """The agent, for as long as one of its requests is open. Cancelling the request's task ends it too."""

    is_there: Callable[[], bool] = lambda: True
    news: str = "It is under way."


@dataclass
class _Request:
    call: Call
    waiter: Waiter
    step: str | None = None
    """That of the action which it follows."""
    flight: Flight | None = None
    sent: ToolResult | None = None
    has_listed: bool = False


class Session(Handle):
    def __init__(
        self, log: Log, bench: Workbench, others: Sequence[Log], *, hold: float, url: str, on_waits: OnWaits
    ) -> None:
        """`others` are the caller's other recent rooms."""
        super().__init__(log, bench, e.OWNER)
        self._others, self._hold, self._url, self._on_waits = others, hold, url, on_waits
        self._known_waits = set(log.state().waiting)
        self._turn = asyncio.Lock()
        """Held from reading the state until an effect is started. Other processes meet the log's check."""
        self._listed: tuple[ToolSpec, ...] = ()
        """The tools that the log was last compared with."""
        self.flights: dict[Flight, str | None] = {}
        """With the id of each one's action, once that is logged."""
        self.reviews = Reviews(self._turn)
        self._latest_plan: plans.Proposal | None = None

    async def call(self, call: Call, waiter: Waiter) -> Answer:
        request, deadline = _Request(call, waiter), time.monotonic() + self._hold
        while True:
            try:
                async with self._turn:
                    outcome = await self._take_turn(request)
            except UnderReview as under:
                if not await self._wait_for(under.review, waiter, deadline):
                    return answers.pending(_UNDER_REVIEW)
                request.has_listed = False
                continue
            if isinstance(outcome, Answer):
                return outcome
            if request.flight:
                await self._see_through(request, request.flight)
                if answer := self._plain_read(request):
                    return answer
            elif outcome is not None:
                waiter.news, request.has_listed = outcome, False
                if time.monotonic() >= deadline or not waiter.is_there():
                    return answers.pending(outcome)
                await asyncio.sleep(_GLANCE_SECONDS)

    async def propose_plan(self, proposal: plans.Proposal, waiter: Waiter, names: dict[str, str]) -> Answer:
        deadline, self._latest_plan = time.monotonic() + self._hold, proposal
        while True:
            try:
                async with self._turn:
                    await self._set_plan(proposal)
                break
            except UnderReview as under:
                if not await self._wait_for(under.review, waiter, deadline):
                    return answers.pending(_UNDER_REVIEW)
        while True:
            state = await self._current()
            if state.ended:
                return answers.refused("A person has stopped the room.")
            if state.gate and state.gate.proposal != proposal.digest:
                return answers.refused("The plan has expired, or another has taken its place.")
            if answer := answers.of_plan(state, names):
                return answer
            waiter.news = answers.news_of(state, None, self._url)
            if time.monotonic() >= deadline or not waiter.is_there():
                return answers.pending(waiter.news)
            await asyncio.sleep(_GLANCE_SECONDS)

    async def _wait_for(self, review: asyncio.Task[Any], waiter: Waiter, deadline: float) -> bool:
        """Whether it ended in time. It goes on in any case."""
        waiter.news, deadline = _UNDER_REVIEW, deadline + max(reviews.LEAST_SECONDS - self._hold, 0)
        await asyncio.wait([review], timeout=max(deadline - time.monotonic(), 0))
        return review.done() and not review.cancelled()

    async def _take_turn(self, request: _Request) -> Answer | str | None:
        """Gives the answer, or why the call is held, or None after a move."""
        state, call, may_repeat = await self._current(), request.call, False
        tracked = repeats.latest_try(state, request.step) if request.step else None
        if tracked is None and (earlier := repeats.earlier_try(state, call)):
            if (earlier.action.effect != "read" or earlier.rejection) and await self._log.load_entries():
                return None  # The room may have moved on meanwhile.
            if _is_out(earlier) and earlier.action.effect == "read" and not earlier.accepted_by:
                # The log won't hold its result whole, so only this process's own can be joined.
                if flight := {id: each for each, id in self.flights.items()}.get(earlier.action.id):
                    request.step, request.flight = earlier.action.step, flight
                    return None
            elif earlier.action.status == "done" and await self._may_repeat(state, earlier.action):
                may_repeat = True
            elif not plans.is_planned_again(state, earlier, call) and repeats.still_answers(
                self._log, state, earlier
            ):
                tracked = earlier
        if tracked:
            request.step = tracked.action.step
            if tracked.action.status not in ("proposed", "started"):
                return await self._answer(state, tracked, request)
            if why := plans.why_needless(state, tracked):
                await self._withdraw(state, tracked, why)
                return None
        if state.ended and not (tracked and tracked.action.status == "started"):
            return answers.refused("A person has stopped the room.")
        if state.paused is not None or (tracked and (state.wait_for(tracked.action.id) or _is_out(tracked))):
            return answers.news_of(state, tracked.action.id if tracked else None, self._url)
        # An approval binds the tool as it is now. A new read needs none, so no server is asked.
        if not (request.has_listed or (not tracked and self._is_known_read(state, call))):
            request.has_listed = True
            if await self._list_tools(state):
                return None
        if tracked and await self._has_another_diff(tracked):
            await self._withdraw(state, tracked, "What it would change has changed since its diff was shown.")
        elif tracked:
            await self._go_on(state, tracked, request)
        else:
            await self._begin(state, request, may_repeat=may_repeat)
        request.has_listed &= bool(request.flight)
        return None

    async def _begin(self, state: State, request: _Request, *, may_repeat: bool) -> None:
        call = request.call
        key = (json.dumps([call.tool, call.arguments], sort_keys=True), state.request)

        async def ask() -> None:
            await self._take_turn(_Request(call, Waiter(is_there=lambda: False), has_listed=True))
            await self._current()

        def review(action: Action) -> tuple[list[ActionFinding], Review]:
            return self.reviews.outcome(key, partial(reviewed, state, [action], self._bench), ask)

        self._refuse_misfit(state, call)
        others = [] if state.tools[call.tool].effect == "read" else await self._other_rooms()
        reviewer = review if self._bench.has_reviewer(state) else None
        proposal = await propose(state, call, reviewer, others, may_repeat=may_repeat)
        first = [proposal, *self._bench.take_usage()]
        await self._go_on(state, after(state, first).actions[proposal.action.id], request, first)
        if request.step == proposal.action.step:
            self.reviews.forget(key)

    async def _go_on(
        self, state: State, tracked: Tracked, request: _Request, first: Sequence[e.Event] = ()
    ) -> None:
        """Judge the action, and start it if it may run. `first` is logged with that, or not at all."""
        now, events = after(state, first), list(first)
        if tracked.is_held_by_question:
            move = for_question(now, tracked)
        else:
            # Only a person's approval keeps. A rule's or a permission's is asked for again.
            move = for_action(now, tracked if tracked.accepted_by else replace(tracked, cleared=False))
        if callable(move):
            move = await move(self._bench)
        if isinstance(move, list):
            events += move
            if len(state.waiting) >= MOST_WAITING and first and isinstance(move[-1], e.Asked):
                raise BadInput(f"{MOST_WAITING} calls already wait for a person. Let them decide first.")
            if not isinstance(move[-1], e.ActionCleared):
                if await asyncio.to_thread(self._log.append, state, events):
                    request.step = tracked.action.step
                return
        if not request.waiter.is_there():
            raise BadInput("The agent has stopped waiting.")
        if wakeups.overdue(state, time.time()):
            return
        action = tracked.action
        if first and action.effect == "read" and not state.step(action.step):
            cleared = events[-1]
            assert isinstance(cleared, e.ActionCleared)
            passing = partial(pass_through, self._log, state, action, cleared.reasons, self._bench)
            self._launch(passing, request)
        else:
            sending = partial(send, self._log, state, action, self._bench, events)
            await asyncio.wait(self._launch(sending, request), return_when=asyncio.FIRST_COMPLETED)

    async def _has_another_diff(self, tracked: Tracked) -> bool:
        """The file may have changed while an approved edit waited for the agent."""
        shown = tracked.action.preview
        if tracked.action.status != "proposed" or not (shown and shown.diff) or shown.is_from_reads:
            return False
        fresh = await self._bench.toolbox.preview(tracked.action.call)
        # A diff's heading may hold the time.
        return fresh is not None and fresh.diff.partition("@@")[2] != shown.diff.partition("@@")[2]

    async def _withdraw(self, state: State, tracked: Tracked, why: str) -> None:
        """The call is then judged anew."""
        withdrawn = e.ActionRejected(action=tracked.action.id, why="withdrawn", text=why)
        await asyncio.to_thread(self._log.append, state, [withdrawn])

    def _launch(self, sending: _Sending, request: _Request) -> list[asyncio.Future[Any]]:
        """In a task that a client's timeout or disconnect doesn't cancel. Gives its start and its end."""
        started = asyncio.Future[None]()

        def on_started(action: Action) -> None:
            request.step, self.flights[flight] = action.step, action.id
            started.set_result(None)

        request.flight = flight = asyncio.create_task(sending(on_started))
        self.flights[flight] = None
        flight.add_done_callback(self.flights.pop)
        flight.add_done_callback(lambda done: done.cancelled() or done.exception())
        return [started, flight]

    async def _see_through(self, request: _Request, flight: Flight) -> None:
        has_listed, request.flight, request.has_listed = request.has_listed, None, False
        request.waiter.news = Waiter.news
        try:
            request.sent = await asyncio.shield(flight)
        except ToolUnavailable:
            if has_listed:
                raise

    def _plain_read(self, request: _Request) -> Answer | None:
        """The answer to a read that is no step of a plan, which leaves nothing more to log."""
        state = self._log.state()
        tracked = state.actions.get(request.step or "")
        if request.sent and tracked and tracked.action.effect == "read" and tracked.action.status == "done":
            return answers.of_call(state, tracked, request.call, request.sent, self._url)
        return None

    async def _answer(self, state: State, tracked: Tracked, request: _Request) -> Answer:
        assert state.gate
        if tracked.rejection in ("rejected", "feedback") and tracked.action.id not in state.gate.told:
            await asyncio.to_thread(self._log.commit, lambda state: [AgentTold(action=tracked.action.id)])
        return answers.of_call(state, tracked, request.call, request.sent, self._url)

    async def _current(self) -> State:
        """With expiries and lost calls logged, and whatever else needs no tool."""
        while True:
            if not await self._log.is_surely_settled():
                await asyncio.to_thread(self._log.commit, lambda state: [])
            state = self._log.state()
            move = for_gate(state) if state.paused is None else resume_after_fault(state)
            if state.gate and state.stage == "approved" and state.reviewed and not state.gate.plan_until:
                move = [plan_expiry()]  # A ballot accepted it.
            if not (isinstance(move, list) and move):
                if new := state.waiting.keys() - self._known_waits:
                    self._known_waits |= new
                    self._on_waits(self, new)
                return state
            await asyncio.to_thread(self._log.append, state, move)

    def _is_known_read(self, state: State, call: Call) -> bool:
        toolbox, tool = self._bench.toolbox, state.tools.get(call.tool)
        has_news = any(isinstance(each, McpSource) and each.has_changed for each in toolbox.sources)
        return bool(tool and tool.effect == "read") and self._listed is toolbox.specs and not has_news

    async def _list_tools(self, state: State) -> bool:
        """Whether they have changed."""
        if news := await self._bench.prepare(state, None):
            await asyncio.to_thread(self._log.commit, lambda state: news)
        self._listed = self._bench.toolbox.specs
        return bool(news)

    async def _may_repeat(self, state: State, action: Action) -> bool:
        if action.effect == "read" or action.author == "person" or action.tool not in state.tools:
            return False
        standing = await asyncio.to_thread(permissions.listed, self._log.database, self.id)
        tool = state.tools[action.tool]
        return any(each.repeats and each.allows(tool, action.arguments) for each in standing)

    async def _other_rooms(self) -> list[State]:
        states = []
        for log in self._others:
            with suppress(BadInput):  # It was deleted.
                states.append(await asyncio.to_thread(log.catch_up))
        return states

    async def _set_plan(self, proposal: plans.Proposal) -> None:
        async def ask() -> None:
            if self._latest_plan and self._latest_plan.digest == proposal.digest:
                await self._set_plan(proposal)
                await self._current()

        while True:
            state = await self._current()
            if state.ended or (state.gate and state.gate.proposal == proposal.digest):
                return
            if await self._list_tools(state):
                continue
            for step in proposal.steps:
                self._refuse_misfit(state, Call(tool=step.tool, arguments=step.arguments))
            events = await asyncio.to_thread(plans.proposed, state, proposal)
            now = after(state, events)
            key, doubts = (proposal.digest, state.plan_version, state.request), list[Finding]()
            if self._bench.has_reviewer(state) and state.request and state.settings.findings:
                doubts, notes = self.reviews.outcome(key, partial(plan_reviewed, now, self._bench), ask)
                events += notes
            events += await asyncio.to_thread(plans.put_to_review, now, doubts)
            if await asyncio.to_thread(self._log.append, state, [*events, *self._bench.take_usage()]):
                self.reviews.forget(key)
                return

    def _refuse_misfit(self, state: State, call: Call) -> None:
        if call.tool not in state.tools:
            raise BadInput(f"The tool {call.tool} is gone.")
        if problems := argument_problems(state.tools[call.tool], call.arguments):
            raise BadInput(f"The arguments don't fit {call.tool}: {'; '.join(problems)}.")


def _is_out(tracked: Tracked) -> bool:
    return tracked.action.status == "started" and not tracked.is_held_by_question
