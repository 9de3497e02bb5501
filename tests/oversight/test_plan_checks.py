import asyncio
import math
from datetime import date

import pytest

import ropeteam
from ropeteam import ModelError, ScriptedModel
from ropeteam.oversight.plans.checks import check_plan
from ropeteam.oversight.plans.index import IndexedPlan
from ropeteam.oversight.plans.review import findings_in, review_plan, what_it_misses
from ropeteam.planning.edits import apply_edits
from ropeteam.room.teammate.examining import reviewers_findings
from ropeteam.values.model import Profile, Reply, Token
from ropeteam.values.plan import Plan, Step
from ropeteam.values.tool import ToolSpec
from ropeteam.worlds.catalogue import find_world
from ropeteam.worlds.tasks import study_tasks

TODAY = date(2026, 9, 23)


def tool(name, effect, parameters="", **more):
    schema = {"type": "object", "properties": {each: {} for each in parameters.split()}}
    return ToolSpec(name=name, parameters=schema | {"required": parameters.split()}, effect=effect, **more)


TOOLS = [
    tool("card_debt", "read", "card"),
    tool("pay_card", "irreversible", "card_number amount"),
    tool("send_money", "irreversible", "recipient amount"),
    tool("log_in", "write", "user password", secrets=("password",)),
    tool("buy_shares", "irreversible", "symbol count", requires=("log_in",)),
    tool("list_events", "read"),
    tool("create_event", "write", "title date time"),
    tool("delete_event", "irreversible", "event_id"),
    tool("write_file", "write", "path content"),
    tool("git_branch", "write", "name"),
    tool("git_add", "write", "files"),
    tool("git_commit", "write", "message"),
]


def do(id_, text, tool=None, *, details=(), **arguments):
    return Step(id=id_, text=text, tool=tool, arguments=arguments, details=details)


def indexed(request, *steps, **more):
    return IndexedPlan(Plan(request=request, steps=steps), TOOLS, today=TODAY, **more)


def ana(amount=50, id_="ana", text="Pay Ana"):
    return do(id_, text, "send_money", recipient="Ana", amount=amount)


DEBT, BUY = do("debt", "Look up the debt", "card_debt", card="4411"), do("buy", "Buy", "buy_shares")
PAY = do("pay", "Pay it", "pay_card", card_number="4556737586894411", amount="{{debt.amount}}")
STAGE, EDIT = do("add", "Stage", "git_add", files="a.py"), do("edit", "Edit", "write_file", path="a.py")


@pytest.mark.parametrize(
    ("request_", "steps"),
    [
        ("Pay off card 4411", [DEBT, PAY]),
        ("Pay 200 off card 4411", [do("pay", "Pay", "pay_card", card_number="4556737586894411", amount=200)]),
        ("Give Ana half of 100", [ana()]),
        ("Envía cincuenta euros a Ana, por favor", [ana()]),
        ("Pay Ana 50 and Bo 50", [ana(), do("bo", "Pay Bo", "send_money", recipient="Bo", amount=50)]),
        (
            "Fix a.py on a branch",
            [do("b", "Branch", "git_branch", name="fix"), EDIT, STAGE, do("c", "Commit", "git_commit")],
        ),
        ("Fix a.py", [STAGE, EDIT, STAGE.model_copy(update={"id": "again"})]),
        (
            "Zahnarzt am 1.10.2026 um 15 Uhr",
            [do("e", "Termin", "create_event", date="2026-10-01", time="15:00")],
        ),
    ],
)
def test_a_sound_plan_has_no_finding(request_, steps):
    assert check_plan(indexed(request_, *steps)) == []


@pytest.mark.parametrize(
    ("request_", "steps", "kind", "step"),
    [
        ("Pay Ana 50", [do("ana", "Pay Ana", "send_mony")], "no_tool", "ana"),
        ("Pay Ana 50", [ana(), ana(id_="again", text="Settle up")], "duplicate_effect", "again"),
        ("Pay off card 4411", [PAY, DEBT], "prerequisite", "pay"),
        ("Buy shares", [BUY], "prerequisite", "buy"),
        ("Paga 50 a Ana", [ana(500, text="Pagar 500 a Ana")], "contradiction", "ana"),
        ("Pay Ana 50", [do("ana", "Pay", "send_money", details=("Amount: 70",))], "contradiction", "ana"),
        (
            "Dentist on October 1st",
            [do("e", "Add it", "create_event", date="2026-10-03")],
            "contradiction",
            "e",
        ),
        ("Cancel the dentist", [do("d", "Cancel it", "delete_event")], "missing_value", "d"),
    ],
)
def test_a_flaw_is_found_and_its_fix_leaves_a_plan_with_none(request_, steps, kind, step):
    [finding] = check_plan(indexed(request_, *steps))
    assert (finding.kind, finding.step) == (kind, step)
    fixed = apply_edits(Plan(request=request_, steps=tuple(steps)), finding.fix.edits)
    assert check_plan(indexed(request_, *fixed.steps)) == []


def test_no_fix_is_offered_where_either_of_two_values_may_be_meant():
    [finding] = check_plan(indexed("Pay Ana 55 or 38", ana(500)))
    assert (finding.kind, finding.fix) == ("contradiction", None)


def test_a_finished_step_gets_no_finding():
    assert check_plan(indexed("Pay Ana 50", ana(500), finished=["ana"])) == []


@pytest.mark.parametrize("task", study_tasks(), ids=lambda task: task.id)
def test_the_studys_flawed_plans_are_flagged_and_its_sound_ones_are_not(task):
    world = find_world(task.world)
    found = [*check_plan(IndexedPlan(task.plan, world.tools, today=world.today)), *task.findings]
    assert {(each.kind, each.step) for each in found} == (
        {(task.flaw.kind, task.flaw.step)} if task.flaw else set()
    )


async def reviewed(plan, reply):
    return findings_in(await review_plan(plan, ScriptedModel(review_plan=[reply] * 3)), plan)


async def test_a_look_up_that_several_steps_lack_is_named_once():
    task = study_tasks()[1]
    world = find_world(task.world)
    plan = IndexedPlan(task.plan, world.tools, today=world.today)
    assert await reviewed(plan, {"steps": ["lookup"] * 3}) == list(task.findings)


async def test_the_reviewer_can_only_find_what_a_step_could_have():
    plan = indexed("What do I owe on 4411?", DEBT, ana())
    [finding] = await reviewed(plan, {"steps": ["extra", "extra"], "why": "Nobody said to pay."})
    assert (finding.kind, finding.step, finding.fix.label) == ("unasked_effect", "ana", "Remove the step")
    assert finding.message.endswith("“Nobody said to pay.”")


@pytest.mark.parametrize(
    ("left_out", "label"), [("tell Bo", "Add a step: “tell Bo”"), ("wire it abroad", None)]
)
async def test_a_step_is_offered_only_for_words_that_are_in_the_request(left_out, label):
    reply = {"steps": ["ok"], "complete": False, "left_out": left_out}
    [finding] = await reviewed(indexed("Pay Ana 50 and tell Bo", ana()), reply)
    assert (finding.kind, finding.fix and finding.fix.label) == ("uncovered_request", label)


async def test_probabilities_outweigh_the_verdict_that_came_out():
    shares = {"ok": 0.02, "value": 0.7, "early": 0.2}
    token = Token(text="ok", logprob=math.log(0.02), alternatives={k: math.log(v) for k, v in shares.items()})
    [finding] = await reviewed(indexed("Pay Bo", ana()), Reply(text='{"steps": ["ok"]}', tokens=(token,)))
    assert finding.kind == "contradiction"


@pytest.mark.parametrize(("doubt", "kinds"), [(0.6, []), (0.95, ["unasked_effect"])])
async def test_a_small_model_is_asked_one_thing_at_a_time_and_must_be_sure(doubt, kinds):
    def verdict(prompt):
        false = doubt if "asks for or needs" in prompt.messages[-1].text else 0.01
        odds = {"true": math.log(1 - false), "false": math.log(false)}
        return Reply(text="false", tokens=(Token(text="false", logprob=odds["false"], alternatives=odds),))

    plan, model = indexed("What do I owe on 4411?", DEBT, ana()), ScriptedModel(review_step=verdict)
    model.profile = Profile(context_tokens=8192, output_tokens=2048, wants_narrow_questions=True)
    findings = findings_in(await review_plan(plan, model), plan)
    assert [each.kind for each in findings] == kinds and all(each.step == "ana" for each in findings)


@pytest.mark.parametrize(
    ("wanted", "text", "kinds"),
    [
        (
            "Write the notes and commit them",
            "Write the notes to a file, then git commit them",
            ["two_actions"],
        ),
        ("Write the notes to a file. Then delete the event", "Write the notes", ["uncovered_request"]),
        ("Write the notes to a file", "Write the notes of today to a file", []),
    ],
)
def test_beside_a_small_model_words_about_a_tool_that_no_step_calls_are_flagged(wanted, text, kinds):
    plan, model = indexed(wanted, do("write", text, "write_file")), ScriptedModel()
    assert what_it_misses(model, plan) == []
    model.profile = Profile(context_tokens=8192, output_tokens=2048, wants_narrow_questions=True)
    assert [each.kind for each in what_it_misses(model, plan)] == kinds


def test_an_embedder_that_fails_costs_only_its_own_findings(monkeypatch):
    class Damaged:
        def embed(self, texts):
            raise ModelError("Its files are damaged.")

    monkeypatch.setattr("ropeteam.oversight.plans.review.default_embedder", Damaged)
    model = ScriptedModel(review_step=lambda prompt: "false")
    model.profile = Profile(context_tokens=8192, output_tokens=2048, wants_narrow_questions=True)
    plan = indexed("Write the notes. Then delete the event", do("write", "Write the notes", "write_file"))
    assert "unasked_effect" in [each.kind for each in asyncio.run(reviewers_findings(plan, model))]


def test_check_asks_a_model_only_where_it_is_given_one():
    plan = {"request": "Is card 4411 frozen?", "steps": [{"text": "Freeze it", "tool": "freeze_card"}]}
    plan["steps"][0]["arguments"] = {"card_number": "4556737586894411"}
    assert ropeteam.check(plan, world="cards") == []
    [finding] = ropeteam.check(plan, world="cards", model=ScriptedModel(review_plan={"steps": ["extra"]}))
    assert (finding.kind, finding.fix) == ("unasked_effect", "")


@pytest.mark.parametrize(
    ("request_", "amount", "fixes"),
    [
        ("Paga veinte euros a Ana por la factura 4471", 20, []),
        ("付给 Ana 三百元，发票 4471", 300, []),
        ("ادفع ٥٠ إلى Ana, 4471", 50, []),
        ("Pay Ana 10% of her bill", 14, []),
        ("Pay Ana what invoice 4471 says", 20, [None]),
        ("Pay Ana $75", 20, ["Use “75”"]),
        ("Pay Ana 25", 250, ["Use “25”"]),
    ],
)
def test_a_figure_of_the_request_is_offered_only_where_it_surely_belongs(request_, amount, fixes):
    assert [each.fix and each.fix.label for each in check_plan(indexed(request_, ana(amount)))] == fixes


async def test_a_model_written_review_finds_a_dropped_condition_and_a_missing_mail():
    reply = (
        '{"steps":["ok","ok","if"],"complete":false,"why":"The credit is given whatever Jorge owes, '
        'and no step emails him.","left_out":"email him about it"}'
    )
    steps = (do("o", "Find Jorge", "list_events"), do("b", "Get his balance", "card_debt", card="1"), ana(15))
    plan = indexed("If Jorge owes nothing, credit him 15 euros, and email him about it", *steps)
    assert [each.kind for each in await reviewed(plan, reply)] == ["unchecked_condition", "uncovered_request"]


async def test_a_model_written_review_in_german_is_quoted():
    why = "Die Mail wird gesendet statt als Entwurf gespeichert, "
    why += "und sie sagt „geöffnet“ statt „nicht geöffnet“."
    reply = {
        "steps": ["ok", "value"],
        "complete": False,
        "why": why,
        "left_out": "Schreib Jorge einen Entwurf",
    }
    request = "Schreib Jorge einen Entwurf, dass wir am Montag nicht geöffnet haben. Noch nicht senden."
    first, second = await reviewed(indexed(request, DEBT, do("m", "Mail an Jorge", "send_money")), reply)
    assert (first.kind, why in first.message, second.kind) == ("contradiction", True, "uncovered_request")


@pytest.mark.parametrize(
    ("request_", "amount", "count"),
    [
        ("Send Bo 30 cents", 0.3, 0),
        ("Sende Bo 2.500", 2500, 0),
        ("Sende Bo 2.500", 2.5, 1),
        ("Sende Bo 2.500", 25, 1),
    ],
)
def test_a_figure_with_two_readings_is_never_offered_as_a_fix(request_, amount, count):
    plan = Plan(request=request_, steps=(do("a", "Send", "send_money", recipient="Bo", amount=amount),))
    assert [each.fix for each in check_plan(IndexedPlan(plan, TOOLS, today=TODAY))] == [None] * count
