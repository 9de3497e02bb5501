"""The SDK's transports, set up so that we can tell what became of a server and of a call."""

import logging
import os
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from contextvars import ContextVar
from typing import Any, Self, TextIO

import httpx2
from mcp import StdioServerParameters, stdio_client
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from ropeteam.tools.mcp_oauth import auth_for
from ropeteam.tools.mcp_server import McpServer
from ropeteam.tools.results import MAX_RESULT_BYTES

_STDERR_BYTES = 16_000
_CONNECT_SECONDS = 10.0
_GOODBYE_SECONDS = 1.0
# A result travels twice, as text and as structure, and with escapes.
_MAX_EVENT_BYTES = 5 * MAX_RESULT_BYTES

http_statuses: ContextVar[list[int]] = ContextVar("http_statuses")
"""Collects the statuses that answer the current task's requests. The SDK's errors don't carry them."""

# With no handler, logging prints the SDK's tracebacks. Its session logs under the bare name `client`.
for _logger in ("mcp", "client"):
    logging.getLogger(_logger).addHandler(logging.NullHandler())


class StderrTail:
    """The end of what a server wrote to stderr. A thread drains the pipe, so a chatty server never blocks."""

    def __init__(self) -> None:
        self._kept = b""
        self._reader: threading.Thread | None = None

    def pipe(self) -> TextIO:
        read_end, write_end = os.pipe()
        self._reader = threading.Thread(target=self._drain, args=(read_end,), daemon=True)
        self._reader.start()
        return os.fdopen(write_end, "w")

    @property
    def is_complete(self) -> bool:
        return self._reader is None or not self._reader.is_alive()

    @property
    def text(self) -> str:
        text = self._kept.decode(errors="replace")
        # The cut may have halved a secret, which masking would then miss.
        return text.partition("\n")[2] if len(self._kept) == _STDERR_BYTES else text

    def _drain(self, read_end: int) -> None:
        with os.fdopen(read_end, "rb", buffering=0) as pipe:
            while chunk := pipe.read(65_536):
                self._kept = (self._kept + chunk)[-_STDERR_BYTES:]


class _WatchedStream:
    """A read stream that reports its end, which the SDK keeps to itself until the next request fails."""

    def __init__(self, stream: Any, on_end: Callable[[], None]) -> None:
        self._stream = stream
        self._on_end = on_end

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def __aiter__(self) -> Any:
        return self._stream.__aiter__()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._on_end()
        await self._stream.aclose()


@asynccontextmanager
async def open_transport(
    server: McpServer, stderr: StderrTail, on_end: Callable[[], None], on_token: Callable[[str], None]
) -> AsyncIterator[Any]:
    """The read and write streams to a server."""
    auth = await auth_for(server)
    async with AsyncExitStack() as stack:
        if server.transport == "stdio":
            process = StdioServerParameters(
                command=server.command, args=list(server.args), env=dict(server.env), cwd=server.cwd
            )
            with stderr.pipe() as errlog:
                read, write = await stack.enter_async_context(stdio_client(process, errlog))
        elif server.transport == "sse":
            events = sse_client(
                server.url,
                httpx_client_factory=lambda *_, **__: _http_client(server, auth, on_token),
                max_sse_event_size=_MAX_EVENT_BYTES,
            )
            read, write = await stack.enter_async_context(events)
        else:
            requests = streamable_http_client(
                server.url,
                http_client=await stack.enter_async_context(_http_client(server, auth, on_token)),
                max_sse_event_size=_MAX_EVENT_BYTES,
                keep_open_on_network_error=True,
            )
            read, write = await stack.enter_async_context(requests)
        yield _WatchedStream(read, on_end), write


def _http_client(
    server: McpServer, auth: httpx2.Auth | None, on_token: Callable[[str], None]
) -> httpx2.AsyncClient:
    async def note_token(request: httpx2.Request) -> None:
        if auth and (token := request.headers.get("authorization", "").partition(" ")[2]):
            on_token(token)

    async def hurry_goodbye(request: httpx2.Request) -> None:
        if request.method == "DELETE":
            request.extensions["timeout"] = httpx2.Timeout(_GOODBYE_SECONDS).as_dict()

    async def note_status(response: httpx2.Response) -> None:
        http_statuses.get([]).append(response.status_code)

    return httpx2.AsyncClient(
        headers=dict(server.headers),
        auth=auth,
        # No read timeout: the toolbox times calls, and goes on listening for a late result.
        timeout=httpx2.Timeout(_CONNECT_SECONDS, read=None),
        # On a fresh connection a dead server refuses; on a kept one, the call's fate would be unknown.
        limits=httpx2.Limits(max_keepalive_connections=0),
        event_hooks={"request": [note_token, hurry_goodbye], "response": [note_status]},
    )
