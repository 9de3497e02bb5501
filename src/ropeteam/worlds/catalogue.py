"""The worlds by name, and all of them as one, in which each keeps a state of its own."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any

from ropeteam.values.errors import BadInput
from ropeteam.values.tool import Call
from ropeteam.worlds.alarms import ALARMS
from ropeteam.worlds.cards import CARDS
from ropeteam.worlds.exchange import EXCHANGE
from ropeteam.worlds.flights import FLIGHTS
from ropeteam.worlds.repairs import REPAIRS
from ropeteam.worlds.trips import TRIPS
from ropeteam.worlds.world import Fact, Operation, State, World


def joined(name: str, summary: str, worlds: Sequence[World]) -> World:
    """A tool keeps its name, unless two worlds have it: each then puts its own name in front."""
    (today,) = {world.today for world in worlds}  # A room has one date.
    uses = Counter(each.name for world in worlds for each in world.operations)
    operations: list[Operation] = []
    for world in worlds:
        own = [each.name for each in world.operations]
        names = {tool: tool if uses[tool] == 1 else f"{world.name}_{tool}" for tool in own}
        operations += [_confined(each, world.name, names) for each in world.operations]

    def describe(state: State) -> Iterator[Fact]:
        for world in worlds:
            yield from world.describe(state[world.name])

    start = {world.name: world.first_state() for world in worlds}
    return World(name, summary, start, tuple(operations), describe, today)


def _confined(operation: Operation, world: str, names: Mapping[str, str]) -> Operation:
    """It sees only its own world's state, and names only its own world's tools."""

    @wraps(operation.function)
    def function(state: State, /, **arguments: Any) -> Any:
        return operation.function(state[world], **arguments)

    def inverse(result: Any) -> Call:
        assert operation.inverse
        call = operation.inverse(result)
        return Call(tool=names[call.tool], arguments=call.arguments)

    function.__name__ = names[operation.name]
    return replace(
        operation,
        function=function,
        requires=tuple(names[each] for each in operation.requires),
        inverse=inverse if operation.inverse else None,
        home=world,
    )


_ALIASES = {
    EXCHANGE: ("currency", "currencies", "currencyexchange", "forex", "fx"),
    CARDS: ("creditcard", "credit"),
    REPAIRS: ("repairbooking", "appliance"),
    ALARMS: ("alarmclock", "clock"),
    FLIGHTS: ("flightbooking", "airline"),
    TRIPS: ("travel", "hotel"),
}

WORLD_NAMES = tuple(world.name for world in _ALIASES)
ALL = joined("all", f"All the worlds at once: {', '.join(WORLD_NAMES)}.", list(_ALIASES))


def find_world(name: str) -> World:
    wanted = "".join(filter(str.isalnum, name.casefold())).removesuffix("s")
    for world, aliases in (*_ALIASES.items(), (ALL, ("allworlds",))):
        if any(wanted == each.removesuffix("s") for each in (world.name, *aliases)):
            return world
    raise BadInput(
        f"There is no world named '{name}'. The worlds are {', '.join(WORLD_NAMES)}. '{ALL.name}' joins them."
    )
