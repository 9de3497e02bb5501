"""Tools for the planner's tests."""

from datetime import date

from ropeteam.asking.briefing import Briefing
from ropeteam.values.origin import Evidence
from ropeteam.values.tool import ToolSpec

TODAY = date(2026, 3, 2)
TEXT, COUNT = {"type": "string"}, {"type": "integer"}


def _object(**fields):
    return {"type": "object", "properties": fields, "required": list(fields)}


def _tool(name, effect, description, takes, returns=None, requires=()):
    return ToolSpec(
        name=name,
        description=description,
        parameters=_object(**takes),
        returns=returns,
        effect=effect,
        effect_basis="declared",
        requires=requires,
    )


_ORDERS = {"type": "array", "items": _object(order_id=TEXT, dish=TEXT)}
_DISHES = {"type": "array", "items": _object(dish_id=TEXT, price=COUNT)}
TOOLS = (
    _tool("open_till", "write", "Open the till.", {}),
    _tool("search_dishes", "read", "Search the menu for dishes.", {"query": TEXT}, _DISHES),
    _tool("order_dish", "write", "Order a dish.", {"dish_id": TEXT}, _object(order_id=TEXT), ("open_till",)),
    _tool("list_orders", "read", "List the open orders.", {}, _ORDERS),
    _tool("cancel_order", "irreversible", "Cancel an order.", {"order_id": TEXT}),
    _tool("count_eggs", "read", "Count the eggs in stock.", {}, _object(eggs=COUNT)),
    _tool("buy_eggs", "irreversible", "Buy eggs from the farm.", {"eggs": COUNT}),
    _tool("send_email", "irreversible", "Send an email to someone.", {"to": TEXT, "body": TEXT}),
)


def briefing(model, request="Buy eggs", steps=(), tools=TOOLS, **known):
    return Briefing(model, tools, Evidence(request=request, today=TODAY, **known), steps)
