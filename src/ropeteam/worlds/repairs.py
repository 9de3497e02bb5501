"""Repair booking: providers visit a customer to repair registered appliances."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple, get_args

from pydantic import AfterValidator
from typing_extensions import TypedDict

from ropeteam.values.errors import ToolError
from ropeteam.worlds.parameters import Code, Day, Text, Time, about, one_of
from ropeteam.worlds.world import Fact, Operation, State, World, entry, next_reference, undone_by

Brand = Literal["Sony", "Bosch", "Samsung", "LG"]


class _Provider(NamedTuple):
    brand: str
    fee: int
    distance_km: int
    closes: str


_OPENS = "08:00"
_ADDRESS = "12 Sample Street"
_APPLIANCES = {
    "X800H": ("Sony", "TV"),
    "WAN282": ("Bosch", "washing machine"),
    "RB34T": ("Samsung", "fridge"),
    "MS2336": ("LG", "microwave"),
}
_PROVIDERS = {
    "Sony01": _Provider("Sony", 60, 3, "20:00"),
    "Sony02": _Provider("Sony", 45, 11, "17:00"),
    "Sony03": _Provider("Sony", 70, 6, "21:00"),
    "Bosch01": _Provider("Bosch", 80, 2, "18:00"),
    "Bosch02": _Provider("Bosch", 55, 9, "18:00"),
    "Samsung01": _Provider("Samsung", 50, 14, "19:00"),
    "Samsung02": _Provider("Samsung", 65, 4, "19:00"),
    "LG01": _Provider("LG", 40, 5, "17:00"),
}


def _model(text: str) -> str:
    return next((word for word in text.split() if word in _APPLIANCES), text)


def _address(text: str) -> str:
    return _ADDRESS if text.casefold().rstrip(".") in (_ADDRESS.casefold(), "12 sample st") else text


Reservation = Annotated[Code, about("Reservation number")]


class Appliance(TypedDict):
    appliance: str
    brand: str
    model: str


class Profile(TypedDict):
    name: str
    address: str
    appliances: list[Appliance]


class Provider(TypedDict):
    provider_id: str
    fee: int
    distance_km: int
    closes: str


class Repair(TypedDict):
    reservation_number: str
    appliance: str
    date: str
    time: str


class MovedRepair(Repair):
    old_date: str
    old_time: str


def get_profile(state: State) -> Profile:
    """Get the customer's address and registered appliances."""
    appliances: list[Appliance] = [
        {"appliance": kind, "brand": brand, "model": model} for model, (brand, kind) in _APPLIANCES.items()
    ]
    return {"name": "Sam Sample", "address": _ADDRESS, "appliances": appliances}


def find_providers(
    state: State, brand: Annotated[Brand, one_of(get_args(Brand)), about("Appliance's brand")]
) -> list[Provider]:
    """Find the repair providers that serve a brand."""
    return [
        {"provider_id": key, "fee": each.fee, "distance_km": each.distance_km, "closes": each.closes}
        for key, each in _PROVIDERS.items()
        if each.brand == brand
    ]


def book_repair(
    state: State,
    provider_id: Annotated[Text, one_of(_PROVIDERS), about("Provider's ID")],
    model: Annotated[Code, AfterValidator(_model), about("Appliance's model")],
    fault: Annotated[Text, about("What is wrong")],
    address: Annotated[Text, AfterValidator(_address), about("Address to visit")],
    date: Annotated[Day, about("Date of the visit")],
    time: Annotated[Time, about("Time of the visit")],
) -> Repair:
    """Book a repair visit and get its reservation number."""
    provider = entry(_PROVIDERS, provider_id, "provider ID", "find_providers")
    brand, _ = entry(_APPLIANCES, model, "registered model", "get_profile")
    if provider.brand != brand:
        raise ToolError(f"{provider_id} doesn't serve {brand}. Get a {brand} provider from find_providers.")
    _check_slot(state, provider_id, date, time)
    number = next_reference(state, "R")
    visit = {"provider_id": provider_id, "model": model, "fault": fault, "address": address}
    state["repairs"][number] = {**visit, "date": date, "time": time}
    return _repair(state, number)


def list_repairs(state: State) -> list[Repair]:
    """List the repair visits already booked."""
    return [_repair(state, number) for number in state["repairs"]]


def move_repair(
    state: State,
    reservation_number: Reservation,
    date: Annotated[Day, about("New date")],
    time: Annotated[Time, about("New time")],
) -> MovedRepair:
    """Move a booked repair visit to a new date and time."""
    visit = _visit(state, reservation_number)
    _check_slot(state, visit["provider_id"], date, time)
    old_date, old_time = visit["date"], visit["time"]
    visit.update(date=date, time=time)
    return {**_repair(state, reservation_number), "old_date": old_date, "old_time": old_time}


def cancel_repair(state: State, reservation_number: Reservation) -> Repair:
    """Cancel a booked repair visit."""
    cancelled = _repair(state, reservation_number)
    del state["repairs"][reservation_number]
    return cancelled


def _visit(state: State, number: str) -> Any:
    return entry(state["repairs"], number, "reservation number", "list_repairs")


def _repair(state: State, number: str) -> Repair:
    visit = _visit(state, number)
    _, kind = _APPLIANCES[visit["model"]]
    return {"reservation_number": number, "appliance": kind, "date": visit["date"], "time": visit["time"]}


def _check_slot(state: State, provider_id: str, date: str, time: str) -> None:
    if date <= state["today"]:
        raise ToolError(f"A visit needs a day's notice. Give a date after {state['today']}.")
    closes = _PROVIDERS[provider_id].closes
    if not _OPENS <= time < closes:
        raise ToolError(f"{provider_id} works from {_OPENS} to {closes}. Choose another time or provider.")


def _describe(state: State) -> Iterator[Fact]:
    for visit in state["repairs"].values():
        brand, kind = _APPLIANCES[visit["model"]]
        provider = f"{visit['provider_id']} for {_PROVIDERS[visit['provider_id']].fee} USD"
        label = f"repair of the {brand} {kind} by {provider} at {visit['address']},"
        yield Fact(label, f"{visit['date']} {visit['time']}", wording=visit["fault"])


def _booked(provider_id: str, model: str, fault: str, date: str, time: str) -> State:
    visit = {"provider_id": provider_id, "model": model, "fault": fault, "address": _ADDRESS}
    return {**visit, "date": date, "time": time}


_CANCELLING = undone_by("cancel_repair", "reservation_number")
_MOVING_BACK = undone_by("move_repair", "reservation_number", date="old_date", time="old_time")

REPAIRS = World(
    name="repairs",
    summary="Book, move and cancel repair visits for home appliances.",
    start={
        "last_reference": 7302,
        "repairs": {
            "R7301": _booked("Samsung02", "RB34T", "door seal is torn", "2026-09-18", "10:00"),
            "R7302": _booked("LG01", "MS2336", "turntable is stuck", "2026-09-22", "14:00"),
        },
    },
    operations=(
        Operation(get_profile, "read"),
        Operation(find_providers, "read"),
        Operation(book_repair, "irreversible", free_text=("fault",), inverse=_CANCELLING),
        Operation(list_repairs, "read"),
        Operation(move_repair, "write", inverse=_MOVING_BACK),
        Operation(cancel_repair, "irreversible"),
    ),
    describe=_describe,
)
