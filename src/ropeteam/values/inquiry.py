"""What a server asks of a person before it finishes a call. MCP calls this elicitation."""

from collections.abc import Callable, Coroutine
from typing import Any

from ropeteam.values.base import Arguments, Frozen
from ropeteam.values.errors import RopeteamError
from ropeteam.values.tool import Call, ToolResult, ToolSpec


class ServerQuestion(Frozen):
    message: str
    form: ToolSpec
    """Its fields, as a tool's parameters. With none, it takes a yes or a no."""
    url: str = ""
    """A page on which the person is to do something first."""


class Inquiry(Frozen):
    questions: dict[str, ServerQuestion]
    """By the server's keys."""
    answers: tuple[Arguments | None, ...] = ()
    """In the questions' order. None declines."""
    state: str | None = None
    """In the 2026 protocol the request is over, and any connection can go on from this."""
    ticket: str | None = None
    """In the 2025 protocol the request stays open, and only the connection that knows this can answer."""

    @property
    def next_question(self) -> ServerQuestion | None:
        return next(iter(list(self.questions.values())[len(self.answers) :]), None)


class Continuation(Call):
    """Goes on with a call, with the answers to its inquiry. It never starts the call afresh."""

    inquiry: Inquiry


class InputNeeded(RopeteamError):
    """The call was sent, and its server asks something. A `Continuation` takes the answers to it."""

    def __init__(
        self, inquiry: Inquiry, late: Callable[[], Coroutine[Any, Any, ToolResult]] | None = None
    ) -> None:
        super().__init__("The server asks a question in mid-call.")
        self.inquiry = inquiry
        self.late = late
        """Gives the result if the server finishes the call unanswered, and raises otherwise."""
