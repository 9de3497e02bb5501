"""A simulated service: plain functions over a JSON state, that state in words, and a room's own copy."""

import copy
import inspect
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar, cast, get_type_hints

from pydantic import TypeAdapter, ValidationError

from ropeteam.tools.decorator import Tool
from ropeteam.values.base import Arguments, Json
from ropeteam.values.errors import ToolError
from ropeteam.values.tool import Call, Effect, Preview, ToolResult, ToolSpec

TODAY = date(2026, 9, 15)

State = dict[str, Any]
Entry = TypeVar("Entry")


class Fact(NamedTuple):
    label: str
    value: str = ""
    wording: str = ""
    """Free text, which two right runs may word differently."""
    matters: bool = True
    """False for what a score ignores, such as being logged in."""


def changes(before: Iterable[Fact], after: Iterable[Fact]) -> tuple[str, ...]:
    """A line for each fact that went, changed or came."""
    old, new = Counter(before), Counter(after)
    came = list((new - old).elements())
    lines = []
    for gone in (old - new).elements():
        successor = next((fact for fact in came if fact.label == gone.label), None)
        if successor:
            came.remove(successor)
            lines.append(f"{gone.label} {gone.value} → {successor.value}")
        else:
            lines.append(f"− {_line(gone)}")
    return (*lines, *(f"+ {_line(fact)}" for fact in came))


def _line(fact: Fact) -> str:
    return " ".join(part for part in (fact.label, fact.value, fact.wording and f"({fact.wording})") if part)


@dataclass(frozen=True)
class Operation:
    """A world's tool. Its function takes the state first, changes it in place and refuses by ToolError."""

    function: Callable[..., Any]
    effect: Effect
    requires: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()
    free_text: tuple[str, ...] = ()
    """Parameters that have no one right wording."""
    inverse: Callable[[Any], Call] | None = None
    """From the call's result to the call that undoes it."""
    home: str = ""
    """The world that it came from, where several are joined."""

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def _readers(self) -> dict[str, tuple[TypeAdapter[Any], Any]]:
        hints = get_type_hints(self.function, include_extras=True)
        _, *parameters = inspect.signature(self.function).parameters.values()
        return {each.name: (TypeAdapter(hints[each.name]), each.default) for each in parameters}

    def read(self, name: str, value: Json, today: date) -> Json:
        """One argument in the spelling that the function gets."""
        if name not in self._readers:
            raise ToolError(f"{self.name} has no '{name}'. It takes {', '.join(self._readers) or 'nothing'}.")
        reader, default = self._readers[name]
        if value is None and default is inspect.Parameter.empty:
            raise ToolError(f"{self.name} needs '{name}'.")
        try:
            return cast(Json, default if value is None else reader.validate_python(value, context=today))
        except ValidationError as error:
            problem = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise ToolError(f"'{name}' can't be used. {problem}.") from None

    def read_all(self, arguments: Arguments, today: date) -> Arguments:
        return {name: self.read(name, arguments.get(name), today) for name in [*arguments, *self._readers]}


@dataclass(frozen=True, eq=False)
class World:
    name: str
    summary: str
    start: State
    operations: tuple[Operation, ...]
    describe: Callable[[State], Iterable[Fact]]
    today: date = TODAY

    @cached_property
    def tools(self) -> tuple[ToolSpec, ...]:
        specs = []
        for each in self.operations:
            stateless = partial(each.function, None)  # The state is no parameter of the tool.
            tool = Tool(
                stateless, name=each.name, effect=each.effect, requires=each.requires, secrets=each.secrets
            )
            own = {"home": f"world:{each.home or self.name}", "has_inverse": each.inverse is not None}
            specs.append(tool.spec.model_copy(update=own))
        return tuple(specs)

    def operation(self, name: str) -> Operation | None:
        return next((each for each in self.operations if each.name == name), None)

    def first_state(self) -> Json:
        return {"today": self.today.isoformat(), **copy.deepcopy(self.start)}

    def facts(self, state: Json) -> list[Fact]:
        return list(self.describe(cast(State, state)))

    def run(self, state: Json, call: Call) -> tuple[Json, ToolResult]:
        """The state after a call, and its result. The given state is never changed."""
        operation = self.operation(call.tool)
        draft = cast(State, copy.deepcopy(state))
        try:
            if operation is None:
                names = ", ".join(each.name for each in self.operations)
                raise ToolError(f"The {self.name} world has no tool '{call.tool}'. It has {names}.")
            value = operation.function(draft, **operation.read_all(call.arguments, today_in(draft)))
        except ToolError as error:
            return state, ToolResult(value=str(error), is_error=True)
        return draft, ToolResult(value=copy.deepcopy(value))


def today_in(state: State) -> date:
    return date.fromisoformat(state["today"])


def entry(table: Mapping[str, Entry], key: str, what: str, finder: str) -> Entry:
    """The entry with this key, or a refusal that names the tool that finds keys."""
    if key not in table:
        raise ToolError(f"There is no {what} '{key}'. Get one from {finder}.")
    return table[key]


def next_reference(state: State, prefix: str) -> str:
    state["last_reference"] += 1
    return f"{prefix}{state['last_reference']}"


def undone_by(tool: str, *same: str, **renamed: str) -> Callable[[Any], Call]:
    """An inverse whose arguments are in the call's result, under the same names or under others."""
    keys = {name: name for name in same} | renamed
    return lambda result: Call(tool=tool, arguments={name: result[key] for name, key in keys.items()})


class WorldCopy:
    """A ToolSource. A call replaces `state` and leaves the old object alone, so a log can hold it."""

    def __init__(self, world: World, state: Json | None = None) -> None:
        self.world = world
        self.state: Json = world.first_state() if state is None else state

    async def open(self) -> Sequence[ToolSpec]:
        return self.world.tools

    async def call(self, call: Call) -> ToolResult:
        self.state, result = self.world.run(self.state, call)
        return result

    async def preview(self, call: Call) -> Preview:
        after, result = self.world.run(self.state, call)
        if result.is_error:
            return Preview(error=str(result.value))
        return Preview(changes=changes(self.world.facts(self.state), self.world.facts(after)))

    async def inverse(self, call: Call, result: Json) -> Call | None:
        operation = self.world.operation(call.tool)
        if operation is None or operation.inverse is None:
            return None
        try:
            return operation.inverse(result)
        except (KeyError, TypeError):
            # A person who settles an unknown call may give any result, or none.
            return None

    async def close(self) -> None:
        """A copy holds nothing open."""
