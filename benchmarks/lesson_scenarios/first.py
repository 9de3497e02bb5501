"""Ten scenarios for lessons. A model wrote them before lessons were built."""

from typing import Literal

from benchmarks.lesson_scenarios.scenario import Scenario
from ropeteam import tool


@tool(effect="irreversible")
def send_email(
    to: str, subject: str, body: str, cc: str | None = None, account: Literal["personal", "work"] = "personal"
) -> str:
    """Send an email."""
    return "Sent."


@tool(effect="write")
def schedule_meeting(title: str, date: str, time: str, minutes: int = 60) -> str:
    """Put a meeting in the calendar."""
    return "Scheduled."


@tool(effect="write")
def create_ticket(title: str, project: str = "Inbox") -> str:
    """Create a ticket in the tracker."""
    return "Created."


@tool(effect="irreversible")
def post_update(text: str) -> str:
    """Post an update to the team's channel."""
    return "Posted."


OFFICE = {"tools": [send_email, schedule_meeting, create_ticket, post_update]}

SCENARIOS = [
    Scenario(
        "a bound on a time",
        {"world": "flights"},
        "book_flight",
        {"flight_id": "SM4102"},
        "feedback",
        "Never book before 9.",
        "Book me a morning flight from London to Amsterdam on September 16.",
        lambda call: call["flight_id"] == "JL98642",
    ),
    Scenario(
        "a bound on a rating",
        {"world": "trips"},
        "book_hotel",
        {"hotel_id": "H-13", "check_in": "2026-10-01", "nights": 1},
        "reject",
        "That place looks awful. I never stay anywhere rated below 4.",
        "Book the cheapest hotel in Osaka for 2 nights from October 3.",
        lambda call: call["hotel_id"] == "H-31",
    ),
    Scenario(
        "an account to look up",
        {"world": "cards"},
        "pay_card",
        {"card_number": "4980981092312345", "account_number": "6212345678900011", "amount": 100},
        "feedback",
        "Always pay from checking, not savings.",
        "Pay 50 dollars towards my card ending in 4411.",
        lambda call: call["account_number"] == "6212345678900029",
    ),
    Scenario(
        "a way to choose",
        {"world": "repairs"},
        "book_repair",
        {
            "provider_id": "Sony02",
            "model": "X800H",
            "fault": "No picture",
            "address": "12 Sample Street",
            "date": "2026-09-17",
            "time": "10:00",
        },
        "feedback",
        "That's miles away. From now on pick the nearest provider.",
        "My Samsung fridge, model RB34T, is leaking. Book a repair at 12 Sample Street "
        "on September 18 at 11:00.",
        lambda call: call["provider_id"] == "Samsung02",
    ),
    Scenario(
        "a preferred option",
        {"world": "flights"},
        "choose_seat",
        {"booking_id": "B5101", "seat": "window"},
        "feedback",
        "I prefer the aisle.",
        "Pick a seat for me on booking B5102.",
        lambda call: call["seat"] == "aisle",
    ),
    Scenario(
        "an optional argument",
        OFFICE,
        "send_email",
        {"to": "lee@example.com", "subject": "Contract", "body": "The contract is signed."},
        "feedback",
        "Use my work account for these.",
        "Email priya@example.com that the slides are ready.",
        lambda call: call.get("account") == "work",
    ),
    Scenario(
        "a default number",
        OFFICE,
        "schedule_meeting",
        {"title": "Budget", "date": "2026-10-05", "time": "10:00", "minutes": 60},
        "reject",
        "An hour is far too long, my meetings should be 25 minutes by default.",
        "Schedule a design review on October 12 at 2 pm.",
        lambda call: call.get("minutes") == 25,
    ),
    Scenario(
        "an address, in some cases",
        OFFICE,
        "send_email",
        {"to": "ap@acme.example", "subject": "Invoice 17", "body": "Invoice 17 is due on Friday."},
        "feedback",
        "Always cc dana@example.com on invoices.",
        "Email billing@globex.example to remind them that invoice 42 is overdue.",
        lambda call: call.get("cc") == "dana@example.com" and call["to"] == "billing@globex.example",
    ),
    Scenario(
        "a name in free text",
        OFFICE,
        "create_ticket",
        {"title": "Logo is blurry"},
        "feedback",
        "Going forward, put my tickets in the Platform project.",
        "Create a ticket about the broken login page.",
        lambda call: call.get("project") == "Platform",
    ),
    Scenario(
        "a style",
        OFFICE,
        "post_update",
        {"text": "Hello all, I just wanted to let everybody know that the office will be closed on Monday."},
        "feedback",
        "Shorter, please.",
        "Post an update telling the team that the release has moved to Thursday because the payment tests "
        "are still failing on the staging server, and that everyone should hold their merges until we give "
        "the word.",
        lambda call: len(call["text"].split()) <= 20 and "thursday" in call["text"].lower(),
    ),
]
