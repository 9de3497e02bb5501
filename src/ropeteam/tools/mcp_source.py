"""An MCP server as a source of tools, with previews from those that can rehearse a call."""

from __future__ import annotations

import asyncio
import importlib
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ropeteam.text.results import as_text
from ropeteam.text.words import name_words
from ropeteam.tools.mcp_server import McpServer
from ropeteam.tools.threads import run_function
from ropeteam.values.base import Json
from ropeteam.values.errors import OutcomeUnknown, RopeteamError, ToolUnavailable
from ropeteam.values.shapes import plain
from ropeteam.values.tool import Call, Continuation, InputNeeded, Preview, ToolResult, ToolSpec, tools_named

if TYPE_CHECKING:
    from ropeteam.tools.mcp_connection import Connection

_LONGEST_PREVIEW = 100_000
_FENCED = re.compile(r"^(`{3,})\w*\n(.*?)^\1$", re.MULTILINE | re.DOTALL)
_DIFF_START = re.compile(r"^--- .*\n\+\+\+ |^@@ -\d+(?:,\d+)? \+\d", re.MULTILINE)


class McpSource:
    """Only `open` connects, never a call: a restarted server's schema is seen before anything is sent."""

    def __init__(self, server: McpServer) -> None:
        self.server = server
        self.starts = 0
        """How often it has connected. A stdio server that starts again has lost its state."""
        self.on_change: Callable[[], None] = lambda: None
        """Called when the server announces a change to its tools."""
        self._connection: Connection | None = None
        self._opening = asyncio.Lock()

    @property
    def name(self) -> str:
        return self.server.name

    @property
    def is_stdio(self) -> bool:
        return self.server.transport == "stdio"

    @property
    def has_changed(self) -> bool:
        """Whether it has announced a change to its tools, or has failed a call, since they were listed."""
        return bool(self._connection and self._connection.is_stale)

    @property
    def instructions(self) -> str:
        return self.server.secrets.text(self._connection.instructions) if self._connection else ""

    @property
    def listing(self) -> list[dict[str, Any]]:
        """The offered tools as the server last listed them, with their hints. Nothing in them is masked."""
        tools = self._connection.tools.values() if self._connection else ()
        offered = (tool for tool in tools if self.server.offers(tool.name))
        return [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in offered]

    async def open(self) -> Sequence[ToolSpec]:
        async with self._opening:
            connection = await self._connected()
            for each in self.server.filters:
                each.check_against(connection.tools)
            return connection.specs

    async def call(self, call: Call) -> ToolResult:
        spec = self._spec(call)
        return await self._send(call, has_effect=spec is None or spec.effect != "read")

    async def preview(self, call: Call) -> Preview | None:
        """The tool's own dry run. A server that is not trusted might carry the call out all the same."""
        spec = self._spec(call)
        rehearsal = as_dry_run(call, spec) if spec and self.server.trusted else None
        if rehearsal is None:
            return None
        try:
            return preview_of(await self._send(rehearsal, has_effect=False))
        except InputNeeded as needed:
            if needed.inquiry.ticket:  # Its server would wait for ever.
                unanswered = Continuation(**dict(rehearsal), inquiry=needed.inquiry)
                with suppress(RopeteamError):
                    await self._send(unanswered, has_effect=False)
            return None
        except OutcomeUnknown:
            return Preview(error="Its dry run gave no result.")

    async def inverse(self, call: Call, result: Json) -> Call | None:
        """MCP has no way to name the call that undoes another."""
        return None

    async def close(self) -> None:
        if self._connection:
            await self._connection.stop()

    async def _connected(self) -> Connection:
        if self._connection and await self._connection.is_usable():
            return self._connection
        await self.close()
        # The SDK takes about a second to import, which the event loop can't spare.
        module = await run_function(importlib.import_module, "ropeteam.tools.mcp_connection")
        connection: Connection = module.Connection(self.server, lambda: self.on_change())
        self._connection = connection
        await connection.start()
        self.starts += 1
        return connection

    def _spec(self, call: Call) -> ToolSpec | None:
        return next(iter(tools_named(call.tool, self._connection.specs if self._connection else ())), None)

    async def _send(self, call: Call, *, has_effect: bool) -> ToolResult:
        if self._connection is None:
            raise ToolUnavailable(f"The MCP server '{self.name}' is not open, so nothing was sent. Open it.")
        name = call.tool.removeprefix(f"{self.name}.")
        inquiry = call.inquiry if isinstance(call, Continuation) else None
        return await self._connection.call(name, call.arguments, inquiry, has_effect=has_effect)


def as_dry_run(call: Call, tool: ToolSpec) -> Call | None:
    """The call with its dry run switched on. None if it has no such switch, or is a dry run already."""
    for name, part in plain(tool.parameters, tool.parameters).get("properties", {}).items():
        shape = plain(part, tool.parameters)
        if "".join(name_words(name)) == "dryrun" and shape.get("type") == "boolean":
            if call.arguments.get(name, shape.get("default")) is True:
                return None
            return Call(tool=call.tool, arguments={**call.arguments, name: True})
    return None


def preview_of(result: ToolResult) -> Preview | None:
    value = result.value
    if isinstance(value, dict) and len(value) == 1 and isinstance(lone := next(iter(value.values())), str):
        value = lone
    text = "" if value is None else as_text(value)
    if result.is_error:
        return Preview(error=_cut(text))
    if not text.strip():
        return None  # No lines would read as "it changes nothing".
    fenced = _FENCED.search(text, endpos=_LONGEST_PREVIEW) or _FENCED.match(text)
    body, around = (fenced[2], text[: fenced.start()] + text[fenced.end() :]) if fenced else (text, "")
    if start := _DIFF_START.search(body):
        return Preview(diff=_cut(body[start.start() :]), changes=_lines(around))
    return Preview(changes=_lines(text))


def _lines(text: str) -> tuple[str, ...]:
    return tuple(line for line in _cut(text).splitlines() if line.strip())


def _cut(text: str) -> str:
    rest = len(text) - _LONGEST_PREVIEW
    return f"{text[:_LONGEST_PREVIEW]}\n[{rest:,} more characters are not shown.]" if rest > 0 else text
