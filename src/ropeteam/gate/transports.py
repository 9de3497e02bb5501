"""Serving a gate over stdio, or over streamable HTTP to whoever has its token."""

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
from typing import Any

from anyio import BrokenResourceError, CancelScope
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.stdio import stdio_server
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ropeteam.gate.server import HAS_LEFT, server_for
from ropeteam.monitoring.logger import Logger
from ropeteam.room.access import shared_database
from ropeteam.room.gate.sessions import Sessions

_GRACE_SECONDS = 1
_AT_A_SIGNAL = "The gate stops at a signal"

_logger = Logger(__name__)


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
                scope[HAS_LEFT] = True
            return message

        if scope["type"] == "http":
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), token.encode()):
                refusal = {"error": "Send the gate's token in the header `Authorization: Bearer TOKEN`."}
                return await JSONResponse(refusal, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
        return await app(scope, noting_disconnects, send)

    return guarded
