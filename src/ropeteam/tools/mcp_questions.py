"""A server's questions in mid-call, and the requests that stay open while a person thinks about them."""

import asyncio
from collections.abc import Callable, Coroutine
from contextvars import ContextVar
from functools import partial
from secrets import token_hex
from typing import Any

from mcp import types

from ropeteam.tools.mcp_server import McpServer
from ropeteam.tools.mcp_values import mended_schema
from ropeteam.tools.secrets import secret_parameters
from ropeteam.values.base import Arguments
from ropeteam.values.errors import OutcomeUnknown
from ropeteam.values.tool import InputNeeded, Inquiry, ServerQuestion, ToolResult, ToolSpec

Answer = types.ElicitResult | types.ErrorData

# An error, since a server may take a refusal to answer as leave to go on with its defaults.
_UNASKED = types.ErrorData(code=types.INVALID_REQUEST, message="Nobody can be asked this now.")
_GONE = (
    "The server asked its question on a connection that has ended, or that another process holds, so the "
    "answer can't reach it. It may have done a part of the call. A retry gives it the same answer."
)


def question_of(asked: types.ElicitRequestParams, server: McpServer) -> ServerQuestion:
    message = server.secrets.text(asked.message)
    if isinstance(asked, types.ElicitRequestURLParams):
        return ServerQuestion(
            message=message, form=ToolSpec(name=server.name), url=server.secrets.text(asked.url)
        )
    schema = mended_schema(server.secrets.value(asked.requested_schema, keeps_keys=True))
    fields = {
        name: _field(part) for name, part in schema.get("properties", {}).items() if isinstance(part, dict)
    }
    takes = {"type": "object", "properties": fields, "required": schema.get("required", [])}
    form = ToolSpec(name=server.name, parameters=takes, secrets=secret_parameters(takes))
    return ServerQuestion(message=message, form=form)


def answer_of(question: ServerQuestion, values: Arguments | None) -> types.ElicitResult:
    if values is None:
        return types.ElicitResult(action="decline")
    return types.ElicitResult.model_validate(
        {"action": "accept", "content": None if question.url else values}
    )


def _field(schema: dict[str, Any]) -> dict[str, Any]:
    """With its choices as an `enum`, and all its words in its description."""
    holder = items if isinstance(items := schema.get("items"), dict) else schema
    options = [each for key in ("oneOf", "anyOf") for each in holder.get(key, ()) if isinstance(each, dict)]
    titles = [(each["const"], each.get("title")) for each in options if "const" in each]
    if isinstance(names := holder.get("enumNames"), list):
        titles += zip(holder.get("enum", ()), names, strict=False)
    if titles:
        holder["enum"] = [value for value, _ in titles]
    legend = ", ".join(f"{value} = {title}" for value, title in titles if title)
    if holder is not schema and not legend:  # A list has no menu to show its choices in.
        legend = ", ".join(map(str, holder.get("enum", ())))
    words = filter(None, (schema.get("description") or schema.get("title"), legend))
    return {**schema, "description": "; ".join(words)}


class _Request:
    def __init__(self, work: Callable[[], Coroutine[Any, Any, ToolResult]]) -> None:
        async def run() -> ToolResult:
            _current.set(self)
            return await work()

        self.asked: asyncio.Future[ServerQuestion] = asyncio.Future()
        self.answer: asyncio.Future[Answer] | None = None
        self.task = asyncio.create_task(run())
        # Looking at the exception keeps asyncio from printing one that nobody waits for any more.
        self.task.add_done_callback(lambda done: done.cancelled() or done.exception())

    @property
    def is_waiting(self) -> bool:
        return self.answer is not None and not self.answer.done()


_current: ContextVar[_Request | None] = ContextVar("current_request", default=None)


class OpenRequests:
    """One connection's calls. In the 2025 protocol, a question comes while its call is still out."""

    def __init__(self, as_question: Callable[[types.ElicitRequestParams], ServerQuestion]) -> None:
        self._as_question = as_question
        self._out: set[_Request] = set()
        self._by_ticket: dict[str, tuple[_Request, asyncio.Future[Answer] | None]] = {}

    @property
    def is_empty(self) -> bool:
        return not self._out

    async def send(self, work: Callable[[], Coroutine[Any, Any, ToolResult]]) -> ToolResult:
        """Raises InputNeeded where the server asks something first."""
        self._out.add(request := _Request(work))
        request.task.add_done_callback(lambda _: self._out.discard(request))
        return await self._outcome(request)

    async def go_on(self, inquiry: Inquiry) -> ToolResult:
        """Give the answer, or an error where the inquiry has none. It sends no call."""
        if inquiry.ticket not in self._by_ticket:
            raise OutcomeUnknown(_GONE)
        request, answer = self._by_ticket.pop(inquiry.ticket)
        if answer and not answer.done():  # The server may have stopped waiting.
            given = map(answer_of, inquiry.questions.values(), inquiry.answers)
            answer.set_result(next(given, _UNASKED))
        return await self._outcome(request)

    async def on_question(self, context: object, params: types.ElicitRequestParams) -> Answer:
        """Only HTTP tells which call a question belongs to. Elsewhere just one call must be at work."""
        known = _current.get()
        askers = [each for each in self._out if known in (None, each) and not each.is_waiting]
        if len(askers) != 1 or askers[0].asked.done():
            return _UNASKED
        askers[0].asked.set_result(self._as_question(params))
        askers[0].answer = answer = asyncio.Future[Answer]()
        return await answer

    async def _outcome(self, request: _Request) -> ToolResult:
        either: list[asyncio.Future[Any]] = [request.task, request.asked]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            request.task.cancel()
            raise
        if request.task.done():
            return request.task.result()
        question, request.asked = request.asked.result(), asyncio.Future()
        self._by_ticket[ticket := token_hex(8)] = request, request.answer
        inquiry = Inquiry(questions={"": question}, ticket=ticket)
        raise InputNeeded(inquiry, late=partial(self._unanswered, request, ticket))

    async def _unanswered(self, request: _Request, ticket: str) -> ToolResult:
        await asyncio.wait([request.task])
        if ticket not in self._by_ticket:
            raise OutcomeUnknown("Whoever answered has the outcome.")
        return request.task.result()
