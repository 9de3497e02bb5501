"""The worlds by name, and all of them as one, in which each keeps a state of its own.

So no two worlds may have a tool of the same name.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import wraps
from typing import Any

from ropeteam.values.errors import BadInput
from ropeteam.worlds.alarms import ALARMS
from ropeteam.worlds.cards import CARDS
from ropeteam.worlds.exchange import EXCHANGE
from ropeteam.worlds.flights import FLIGHTS
from ropeteam.worlds.repairs import REPAIRS
from ropeteam.worlds.trips import TRIPS
from ropeteam.worlds.world import Fact, Operation, State, World

_ALIASES = {
    EXCHANGE: ("currency", "currencies", "currencyexchange", "forex", "fx"),
    CARDS: ("creditcard", "credit"),
    REPAIRS: ("repairbooking", "appliance"),
    ALARMS: ("alarmclock", "clock"),
    FLIGHTS: ("flightbooking", "airline"),
    TRIPS: ("travel", "hotel"),
}

WORLD_NAMES = tuple(world.name for world in _ALIASES)


def _confined(operation: Operation, world: str) -> Operation:
    """It sees only its own world's state."""

    @wraps(operation.function)
    def function(state: State, /, **arguments: Any) -> Any:
        return operation.function(state[world], **arguments)

    return replace(operation, function=function, home=world)


def _describe(state: State) -> Iterator[Fact]:
    for world in _ALIASES:
        yield from world.describe(state[world.name])


ALL = World(
    name="all",
    summary=f"All the worlds at once: {', '.join(WORLD_NAMES)}.",
    start={world.name: world.first_state() for world in _ALIASES},
    operations=tuple(_confined(each, world.name) for world in _ALIASES for each in world.operations),
    describe=_describe,
)


def find_world(name: str) -> World:
    wanted = "".join(filter(str.isalnum, name.casefold())).removesuffix("s")
    for world, aliases in (*_ALIASES.items(), (ALL, ("allworlds",))):
        if any(wanted == each.removesuffix("s") for each in (world.name, *aliases)):
            return world
    raise BadInput(
        f"There is no world named '{name}'. The worlds are {', '.join(WORLD_NAMES)}. '{ALL.name}' joins them."
    )
