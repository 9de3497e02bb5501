"""MCP's requests into a gate's calls, and its answers into MCP's results.

The gate never elicits. A client's answer may come from a hook, so it could not count as a person's.
"""

import asyncio
from contextlib import suppress
from importlib.metadata import version
from itertools import count
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.session import ServerSession
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged

from ropeteam.room.gate.answers import Answer
from ropeteam.room.gate.plans import PLAN_TOOL, PLAN_TOOL_DESCRIPTION, PLAN_TOOL_SCHEMA
from ropeteam.room.gate.session import Waiter
from ropeteam.room.gate.sessions import DEFAULT_CALLER, Sessions
from ropeteam.tools.mcp_source import McpSource
from ropeteam.values.errors import RopeteamError

HAS_LEFT = "ropeteam.has_left"
"""The key in an HTTP request's scope that is set once its client has disconnected."""
_NOTICE_SECONDS = 1.0
_INSTRUCTIONS = (
    "A person oversees these tools. If a result says that a call is pending, give the user its link, "
    f"and call again with the same arguments. To have several changes approved at once, use {PLAN_TOOL}."
)

Context = ServerRequestContext[Any, Any]


def server_for(sessions: Sessions, caller: str | None = None) -> Server[Any]:
    """With no `caller`, each client goes by the name that it gives."""
    changes, listed = InMemorySubscriptionBus(), sessions.offered
    sources = [each for each in sessions.toolbox.sources if isinstance(each, McpSource)]
    clients: dict[str, ServerSession] = {}
    announcements: set[asyncio.Task[None]] = set()

    def name_of(context: Context) -> str:
        client = context.session.client_params
        clients[name := (client and client.client_info.name) or DEFAULT_CALLER] = context.session
        return caller or name

    async def announce() -> None:
        await changes.publish(ToolsListChanged())
        for client in list(clients.values()):
            with suppress(Exception):  # It has gone.
                await client.send_tool_list_changed()

    def on_change() -> None:
        announcements.add(task := asyncio.create_task(announce()))
        task.add_done_callback(announcements.discard)

    async def list_tools(context: Context, _: object) -> types.ListToolsResult:
        nonlocal listed
        name_of(context)
        with suppress(RopeteamError):  # A call says what is wrong with a server.
            await sessions.toolbox.open()
        listed = sessions.offered
        return types.ListToolsResult(tools=_listing(sessions, sources))

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        nonlocal listed
        waiter = Waiter(is_there=lambda: not (context.request and context.request.scope.get(HAS_LEFT)))
        notices = asyncio.create_task(_keep_giving_notice(context, waiter))
        try:
            answer = await sessions.call(name_of(context), params.name, params.arguments or {}, waiter)
        finally:
            notices.cancel()
        if sessions.offered is not listed:  # Some servers announce nothing.
            listed = sessions.offered
            await announce()
        tool = listed.get(params.name)
        return _result(answer, needs_structure=bool(tool and tool.returns))

    for source in sources:
        source.on_change = on_change
    theirs = (f"The server '{each.name}' says: {each.instructions}" for each in sources if each.instructions)
    server: Server[Any] = Server(
        "ropeteam",
        version=version("ropeteam"),
        instructions="\n\n".join([_INSTRUCTIONS, *theirs]),
        get_tool_input_schema=lambda name: tool.parameters if (tool := listed.get(name)) else None,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_subscriptions_listen=ListenHandler(changes),
    )
    server.middleware.clear()  # It would trace calls for any collector that the environment names.
    return server


def _listing(sessions: Sessions, sources: list[McpSource]) -> list[types.Tool]:
    names = {tool.name: name for name, tool in sessions.offered.items()}
    tools = []
    for source in sources:
        for tool in source.listing:
            if name := names.get(f"{source.name}.{tool['name']}"):
                masked = source.server.secrets.value(tool, keeps_keys=True)
                assert isinstance(masked, dict)
                tools.append(types.Tool.model_validate({**masked, "name": name}))
    hints = types.ToolAnnotations(destructive_hint=False, idempotent_hint=True, open_world_hint=False)
    own = types.Tool(
        name=PLAN_TOOL, description=PLAN_TOOL_DESCRIPTION, input_schema=PLAN_TOOL_SCHEMA, annotations=hints
    )
    return [*tools, own]


async def _keep_giving_notice(context: Context, waiter: Waiter) -> None:
    with suppress(Exception):  # The client has gone.
        for seconds in count(1):
            await asyncio.sleep(_NOTICE_SECONDS)
            await context.session.report_progress(seconds, message=waiter.news)


def _result(answer: Answer, *, needs_structure: bool) -> types.CallToolResult:
    """Where a tool has an output schema, clients refuse a success without it, and many show nothing else."""
    whole = answer.result and answer.result.whole
    if whole and not answer.note:
        return types.CallToolResult.model_validate(whole)
    if whole:
        whole = {**whole, "content": [{"type": "text", "text": answer.note}, *whole["content"]]}
    else:
        has_failed = answer.result is None or answer.result.is_error or needs_structure
        whole = {"content": [{"type": "text", "text": answer.text}], "isError": has_failed}
    if answer.status == "overridden" and (
        whole.pop("structuredContent", None) is not None or needs_structure
    ):
        whole["isError"] = True  # Or the agent might take it for the result of the call that it made.
    marks = {"ropeteam/status": answer.status, "ropeteam/repeat": answer.is_repeat}
    return types.CallToolResult.model_validate({**whole, "_meta": {**whole.get("_meta", {}), **marks}})
