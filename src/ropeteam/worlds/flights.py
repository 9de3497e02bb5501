"""Flights: a timetable, and bookings paid from travel credit."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple, get_args

from typing_extensions import TypedDict

from ropeteam.values.errors import ToolError
from ropeteam.worlds.parameters import Code, Count, Day, Text, about, one_of
from ropeteam.worlds.world import Fact, Operation, State, World, entry, next_reference, undone_by

PartOfDay = Literal["morning", "afternoon", "evening"]
Seat = Literal["window", "aisle"]


class _Flight(NamedTuple):
    from_city: str
    to_city: str
    date: str
    departs: str
    price: int
    seats: int

    @property
    def part_of_day(self) -> PartOfDay:
        return "morning" if self.departs < "12:00" else "afternoon" if self.departs < "18:00" else "evening"


_BAG_PRICE = 35
_MOST_BAGS = 3
_TIMETABLE = {
    "KL23313": _Flight("London", "Amsterdam", "2026-09-16", "07:15", 142, 6),
    "JL98642": _Flight("London", "Amsterdam", "2026-09-16", "09:40", 118, 2),
    "TB0178": _Flight("London", "Amsterdam", "2026-09-16", "15:20", 96, 9),
    "KL23350": _Flight("Amsterdam", "London", "2026-09-16", "13:05", 104, 7),
    "TB0213": _Flight("Amsterdam", "London", "2026-09-16", "20:30", 131, 4),
    "KL23388": _Flight("Amsterdam", "London", "2026-09-16", "21:55", 89, 0),
    "SM4102": _Flight("London", "Paris", "2026-09-18", "06:50", 155, 3),
    "SM4126": _Flight("London", "Paris", "2026-09-18", "12:35", 87, 8),
    "SM4170": _Flight("London", "Paris", "2026-09-18", "19:10", 121, 5),
    "SM4211": _Flight("Paris", "London", "2026-09-20", "10:25", 93, 6),
    "SM4275": _Flight("Paris", "London", "2026-09-20", "18:45", 138, 2),
    "EX7730": _Flight("London", "Berlin", "2026-09-24", "08:05", 126, 5),
    "EX7764": _Flight("London", "Berlin", "2026-09-25", "11:30", 149, 4),
    "EX7792": _Flight("London", "Berlin", "2026-09-25", "18:20", 112, 7),
    "EX5518": _Flight("Berlin", "Rome", "2026-09-28", "07:45", 174, 3),
    "EX5546": _Flight("Berlin", "Rome", "2026-09-28", "14:10", 99, 6),
    "TB0931": _Flight("Madrid", "Lisbon", "2026-10-02", "09:00", 72, 8),
    "TB0957": _Flight("Madrid", "Lisbon", "2026-10-02", "16:40", 64, 1),
    "TB0660": _Flight("London", "Madrid", "2026-09-30", "13:50", 133, 5),
    "SM9001": _Flight("London", "Tokyo", "2026-10-01", "08:00", 1_640, 4),
}
_CITIES = sorted({city for flight in _TIMETABLE.values() for city in (flight.from_city, flight.to_city)})

City = Annotated[Text, one_of(_CITIES)]
BookingId = Annotated[Code, about("Booking's ID")]


class Flight(TypedDict):
    flight_id: str
    departs: str
    price: int
    seats_left: int


class Booking(TypedDict):
    booking_id: str
    from_city: str
    to_city: str
    date: str
    departs: str


class Bags(TypedDict):
    bags: int
    paid: int


class ChosenSeat(TypedDict):
    seat: str


class Refund(TypedDict):
    refunded: int


def search_flights(
    state: State,
    from_city: Annotated[City, about("City to leave from")],
    to_city: Annotated[City, about("City to fly to")],
    date: Annotated[Day, about("Date of the flight")],
    part_of_day: Annotated[PartOfDay | None, one_of(get_args(PartOfDay)), about("When it leaves")] = None,
) -> list[Flight]:
    """Search for flights between two cities on a date."""
    route = {key: each for key, each in _TIMETABLE.items() if each[:2] == (from_city, to_city)}
    if not route:
        served = ", ".join(dict.fromkeys(f"{each.from_city}-{each.to_city}" for each in _TIMETABLE.values()))
        raise ToolError(f"Nothing flies from {from_city} to {to_city}. Routes: {served}.")
    found: list[Flight] = [
        {
            "flight_id": key,
            "departs": each.departs,
            "price": each.price,
            "seats_left": _seats_left(state, key),
        }
        for key, each in route.items()
        if each.date == date and part_of_day in (None, each.part_of_day)
    ]
    if not found:
        offered = ", ".join(dict.fromkeys(f"{each.date} {each.part_of_day}" for each in route.values()))
        raise ToolError(f"No flight leaves then. This route flies on {offered}.")
    return found


def book_flight(state: State, flight_id: Annotated[Code, about("Flight's ID")]) -> Booking:
    """Book a ticket on a flight."""
    flight = entry(_TIMETABLE, flight_id, "flight ID", "search_flights")
    if _seats_left(state, flight_id) < 1:
        raise ToolError(f"{flight_id} is full. Choose a flight with seats left.")
    _charge(state, flight.price)
    booking_id = next_reference(state, "B")
    state["bookings"][booking_id] = {"flight_id": flight_id, "bags": 0, "seat": None}
    return _summary(state, booking_id)


def list_bookings(state: State) -> list[Booking]:
    """List the flights already booked."""
    return [_summary(state, booking_id) for booking_id in state["bookings"]]


def add_bags(state: State, booking_id: BookingId, bags: Annotated[Count, about("Number of bags")]) -> Bags:
    """Add checked bags to a flight booking."""
    booking = _booking(state, booking_id)
    if not 1 <= bags <= _MOST_BAGS - booking["bags"]:
        raise ToolError(f"Add at least 1 bag and at most {_MOST_BAGS} in all. It has {booking['bags']} now.")
    _charge(state, bags * _BAG_PRICE)
    booking["bags"] += bags
    return {"bags": booking["bags"], "paid": bags * _BAG_PRICE}


def choose_seat(
    state: State, booking_id: BookingId, seat: Annotated[Seat, one_of(get_args(Seat)), about("Kind of seat")]
) -> ChosenSeat:
    """Choose a window or aisle seat for a flight booking."""
    _booking(state, booking_id)["seat"] = seat
    return {"seat": seat}


def cancel_booking(state: State, booking_id: BookingId) -> Refund:
    """Cancel a flight booking for a refund."""
    booking = _booking(state, booking_id)
    refund = _TIMETABLE[booking["flight_id"]].price + booking["bags"] * _BAG_PRICE
    state["credit"] += refund
    del state["bookings"][booking_id]
    return {"refunded": refund}


def _seats_left(state: State, flight_id: str) -> int:
    taken = [each for each in state["bookings"].values() if each["flight_id"] == flight_id]
    return _TIMETABLE[flight_id].seats - len(taken)


def _charge(state: State, price: int) -> None:
    if price > state["credit"]:
        raise ToolError(
            f"That costs {price:,} and the credit is {state['credit']:,}. Choose something cheaper."
        )
    state["credit"] -= price


def _booking(state: State, booking_id: str) -> Any:
    return entry(state["bookings"], booking_id, "booking ID", "list_bookings")


def _summary(state: State, booking_id: str) -> Booking:
    start, end, date, departs, *_ = _TIMETABLE[state["bookings"][booking_id]["flight_id"]]
    return {"booking_id": booking_id, "from_city": start, "to_city": end, "date": date, "departs": departs}


def _describe(state: State) -> Iterator[Fact]:
    yield Fact("travel credit", f"{state['credit']:,}")
    for booking in state["bookings"].values():
        key = booking["flight_id"]
        flight = _TIMETABLE[key]
        yield Fact(f"flight {key} {flight.from_city} to {flight.to_city}, {flight.date} {flight.departs}")
        if booking["bags"]:
            yield Fact(f"bags on {key}:", str(booking["bags"]))
        if booking["seat"]:
            yield Fact(f"seat on {key}:", booking["seat"])


FLIGHTS = World(
    name="flights",
    summary="Search for, book and cancel flights, with bags and seats.",
    start={
        "credit": 1_200,
        "last_reference": 5102,
        "bookings": {
            "B5101": {"flight_id": "EX7730", "bags": 0, "seat": None},
            "B5102": {"flight_id": "TB0660", "bags": 0, "seat": None},
        },
    },
    operations=(
        Operation(search_flights, "read"),
        Operation(book_flight, "irreversible", inverse=undone_by("cancel_booking", "booking_id")),
        Operation(list_bookings, "read"),
        Operation(add_bags, "irreversible"),
        Operation(choose_seat, "write"),
        Operation(cancel_booking, "irreversible"),
    ),
    describe=_describe,
)
