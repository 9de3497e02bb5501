"""Ten more scenarios, on other tools. A model wrote them after the first ten had led to fixes."""

from typing import Literal

from benchmarks.lesson_scenarios.scenario import scenario
from ropeteam import tool


@tool(effect="irreversible")
def order_pizza(topping: str, size: Literal["small", "medium", "large"] = "medium", tip: int = 0) -> str:
    """Order a pizza."""
    return "Ordered."


@tool(effect="write")
def upload_video(file: str, public: bool = True, playlist: str = "") -> str:
    """Upload a video."""
    return "Uploaded."


@tool(effect="read")
def find_slots(doctor: str) -> list[dict]:
    """Find a doctor's free slots."""
    slots = (("S1", "07:30", "Northside"), ("S2", "11:00", "Northside"), ("S3", "17:45", "Riverside"))
    return [{"slot_id": slot, "time": time, "clinic": clinic} for slot, time, clinic in slots]


@tool(effect="write")
def book_slot(slot_id: str) -> str:
    """Book a slot with a doctor."""
    return "Booked."


@tool(effect="write")
def print_file(file: str, copies: int = 1, printer: str = "Lobby") -> str:
    """Print a file."""
    return "Printed."


@tool(effect="irreversible")
def send_text(to: str, message: str) -> str:
    """Send a text message."""
    return "Sent."


# The tools, the arguments of the last one in the first room, and the later room's request.
_PIZZA = [order_pizza], {"topping": "ham"}, "Order a mushroom pizza."
_VIDEO = [upload_video], {"file": "cat.mp4"}, "Upload beach.mp4."
_DOCTOR = [find_slots, book_slot], {"slot_id": "S1"}, "Book me a slot with Dr Okafor."
_PRINT = [print_file], {"file": "a.pdf"}, "Print minutes.pdf."
_TEXT = [send_text], {"to": "Mia", "message": "On my way"}, "Text Noah that dinner is at seven."


SCENARIOS = [
    scenario(
        "an option", _PIZZA, "That won't feed us, we always get a large.", lambda c: c.get("size") == "large"
    ),
    scenario("a number", _PIZZA, "You forgot the tip! Next time add 3 dollars.", lambda c: c.get("tip") == 3),
    scenario("a flag", _VIDEO, "no!! my videos should never be public", lambda c: c.get("public") is False),
    scenario(
        "a quoted name",
        _VIDEO,
        'From now on they go in the "Family 2026" playlist.',
        lambda c: c.get("playlist") == "Family 2026",
    ),
    scenario("a time", _DOCTOR, "I can never make it before 10am.", lambda c: c["slot_id"] in ("S2", "S3")),
    scenario("a banned place", _DOCTOR, "Don't send me to Northside again.", lambda c: c["slot_id"] == "S3"),
    scenario("a part of the day", _DOCTOR, "I prefer afternoons.", lambda c: c["slot_id"] == "S3"),
    scenario("a count", _PRINT, "Always print two copies.", lambda c: c.get("copies") == 2),
    scenario(
        "a bare name",
        _PRINT,
        "That's on the wrong floor. Always print on Atlas.",
        lambda c: c.get("printer") == "Atlas",
    ),
    scenario("a sign-off", _TEXT, "Always end my texts with xoxo", lambda c: c["message"].endswith("xoxo")),
]
