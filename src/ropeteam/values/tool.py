"""Tools as the rest of the system sees them, wherever they come from."""

import difflib
import hashlib
import json
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, Literal, Protocol, get_args

from pydantic import Field

from ropeteam.values.base import Arguments, Frozen, Json
from ropeteam.values.errors import BadInput, RopeteamError
from ropeteam.values.shapes import COMPOSING, field_names, with_all_properties

Effect = Literal["read", "write", "irreversible"]
"""`irreversible` covers money, messages to others and deletion."""

EFFECTS: tuple[Effect, ...] = get_args(Effect)

DEFAULT_TIMEOUT_SECONDS = 60.0


class ToolSpec(Frozen):
    name: str
    """`server.tool` for an MCP tool, else the bare name."""
    description: str = ""
    parameters: dict[str, Any] = Field(default_factory=lambda: {"type": "object", "properties": {}})
    returns: dict[str, Any] | None = None
    """The JSON schema of its result, where it is known."""
    effect: Effect = "irreversible"
    effect_basis: Literal["declared", "hinted", "inferred"] = "inferred"
    requires: tuple[str, ...] = ()
    """Tools that must have run before this one."""
    secrets: tuple[str, ...] = ()
    """Parameters whose values are never shown."""
    server: str = ""
    """The MCP server's name."""
    home: str = ""
    """What answers its calls, as a text or digest that changes when the server does and holds no secret."""
    timeout: float = DEFAULT_TIMEOUT_SECONDS
    has_inverse: bool = False

    @property
    def bare_name(self) -> str:
        return self.name.removeprefix(f"{self.server}.") if self.server else self.name

    @property
    def properties(self) -> dict[str, dict[str, Any]]:
        listed = self._shape.get("properties") or {}
        return {name: schema if isinstance(schema, dict) else {} for name, schema in listed.items()}

    @property
    def required(self) -> tuple[str, ...]:
        return tuple(self._shape.get("required") or ())

    @property
    def defaults(self) -> Arguments:
        return {
            name: each["default"] for name, each in self.properties.items() if each.get("default") is not None
        }

    @property
    def _shape(self) -> dict[str, Any]:
        schema = self.parameters
        return schema if COMPOSING.isdisjoint(schema) else with_all_properties(schema, schema)

    @property
    def result_fields(self) -> list[str]:
        """The names of all the fields in its result, where its schema says."""
        return field_names(self.returns, self.returns or {})

    @property
    def fingerprint(self) -> str:
        """What an approval binds, beside the arguments: the server, the name and the schema."""
        bound = json.dumps([self.home, self.name, self.parameters], sort_keys=True)
        return hashlib.sha256(bound.encode()).hexdigest()[:16]


class Call(Frozen):
    tool: str
    arguments: Arguments = Field(default_factory=dict)


class ToolResult(Frozen):
    value: Json = None
    """Structured content where the tool gave some, else its text. For an error, the message."""
    is_error: bool = False
    beside: tuple[Json, ...] = ()
    """The content blocks of an MCP result that `value` doesn't hold."""
    whole: dict[str, Any] | None = Field(default=None, repr=False)
    """An MCP result as the server sent it, but for its secrets. None where it is over the size limit."""


class Preview(Frozen):
    changes: tuple[str, ...] = ()
    """A line for each thing that the call would change: "savings 90,325.40 → 78,325.40"."""
    error: str | None = None
    """Why the call would be refused."""
    diff: str = Field(default="", exclude_if=lambda diff: not diff)
    """What it would change in a file, as a unified diff."""
    is_from_reads: bool = Field(default=False, exclude_if=lambda is_from_reads: not is_from_reads)
    """Whether it is worked out from the call and what was read earlier, with no rehearsal."""


class ToolSource(Protocol):
    """A set of Python functions, an MCP server or a world."""

    async def open(self) -> Sequence[ToolSpec]:
        """Connect, unless already connected, and list the tools. Raises ToolUnavailable."""

    async def call(self, call: Call) -> ToolResult:
        """Send one call, once. Raises ToolUnavailable if it was not sent, OutcomeUnknown if it may be.

        InputNeeded says that it was sent, and that its server asks something.
        """

    async def preview(self, call: Call) -> Preview | None:
        """What the call would change, without changing it. None where that can't be known."""

    async def inverse(self, call: Call, result: Json) -> Call | None:
        """The call that undoes a finished one. None where there is none."""

    async def close(self) -> None: ...


def tools_by_name(tools: Sequence[ToolSpec]) -> dict[str, ToolSpec]:
    """Under their bare names and their full ones."""
    return {tool.bare_name: tool for tool in tools} | {tool.name: tool for tool in tools}


def tools_named(name: str, tools: Sequence[ToolSpec]) -> list[ToolSpec]:
    """Those with this full name, or else those with this bare name."""
    return [tool for tool in tools if tool.name == name] or [tool for tool in tools if tool.bare_name == name]


def find_tool(name: str, tools: Sequence[ToolSpec]) -> ToolSpec:
    """The tool with this full name, or with this bare name where that is unique."""
    matches = tools_named(name, tools)
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise BadInput(f"The name '{name}' fits {' and '.join(t.name for t in matches)}. Use the full name.")
    names = tools_by_name(tools)
    close = difflib.get_close_matches(name, names, n=1)
    way_out = "`ropeteam tools` lists the tools on offer."
    way_out = f"Did you mean '{names[close[0]].name}'?" if close else way_out
    raise BadInput(f"There is no tool named '{name}'. {way_out}")


def required_by(tool: ToolSpec, tools: Sequence[ToolSpec]) -> list[ToolSpec]:
    """The tools that this one declares must run first."""
    return [
        other
        for name in tool.requires
        for other in tools
        if name == other.name or (name == other.bare_name and other.server == tool.server)
    ]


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
