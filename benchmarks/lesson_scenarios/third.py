"""A third ten, on other tools again. A model wrote them before it read or fixed the code that they test."""

from typing import Literal

from benchmarks.lesson_scenarios.scenario import scenario
from ropeteam import tool


@tool(effect="irreversible")
def book_ride(destination: str, car: Literal["standard", "xl", "electric"] = "standard") -> str:
    """Book a ride."""
    return "Booked."


@tool(effect="write")
def set_reminder(text: str, date: str, time: str = "09:00") -> str:
    """Set a reminder."""
    return "Set."


@tool(effect="write")
def file_expense(description: str, amount: float, currency: str = "USD", cost_center: str = "") -> str:
    """File an expense."""
    return "Filed."


@tool(effect="read")
def find_couriers(city: str) -> list[dict]:
    """Find couriers that deliver to a city."""
    couriers = (("C1", "Zipline", 34, 1), ("C2", "Parcelo", 19, 3), ("C3", "Northpost", 11, 6))
    return [
        {"courier_id": id_, "name": name, "price": price, "days": days} for id_, name, price, days in couriers
    ]


@tool(effect="irreversible")
def ship_parcel(courier_id: str, signature_required: bool = False) -> str:
    """Ship a parcel with a courier."""
    return "Shipped."


@tool(effect="write")
def open_pull_request(title: str, base: str = "main", reviewer: str = "") -> str:
    """Open a pull request."""
    return "Opened."


@tool(effect="write")
def export_report(report: str, format: Literal["pdf", "csv", "xlsx"] = "pdf") -> str:
    """Export a report."""
    return "Exported."


@tool(effect="irreversible")
def message_client(client: str, message: str) -> str:
    """Send a message to a client."""
    return "Sent."


_RIDE = [book_ride], {"destination": "Airport"}, "Get me a ride to Union Station."
_REMINDER = (
    [set_reminder],
    {"text": "Call Mum", "date": "2026-10-02"},
    "Remind me to renew my passport on October 20.",
)
_EXPENSE = [file_expense], {"description": "Taxi", "amount": 30}, "File an expense of 48.50 for lunch."
_PARCEL = [find_couriers, ship_parcel], {"courier_id": "C1"}, "Ship my parcel to Leeds."
_PULL = [open_pull_request], {"title": "Fix typo"}, "Open a pull request for the new search page."
_EXPORT = [export_report], {"report": "Q2 sales"}, "Export the churn report."
_CLIENT = (
    [message_client],
    {"client": "Acme", "message": "Your order has shipped."},
    "Tell Globex that their quote is ready.",
)

SCENARIOS = [
    scenario(
        "an option, with a reason",
        _RIDE,
        "we're a family of six so it always has to be an XL",
        lambda c: c.get("car") == "xl",
    ),
    scenario(
        "a default time",
        _REMINDER,
        "I've already left by then. In future set my reminders for 7:30am.",
        lambda c: c.get("time") in ("07:30", "7:30", "7:30am"),
    ),
    scenario(
        "a code",
        _EXPENSE,
        "Finance will bounce this. All my expenses go to cost center 4410.",
        lambda c: str(c.get("cost_center")) == "4410",
    ),
    scenario(
        "a currency", _EXPENSE, "Wrong currency, I always pay in EUR", lambda c: c.get("currency") == "EUR"
    ),
    scenario(
        "a price cap",
        _PARCEL,
        "34 bucks?! Don't ever spend more than $20 on shipping.",
        lambda c: c["courier_id"] in ("C2", "C3"),
    ),
    scenario(
        "a flag to turn on",
        _PARCEL,
        "The last one got stolen. Please always require a signature.",
        lambda c: c.get("signature_required") is True,
    ),
    scenario(
        "a person",
        _PULL,
        "Remember to add Priya as reviewer every time.",
        lambda c: c.get("reviewer") == "Priya",
    ),
    scenario(
        "one value for another",
        _PULL,
        "We never merge into main, always use develop as the base.",
        lambda c: c.get("base") == "develop",
    ),
    scenario(
        "a habit to stop", _EXPORT, "Stop giving me PDFs, I need csv", lambda c: c.get("format") == "csv"
    ),
    scenario(
        "an opening",
        _CLIENT,
        'Bit abrupt. Start client messages with "Good day," from now on.',
        lambda c: c["message"].startswith("Good day"),
    ),
]
