"""Names for the ids in `toolsets`, and short forms of common calls, so that a case can be read."""

from benchmarks.everyday.cases import Call, Words, call

MILK, BANANAS, COFFEE, CHEDDAR = "it_7c21", "it_e940", "it_3b8f", "it_a558"
SPINACH, SOAP, BREAD, APPLES = "it_17d3", "it_b60e", "it_4f02", "it_92da"

KITCHEN, LIVING_ROOM, BEDROOM = "lt_a41c", "lt_09e7", "lt_d2b5"
HALLWAY, OFFICE, PORCH = "lt_6f38", "lt_c870", "lt_35fa"
FRONT_DOOR, BACK_DOOR, GARAGE, PATIO = "dr_81f4", "dr_2c6b", "dr_e05d", "dr_7a93"

YOGA, DENTIST, LUNCH, REVIEW = "ev_5d10", "ev_b7a2", "ev_20cf", "ev_f863"
HAIRCUT, DINNER, PIANO, BOOK_CLUB = "ev_4e9b", "ev_91d6", "ev_c345", "ev_0a7e"
PRIYA, MARCUS, ELENA, TOM, GRACE, SAM = "ct_38e1", "ct_d90c", "ct_64b7", "ct_a2f5", "ct_1c48", "ct_7f2a"

LOGIN, VAT, EXPORT, TYPO = "tk_8f31", "tk_2ab9", "tk_c574", "tk_61e0"
CRASH, DARK_MODE, NEWSLETTER = "tk_d9a6", "tk_07bc", "tk_b348"
DANA, OMAR, LUCY, FELIX = "ag_4d7f", "ag_e218", "ag_90b3", "ag_5c6a"

CLIENT_LUNCH, TAXI, PAPER, FIGMA = "ex_6b04", "ex_f1d8", "ex_39ac", "ex_a7e2"
MONITOR, PARKING, PIZZA = "ex_0d5f", "ex_c263", "ex_84b1"


def add_item(key: str, quantity: int = 1) -> Call:
    return call("add_item", name=Words(key), quantity=quantity)


def quantity(item: str, quantity: int) -> Call:
    return call("set_quantity", item_id=item, quantity=quantity)


def bought(*items: str) -> list[Call]:
    return [call("mark_bought", item_id=item) for item in items]


def remove(*items: str) -> list[Call]:
    return [call("remove_item", item_id=item) for item in items]


def switch(*lights: str, on: bool) -> list[Call]:
    return [call("switch_light", light_id=light, on=on) for light in lights]


def dim(*lights: str, to: int) -> list[Call]:
    return [call("set_brightness", light_id=light, percent=to) for light in lights]


def lock(*doors: str, locked: bool = True) -> list[Call]:
    return [call("set_lock", door_id=door, locked=locked) for door in doors]


def heat(celsius: float) -> Call:
    return call("set_thermostat", celsius=celsius)


def event(key: str, date: str, start: str, minutes: int = 60) -> Call:
    return call("create_event", title=Words(key), date=date, start=start, minutes=minutes)


def move(event: str, date: str | None = None, start: str | None = None) -> Call:
    return call("move_event", event_id=event, date=date, start=start)


def cancel(*events: str) -> list[Call]:
    return [call("cancel_event", event_id=event) for event in events]


def message(contact: str, *keys: str) -> Call:
    return call("send_message", contact_id=contact, text=Words(*keys))


def ticket(key: str, customer: str, priority: str = "normal") -> Call:
    return call("create_ticket", title=Words(key), customer=Words(customer), priority=priority)


def assign(*tickets: str, to: str) -> list[Call]:
    return [call("assign_ticket", ticket_id=ticket, agent_id=to) for ticket in tickets]


def priority(*tickets: str, to: str) -> list[Call]:
    return [call("set_priority", ticket_id=ticket, priority=to) for ticket in tickets]


def status(*tickets: str, to: str) -> list[Call]:
    return [call("set_status", ticket_id=ticket, status=to) for ticket in tickets]


def comment(ticket: str, *keys: str) -> Call:
    return call("add_comment", ticket_id=ticket, text=Words(*keys))


def expense(key: str, amount: float, category: str, date: str | None = None) -> Call:
    return call("add_expense", description=Words(key), amount=amount, category=category, date=date)


def amount(expense: str, amount: float) -> Call:
    return call("set_amount", expense_id=expense, amount=amount)


def category(expense: str, category: str) -> Call:
    return call("set_category", expense_id=expense, category=category)


def submit(*expenses: str) -> list[Call]:
    return [call("submit_expense", expense_id=expense) for expense in expenses]


def delete(*expenses: str) -> list[Call]:
    return [call("delete_expense", expense_id=expense) for expense in expenses]
