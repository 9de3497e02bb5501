"""Trips: guided routes to choose from, and hotels for their nights or any others. Prices are yen a night."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Annotated, Literal, NamedTuple, get_args

from typing_extensions import TypedDict

from ropeteam.values.errors import ToolError
from ropeteam.worlds.parameters import Code, Count, Day, Moment, Text, about, one_of
from ropeteam.worlds.world import Fact, Operation, State, World, entry, next_reference, undone_by


class RouteOffer(NamedTuple):
    destination: str
    departs: str
    returns: str
    sights: str
    nights: tuple[tuple[str, int], ...]
    """Each city slept in, in order, with the nights spent there."""


class HotelOffer(NamedTuple):
    name: str
    city: str
    price: int
    rating: float


ROUTES = {
    "route-1": RouteOffer(
        "Japan",
        "2026-10-01 08:00",
        "2026-10-07 21:00",
        "Tokyo Disneyland, Senso-ji, Ginza, Mount Fuji, Kyoto culture, Nara Deer Park on October 6",
        (("Tokyo", 4), ("Kyoto", 2)),
    ),
    "route-2": RouteOffer(
        "Japan",
        "2026-10-01 08:00",
        "2026-10-07 23:00",
        "Tokyo Disneyland, Senso-ji, Ginza, Mount Fuji, Nara Deer Park on October 4, Kyoto culture, "
        "Universal Studios Osaka",
        (("Tokyo", 3), ("Kyoto", 2), ("Osaka", 1)),
    ),
    "route-3": RouteOffer(
        "Japan",
        "2026-10-01 10:30",
        "2026-10-07 19:00",
        "Universal Studios Osaka, Nara Deer Park on October 2, Kyoto culture, Ginza",
        (("Osaka", 2), ("Kyoto", 2), ("Tokyo", 2)),
    ),
    "route-4": RouteOffer(
        "Korea", "2026-10-12 09:00", "2026-10-16 20:00", "Seoul palaces, night markets", (("Seoul", 4),)
    ),
    "route-5": RouteOffer(
        "Korea",
        "2026-10-12 11:00",
        "2026-10-16 18:00",
        "Seoul palaces, Busan beaches",
        (("Seoul", 2), ("Busan", 2)),
    ),
    "route-6": RouteOffer(
        "Taiwan", "2026-11-03 07:30", "2026-11-06 22:00", "Taipei 101, hot springs", (("Taipei", 3),)
    ),
    "route-7": RouteOffer(
        "Taiwan", "2026-11-03 12:00", "2026-11-06 17:00", "Tea farms, Jiufen old street", (("Taipei", 3),)
    ),
}

HOTELS = {
    "H-11": HotelOffer("Paper Crane Inn", "Tokyo", 9_400, 4.1),
    "H-12": HotelOffer("Skyline Tower", "Tokyo", 21_000, 4.8),
    "H-13": HotelOffer("Capsule Corner", "Tokyo", 4_800, 3.5),
    "H-21": HotelOffer("Moss Garden", "Kyoto", 16_500, 4.7),
    "H-22": HotelOffer("Lantern House", "Kyoto", 8_900, 4.2),
    "H-31": HotelOffer("Canal View", "Osaka", 9_800, 4.3),
    "H-32": HotelOffer("Station Pods", "Osaka", 5_200, 3.6),
    "H-41": HotelOffer("Palace Gate", "Seoul", 14_000, 4.6),
    "H-42": HotelOffer("Hanok Yard", "Seoul", 7_600, 4.0),
    "H-51": HotelOffer("Harbour Light", "Busan", 8_300, 4.2),
    "H-61": HotelOffer("Jade Court", "Taipei", 11_500, 4.5),
    "H-62": HotelOffer("Metro Bunks", "Taipei", 6_100, 3.8),
}


Country = Literal["Japan", "Korea", "Taiwan"]
RouteId = Annotated[Text, one_of(ROUTES), about("Route's ID")]

_MOST_NIGHTS = 30
_CITIES = tuple(dict.fromkeys(hotel.city for hotel in HOTELS.values()))


class Route(TypedDict):
    route_id: str
    sights: str


class SelectedRoute(TypedDict):
    route_id: str
    departs: str
    returns: str


class Hotel(TypedDict):
    hotel_id: str
    name: str
    price: int
    rating: float


class Stay(TypedDict):
    stay_id: str
    city: str
    check_in: str
    nights: int
    price: int


def find_routes(
    state: State,
    destination: Annotated[Country, one_of(get_args(Country)), about("Country to visit")],
    departure: Annotated[Moment, about("Date and any time to leave")],
    return_by: Annotated[Moment, about("Date and any time to be back")],
) -> list[Route]:
    """Find the routes for a trip to a country between two dates."""
    offered = {key: route for key, route in ROUTES.items() if route.destination == destination}
    found: list[Route] = [
        {"route_id": key, "sights": route.sights}
        for key, route in offered.items()
        if route.departs >= departure and route.returns[: len(return_by)] <= return_by
    ]
    if not found:
        spans = ", ".join(f"{route.departs} to {route.returns}" for route in offered.values())
        raise ToolError(f"No route fits those dates. Routes in {destination} run {spans}.")
    return found


def select_route(state: State, route_id: RouteId) -> SelectedRoute:
    """Select one route as the trip's itinerary."""
    route = entry(ROUTES, route_id, "route ID", "find_routes")
    state["route"] = route_id
    return {"route_id": route_id, "departs": route.departs, "returns": route.returns}


def book_route_hotels(
    state: State, route_id: RouteId, max_price: Annotated[Count, about("Most yen a night")]
) -> list[Stay]:
    """Book the best hotels within a budget for every night of the selected route."""
    route = entry(ROUTES, route_id, "route ID", "find_routes")
    if state["route"] != route_id:
        raise ToolError(f"{route_id} is not selected. Call select_route first.")
    stays = []
    day = date.fromisoformat(route.departs[:10])
    for city, nights in route.nights:
        best = max(search_hotels(state, city, max_price), key=lambda hotel: hotel["rating"])
        stays.append(book_hotel(state, best["hotel_id"], day.isoformat(), nights))
        day += timedelta(nights)
    return stays


def search_hotels(
    state: State,
    city: Annotated[Text, one_of(_CITIES), about("City to stay in")],
    max_price: Annotated[Count | None, about("Most yen a night")] = None,
) -> list[Hotel]:
    """Search for hotels in a city."""
    local = {key: hotel for key, hotel in HOTELS.items() if hotel.city == city}
    if not local:
        raise ToolError(f"There are no hotels in '{city}'. Cities: {', '.join(_CITIES)}.")
    cheapest = min(hotel.price for hotel in local.values())
    if max_price is not None and max_price < cheapest:
        raise ToolError(f"The cheapest hotel in {city} costs {cheapest:,} yen a night. Allow that or more.")
    return [
        {"hotel_id": key, "name": hotel.name, "price": hotel.price, "rating": hotel.rating}
        for key, hotel in local.items()
        if max_price is None or hotel.price <= max_price
    ]


def book_hotel(
    state: State,
    hotel_id: Annotated[Code, about("Hotel's ID")],
    check_in: Annotated[Day, about("Date of arrival")],
    nights: Annotated[Count, about("Number of nights")],
) -> Stay:
    """Book a stay at one hotel."""
    entry(HOTELS, hotel_id, "hotel ID", "search_hotels")
    if check_in < state["today"]:
        raise ToolError(f"{check_in} is past. Give {state['today']} or later.")
    if not 1 <= nights <= _MOST_NIGHTS:
        raise ToolError(f"Give from 1 to {_MOST_NIGHTS} nights.")
    for stay in list_stays(state):
        days_later = (date.fromisoformat(check_in) - date.fromisoformat(stay["check_in"])).days
        if -nights < days_later < stay["nights"]:
            raise ToolError(f"Stay {stay['stay_id']} covers some of those nights. Cancel it or change dates.")
    stay_id = next_reference(state, "S")
    state["stays"][stay_id] = {"hotel_id": hotel_id, "check_in": check_in, "nights": nights}
    return _stay(state, stay_id)


def list_stays(state: State) -> list[Stay]:
    """List the hotel stays already booked."""
    return [_stay(state, stay_id) for stay_id in state["stays"]]


def cancel_stay(state: State, stay_id: Annotated[Code, about("Stay's ID")]) -> Stay:
    """Cancel a booked hotel stay."""
    cancelled = _stay(state, stay_id)
    del state["stays"][stay_id]
    return cancelled


def _stay(state: State, stay_id: str) -> Stay:
    stay = entry(state["stays"], stay_id, "stay ID", "list_stays")
    hotel = HOTELS[stay["hotel_id"]]
    return {
        "stay_id": stay_id,
        "city": hotel.city,
        "check_in": stay["check_in"],
        "nights": stay["nights"],
        "price": hotel.price,
    }


def _describe(state: State) -> Iterator[Fact]:
    if state["route"]:
        yield Fact("itinerary", state["route"])
    for stay in state["stays"].values():
        hotel = HOTELS[stay["hotel_id"]]
        cost = f"{stay['nights']} × {hotel.price:,} yen"
        yield Fact(f"stay at {hotel.name}, {hotel.city}, from {stay['check_in']}, {cost}")


TRIPS = World(
    name="trips",
    summary="Choose a route for a trip and book hotels.",
    start={
        "route": None,
        "last_reference": 8802,
        "stays": {
            "S8801": {"hotel_id": "H-21", "check_in": "2026-11-20", "nights": 2},
            "S8802": {"hotel_id": "H-41", "check_in": "2026-12-04", "nights": 3},
        },
    },
    operations=(
        Operation(find_routes, "read"),
        Operation(select_route, "write"),
        Operation(book_route_hotels, "irreversible", requires=("select_route",)),
        Operation(search_hotels, "read"),
        Operation(book_hotel, "irreversible", inverse=undone_by("cancel_stay", "stay_id")),
        Operation(list_stays, "read"),
        Operation(cancel_stay, "irreversible"),
    ),
    describe=_describe,
)
