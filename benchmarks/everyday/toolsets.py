"""Five small services. Each function here returns a fresh state, and the tools that work on it."""

import datetime
import itertools
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from benchmarks.everyday.days import day
from ropeteam import ToolError, tool

Priority = Literal["low", "normal", "high", "urgent"]
Category = Literal["meals", "transport", "office", "software", "other"]


class Table(dict[str, dict]):
    """Records by their ids."""

    def __init__(self, what: str, prefix: str, columns: str = "", *rows: tuple) -> None:
        super().__init__({key: dict(zip(columns.split(), row, strict=True)) for key, *row in rows})
        self.what, self.prefix, self.serial = what, prefix, itertools.count()

    def __missing__(self, key: str) -> dict:
        raise ToolError(f"There is no {self.what} with the id {key!r}.")

    def rows(self) -> list[dict]:
        return [{"id": key, **row} for key, row in self.items()]

    def add(self, **fields: object) -> dict:
        key = f"{self.prefix}_{zlib.crc32(f'{self.what}{next(self.serial)}'.encode()) % 0x10000:04x}"
        self[key] = fields
        return {"id": key, **fields}

    def change(self, key: str, **fields: object) -> dict:
        self[key].update(fields)
        return {"id": key, **self[key]}

    def remove(self, key: str) -> dict:
        row = self[key]
        del self[key]
        return row


@dataclass(frozen=True)
class Service:
    tables: list[Table]
    tools: list[Callable]
    warm_up: str
    """A request that is no case."""

    def state(self) -> dict[tuple[str, str], dict]:
        return {(table.what, key): dict(row) for table in self.tables for key, row in table.items()}

    def call(self, name: str, arguments: dict) -> object:
        return next(each for each in self.tools if each.__name__ == name)(**arguments)


def _date(text: str) -> str:
    try:
        return datetime.date.fromisoformat(text).isoformat()
    except ValueError:
        raise ToolError(f"{text!r} is not a date. Write it as YYYY-MM-DD.") from None


def _time(text: str) -> str:
    try:
        return datetime.time.fromisoformat(text.zfill(5) if ":" in text else text).strftime("%H:%M")
    except ValueError:
        raise ToolError(f"{text!r} is not a time. Write it as HH:MM.") from None


def _positive(number: float, what: str) -> None:
    if number <= 0:
        raise ToolError(f"The {what} must be more than 0.")


def shopping() -> Service:
    items = Table(
        "item", "it", "name quantity aisle unit_price bought",
        ("it_7c21", "milk", 2, "dairy", 1.2, False),
        ("it_e940", "bananas", 6, "produce", 0.3, False),
        ("it_3b8f", "coffee beans", 1, "drinks", 8.5, False),
        ("it_a558", "cheddar", 1, "dairy", 4.2, False),
        ("it_17d3", "spinach", 1, "produce", 1.9, True),
        ("it_b60e", "dish soap", 1, "household", 2.4, False),
        ("it_4f02", "bread", 1, "bakery", 2.1, True),
        ("it_92da", "apples", 4, "produce", 0.5, False),
    )  # fmt: skip
    pantry = Table(
        "product", "pr", "name in_stock",
        ("pr_51aa", "rice", 3),
        ("pr_0c7e", "pasta", 1),
        ("pr_d814", "eggs", 2),
        ("pr_69b3", "olive oil", 0),
        ("pr_f2c5", "tinned tomatoes", 5),
        ("pr_8e36", "flour", 0),
    )  # fmt: skip

    @tool(effect="read")
    def list_items() -> list[dict]:
        """Show the shopping list."""
        return items.rows()

    @tool(effect="read")
    def list_pantry() -> list[dict]:
        """Show how much of each product is in stock at home."""
        return pantry.rows()

    @tool(effect="write")
    def add_item(name: str, quantity: int = 1) -> dict:
        """Add an item to the shopping list."""
        _positive(quantity, "quantity")
        for key, item in items.items():
            if item["name"].casefold() == name.casefold() and not item["bought"]:
                return items.change(key, quantity=item["quantity"] + quantity)
        return items.add(name=name, quantity=quantity, aisle=None, unit_price=None, bought=False)

    @tool(effect="write")
    def set_quantity(item_id: str, quantity: int) -> dict:
        """Change the quantity of an item on the list."""
        _positive(quantity, "quantity")
        return items.change(item_id, quantity=quantity)

    @tool(effect="write")
    def mark_bought(item_id: str) -> dict:
        """Tick an item off as bought."""
        return items.change(item_id, bought=True)

    @tool(effect="write")
    def remove_item(item_id: str) -> str:
        """Remove an item from the list."""
        return f"Removed {items.remove(item_id)['name']}."

    tools = [list_items, list_pantry, add_item, set_quantity, mark_bought, remove_item]
    return Service([items, pantry], tools, "Show my shopping list")


def home() -> Service:
    lights = Table(
        "light", "lt", "room floor on brightness",
        ("lt_a41c", "Kitchen", "downstairs", True, 80),
        ("lt_09e7", "Living room", "downstairs", True, 60),
        ("lt_d2b5", "Bedroom", "upstairs", False, 40),
        ("lt_6f38", "Hallway", "downstairs", True, 100),
        ("lt_c870", "Office", "upstairs", True, 30),
        ("lt_35fa", "Porch", "outside", False, 70),
    )  # fmt: skip
    doors = Table(
        "door", "dr", "name locked",
        ("dr_81f4", "Front door", True),
        ("dr_2c6b", "Back door", False),
        ("dr_e05d", "Garage", False),
        ("dr_7a93", "Patio door", True),
    )  # fmt: skip
    heating = Table("thermostat", "th", "target_celsius indoor_celsius", ("th_1", 20, 18.5))

    @tool(effect="read")
    def list_lights() -> list[dict]:
        """List the lights, with their state and brightness."""
        return lights.rows()

    @tool(effect="write")
    def switch_light(light_id: str, on: bool) -> dict:
        """Turn a light on or off."""
        return lights.change(light_id, on=on)

    @tool(effect="write")
    def set_brightness(light_id: str, percent: int) -> dict:
        """Set a light's brightness, which also turns it on."""
        if not 0 <= percent <= 100:
            raise ToolError("The brightness must be from 0 to 100.")
        if percent == 0:
            return lights.change(light_id, on=False)
        return lights.change(light_id, on=True, brightness=percent)

    @tool(effect="read")
    def get_thermostat() -> dict:
        """Get the heating's target and the temperature indoors."""
        return dict(heating["th_1"])

    @tool(effect="write")
    def set_thermostat(celsius: float) -> dict:
        """Set the heating's target temperature."""
        if not 5 <= celsius <= 30:
            raise ToolError("The target must be from 5 to 30 degrees.")
        heating.change("th_1", target_celsius=celsius)
        return dict(heating["th_1"])

    @tool(effect="read")
    def list_doors() -> list[dict]:
        """List the doors and whether each is locked."""
        return doors.rows()

    @tool(effect="write")
    def set_lock(door_id: str, locked: bool) -> dict:
        """Lock or unlock a door."""
        return doors.change(door_id, locked=locked)

    @tool(effect="read")
    def get_weather() -> dict:
        """Get the weather outside right now."""
        return {"celsius": 7, "raining": True, "wind_kmh": 12}

    tools = [list_lights, switch_light, set_brightness, get_thermostat, set_thermostat]
    return Service([lights, doors, heating], [*tools, list_doors, set_lock, get_weather], "List the lights")


def calendar() -> Service:
    events = Table(
        "event", "ev", "title date start minutes",
        ("ev_5d10", "Yoga", day(0), "18:30", 60),
        ("ev_b7a2", "Dentist", day(1), "09:30", 45),
        ("ev_20cf", "Lunch with Priya", day(1), "12:30", 60),
        ("ev_f863", "Budget review with Marcus", day(1), "16:00", 30),
        ("ev_4e9b", "Haircut", day(2), "10:00", 30),
        ("ev_91d6", "Dinner with Elena", day(3), "19:00", 120),
        ("ev_c345", "Piano lesson", day(4), "15:00", 45),
        ("ev_0a7e", "Book club", day(4), "20:00", 90),
    )  # fmt: skip
    contacts = Table(
        "contact", "ct", "name relation phone",
        ("ct_38e1", "Priya Nair", "friend", "555-0142"),
        ("ct_d90c", "Marcus Webb", "manager", "555-0177"),
        ("ct_64b7", "Elena Rossi", "sister", "555-0119"),
        ("ct_a2f5", "Tom Becker", "neighbour", "555-0163"),
        ("ct_1c48", "Grace Okafor", "landlord", "555-0185"),
        ("ct_7f2a", "Sam Lindqvist", "piano teacher", "555-0131"),
    )  # fmt: skip
    messages = Table("message", "ms")

    @tool(effect="read")
    def list_events(date: str | None = None) -> list[dict]:
        """List upcoming calendar events, or only those on one date (YYYY-MM-DD)."""
        wanted = _date(date) if date else None
        rows = [row for row in events.rows() if wanted in (None, row["date"])]
        return sorted(rows, key=lambda row: (row["date"], row["start"]))

    @tool(effect="write")
    def create_event(title: str, date: str, start: str, minutes: int = 60) -> dict:
        """Put an event in the calendar, on a date (YYYY-MM-DD) at a start time (HH:MM)."""
        _positive(minutes, "length")
        return events.add(title=title, date=_date(date), start=_time(start), minutes=minutes)

    @tool(effect="write")
    def move_event(event_id: str, date: str | None = None, start: str | None = None) -> dict:
        """Move an event to another date (YYYY-MM-DD), another start time (HH:MM), or both."""
        if not date and not start:
            raise ToolError("Give a new date or a new start time.")
        old = events[event_id]
        return events.change(event_id, date=_date(date or old["date"]), start=_time(start or old["start"]))

    @tool(effect="irreversible")
    def cancel_event(event_id: str) -> str:
        """Delete an event from the calendar."""
        return f"Cancelled {events.remove(event_id)['title']}."

    @tool(effect="read")
    def list_contacts() -> list[dict]:
        """List the contacts in the address book."""
        return contacts.rows()

    @tool(effect="irreversible")
    def send_message(contact_id: str, text: str) -> str:
        """Send a text message to a contact."""
        name = contacts[contact_id]["name"]
        messages.add(to=contact_id, text=text)
        return f"Sent to {name}."

    tools = [list_events, create_event, move_event, cancel_event, list_contacts, send_message]
    return Service([events, contacts, messages], tools, "List my contacts")


def helpdesk() -> Service:
    tickets = Table(
        "ticket", "tk", "title customer priority status assignee days_old",
        ("tk_8f31", "Cannot log in after password reset", "Northwind", "high", "open", "Dana", 2),
        ("tk_2ab9", "Invoice shows wrong VAT", "Bluebird", "normal", "open", None, 9),
        ("tk_c574", "CSV export times out", "Northwind", "normal", "open", "Omar", 16),
        ("tk_61e0", "Typo on pricing page", "Kestrel", "low", "open", None, 4),
        ("tk_d9a6", "App crashes on Android", "Halcyon", "urgent", "open", "Omar", 1),
        ("tk_07bc", "Dark mode request", "Bluebird", "low", "open", "Lucy", 31),
        ("tk_b348", "Newsletter arrives twice", "Kestrel", "normal", "closed", "Dana", 12),
    )  # fmt: skip
    agents = Table(
        "agent", "ag", "name team away",
        ("ag_4d7f", "Dana", "accounts", False),
        ("ag_e218", "Omar", "engineering", False),
        ("ag_90b3", "Lucy", "design", True),
        ("ag_5c6a", "Felix", "billing", False),
    )  # fmt: skip
    comments = Table("comment", "cm")

    @tool(effect="read")
    def list_tickets(status: Literal["open", "closed", "all"] = "all") -> list[dict]:
        """List the support tickets."""
        return [row for row in tickets.rows() if status in ("all", row["status"])]

    @tool(effect="read")
    def list_agents() -> list[dict]:
        """List the support agents, with their team and whether they are away."""
        return agents.rows()

    @tool(effect="write")
    def create_ticket(title: str, customer: str, priority: Priority = "normal") -> dict:
        """Open a new ticket for a customer."""
        return tickets.add(
            title=title, customer=customer, priority=priority, status="open", assignee=None, days_old=0
        )

    @tool(effect="write")
    def assign_ticket(ticket_id: str, agent_id: str) -> dict:
        """Assign a ticket to an agent."""
        return tickets.change(ticket_id, assignee=agents[agent_id]["name"])

    @tool(effect="write")
    def set_priority(ticket_id: str, priority: Priority) -> dict:
        """Change a ticket's priority."""
        return tickets.change(ticket_id, priority=priority)

    @tool(effect="write")
    def set_status(ticket_id: str, status: Literal["open", "closed"]) -> dict:
        """Close or reopen a ticket."""
        return tickets.change(ticket_id, status=status)

    @tool(effect="write")
    def add_comment(ticket_id: str, text: str) -> str:
        """Add a comment to a ticket."""
        title = tickets[ticket_id]["title"]
        comments.add(ticket=ticket_id, text=text)
        return f"Commented on “{title}”."

    tools = [list_tickets, list_agents, create_ticket, assign_ticket, set_priority, set_status, add_comment]
    return Service([tickets, agents, comments], tools, "List the agents")


def expenses() -> Service:
    spent = Table(
        "expense", "ex", "description amount category date has_receipt status",
        ("ex_6b04", "Client lunch", 64.5, "meals", day(-1), True, "draft"),
        ("ex_f1d8", "Taxi", 23.0, "transport", day(-1), False, "draft"),
        ("ex_39ac", "Printer paper", 12.9, "office", day(-3), True, "draft"),
        ("ex_a7e2", "Figma licence", 45.0, "other", day(-4), True, "draft"),
        ("ex_0d5f", "Monitor", 189.0, "office", day(-8), True, "draft"),
        ("ex_c263", "Parking", 8.0, "transport", day(-11), False, "draft"),
        ("ex_84b1", "Team pizza", 52.0, "meals", day(-13), True, "submitted"),
    )  # fmt: skip
    budgets = {"meals": 200, "transport": 100, "office": 250, "software": 80, "other": 60}

    def draft(expense_id: str) -> str:
        if spent[expense_id]["status"] != "draft":
            raise ToolError("That expense is already submitted.")
        return expense_id

    @tool(effect="read")
    def list_expenses() -> list[dict]:
        """List my work expenses, both drafts and submitted ones."""
        return spent.rows()

    @tool(effect="read")
    def list_budgets() -> list[dict]:
        """Show each category's budget, and how much of it is left."""
        used = {
            name: sum(row["amount"] for row in spent.values() if row["category"] == name) for name in budgets
        }
        return [
            {"category": name, "budget": budget, "left": round(budget - used[name], 2)}
            for name, budget in budgets.items()
        ]

    @tool(effect="write")
    def add_expense(description: str, amount: float, category: Category, date: str | None = None) -> dict:
        """Record an expense as a draft, dated today unless a date (YYYY-MM-DD) is given."""
        _positive(amount, "amount")
        fields = {"amount": round(amount, 2), "category": category, "date": _date(date or day(0))}
        return spent.add(description=description, **fields, has_receipt=False, status="draft")

    @tool(effect="write")
    def set_amount(expense_id: str, amount: float) -> dict:
        """Change the amount of a draft expense."""
        _positive(amount, "amount")
        return spent.change(draft(expense_id), amount=round(amount, 2))

    @tool(effect="write")
    def set_category(expense_id: str, category: Category) -> dict:
        """Change the category of a draft expense."""
        return spent.change(draft(expense_id), category=category)

    @tool(effect="irreversible")
    def submit_expense(expense_id: str) -> dict:
        """Submit a draft expense to be paid back."""
        return spent.change(draft(expense_id), status="submitted")

    @tool(effect="irreversible")
    def delete_expense(expense_id: str) -> str:
        """Delete a draft expense."""
        return f"Deleted {spent.remove(draft(expense_id))['description']}."

    tools = [list_expenses, list_budgets, add_expense, set_amount, set_category]
    return Service([spent], [*tools, submit_expense, delete_expense], "Show my budgets")


TOOLSETS = {each.__name__: each for each in (shopping, home, calendar, helpdesk, expenses)}
