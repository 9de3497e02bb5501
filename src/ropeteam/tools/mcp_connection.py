"""One connection to an MCP server, from its start to its end."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.metadata import version

import anyio
from mcp import Client, MCPError, types
from mcp.client.session import ClientSession
from mcp.shared.exceptions import ConnectionClosedError
from pydantic import ValidationError

from ropeteam.tools.mcp_failures import (
    call_fate,
    cause_of,
    innermost,
    is_breakdown,
    last_lines,
    tells_of_breakdown,
    way_out,
)
from ropeteam.tools.mcp_questions import OpenRequests, answer_of, question_of
from ropeteam.tools.mcp_server import McpServer
from ropeteam.tools.mcp_transports import StderrTail, http_statuses, open_transport
from ropeteam.tools.mcp_values import error_result, mending, result_of, spec_of
from ropeteam.tools.toolbox import MAX_TOOLS
from ropeteam.values.base import Arguments
from ropeteam.values.errors import OutcomeUnknown, ToolUnavailable
from ropeteam.values.tool import InputNeeded, Inquiry, ToolResult, ToolSpec

_MAX_JUNK_LINES = 1_000
_MAX_EMPTY_PAGES = 50
_STOP_SECONDS = 8.0
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.05, 1.0
_RELISTEN_SECONDS = 5.0


class Connection:
    """The SDK must be entered and left in one task, so it lives in its own, and any task may call."""

    def __init__(self, server: McpServer, on_change: Callable[[], None]) -> None:
        self.instructions = ""
        self.specs: tuple[ToolSpec, ...] = ()
        self.tools: dict[str, types.Tool] = {}
        """All that it lists, offered or not, by their bare names."""
        self._server, self._on_change = server, on_change
        self._title = f"The MCP server '{server.name}'"
        self._session: ClientSession | None = None
        self._requests = OpenRequests(lambda asked: question_of(asked, self._server))
        self.is_stale = self._may_be_stale = self._announces_changes = False
        self._stderr = StderrTail()
        self._statuses: list[int] = []
        self._junk: list[str] = []
        self._failure: str | None = None
        self._error: Exception | None = None
        self._settled, self._ended = asyncio.Event(), asyncio.Event()
        # Cancelling the task itself would cut short the SDK's killing of the process.
        self._scope = anyio.CancelScope()
        self._task = asyncio.create_task(self._live())

    async def start(self) -> None:
        """Wait until the tools are listed. Raises ToolUnavailable."""
        try:
            await asyncio.wait_for(self._settled.wait(), self._server.start_seconds)
        except TimeoutError:
            self._failure = f"it gave no answer within {self._server.start_seconds:g} s (its start_timeout)"
        except asyncio.CancelledError:
            self._scope.cancel()
            raise
        if self._session and not self._failure:
            return
        await self.stop()
        junk = f" It printed '{self._junk[0]}', which is not MCP." if self._junk else ""
        verb = "didn't start" if self._server.transport == "stdio" else "can't be used"
        raise ToolUnavailable(
            f"{self._title} {verb}: {self._failure or 'it stopped'}.{junk} "
            f"{way_out(self._error, self._server, self._statuses)}{await self._last_words()}"
        )

    async def is_usable(self) -> bool:
        """Whether it is alive, with `specs` up to date."""
        # A server that takes one request at a time would seem dead while a call is out.
        if self._session and (self.is_stale or (self._may_be_stale and self._requests.is_empty)):
            try:
                await asyncio.wait_for(self._list_tools(self._session), self._server.start_seconds)
            except Exception:
                return False
        return self._session is not None

    async def call(
        self, name: str, arguments: Arguments, inquiry: Inquiry | None = None, *, has_effect: bool
    ) -> ToolResult:
        """With an inquiry, it goes on with the call that raised that. Raises InputNeeded."""
        if inquiry and inquiry.ticket:
            return await self._requests.go_on(inquiry)
        return await self._requests.send(partial(self._rounds, name, arguments, inquiry, has_effect))

    async def stop(self) -> None:
        self._session = None
        self._scope.cancel()
        if not self._task.done():
            await asyncio.wait([self._task], timeout=_STOP_SECONDS)

    async def _rounds(
        self, name: str, arguments: Arguments, inquiry: Inquiry | None, has_effect: bool
    ) -> ToolResult:
        """In the 2026 protocol, a server that is not ready is asked again, with the state that it gave."""
        deadline, pause = time.monotonic() + self._server.timeout, _FIRST_PAUSE_SECONDS
        answer = await self._round(name, arguments, inquiry, has_effect)
        while isinstance(answer, types.InputRequiredResult):
            if requests := answer.input_requests:
                questions = {}
                for key, each in requests.items():
                    if not isinstance(each, types.ElicitRequest):
                        cause = "it asks for a model or for roots, and gets neither"
                        return self._broken_down(name, cause, has_effect)
                    questions[key] = question_of(each.params, self._server)
                raise InputNeeded(Inquiry(questions=questions, state=answer.request_state))
            # Without a state, the same request would be a second call.
            if answer.request_state is None or time.monotonic() > deadline:
                return self._broken_down(name, "it never got ready", has_effect)
            await asyncio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
            again = Inquiry(questions={}, state=answer.request_state)
            try:
                answer = await self._round(name, arguments, again, has_effect)
            except ToolUnavailable as error:
                raise OutcomeUnknown(f"'{name}' was begun, and may have taken effect. {error}") from None
        self._may_be_stale |= has_effect and not self._announces_changes
        return answer

    async def _round(
        self, name: str, arguments: Arguments, inquiry: Inquiry | None, has_effect: bool
    ) -> ToolResult | types.InputRequiredResult:
        if self._session is None:
            raise ToolUnavailable(
                f"{self._title} has stopped, so '{name}' was not sent. "
                f"Resume to connect again.{await self._last_words()}"
            )
        pairs = zip(inquiry.questions.items(), inquiry.answers, strict=True) if inquiry else ()
        answers: types.InputResponses = {key: answer_of(question, given) for (key, question), given in pairs}
        statuses: list[int] = []
        http_statuses.set(statuses)
        try:
            # Not `Client.call_tool`, which sends a call again after some errors.
            answer = await self._session.call_tool(
                name,
                arguments,
                input_responses=answers or None,
                request_state=inquiry.state if inquiry else None,
                allow_input_required=True,
            )
        except Exception as error:
            result = await self._failed(name, error, statuses)
            # To refuse a later round, as for a state that has expired, says nothing of the earlier ones.
            has_broken_down = bool(inquiry) or (isinstance(error, MCPError) and is_breakdown(error, statuses))
        else:
            if isinstance(answer, types.InputRequiredResult):
                return answer
            schema = self.tools[name].output_schema if name in self.tools else None
            result, has_broken_down = await result_of(answer, schema, self._server), False
        if has_effect and result.is_error and (has_broken_down or tells_of_breakdown(str(result.value))):
            cause = last_lines(str(result.value), self._server).rstrip(".")
            return self._broken_down(name, cause, has_effect)
        return result

    def _broken_down(self, name: str, cause: str, has_effect: bool) -> ToolResult:
        """Where the call has no effect, that is an error result like any other."""
        message = f"{self._title} failed in '{name}': {cause}."
        if has_effect:
            raise OutcomeUnknown(f"{message} It may have taken effect.")
        return error_result(message, self._server)

    async def _live(self) -> None:
        http_statuses.set(self._statuses)
        try:
            with self._scope:
                await self._serve_over_a_known_transport()
        except Exception as error:
            self._error = error
            self._failure = self._failure or cause_of(error, self._server, self._statuses)
        finally:
            self._session = None
            self._settled.set()

    async def _serve_over_a_known_transport(self) -> None:
        try:
            await self._serve_in_a_known_dialect()
        except Exception as error:
            is_refused = self._statuses[-1:] in ([400], [404], [405]) and not self._settled.is_set()
            if not (is_refused and self._server.may_be_sse):
                raise
            http_statuses.set([])
            self._ended.clear()
            try:
                await self._serve("legacy", replace(self._server, transport="sse"))
            except Exception:
                raise error from None

    async def _serve_in_a_known_dialect(self) -> None:
        if self._server.protocol != "auto":
            return await self._serve("legacy" if self._server.protocol == "2025" else "auto", self._server)
        # Many older stdio servers exit or stay silent at the newer protocol's probe, so it comes second.
        if self._server.transport != "http":
            try:
                return await self._serve("legacy", self._server)
            except Exception as error:
                refusal = innermost(error)
                if not isinstance(refusal, MCPError) or isinstance(refusal, ConnectionClosedError):
                    raise
        self._ended.clear()
        return await self._serve("auto", self._server)

    async def _serve(self, mode: str, reached_as: McpServer) -> None:
        async with (
            Client(
                open_transport(reached_as, self._stderr, self._end, self._keep_secret),
                mode=mode,
                cache=None,
                # A result that breaks its schema is still the only record of an effect.
                validate_tool_results=False,
                message_handler=self._notice,
                middleware=[mending],
                elicitation_callback=self._requests.on_question,
                client_info=types.Implementation(name="ropeteam", version=version("ropeteam")),
            ) as client,
            anyio.create_task_group() as beside,
        ):
            offer, self.instructions = client.server_capabilities.tools, client.instructions or ""
            self._announces_changes = bool(offer and offer.list_changed)
            if offer and client.session.discover_result:
                beside.start_soon(self._listen, client)
            try:
                await self._list_tools(client.session)
            except MCPError as error:
                # A server with only prompts or resources must not keep the others from working.
                if error.code != types.METHOD_NOT_FOUND or offer is not None:
                    raise
            self._session = None if self._ended.is_set() else client.session
            self._settled.set()
            await self._ended.wait()
            beside.cancel_scope.cancel()

    async def _listen(self, client: Client) -> None:
        """In the 2026 protocol, changes are only told to those who listen."""
        while True:
            http_statuses.set([])
            try:
                async with client.listen(tools_list_changed=True) as changes:
                    self._announces_changes = bool(changes.honored.tools_list_changed)
                    self._may_be_stale = True  # For what changed while nobody listened.
                    async for _ in changes:
                        self._note_change()
            except Exception as error:
                if isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError):
                    self._announces_changes = False
                    return
            self._announces_changes, self._may_be_stale = False, True
            await asyncio.sleep(_RELISTEN_SECONDS)

    def _note_change(self) -> None:
        self.is_stale = True
        self._on_change()

    def _keep_secret(self, token: str) -> None:
        if token not in self._server.tokens:
            self._server = replace(self._server, tokens=self._server.tokens | {token})

    def _end(self) -> None:
        self._session = None
        self._ended.set()

    async def _list_tools(self, session: ClientSession) -> None:
        self.is_stale = self._may_be_stale = False
        tools: dict[str, types.Tool] = {}
        cursor: str | None = None
        empty_pages = 0
        while empty_pages < _MAX_EMPTY_PAGES:
            page = await session.list_tools(params=types.PaginatedRequestParams(cursor=cursor))
            empty_pages += all(tool.name in tools for tool in page.tools)
            tools |= {tool.name: tool for tool in page.tools}
            if len(tools) > MAX_TOOLS:
                raise ToolUnavailable(f"it has more than the limit of {MAX_TOOLS:,} tools")
            cursor = page.next_cursor
            if cursor is None:
                if tools != self.tools:
                    offered = (tool for tool in tools.values() if self._server.offers(tool.name))
                    self.tools, self.specs = tools, tuple(spec_of(tool, self._server) for tool in offered)
                return
        raise ToolUnavailable("its list of tools never ends")

    async def _notice(self, message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self._note_change()
        elif isinstance(message, ValidationError) and not self._settled.is_set():
            if line := last_lines(str(message.errors()[0]["input"]), self._server):
                self._junk.append(line)
            if len(self._junk) > _MAX_JUNK_LINES:
                self._failure = "it only prints other text"
                self._settled.set()

    async def _failed(self, name: str, error: Exception, statuses: list[int]) -> ToolResult:
        fate = call_fate(error, statuses)
        if fate == "refused" and isinstance(error, MCPError):
            detail = f" ({error.data})" if error.data else ""
            return error_result(error.message + detail, self._server)
        # The next `open` asks for the tools again, which shows whether the server is still there.
        self.is_stale = True
        cause = cause_of(error, self._server, statuses)
        if fate == "not_sent":
            raise ToolUnavailable(
                f"{self._title} didn't take '{name}': {cause}. {way_out(error, self._server, statuses)}"
            ) from None
        raise OutcomeUnknown(
            f"{self._title} gave no result for '{name}': {cause}. "
            f"The call may have taken effect.{await self._last_words()}"
        ) from None

    async def _last_words(self) -> str:
        for _ in range(20):
            if not self._stderr.is_complete:
                await asyncio.sleep(0.01)
        lines = last_lines(self._stderr.text, self._server)
        return f" Its last lines on stderr:\n  {lines}" if lines else ""
