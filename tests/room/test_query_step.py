"""The built-in step that filters, joins and sums earlier results."""

from ropeteam import ScriptedModel
from tests.room.bank import step
from tests.room.shop import plan_of, prompts_for

TOTAL = {"sql": "SELECT sum(amount) AS total FROM get_bills"}


def test_code_does_the_sum_and_nobody_is_asked(start):
    model = ScriptedModel(plan=plan_of("get_bills", "query_results"), arguments=TOTAL)
    room = start(request="What do my bills come to?", model=model, mode="adaptive")
    assert (room.status, room.actions[1].result) == ("done", [{"total": 100}])
    assert "get_bills(" in prompts_for(model, "arguments")[0].rsplit("Give the calls", 1)[1]


def test_a_plan_file_queries_with_no_model(start, bank):
    model = ScriptedModel()
    dear = step("dear", "query_results", {"sql": "SELECT to_ AS payee, amount FROM bills WHERE amount > 50"})
    each = step("each", "pay", {"to": "{{item.payee}}", "amount": "{{item.amount}}"}, for_each="dear")
    room = start(step("bills", "get_bills"), dear, each, model=model)
    assert (room.status, bank.paid, model.prompts) == ("done", [("power", 70)], [])


def test_a_bad_query_is_repaired_and_a_follow_up_reads_earlier_results(start):
    model = ScriptedModel(
        plan=[plan_of("get_bills"), plan_of("query_results")],
        arguments=[{"sql": "SELECT * FROM nope"}, TOTAL],
    )
    room = start(request="List my bills", model=model).say("And in all?")
    assert [each.status for each in room.actions] == ["done", "failed", "done"]
    assert room.actions[2].result == [{"total": 100}]
