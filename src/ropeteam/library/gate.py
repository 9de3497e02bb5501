"""The gate for an agent in Python: wrappers around its functions."""

import asyncio
import copy
import functools
import inspect
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any, Self

from ropeteam.room import opening
from ropeteam.room.background import hand_over, wait_for
from ropeteam.room.gate.answers import Answer
from ropeteam.room.gate.plans import PLAN_TOOL, PLAN_TOOL_DESCRIPTION, ProposedStep
from ropeteam.room.gate.session import Waiter
from ropeteam.room.gate.sessions import DEFAULT_CALLER, HOLD_SECONDS, SERVE_URL, Sessions
from ropeteam.tools.decorator import Tool
from ropeteam.tools.results import as_json
from ropeteam.values.base import Json
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Model

Function = Callable[..., Any]

_agents_loop: ContextVar[asyncio.AbstractEventLoop] = ContextVar("agents_loop")


class Gate:
    """Give an agent `tools` in place of your functions. Their calls are then judged in a room."""

    def __init__(
        self,
        tools: Sequence[Function],
        *,
        request: str | None = None,
        policy: opening.File | None = None,
        hold: float = HOLD_SECONDS,
        caller: str = DEFAULT_CALLER,
        reviewer: str | Model | None = None,
        url: str = SERVE_URL,
    ) -> None:
        if not (isinstance(tools, Sequence) and tools and all(map(callable, tools))):
            raise BadInput(
                "A gate takes a list of one or more functions, as in Gate([pay]). "
                "For MCP servers, use `ropeteam gate`."
            )
        given = [each if isinstance(each, Tool) else Tool(each) for each in tools]
        self._caller = caller
        self._sessions = Sessions(
            tools=_on_the_agents_loop(given),
            request=request,
            policy=policy,
            reviewer=reviewer,
            hold=hold,
            url=url,
        )
        wait_for(self._sessions.open())
        names = {tool.name: name for name, tool in self._sessions.offered.items()}
        self.tools: list[Function] = [self._wrapped(each, names[each.name]) for each in given]
        """With the same names, signatures and descriptions, in the same order."""

        def propose_plan(steps: list[ProposedStep]) -> Json:
            return _returned(wait_for(self._call(PLAN_TOOL, {"steps": steps})))

        propose_plan.__doc__ = PLAN_TOOL_DESCRIPTION
        self.propose_plan = propose_plan
        """One more tool, with which the agent may have its plan reviewed at once."""

    @property
    def room(self) -> str:
        """The id of its room, for `ropeteam.show`."""
        return wait_for(self._sessions.session(self._caller)).id

    def close(self) -> None:
        """Wait for the calls in flight. The room stays in the database."""
        wait_for(self._sessions.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    async def _call(self, name: str, arguments: dict[str, Any]) -> Answer:
        return await self._sessions.call(self._caller, name, as_json(arguments), Waiter())

    def _wrapped(self, tool: Tool[..., Any], name: str) -> Function:
        signature = inspect.signature(tool.function)

        def named(args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
            return dict(signature.bind_partial(*args).arguments) | kwargs

        def blocking(*args: Any, **kwargs: Any) -> Json:
            return _returned(wait_for(self._call(name, named(args, kwargs))))

        async def awaitable(*args: Any, **kwargs: Any) -> Json:
            _agents_loop.set(asyncio.get_running_loop())
            return _returned(await hand_over(self._call(name, named(args, kwargs))))

        wrapper: Function = awaitable if inspect.iscoroutinefunction(tool.function) else blocking
        functools.update_wrapper(wrapper, tool.function, updated=())
        wrapper.__name__ = name
        if tool.spec.description != tool.signature.description:
            wrapper.__doc__ = tool.spec.description
        return wrapper


def _returned(answer: Answer) -> Json:
    return answer.result.value if answer.result and not answer.note else answer.text


def _on_the_agents_loop(tools: Sequence[Tool[..., Any]]) -> list[Tool[..., Any]]:
    """The gate has a loop of its own, but an async function's clients belong to the agent's."""

    def moved(tool: Tool[..., Any]) -> Tool[..., Any]:
        @functools.wraps(tool.function)
        async def there(*args: Any, **kwargs: Any) -> Any:
            loop = _agents_loop.get(asyncio.get_running_loop())
            running = asyncio.run_coroutine_threadsafe(tool.function(*args, **kwargs), loop)
            return await asyncio.wrap_future(running)

        twin = copy.copy(tool)
        if inspect.iscoroutinefunction(tool.function):
            twin.function = there
        return twin

    twins = {tool: moved(tool) for tool in tools}
    for twin in twins.values():
        if isinstance(twin.inverse, Tool):
            twin.inverse = twins.get(twin.inverse, twin.inverse)
    return list(twins.values())
