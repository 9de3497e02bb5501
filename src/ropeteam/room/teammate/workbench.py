"""What the teammate works with in this process: a room's tools and models, opened only when needed."""

import asyncio
import copy
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ropeteam.execution.query import QUERY, with_query
from ropeteam.models.fair_queue import RoomsModel
from ropeteam.oversight.policy import Policy
from ropeteam.room.events import Event, ModelUsed, Noted, Sources, ToolsListed, WorldChanged
from ropeteam.room.state import State
from ropeteam.store.database import Database
from ropeteam.tools.functions import FileSource, FunctionSource
from ropeteam.tools.threads import run_function
from ropeteam.tools.toolbox import Toolbox
from ropeteam.values.base import Json
from ropeteam.values.errors import ModelError, OverBudget, RopeteamError, ToolUnavailable
from ropeteam.values.model import Embedder, Model, Prompt, Reply, Spending, WrappedModel
from ropeteam.values.tool import ToolSource, ToolSpec

if TYPE_CHECKING:
    from ropeteam.tools.mcp_source import McpSource
    from ropeteam.worlds.world import WorldCopy

Function = Callable[..., Any]


class Watcher:
    """Told what the teammate is doing, as it happens."""

    def __init__(
        self,
        on_activity: Callable[[str], None] = lambda activity: None,
        on_text: Callable[[str], None] = lambda text: None,
        on_change: Callable[[], None] = lambda: None,
        on_steps: Callable[[list[str]], None] | None = None,
        on_place: Callable[[int], None] = lambda rooms_ahead: None,
    ) -> None:
        self.on_text, self.on_change, self.wants_steps = on_text, on_change, on_steps is not None
        self._on_activity, self._on_steps, self._on_place = on_activity, on_steps, on_place
        self._doing, self._steps, self._rooms_ahead = "Working", list[str](), 0

    def on_activity(self, doing: str) -> None:
        self._doing, self._steps, self._rooms_ahead = doing, [], 0
        self._on_activity(doing)

    def on_steps(self, steps: list[str]) -> None:
        """Given the steps so far, while the model writes a plan."""
        self._steps = steps
        if self._on_steps:
            self._on_steps(steps)

    def on_place(self, rooms_ahead: int) -> None:
        """Given the room's place in the model's queue, and 0 when it leaves the queue."""
        self._on_place(rooms_ahead)
        if rooms_ahead == self._rooms_ahead:
            return
        self._rooms_ahead = rooms_ahead
        waiting = f"Waiting for the model: {rooms_ahead} room{'s' * (rooms_ahead > 1)} ahead"
        self._on_activity(waiting if rooms_ahead else self._doing)
        if self._steps:  # A new activity clears them.
            self.on_steps(self._steps)


class _Metered(WrappedModel):
    def __init__(self, model: Model, bench: "Workbench") -> None:
        super().__init__(model)
        self._bench = bench

    async def generate(self, prompt: Prompt, on_text: Callable[[str], None] | None = None) -> Reply:
        reply = await self.model.generate(prompt, on_text)
        self._bench.spent += Spending.on(reply)
        return reply


class Workbench:
    def __init__(
        self, sources: Sources, functions: Sequence[Function] = (), model: Model | None = None
    ) -> None:
        self.database: Database
        """For what outlives a room. It blocks."""
        self.watcher = Watcher()
        self.in_use = asyncio.Lock()
        """Held by whoever works with the tools."""
        self._sources, self._functions, self.given_model = sources, functions, model
        self.given_reviewer: Model | None = None
        self.spent = Spending()
        """On the model, and not yet logged."""
        self.bears: dict[tuple[str, str], bool] = {}
        """What the model has said, by matter and lesson, so that it is asked once."""
        self._loaded: dict[str, Model] = {}
        self._toolbox: Toolbox | None = None
        self._world: WorldCopy | None = None
        self._stdio_servers: list[McpSource] = []
        self._is_policy_checked = False

    @property
    def awaits_late_result(self) -> bool:
        return self._toolbox is not None and self._toolbox.is_busy

    @property
    def toolbox(self) -> Toolbox:
        if self._toolbox is None:
            self._toolbox = Toolbox(self._tool_sources())
        return self._toolbox

    def afresh(self) -> "Workbench":
        """The same tools and model, for another room."""
        bench = Workbench(self._sources, self._functions, self.given_model)
        bench.given_reviewer = self.given_reviewer
        return bench

    def sharing_tools(self) -> "Workbench":
        """For another room, with the very tools that are open here. Only this one may close them."""
        return copy.copy(self)

    async def list_tools(self) -> tuple[ToolSpec, ...]:
        return await self.toolbox.open()

    async def prepare(self, state: State, world_state: Json) -> list[Event]:
        """Open the tools for a move. The events say what has changed since the log last saw them."""
        toolbox = self.toolbox
        before = self._starts()
        tools = await toolbox.open()
        if QUERY in state.tools.values() or any(step.tool == QUERY.name for step in state.plan.steps):
            tools = tuple(with_query(tools))
        if self._world and world_state is not None:
            self._world.state = world_state
        events: list[Event] = [] if tools == tuple(state.tools.values()) else [ToolsListed(tools=tools)]
        if events or not self._is_policy_checked:
            # The room's own work may since have changed what is on disk.
            check_policy(state.opened.policy, toolbox.specs, look_on_disk=False)
            self._is_policy_checked = True
        if names := ", ".join(name for name, count in self._starts().items() if count > before[name]):
            events.append(
                Noted(text=f"Restarted the stdio servers ({names}): any state in their memory is lost.")
            )
        return events

    def world_changes(self, logged: Json) -> list[Event]:
        return [WorldChanged(state=self._world.state)] if self._world and self._world.state != logged else []

    async def model(self, state: State, *, load_ahead: bool = False) -> Model:
        model = await self._metered(state, state.model, self.given_model)
        if load_ahead and state.model:
            from ropeteam.models.spec import begin_loading

            begin_loading(state.model)
        return model

    def has_reviewer(self, state: State) -> bool:
        """Whether a second model was named."""
        return bool(state.reviewer or self.given_reviewer)

    async def reviewer(self, state: State) -> Model:
        if not self.has_reviewer(state):
            return await self.model(state)
        return await self._metered(state, state.reviewer, self.given_reviewer)

    async def _metered(self, state: State, spec: str | None, given: Model | None) -> Model:
        if why := state.budget.why_over(state.usage):
            raise OverBudget(
                f"{why} Set another in the room's settings, or with resume --budget or --token-budget."
            )
        model = await run_function(partial(self._chosen, spec, given))
        # Learning its size may take a download, which must hold up neither the event loop nor Ctrl-C.
        await run_function(lambda: model.small)
        return _Metered(RoomsModel(model, state.room, self.watcher.on_place), self)

    def take_usage(self) -> list[Event]:
        spent, self.spent = self.spent, Spending()
        return [ModelUsed(usage=spent)] if spent.tokens else []

    def _chosen(self, spec: str | None, given: Model | None) -> Model:
        if spec is None:
            if given is None:
                raise ModelError("This room was given a model object. Pass it again, or resume with --model.")
            return given
        if spec not in self._loaded:
            from ropeteam.models.spec import load_model

            self._loaded[spec] = load_model(spec)
        return self._loaded[spec]

    @property
    def embedder(self) -> Embedder:
        from ropeteam.models.embedder import default_embedder

        return default_embedder()

    async def measured_model(self, state: State) -> Model | None:
        """The model that will read results, once its context is known. A missing one holds up no call."""
        if not state.uses_model:
            return None
        try:
            model: Model = await run_function(partial(self._chosen, state.model, self.given_model))
            await run_function(lambda: model.context_tokens)
        except RopeteamError:
            return None
        return model

    async def close(self) -> None:
        if self._toolbox:
            await self._toolbox.close()
        self._toolbox, self._stdio_servers = None, []

    def _starts(self) -> dict[str, int]:
        return {server.name: server.starts for server in self._stdio_servers}

    def _tool_sources(self) -> list[ToolSource]:
        wanted = self._sources
        if wanted.functions and not self._functions:
            names = ", ".join(wanted.functions)
            raise ToolUnavailable(
                f"This room's tools ({names}) are functions. Pass them to `ropeteam.resume`."
            )
        sources: list[ToolSource] = [FunctionSource(self._functions)] if self._functions else []
        sources += [FileSource(Path(path)) for path in wanted.python_files]
        if wanted.world:
            from ropeteam.worlds.catalogue import find_world
            from ropeteam.worlds.world import WorldCopy

            self._world = WorldCopy(find_world(wanted.world))
            sources.append(self._world)
        for path in wanted.mcp_files:
            from ropeteam.tools.mcp_file import read_mcp_file

            servers = read_mcp_file(Path(path), base=Path(wanted.folder))
            self._stdio_servers += [server for server in servers if server.is_stdio]
            sources += servers
        return sources


def check_policy(policy: Policy, tools: Sequence[ToolSpec], *, look_on_disk: bool = True) -> None:
    """A room with no tools can call nothing, and one with any may gain the teammate's own."""
    if tools:
        is_named = any(rule.tool == QUERY.name for rule in policy.rule)
        policy.check_against(with_query(tools) if is_named else tools, look_on_disk=look_on_disk)
