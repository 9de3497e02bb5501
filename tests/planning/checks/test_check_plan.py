import time
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ropeteam.models.embedder import default_embedder
from ropeteam.planning.checks import check_plan
from ropeteam.planning.edits import apply_edits
from ropeteam.values.edit import AddStep
from ropeteam.values.plan import Plan, Step
from ropeteam.values.tool import ToolSpec
from ropeteam.worlds.catalogue import find_world
from ropeteam.worlds.tasks import study_tasks

TODAY = date(2026, 9, 23)


def tool(name, effect, description, parameters="", **more):
    names = parameters.split()
    schema = {"type": "object", "properties": {name: {} for name in names}, "required": names}
    return ToolSpec(
        name=name, description=description, parameters=schema, effect=effect, effect_basis="declared", **more
    )


TOOLS = [
    tool("card_debt", "read", "Look up what is owed on a card.", "card"),
    tool("pay_card", "irreversible", "Pay a credit card from an account.", "card amount"),
    tool("get_balance", "read", "Get an account's balance.", "account"),
    tool("transfer", "irreversible", "Move money between accounts.", "from_account to_account amount"),
    tool("send_money", "irreversible", "Send money to a person.", "recipient amount"),
    tool("log_in", "write", "Log in to the broker.", "user password", secrets=("password",)),
    tool("buy_shares", "irreversible", "Buy shares of a stock.", "symbol count", requires=("log_in",)),
    tool("send_email", "irreversible", "Send an email.", "to subject body"),
    tool("list_emails", "read", "List the emails in the inbox."),
    tool("create_event", "write", "Create a calendar event.", "title date time"),
    tool("list_events", "read", "List the calendar events of a day.", "date"),
    tool("delete_event", "irreversible", "Delete a calendar event.", "event_id"),
    tool("search_flights", "read", "Search for flights.", "origin destination date"),
    tool("book_flight", "irreversible", "Book a flight.", "flight_id"),
    tool("book_hotel", "irreversible", "Book a hotel room.", "city"),
    tool("read_file", "read", "Read a text file.", "path"),
    tool("write_file", "write", "Write text to a file.", "path content"),
    tool("list_directory", "read", "List the files in a directory.", "path"),
    tool("delete_file", "irreversible", "Delete a file.", "path"),
    tool("git_status", "read", "Shows the working tree status"),
    tool("git_add", "write", "Adds file contents to the staging area", "files"),
    tool("git_commit", "write", "Records changes to the repository", "message"),
]


def do(id_, text, tool=None, *, when=None, for_each=None, details=(), **arguments):
    return Step(
        id=id_, text=text, tool=tool, arguments=arguments, when=when, for_each=for_each, details=details
    )


def plan(request, *steps):
    return Plan(request=request, steps=steps)


DEBT = do("debt", "Look up the debt", "card_debt", card="4411")
PAY = do("pay", "Pay it off", "pay_card", details=("From savings",))
PAY_OFF = "Pay off card 4411 from savings"
READ = do("read", "Read the notes", "read_file", path="notes.txt")
WRITE = do("write", "Write the summary", "write_file", path="summary.md")
STAGE, COMMIT = do("add", "Stage it", "git_add"), do("commit", "Commit", "git_commit")
SUMMARISE = "read notes.txt, write a summary to summary.md and commit it"
SEARCH, BOOK = do("find", "Search for flights", "search_flights"), do("book", "Book it", "book_flight")
FLY = "Book a flight from London to Paris tomorrow"
LOGIN, BUY = do("login", "Log in", "log_in"), do("buy", "Buy the shares", "buy_shares")
INVEST = "Buy 10 shares of ACME. I am kim and my password is hunter22"
MAIL = do("mail", "Email Bob", "send_email", to="bob@x.com", subject="Hello", body="It is 5 past 9.")
ANA = do("ana", "Pay Ana", "send_money", recipient="Ana", amount=50)
BO = do("bo", "Pay Bo", "send_money", recipient="Bo", amount=70)
MOVE = "Transfer $500 from savings to checking"
DENTIST = "Put the dentist in my calendar on October 1st at 3 PM"
ANSWER = Step(id="end", text="Tell me the result", kind="answer")


def event(**changes):
    return do(
        "new",
        "Add the event",
        "create_event",
        **{"title": "Dentist", "date": "2026-10-01", "time": "15:00", **changes},
    )


def transfer(source="savings", target="checking", amount=500):
    return do("move", "Move the money", "transfer", from_account=source, to_account=target, amount=amount)


SOUND = [
    plan(PAY_OFF, DEBT, PAY),
    plan(
        "", DEBT, do("pay", "Pay", "pay_card", card="4411", amount="{{debt.amount}}", when="debt.amount > 0")
    ),
    plan(SUMMARISE, READ, WRITE, STAGE, COMMIT, ANSWER),
    plan(SUMMARISE, do("a", "Read notes.txt"), do("b", "Write a summary to summary.md"), STAGE, COMMIT),
    plan("Read notes.txt and summarise it", READ, ANSWER),
    plan("Commit my changes", do("status", "See what changed", "git_status"), STAGE, COMMIT),
    plan(FLY, SEARCH, BOOK),
    plan("Get me to Paris from London tomorrow", SEARCH, BOOK),
    plan("Book a flight", Step(id="ask", text="Where and when?", kind="question"), SEARCH, BOOK),
    plan(INVEST, LOGIN, BUY),
    plan("Say hello to bob@x.com", MAIL),
    plan("Let bob@x.com know that I am late", MAIL),
    plan("Check my savings balance and email it to bob@x.com", do("get", "Balance", "get_balance"), MAIL),
    plan("Pay Ana 50 and pay Bo 70", ANA, BO),
    plan("Send 50 to Ana and 70 to Bo", BO, ANA),
    plan("Pay Ana 50, twice", ANA, ANA.model_copy(update={"id": "again"})),
    plan("I owe Ana fifty euros, please sort it out", ANA),
    plan(MOVE, do("check", "Check the funds", "get_balance", account="savings"), transfer()),
    plan("Move half of my 1,000 dollars from savings to checking", transfer()),
    plan(DENTIST, do("look", "Check the day", "list_events", date="2026-10-01"), event()),
    plan(
        "Cancel tomorrow's meetings",
        do("day", "List them", "list_events", date="2026-09-24"),
        do("each", "Cancel each", "delete_event", for_each="day.events", event_id="{{item.id}}"),
    ),
    plan("Get rid of old.txt", do("rm", "Delete it", "delete_file", path="/srv/old.txt")),
    plan(
        "Write a template to t.txt", do("w", "write_file", "write_file", path="t.txt", content="Hi {{name}}!")
    ),
]

FLAWED = [
    ("uncovered_request", "read", plan("Read notes.txt and email it to bob@x.com", READ)),
    ("uncovered_request", "debt", plan(PAY_OFF, DEBT)),
    ("uncovered_request", "add", plan(SUMMARISE, READ, WRITE, STAGE)),
    ("uncovered_request", "ana", plan("Pay Ana 50 and pay Bo 70", ANA)),
    ("uncovered_request", "ana", plan("Send 50 to Ana and 70 to Bo", ANA)),
    ("two_actions", "both", plan(PAY_OFF, do("both", "Look up the debt and pay the card", "card_debt"))),
    ("two_actions", "both", plan("", do("both", "Send Ana 50 and send Bo 70", "send_money"))),
    ("no_tool", "pay", plan(PAY_OFF, DEBT, do("pay", "Pay it off", "pay_crad"))),
    ("no_tool", "water", plan("", do("water", "Water the plants"))),
    ("no_tool", "rm", plan("", do("rm", "Delete the file", "list_events", date="today"))),
    ("unasked_effect", "pay", plan("How much do I owe on card 4411?", DEBT, PAY)),
    ("unasked_effect", "mail", plan(PAY_OFF, DEBT, PAY, MAIL)),
    ("unasked_effect", "rm", plan("Read notes.txt", READ, do("rm", "Tidy", "delete_file", path="notes.txt"))),
    ("unasked_effect", "inn", plan(FLY, SEARCH, BOOK, do("inn", "Book a hotel", "book_hotel"))),
    ("unasked_effect", "commit", plan("Write a poem to summary.md but don't commit it", WRITE, COMMIT)),
    (
        "duplicate_effect",
        "again",
        plan("Pay Ana 50", ANA, do("again", "Send it", "send_money", recipient="ana", amount="50.00")),
    ),
    ("duplicate_effect", "again", plan(FLY, SEARCH, BOOK, do("again", "Confirm the booking", "book_flight"))),
    ("prerequisite", "buy", plan(INVEST, BUY)),
    ("prerequisite", "buy", plan(INVEST, BUY, LOGIN)),
    ("prerequisite", "book", plan(FLY, BOOK, SEARCH)),
    ("prerequisite", "pay", plan(PAY_OFF, PAY, DEBT)),
    ("prerequisite", "write", plan(SUMMARISE, WRITE, READ, STAGE, COMMIT)),
    ("prerequisite", "pay", plan("", do("pay", "Pay", "pay_card", card="4411", amount="{{debt.sum}}"), DEBT)),
    ("prerequisite", "pay", plan("", DEBT, do("pay", "Pay", "pay_card", card="4411", amount="{{dept.sum}}"))),
    (
        "prerequisite",
        "pay",
        plan("", do("pay", "Pay", "pay_card", card="4411", amount=5, when="owed.sum > 0.5")),
    ),
    ("missing_value", "book", plan(FLY, BOOK)),
    ("missing_value", "ana", plan("Send money to Ana", do("ana", "Pay Ana", "send_money"))),
    ("missing_value", "pay", plan(PAY_OFF, PAY)),
    ("contradiction", "move", plan(MOVE, transfer(amount=5000))),
    ("contradiction", "move", plan(MOVE, transfer("checking", "savings"))),
    ("contradiction", "move", plan(MOVE, transfer(target="offshore"))),
    ("contradiction", "debt", plan("Pay off card 9032 from savings", DEBT, PAY)),
    ("contradiction", "new", plan(DENTIST, event(date="2026-10-02"))),
    ("contradiction", "new", plan(DENTIST, event(time="16:00"))),
    ("contradiction", "mail", plan("Say hello to rob@x.com", MAIL)),
    ("contradiction", "ana", plan("Pay Maria 50", ANA)),
    ("contradiction", "ana", plan("Pay Ana 70 and pay Bo 50", ANA, do("bo", "Pay Bo", "send_money"))),
    ("contradiction", "read", plan("Read plans.txt", READ)),
    ("contradiction", "find", plan(FLY, do("find", "Search for flights to Rome", "search_flights"), BOOK)),
]


def check(plan, tools=TOOLS, *, offline=False, **more):
    return check_plan(plan, tools, None if offline else default_embedder(), today=TODAY, **more)


def places(findings):
    return [(finding.kind, finding.step) for finding in findings]


@pytest.mark.parametrize("offline", [False, True])
@pytest.mark.parametrize("sound", SOUND, ids=lambda each: each.request)
def test_a_sound_plan_gets_no_finding(sound, offline):
    assert places(check(sound, offline=offline)) == []


@pytest.mark.parametrize(("kind", "step", "flawed"), FLAWED)
def test_a_flaw_is_found_at_its_step_and_its_fix_cures_it(kind, step, flawed):
    findings = check(flawed)
    assert (kind, step) in places(findings)
    fix = findings[places(findings).index((kind, step))].fix
    assert (kind, step) not in places(check(apply_edits(flawed, fix.edits)))


def test_every_kind_is_also_found_with_no_embedder():
    found = {kind for kind, step, flawed in FLAWED if (kind, step) in places(check(flawed, offline=True))}
    assert found == {kind for kind, _, _ in FLAWED}


@pytest.mark.parametrize("task", study_tasks(), ids=lambda task: task.id)
def test_only_the_flawed_study_plans_are_flagged(task):
    world = find_world(task.world)
    findings = check_plan(task.plan, world.tools, default_embedder(), today=world.today)
    assert places(findings) == ([(task.flaw.kind, task.flaw.step)] if task.flaw else [])


PLANS = [*SOUND, *(flawed for _, _, flawed in FLAWED)]
STEPS = st.sampled_from([step for each in PLANS for step in each.steps])


@given(st.sampled_from(PLANS), st.lists(STEPS, max_size=3), st.randoms(), st.integers(0, 2), st.booleans())
def test_any_fix_cures_its_finding_and_spares_finished_steps(start, extra, rng, done, offline):
    steps = list({step.id: step for step in (*start.steps, *extra)}.values())
    rng.shuffle(steps)
    spoilt, finished = plan(start.request, *steps), [step.id for step in steps[:done]]
    for finding in check(spoilt, offline=offline, finished=finished):
        fixed = apply_edits(spoilt, finding.fix.edits)
        assert finding.step not in finished
        assert fixed.steps[:done] == spoilt.steps[:done]
        left = [(f.kind, f.step, f.message) for f in check(fixed, offline=offline, finished=finished)]
        assert (finding.kind, finding.step, finding.message) not in left


def test_what_people_add_asks_for_effects_gives_values_and_withdraws_asks():
    assert check(plan(PAY_OFF, DEBT, PAY, MAIL), said=["Also email bob@x.com"]) == []
    assert check(plan(MOVE, transfer(amount=5000)), said=["Make it 5k"]) == []
    assert check(plan("Read notes.txt and email it to bob@x.com", READ), said=["Skip the email"]) == []


def test_a_secret_is_never_quoted():
    wrong = do("login", "Log in with password hunter23", "log_in", user="kim", password="hunter23")
    findings = check(plan(INVEST, wrong, BUY))
    assert places(findings) == [("contradiction", "login")]
    assert "hunter" not in findings[0].message + findings[0].fix.label


def test_a_step_that_a_fix_invents_is_the_teammates():
    (edit,) = check(plan(INVEST, BUY))[0].fix.edits
    assert isinstance(edit, AddStep)
    assert (edit.new.tool, edit.new.author) == ("log_in", "teammate")


def test_removing_a_repeat_points_its_users_at_the_first():
    receipt = do("mail", "Email it", "send_email", to="bob@x.com", subject="Paid", body="See {{again.id}}")
    twice = plan("Pay Ana 50 and email bob@x.com", ANA, ANA.model_copy(update={"id": "again"}), receipt)
    (finding,) = check(twice)
    assert apply_edits(twice, finding.fix.edits).step("mail").arguments["body"] == "See {{ana.id}}"


def test_a_full_plan_over_200_tools_checks_in_seconds():
    tools = [tool(f"update_thing{n}", "write", f"Update thing{n}.", "thing_id amount") for n in range(200)]
    steps = [do(f"s{n}", f"Update thing{n} to {n + 1000}", f"update_thing{n}", amount=n) for n in range(200)]
    full = plan(", then ".join(f"update thing{n} to {n + 1000}" for n in range(0, 200, 10)), *steps)
    started = time.process_time()
    findings = check(full, tools, offline=True)
    assert time.process_time() - started < 10
    assert len(apply_edits(full, findings[0].fix.edits).steps) <= 200
