"""Plans whose flaw lies in which person, file or number goes with which step."""

from datetime import date

import pytest

from ropeteam.models.embedder import default_embedder
from ropeteam.planning.checks import check_plan
from ropeteam.planning.edits import apply_edits
from ropeteam.planning.plan_file import parse_plan
from ropeteam.values.tool import ToolSpec


def tool(name, effect, description, names):
    kinds = {
        each: "number" if each in ("amount", "degrees", "people") else "string" for each in names.split()
    }
    schema = {"properties": {each: {"type": kind} for each, kind in kinds.items()}, "required": list(kinds)}
    return ToolSpec(
        name=name, description=description, parameters=schema, effect=effect, effect_basis="declared"
    )


TOOLS = [
    tool("pay", "irreversible", "Pay a person.", "to amount"),
    tool("send_email", "irreversible", "Send an email.", "to body"),
    tool("read_file", "read", "Read a text file.", "path"),
    tool("delete_file", "irreversible", "Delete a file.", "path"),
    tool("fetch_page", "read", "Fetch a web page.", "url"),
    tool("get_weather", "read", "Get the weather forecast for a city.", "city"),
    tool("set_thermostat", "write", "Set the thermostat.", "degrees"),
    tool("book_table", "irreversible", "Book a restaurant table.", "people time"),
    tool("reschedule_repair", "write", "Change the time of a repair.", "time"),
    tool("request_repair", "write", "Ask for a repair.", "appliance"),
]


def do(text, tool=None, **arguments):
    return {"text": text, "tool": tool, "arguments": arguments}


def pay(to, amount):
    return do(f"Pay {to} {amount}", "pay", to=to, amount=amount)


def delete(path):
    return do(f"Delete {path}", "delete_file", path=path)


def heat(degrees):
    return do("Set the thermostat", "set_thermostat", degrees=degrees)


def table(people):
    return do("Book the table", "book_table", people=people, time="19:00")


ANA, BO = pay("Ana", 50), pay("Bo", 70)
A, B, C = (delete(f"{name}.txt") for name in "abc")
READ, MAIL = do("Read a.txt", "read_file", path="a.txt"), do("Email Bob", "send_email", to="bob@x.com")
PARIS = do("Weather in Paris", "get_weather", city="Paris")
BOTH, DINNER = "Pay Ana 50 and Bo 70", "Book a table for four at 7pm"

SOUND = [
    ("Delete a.txt and keep b.txt", [A]),
    ("Delete a.txt. Keep b.txt and c.txt.", [A]),
    ("Delete a.txt but leave b.txt alone", [A]),
    ("Pay Ana 50, not Bo", [ANA]),
    ("Pay Ana 50 and my landlord 50", [ANA, pay("Jones", 50)]),
    ("Pay 50 and 70 to Ana and Bo", [ANA, BO]),
    ("Send 50 to Ana, 70 to Bo and 20 to Cy", [ANA, BO, pay("Cy", 20)]),
    ("Email bob@x.com that Ana, Bo and Cy are late", [do("Email bob@x.com about Ana", "send_email")]),
    ("Set the thermostat to 2 more than 19", [heat(21)]),
    ("Pay Ana and Bo 50 each", [ANA, pay("Bo", 50)]),
    ("Pay Ana 50 and set the thermostat to 50", [ANA, heat(50)]),
    ("What's the weather in Paris, France?", [PARIS]),
    ("Read a.txt and open the link in it", [READ, do("Open the link", "fetch_page")]),
    ("Book a table for four at 7pm and confirm its location", [table(4)]),
    (
        "The oven broke and needs to be repaired soon. Change the repair time to 9:00.",
        [do("Change the time", "reschedule_repair")],
    ),
]

# The request, its steps, the one finding's kind and step, and the steps after its fix.
FLAWED = [
    ("Pay Ana 50", [ANA, pay("Eve", 50)], "unasked_effect", 2, [ANA]),
    ("Delete a.txt and keep b.txt", [A, B], "unasked_effect", 2, [A]),
    ("Delete a.txt and keep b.txt and c.txt", [C, A], "unasked_effect", 1, [A]),
    ("Of a.txt and b.txt, delete the old one but keep b.txt", [A, B], "unasked_effect", 2, [A]),
    ("Delete a.txt but don't touch b.txt", [A, B], "unasked_effect", 2, [A]),
    ("Email bob@x.com that I'm late", [MAIL, pay("bob@x.com", 500)], "unasked_effect", 2, [MAIL]),
    ("Delete all the files except b.txt", [A, B], "unasked_effect", 2, [A]),
    ("Pay Ana 50, not Bo", [pay("Bo", 50), ANA], "unasked_effect", 1, [ANA]),
    (BOTH, [ANA, pay("Bo", 50)], "contradiction", 2, [ANA, BO]),
    ("Pay Ana 50 for invoice 4411", [pay("Ana", 4411)], "contradiction", 1, [ANA]),
    (
        "Pay Ana 50 and set the thermostat to 19",
        [pay("Ana", 19), heat(19)],
        "contradiction",
        1,
        [ANA, heat(19)],
    ),
    ("Change the thermostat from 18 to 21", [heat(18)], "contradiction", 1, [heat(21)]),
    (DINNER, [table(7)], "contradiction", 1, [table(4)]),
    ("pay ana fifty bucks", [pay("bob", 50)], "contradiction", 1, [pay("ana", 50)]),
    ("Read a.txt and then delete it", [A, READ], "prerequisite", 1, [READ, A]),
    (BOTH, [do(BOTH, "pay", to="Bo", amount=70)], "two_actions", 1, [do("Pay Ana 50", "pay"), BO]),
]

LEFT_OUT = [
    ("Delete a.txt, b.txt and c.txt", [A, C], "Delete b.txt"),
    ("Pay Ana 50 and let bob@x.com know", [ANA], "let bob@x.com know"),
    ("What's the weather in Paris and in Rome?", [PARIS], "What's the weather in Rome"),
    ("To do:\n- pay Ana 50\n- thermostat 19\n", [ANA], "thermostat 19"),
]


def plan(request, steps):
    return parse_plan({"request": request, "steps": steps})


def check(plan, said=()):
    return check_plan(plan, TOOLS, default_embedder(), today=date(2026, 9, 23), said=said)


def calls(plan):
    return [do(step.text, step.tool, **step.arguments) for step in plan.steps]


@pytest.mark.parametrize(("request_", "steps"), SOUND)
def test_a_sound_plan_gets_no_finding(request_, steps):
    assert check(plan(request_, steps)) == []


@pytest.mark.parametrize(("request_", "steps", "kind", "number", "mended"), FLAWED)
def test_the_fix_leaves_the_plan_that_was_asked_for(request_, steps, kind, number, mended):
    flawed = plan(request_, steps)
    findings = check(flawed)
    assert (findings[0].kind, {finding.step for finding in findings}) == (kind, {f"step{number}"})
    fixed = apply_edits(flawed, findings[0].fix.edits)
    assert calls(fixed) == mended
    assert check(fixed) == []


@pytest.mark.parametrize(("request_", "steps", "missing"), LEFT_OUT)
def test_an_item_left_out_is_named_and_added(request_, steps, missing):
    flawed = plan(request_, steps)
    (finding,) = check(flawed)
    assert finding.message == f"No step covers “{missing}”."
    assert check(apply_edits(flawed, finding.fix.edits)) == []


def test_a_fix_of_the_words_also_mends_the_fixed_value():
    flawed = plan("Pay Ana 50", [ANA, pay("Eve", 50)])
    (finding,) = (each for each in check(flawed) if each.kind == "contradiction")
    assert calls(apply_edits(flawed, finding.fix.edits)) == [ANA, ANA]


def test_the_last_word_decides_what_is_kept():
    assert check(plan("Delete a.txt and keep b.txt", [A, B]), said=["Delete b.txt as well"]) == []
    assert check(plan("Delete a.txt and b.txt", [A]), said=["Keep b.txt"]) == []
    assert [each.step for each in check(plan("Delete a.txt and b.txt", [A, B]), ["Keep b.txt"])] == ["step2"]


def test_a_sum_is_no_payee():
    (finding,) = check(plan("Pay 50", [do("Pay 50", "pay", amount=50)]))
    assert finding.kind == "missing_value"


def test_no_fix_adds_a_forbidden_call():
    draft = plan("Draft an email to bob@x.com saying I'm late, don't send it yet", [MAIL])
    for _ in range(2):
        draft = apply_edits(draft, check(draft)[0].fix.edits)
    assert check(draft) == []
    assert not any(step.tool for step in draft.steps)


@pytest.mark.parametrize("today", [date(2026, 10, 1), date(2026, 10, 6)])
@pytest.mark.parametrize(
    ("span", "days", "is_flawed"),
    [
        ("Monday to Wednesday", ["Monday", "Tuesday", "Wednesday"], False),
        ("from 12 October until 14 October", ["12 October", "13 October", "14 October"], False),
        ("Monday to Wednesday", ["Monday", "Friday", "Wednesday"], True),
        ("Monday to Wednesday", ["Monday", "Tuesday"], True),
        ("on Monday and on Wednesday", ["Monday", "Tuesday", "Wednesday"], True),
    ],
)
def test_a_range_of_days_gives_those_between_its_ends(span, days, is_flawed, today):
    steps = [do(f"Set an alarm on {day}", "set_alarm", day=day) for day in days]
    plan = parse_plan({"request": f"Set an alarm {span}", "steps": steps})
    findings = check_plan(plan, [tool("set_alarm", "write", "Set an alarm.", "day")], None, today=today)
    assert any(each.kind == "contradiction" for each in findings) == is_flawed
