"""Serving a gate over stdio, or over streamable HTTP to whoever has its token.

The gate never elicits. A client's answer may come from a hook, so it could not count as a person's.
"""

import asyncio
import hmac
import logging
import os
import signal
import socket
import stat
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib.metadata import version
from itertools import count
from typing import Any

from anyio import BrokenResourceError, CancelScope
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.session import ServerSession
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ropeteam.monitoring.logger import Logger
from ropeteam.room.access import shared_database
from ropeteam.room.gate.answers import Answer
from ropeteam.room.gate.plans import PLAN_TOOL, PLAN_TOOL_DESCRIPTION, PLAN_TOOL_SCHEMA
from ropeteam.room.gate.session import Waiter
from ropeteam.room.gate.sessions import DEFAULT_CALLER, Sessions
from ropeteam.tools.mcp_source import McpSource
from ropeteam.values.errors import RopeteamError

_HAS_LEFT = "ropeteam.has_left"
"""The key in an HTTP request's scope that is set once its client has disconnected."""
_NOTICE_SECONDS = 1.0
_INSTRUCTIONS = (
    "A person oversees these tools. If a result says that a call is pending, give the user its link, "
    f"and call again with the same arguments. To have several changes approved at once, use {PLAN_TOOL}."
)

Context = ServerRequestContext[Any, Any]
_GRACE_SECONDS = 1
_AT_A_SIGNAL = "The gate stops at a signal"

_logger = Logger(__name__)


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
        waiter = Waiter(is_there=lambda: not (context.request and context.request.scope.get(_HAS_LEFT)))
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


def _at_a_signal(stop: Callable[[], object]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # On Windows.
            asyncio.get_running_loop().add_signal_handler(number, stop)


async def _run(
    sessions: Sessions, caller: str | None, serve: Callable[[Server[Any]], Awaitable[None]]
) -> None:
    """However it ends, calls in flight finish and the servers are stopped."""

    async def start() -> None:
        await asyncio.to_thread(shared_database)  # A database that can't be used is told of at the start.
        await sessions.open()

    starting = asyncio.create_task(start())
    _at_a_signal(starting.cancel)
    try:
        await asyncio.wait([starting])
        if starting.cancelled():
            _logger.info(_AT_A_SIGNAL)
            return
        starting.result()
        await serve(server_for(sessions, caller))
    finally:
        await sessions.close()


async def serve_stdio(sessions: Sessions, caller: str | None) -> None:
    """Until the client closes its end or sends a signal."""

    async def serve(server: Server[Any]) -> None:
        try:
            await _serve_stdio(server, sessions)
        except* (ConnectionError, BrokenResourceError) as errors:
            _logger.warning("The gate stops, since its client has gone", errors.exceptions[0])

    await _run(sessions, caller, serve)


async def _serve_stdio(server: Server[Any], sessions: Sessions) -> None:
    signalled = asyncio.Future[None]()
    _at_a_signal(signalled.cancel)
    async with stdio_server(*await _polled_streams()) as (incoming, outgoing):
        options = server.create_initialization_options(NotificationOptions(tools_changed=True))
        serving = asyncio.create_task(server.run(incoming, outgoing, options))
        try:
            await asyncio.wait([serving, signalled], return_when=asyncio.FIRST_COMPLETED)
        finally:
            serving.cancel()  # A broken pipe means that the agent no longer waits.
        if signalled.done():
            _logger.info(_AT_A_SIGNAL)
            # A request that arrives now breaks the SDK's streams, which must not cut this short.
            with CancelScope(shield=True):
                await asyncio.gather(serving, return_exceptions=True)
                await sessions.close()
            logging.shutdown()
            os._exit(0)  # The SDK would wait for the end of stdin.
        serving.result()
        _logger.info("The gate stops, since its client has closed stdin")


class _Output:
    """As much of a file as the SDK writes to."""

    def __init__(self, writer: asyncio.StreamWriter) -> None:
        self._writer, self.flush = writer, writer.drain

    async def write(self, text: str) -> None:
        self._writer.write(text.encode())


async def _polled_streams() -> tuple[Any, Any]:
    """Stdin and stdout on the event loop, since the SDK's own wake three threads for each call.

    Nones leave them to the SDK, where they are not two pipes or sockets that can be polled.
    """
    ends = os.fstat(0), os.fstat(1)
    is_pollable = all(stat.S_ISFIFO(each.st_mode) or stat.S_ISSOCK(each.st_mode) for each in ends)
    if sys.platform == "win32" or not is_pollable or os.path.samestat(*ends):
        return None, None
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(limit=sys.maxsize)
    stdin, stdout = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must stay off the wire.
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), stdin)
    protocol = asyncio.StreamReaderProtocol(asyncio.StreamReader())
    transport, _ = await loop.connect_write_pipe(lambda: protocol, stdout)
    transport.set_write_buffer_limits(0)  # So that a flush leaves nothing behind.
    writer = asyncio.StreamWriter(transport, protocol, None, loop)
    return (line.decode(errors="replace") async for line in reader), _Output(writer)


async def serve_http(
    sessions: Sessions,
    caller: str | None,
    listener: socket.socket,
    token: str,
    on_ready: Callable[[], None],
) -> None:
    import uvicorn

    # Uvicorn raises the signal again once it has stopped, which would cut short the calls in flight.
    class Stoppable(uvicorn.Server):
        def handle_exit(self, sig: int, frame: object) -> None:
            self.should_exit = True

    async def serve(server: Server[Any]) -> None:
        app = _for_holders(token, server.streamable_http_app(host=listener.getsockname()[0]))
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        stoppable = Stoppable(config)
        _at_a_signal(lambda: stoppable.handle_exit(0, None))  # Uvicorn's own handlers come a moment later.
        on_ready()
        await stoppable.serve([listener])

    await _run(sessions, caller, serve)


def _for_holders(token: str, app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def noting_disconnects() -> Message:
            # In the 2025 protocols, the SDK lets a request go on without its client.
            if (message := await receive())["type"] == "http.disconnect":
                scope[_HAS_LEFT] = True
            return message

        if scope["type"] == "http":
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), token.encode()):
                refusal = {"error": "Send the gate's token in the header `Authorization: Bearer TOKEN`."}
                return await JSONResponse(refusal, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
        return await app(scope, noting_disconnects, send)

    return guarded
