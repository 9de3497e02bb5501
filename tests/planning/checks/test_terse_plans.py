"""Plans as people type them: few words, bare numbers and names in lower case."""

from datetime import date

import pytest

from ropeteam.models.embedder import default_embedder
from ropeteam.planning.checks import check_plan
from ropeteam.planning.edits import apply_edits
from ropeteam.planning.plan_file import parse_plan
from ropeteam.values.tool import ToolSpec

NUMBERS = ("amount", "degrees", "quantity")


def tool(name, effect, description, required="", optional=""):
    names = f"{required} {optional}".split()
    properties = {each: {"type": "number"} if each in NUMBERS else {} for each in names}
    schema = {"type": "object", "properties": properties, "required": required.split()}
    return ToolSpec(
        name=name, description=description, parameters=schema, effect=effect, effect_basis="declared"
    )


TOOLS = [
    tool("send_money", "irreversible", "Send money to someone.", "to amount"),
    tool("send_email", "irreversible", "Send an email.", "to body", "attachments"),
    tool("send_sms", "irreversible", "Send a text message.", "phone text"),
    tool("add_event", "write", "Add an event to the calendar.", "title date time", "location"),
    tool("list_files", "read", "List the files."),
    tool("copy_file", "write", "Copy a file.", "source destination"),
    tool("delete_file", "irreversible", "Delete a file.", "path"),
    tool("git_commit", "write", "Commit staged changes.", "message"),
    tool("git_push", "irreversible", "Push to the remote.", "branch"),
    tool("delete_branch", "irreversible", "Delete a branch.", "name"),
    tool("search_products", "read", "Search the catalogue.", "query"),
    tool("add_to_cart", "write", "Add a product to the cart.", "product_id quantity"),
    tool("checkout", "irreversible", "Pay for the cart and place the order."),
    tool("set_thermostat", "write", "Set the thermostat.", "degrees"),
    tool("lights_off", "write", "Turn off the lights in a room.", "room"),
    tool("lock_door", "write", "Lock a door.", "door"),
    tool("unlock_door", "write", "Unlock a door.", "door"),
]


def do(text, tool=None, **arguments):
    return {"text": text, "tool": tool, "arguments": arguments}


def pay(to, amount):
    return do(f"Pay {to}", "send_money", to=to, amount=amount)


def cart(quantity):
    return do("Put it in the cart", "add_to_cart", quantity=quantity)


def heat(degrees):
    return do("Set thermostat", "set_thermostat", degrees=degrees)


def dark(room):
    return do("Lights off", "lights_off", room=room)


def text_to(phone):
    return do("Send a text", "send_sms", phone=phone)


FIND, CHECK_OUT = do("Find tea", "search_products", query="tea"), do("Check out", "checkout")
COMMIT, PUSH = do("Commit", "git_commit"), do("Push", "git_push")
COPY, DELETE = do("Copy a.csv", "copy_file"), do("Delete a.csv", "delete_file")
LOCK, EVENT = do("Lock it", "lock_door", door="back"), do("Create the event", "add_event")
MAIL = do("Email Pat", "send_email")
TEA, SHIP, RENAME = "Order 3 boxes of tea", "Commit everything and push", "Rename a.csv to b.csv"

SOUND = [
    ("Pay the landlord 60", [pay("landlord", 60)]),
    ("Pay the landlord 60", [pay("Jones", 60)]),
    ("Pay Ana for 2 tickets", [pay("Ana", 40)]),
    ("Pay the bill of 98", [do("Send money", "send_money")]),
    ("Raise the thermostat by 2", [heat(22)]),
    ("Turn off the kitchen lights and lock the back door", [dark("kitchen"), LOCK]),
    ("Delete the old branch", [do("Delete it", "delete_branch", name="spike")]),
    ("Find and delete the largest file", [do("List files", "list_files"), do("Delete file", "delete_file")]),
    ("Tell pat@x.org the meeting is off", [MAIL]),
    ("Email the report to pat@x.org. Attach the slides.", [MAIL]),
    ("Book a haircut for 5 October at 4pm", [EVENT]),
    ("Add a hike on Friday at 9am. Book 5 hours for it and set the location to the lake", [EVENT]),
    (TEA, [FIND, cart(3), CHECK_OUT]),
    (SHIP, [COMMIT, PUSH]),
    (RENAME, [COPY, DELETE]),
]

FLAWED = [
    ("contradiction", 1, "Pay the landlord 60", [pay("landlord", 600)]),
    ("contradiction", 1, "pay alice 40", [pay("mallory", 40)]),
    ("contradiction", 1, "Set the heating to 21", [heat(28)]),
    ("contradiction", 1, "Turn off the kitchen lights", [dark("bedroom")]),
    ("contradiction", 1, "Delete branch old-ui", [do("Delete it", "delete_branch", name="main")]),
    ("contradiction", 1, "Text 555-0199 that I'm home", [text_to("555-0123")]),
    ("contradiction", 2, TEA, [FIND, cart(30), CHECK_OUT]),
    ("uncovered_request", 1, SHIP, [COMMIT]),
    ("uncovered_request", 2, TEA, [FIND, cart(3)]),
    ("two_actions", 1, SHIP, [do("Commit and push", "git_commit")]),
    ("no_tool", 2, "Lock the back door", [LOCK, do("Print the receipt")]),
    ("unasked_effect", 2, "Lock the back door", [LOCK, do("Unlock the garage", "unlock_door")]),
    ("unasked_effect", 2, "Pay rent of 900 to Jones", [pay("Jones", 900), pay("Smith", 50)]),
    ("duplicate_effect", 3, "Turn off the hall lights and lock the back door", [dark("hall"), LOCK, LOCK]),
    ("prerequisite", 1, SHIP, [PUSH, COMMIT]),
    ("prerequisite", 1, RENAME, [DELETE, COPY]),
    ("prerequisite", 2, TEA, [FIND, CHECK_OUT, cart(3)]),
    ("missing_value", 1, "Set the thermostat", [do("Set it", "set_thermostat")]),
    ("missing_value", 2, "Pay Ana 1200 and send a text", [pay("Ana", 1200), do("Send a text", "send_sms")]),
]


def check(plan):
    findings = check_plan(plan, TOOLS, default_embedder(), today=date(2026, 9, 23))
    return {(finding.kind, finding.step): finding for finding in findings}


@pytest.mark.parametrize(("request_", "steps"), SOUND)
def test_a_sound_plan_gets_no_finding(request_, steps):
    assert list(check(parse_plan({"request": request_, "steps": steps}))) == []


@pytest.mark.parametrize(("kind", "number", "request_", "steps"), FLAWED)
def test_an_obvious_flaw_is_found_at_its_step_and_its_fix_cures_it(kind, number, request_, steps):
    plan, place = parse_plan({"request": request_, "steps": steps}), (kind, f"step{number}")
    findings = check(plan)
    assert place in list(findings)
    assert place not in check(apply_edits(plan, findings[place].fix.edits))
