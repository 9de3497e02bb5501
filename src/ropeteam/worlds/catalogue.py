"""The worlds by name."""

from ropeteam.values.errors import BadInput
from ropeteam.worlds.alarms import ALARMS
from ropeteam.worlds.cards import CARDS
from ropeteam.worlds.exchange import EXCHANGE
from ropeteam.worlds.flights import FLIGHTS
from ropeteam.worlds.joining import joined
from ropeteam.worlds.repairs import REPAIRS
from ropeteam.worlds.trips import TRIPS
from ropeteam.worlds.world import World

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
